"""The one judge of a move, which replays, reports and the play page share.

It sees only what the player saw, so a verdict never depends on whether the move hit a mine.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.mechanic.mechanic import is_default
from mineenv.game.rules import Rules
from mineenv.solver.explain import reading
from mineenv.solver.solver import Solver


class Verdict(Enum):
    OPENING = auto()  # the first click, which the rules keep safe
    SAFE = auto()  # the cell was provably safe
    FORCED_GUESS = auto()  # no cell was proved safe
    BLUNDER = auto()  # another cell was provably safe, or this one was provably a mine
    FLAG = auto()  # a flag placed or removed
    DEAD_CLICK = auto()  # a click on an open, flagged or warned cell, which changes nothing
    NOT_JUDGED = auto()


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


def why_not_judged(rules: Rules) -> str:
    """Why moves under these rules cannot be scored, as a clause; empty if they can."""
    if rules.mechanic.traits.mines_move:
        return "its mines move, so one view does not decide the odds"
    if not is_default(rules.mechanic, "behavior"):
        return "what its mines do can tell a player more than the clues"
    if not rules.mechanic.traits.ends_when_clear:
        return "its goal is not to clear the board, so a guess may not be forced"
    return ""


class Judge:
    """Judges the moves of `games` games, and keeps what it has proved from one move to the next.

    Args:
        as_advice: prove all that `analyze` would, for a person who asks about one move. It then
            knows only that one view, and tries SAT where the classic counting gives up.
        every_safe_cell: go on to find all the safe cells, even once the opened one is proved safe.
    """

    def __init__(
        self,
        rules: Rules,
        games: int = 1,
        *,
        as_advice: bool = False,
        every_safe_cell: bool = False,
    ) -> None:
        self._rules, self._as_advice, self._every_safe_cell = rules, as_advice, every_safe_cell
        self._has_behavior = not is_default(rules.mechanic, "behavior")
        counts_are_true = rules.mechanic.traits.counts_are_true
        self._can_judge = counts_are_true if as_advice else not why_not_judged(rules)
        self._by_model = self._can_judge and reading.needs_model(rules)
        self._solver = reading.new_odds(rules, games) if self._by_model else Solver(rules, games)
        self._is_exact = not self._by_model or not (
            reading.model_gap(rules) or (as_advice and reading.earlier_views_matter(rules))
        )
        self._last_views = np.full((games, rules.cells), HIDDEN, np.int8)
        self._last_clicks = np.full(games, -1)
        self._overruns = np.zeros(games, np.int64)  # before each game's latest view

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
            odds = np.where(is_closed[counted], self._odds(games[counted]), np.nan)
            risks[counted] = odds[np.arange(len(counted)), cells[counted]]
            lowest[counted], safe[counted] = np.fmin.reduce(odds, axis=1), odds == 0
        if self._by_model:
            risks[solver.contradicted[games]] = np.nan  # its odds are then only a best effort
        exact = ~self._gave_up(games) & self._is_exact
        if self._has_behavior:
            exact &= [reading.behavior_adds_nothing(self._rules, view) for view in views]
        if not self._every_safe_cell:
            exact |= risks == 0
        is_blunder = safe.any(axis=1) | (risks == 1)
        verdicts = np.where(is_blunder, Verdict.BLUNDER.value, Verdict.FORCED_GUESS.value)
        verdicts[risks == 0] = Verdict.SAFE.value
        if (unfit := np.isnan(risks)).any():  # no layout fits the clues as they were read
            verdicts[unfit], lowest[unfit] = Verdict.NOT_JUDGED.value, np.nan
            safe[unfit] = exact[unfit] = False
        return Judgements(verdicts, risks, lowest, safe, exact)

    def _odds(self, games: np.ndarray) -> np.ndarray:
        solver = self._solver
        odds = solver.probabilities(games)
        if self._as_advice and isinstance(solver, Solver) and (hard := self._gave_up(games)).any():
            solver.complete(games[hard])
            odds[hard] = solver.probabilities(games[hard])
        return odds.reshape(len(games), -1)

    def _gave_up(self, games: np.ndarray) -> np.ndarray:
        return self._solver.approximations[games] > self._overruns[games]


def _judgement(
    verdict: int, risk: float, lowest: float, safe: np.ndarray, exact: bool
) -> Judgement:
    if math.isnan(risk):
        return Judgement(Verdict(verdict), exact=bool(exact))
    safe_cells = tuple(np.flatnonzero(safe).tolist())
    return Judgement(Verdict(verdict), float(risk), float(lowest), safe_cells, bool(exact))
