"""The one judge of a move, which replays, reports and the play page share.

It sees only what the player saw, so a verdict never depends on whether the move hit a mine.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.rules import Rules
from mineenv.solver.explain.analysis import Analysis
from mineenv.solver.explain.limits import limits_of, needs_model
from mineenv.solver.solver import Solver

if TYPE_CHECKING:
    from mineenv.solver.weighted.odds import Odds


class Verdict(Enum):
    OPENING = auto()  # the first click, which the rules keep safe
    SAFE = auto()  # the cell was provably safe
    FORCED_GUESS = auto()  # no cell was proved safe
    BLUNDER = auto()  # another cell was provably safe, or this one was provably a mine
    FLAG = auto()  # a flag placed or removed
    DEAD_CLICK = auto()  # a click on an open, flagged or warned cell, which changes nothing
    NOT_JUDGED = auto()  # it may still have an estimated risk


class Judgement(NamedTuple):
    """What the view said of one move. A move that is not weighed has no risk.

    Attributes:
        risk: the cell's chance of a mine.
        lowest_risk: the lowest chance among the cells not yet open, flagged ones included.
        safe_cells: the numbers of those that were proved safe. For a SAFE move there may be more,
            since the judge stops as soon as it has proved the cell that was opened.
        exact: if false, the risks are estimates and a safe cell may have been missed. A risk of
            0 or 1 is still a proof, so SAFE and BLUNDER are always certain.
    """

    verdict: Verdict
    risk: float | None = None
    lowest_risk: float | None = None
    safe_cells: tuple[int, ...] = ()
    exact: bool = True


class Judgements(NamedTuple):
    """The same for many moves, as arrays with a row for each. A missing risk is NaN."""

    verdicts: np.ndarray  # the values of Verdict
    risks: np.ndarray
    lowest_risks: np.ndarray
    safe: np.ndarray  # bool (moves, cells)
    exact: np.ndarray


def judge_move(found: Analysis, cell: int) -> Judgement:
    """The verdict on opening this hidden cell, from the answer sheet of the position before."""
    risks = found.probabilities.reshape(1, -1)
    verdict = _verdicts(risks[:, cell], (risks == 0).any(axis=1), found.exact)[0]
    return _judgement(verdict, risks[0, cell], np.nanmin(risks), risks[0] == 0, found.exact)


class Judge:
    """Judges the moves of `games` games, and keeps what it has proved from one move to the next.

    Args:
        every_safe_cell: go on to find all the safe cells, even once the opened one is proved safe.
    """

    def __init__(self, rules: Rules, games: int = 1, *, every_safe_cell: bool = False) -> None:
        self._rules, self._every_safe_cell, limits = rules, every_safe_cell, limits_of(rules)
        self._can_judge, self._is_exact = not limits.no_verdicts, not limits.no_grades
        self._by_model = self._can_judge and needs_model(rules)
        self._solver = _certain_odds(rules, games) if self._by_model else Solver(rules, games)
        self._last_views = np.full((games, rules.cells), HIDDEN, np.int8)
        self._last_clicks = np.full(games, -1)
        self._overruns = np.zeros(games, np.int64)  # before each game's latest view

    @property
    def contradicted(self) -> np.ndarray:
        """For each game, whether it showed what the rules, as they are read, cannot."""
        return self._solver.contradicted

    def forget(self, games: np.ndarray, fixed_mines: bool = False) -> None:
        """Starts these games afresh. On fixed mines, the first-click rule promises nothing."""
        self._solver.forget(games)
        if fixed_mines and not (isinstance(self._solver, Solver) or self._rules.mechanic.no_guess):
            self._solver._doubt_start(games)
        self._last_views[games], self._last_clicks[games], self._overruns[games] = HIDDEN, -1, 0

    def safe_cells(self, views: np.ndarray, games: np.ndarray) -> np.ndarray:
        """For games that ended with no move on these views, a mask of cells proved safe."""
        views = views.reshape(len(games), self._rules.cells)
        if not self._can_judge:
            return np.zeros(views.shape, bool)
        self.follow(views, games, np.full(len(games), self._rules.cells))
        return self._weigh(games, views, (views == HIDDEN).argmax(axis=1)).safe

    def follow(self, views: np.ndarray, games: np.ndarray, actions: np.ndarray) -> None:
        """Takes in moves that need no verdict. The model learns from every view and click."""
        solver = self._solver
        if isinstance(solver, Solver):
            return
        views = views.reshape(len(games), self._rules.cells)
        # A second reading of the same view is no fresh evidence.
        is_new = (views != self._last_views[games]).any(axis=1)
        fresh = games[is_new]
        self._overruns[fresh] = solver.approximations[fresh]
        if len(fresh):
            solver.observe(views[is_new], fresh, self._last_clicks[fresh])
        self._last_views[games] = views
        self._last_clicks[games] = [
            action if action < len(view) and view[action] == HIDDEN else -1
            for view, action in zip(views, actions.tolist(), strict=True)
        ]

    def judge(
        self, views: np.ndarray, actions: Sequence[int], protected: bool = False
    ) -> list[Judgement]:
        """Judges `actions[i]`, played in game i on `views[i]`. A game's moves must come in order.

        `protected` says that these are first clicks, which the rules keep safe.
        """
        games = np.arange(len(actions))
        found = self.judge_many(views, games, np.array(actions, np.int64), protected)
        return [_judgement(*move) for move in zip(*found, strict=True)]

    def judge_many(
        self,
        views: np.ndarray,
        games: np.ndarray,
        actions: np.ndarray,
        protected: bool | np.ndarray = False,
    ) -> Judgements:
        """As `judge`, for `actions[i]` in game `games[i]`."""
        moves, cells = len(games), self._rules.cells
        views = views.reshape(moves, cells)
        if self._by_model:
            self.follow(views, games, actions)
        found = Judgements(
            np.full(moves, Verdict.NOT_JUDGED.value, np.int8),
            np.full(moves, np.nan),
            np.full(moves, np.nan),
            np.zeros((moves, cells), bool),
            np.ones(moves, bool),
        )
        opens = (actions < cells) & (views[np.arange(moves), actions % cells] == HIDDEN)
        found.verdicts[~opens] = Verdict.DEAD_CLICK.value
        found.verdicts[actions >= cells] = Verdict.FLAG.value
        is_opening = opens & protected
        found.verdicts[is_opening] = Verdict.OPENING.value
        found.risks[is_opening] = found.lowest_risks[is_opening] = 0
        if self._can_judge and len(rows := np.flatnonzero(opens & ~is_opening)):
            weighed = self._weigh(games[rows], views[rows], actions[rows])
            for column, values in zip(found, weighed, strict=True):
                column[rows] = values
        return found

    def _weigh(self, games: np.ndarray, views: np.ndarray, cells: np.ndarray) -> Judgements:
        solver, rows = self._solver, np.arange(len(games))
        if not self._by_model:
            solver.observe(views, games)
            self._overruns[games] = solver.approximations[games]
        is_closed = (views == HIDDEN) | (views == FLAG)
        safe = solver.proved(games)[0].reshape(views.shape) & is_closed
        risks, lowest = np.zeros((2, len(games)))
        # Counting is the costly step, and a cell that is already proved safe needs none.
        if len(counted := np.flatnonzero(~safe[rows, cells] | self._every_safe_cell)):
            odds = solver.probabilities(games[counted]).reshape(len(counted), -1)
            odds = np.where(is_closed[counted], odds, np.nan)
            risks[counted] = odds[np.arange(len(counted)), cells[counted]]
            lowest[counted], safe[counted] = np.fmin.reduce(odds, axis=1), odds == 0
        risks[solver.contradicted[games]] = np.nan
        exact = (solver.approximations[games] == self._overruns[games]) & self._is_exact
        knows_all = np.full(len(games), self._is_exact)
        if not isinstance(solver, Solver):
            knows_all &= ~solver._missed_a_flood[games]
        verdicts = _verdicts(risks, safe.any(axis=1), knows_all)
        if not self._every_safe_cell:
            exact |= risks == 0
        if (unfit := np.isnan(risks)).any():  # no layout fits the clues as they were read
            verdicts[unfit], lowest[unfit] = Verdict.NOT_JUDGED.value, np.nan
            safe[unfit] = exact[unfit] = False
        return Judgements(verdicts, risks, lowest, safe, exact)


def _certain_odds(rules: Rules, games: int) -> "Odds":
    # Classic games never load or compile these.
    from mineenv.solver.weighted.counter import budget_to_explain
    from mineenv.solver.weighted.odds import Odds

    return Odds(rules, games, samples=False, budget=budget_to_explain(rules))


def _verdicts(risks: np.ndarray, has_safe: np.ndarray, knows_all: np.ndarray | bool) -> np.ndarray:
    """A player who knew more than the judge may have proved this cell too: no sure blunder."""
    passed_by = np.where(knows_all, Verdict.BLUNDER.value, Verdict.NOT_JUDGED.value)
    verdicts = np.where(has_safe, passed_by, Verdict.FORCED_GUESS.value)
    verdicts[risks == 1] = Verdict.BLUNDER.value
    verdicts[risks == 0] = Verdict.SAFE.value
    return verdicts


def _judgement(
    verdict: int, risk: float, lowest: float, safe: np.ndarray, exact: bool
) -> Judgement:
    if math.isnan(risk):
        return Judgement(Verdict(verdict), exact=bool(exact))
    safe_cells = tuple(np.flatnonzero(safe).tolist())
    return Judgement(Verdict(verdict), float(risk), float(lowest), safe_cells, bool(exact))
