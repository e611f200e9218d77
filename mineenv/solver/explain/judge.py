"""The one judge of a move, which replays, reports and the play page share.

It sees only what the player saw, so a verdict never depends on whether the move hit a mine.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.mechanic import is_default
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
    """

    def __init__(self, rules: Rules, games: int = 1, *, as_advice: bool = False) -> None:
        self._rules, self._as_advice = rules, as_advice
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
        views = views.reshape(len(actions), self._rules.cells)
        if self._by_model:
            self.follow(views, np.arange(len(actions)), np.array(actions))
        found = [
            self._without_solver(*move, protected) for move in zip(views, actions, strict=True)
        ]
        games = [game for game, judgement in enumerate(found) if judgement is None]
        cells = [actions[game] for game in games]
        weighed = iter(self._weigh(np.array(games), views[games], cells) if games else ())
        return [judgement or next(weighed) for judgement in found]

    def _without_solver(self, view: np.ndarray, action: int, protected: bool) -> Judgement | None:
        if action >= len(view):
            return Judgement(Verdict.FLAG)
        if view[action] != HIDDEN:
            return Judgement(Verdict.DEAD_CLICK)
        if protected:
            return Judgement(Verdict.OPENING, 0.0, 0.0)
        return None if self._can_judge else Judgement(Verdict.NOT_JUDGED)

    def _weigh(self, games: np.ndarray, views: np.ndarray, cells: list[int]) -> list[Judgement]:
        solver = self._solver
        if not self._by_model:
            solver.observe(views, games)
            self._overruns[games] = solver.approximations[games]
        # Counting is the costly step, and a cell that is already proved safe needs none.
        risks = np.where(solver.proved(games)[0].reshape(views.shape), 0.0, np.nan)
        unproved = risks[np.arange(len(games)), cells] != 0
        if unproved.any():
            risks[unproved] = solver.probabilities(games[unproved]).reshape(-1, views.shape[1])
        gave_up = solver.approximations[games] > self._overruns[games]
        if self._as_advice and isinstance(solver, Solver) and gave_up.any():
            solver.complete(games[gave_up])
            risks[gave_up] = solver.probabilities(games[gave_up]).reshape(-1, views.shape[1])
        if self._by_model:
            risks[solver.contradicted[games]] = np.nan  # its odds are then only a best effort
        risks[(views != HIDDEN) & (views != FLAG)] = np.nan
        exact = ~gave_up & [reading.behavior_adds_nothing(self._rules, view) for view in views]
        exact &= self._is_exact
        return list(map(_judgement, risks, cells, exact.tolist()))


def _judgement(risks: np.ndarray, cell: int, exact: bool) -> Judgement:
    risk = risks.item(cell)
    if math.isnan(risk):  # no layout fits the clues as they were read
        return Judgement(Verdict.NOT_JUDGED, exact=False)
    safe_cells = tuple((risks == 0).nonzero()[0].tolist())
    if risk == 0:
        return Judgement(Verdict.SAFE, 0.0, 0.0, safe_cells)
    verdict = Verdict.BLUNDER if safe_cells or risk == 1 else Verdict.FORCED_GUESS
    return Judgement(verdict, risk, float(np.fmin.reduce(risks)), safe_cells, exact)
