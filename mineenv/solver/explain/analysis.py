"""The answer sheet for one position: `mineenv.analyze`."""

import threading
from collections.abc import Set
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from mineenv.game.board import make_board
from mineenv.game.codes import FLAG, HIDDEN, WARNING
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.clues import as_views
from mineenv.solver.explain import reading
from mineenv.solver.explain.cores import find_core
from mineenv.solver.explain.deductions import Deduction, explain
from mineenv.solver.explain.position import Position
from mineenv.solver.explain.sentences import by_model, conflict
from mineenv.solver.solver import Solver
from mineenv.support.errors import InputError

if TYPE_CHECKING:
    from mineenv.solver.weighted.odds import Odds

_ONLY_GAME = np.zeros(1, np.int64)
_SOLVERS_IN_USE = threading.Lock()


class Analysis:
    """What follows from one position. Cells are (row, col), and flags count as hidden cells.

    Attributes:
        probabilities: float (rows, cols), each cell's chance of a mine; NaN where it is open.
        exact: whether the probabilities are exact. If not, a 0 or a 1 is still a proof.
    """

    def __init__(
        self,
        rules: Rules,
        view: np.ndarray,
        risks: np.ndarray,
        exact: bool,
        by_counts: np.ndarray | None = None,
    ) -> None:
        """`by_counts` has the classic solver's risks, if `risks` are from the model."""
        self._rules, self._view = rules, view
        self._by_counts = risks if by_counts is None else by_counts
        self.probabilities = np.where(np.isin(view, (HIDDEN, FLAG, WARNING)), risks, np.nan)
        self.exact = exact

    @property
    def safe(self) -> list[Cell]:
        """The hidden cells that are proved safe."""
        return _cells(self.probabilities == 0)

    @property
    def mines(self) -> list[Cell]:
        """The hidden cells that are proved to be mines."""
        return _cells(self.probabilities == 1)

    @property
    def wrong_flags(self) -> list[Cell]:
        """The flagged cells that are proved safe."""
        return _cells((self.probabilities == 0) & (self._view == FLAG))

    @property
    def guess_needed(self) -> bool:
        """Whether the game is unfinished and no cell is proved safe."""
        return bool((self.probabilities < 1).any()) and not self.safe

    @cached_property
    def deductions(self) -> list[Deduction]:
        """Why each proved cell is proved, simplest first. A step builds on those before it."""
        return self._deduce(Position(self._rules, self._view))

    def _deduce(self, position: Position, wanted: Set[int] = frozenset()) -> list[Deduction]:
        """It may stop as soon as one of the `wanted` cells is proved."""
        risks = self.probabilities.ravel()
        needs_proof = np.isin(position.view, (HIDDEN, FLAG))
        proved = np.flatnonzero(((risks == 0) | (risks == 1)) & needs_proof).tolist()
        certain = {cell: bool(risks[cell]) for cell in proved}
        # The ladder's rules explain what the counts alone prove. The model proves the rest.
        steps = explain(
            position, {c: m for c, m in certain.items() if self._by_counts.flat[c] == m}, wanted
        )
        if not wanted.isdisjoint(position.deduced):
            return steps
        for is_mine in (False, True):
            rest = {c: m for c, m in certain.items() if m == is_mine and c not in position.deduced}
            if rest:
                shared = ("model", "complete", (), (), True, by_model(position, rest))
                steps += [Deduction(position.cell(cell), is_mine, *shared) for cell in rest]
        return steps

    def __repr__(self) -> str:
        return f"Analysis(safe={self.safe}, mines={self.mines}, exact={self.exact})"


def analyze(observation: Any, mines: int, mechanic: Any = "vanilla") -> Analysis:
    """All that can be proved from an observation, on a board with `mines` mines in all."""
    view = as_views(observation, warns=True).copy()
    if view.ndim != 2:
        raise InputError(f"An observation has rows and columns; got the shape {view.shape}.")
    with _SOLVERS_IN_USE:
        solver = _solver_for(*view.shape, mines, mechanic)
        if not solver.rules.mechanic.traits.counts_are_true:
            raise InputError(
                f"Nothing can be proved under {solver.rules.mechanic.name}, whose rule may change "
                "the counts or the number of mines. Give a mechanic without that part."
            )
        solver.forget(_ONLY_GAME)
        solver.observe(view, _ONLY_GAME)
        risks = solver.probabilities(_ONLY_GAME)[0]
        if solver.approximations[0]:
            solver.complete(_ONLY_GAME)
            risks = solver.probabilities(_ONLY_GAME)[0]
        fits, exact = not solver.contradicted[0], not solver.approximations[0]
    if not fits:
        position = Position(solver.rules, view)
        raise InputError(conflict(position, find_core(position, None)))
    if reading.needs_model(solver.rules):
        return _by_model(solver.rules, view, risks)
    exact &= reading.behavior_adds_nothing(solver.rules, view)
    return Analysis(solver.rules, view, risks, exact)


def _by_model(rules: Rules, view: np.ndarray, by_counts: np.ndarray) -> Analysis:
    with _SOLVERS_IN_USE:
        odds = _odds_for(rules)
        odds.forget(_ONLY_GAME)
        odds.observe(view[None], _ONLY_GAME)
        risks = odds.probabilities(_ONLY_GAME)[0]
        fits, exact = not odds.contradicted[0], not odds.approximations[0]
    is_proved = (by_counts == 0) | (by_counts == 1)
    if not fits:
        # Each clue can be met, yet no game leads here: a typed position may leave a flood undone.
        return Analysis(rules, view, by_counts, False)
    exact &= reading.behavior_adds_nothing(rules, view)
    exact &= not (reading.model_gap(rules) or reading.earlier_views_matter(rules))
    # Past its budget the model may miss a cell that the counts prove.
    return Analysis(rules, view, np.where(is_proved, by_counts, risks), exact, by_counts)


@lru_cache(maxsize=4)
def _odds_for(rules: Rules) -> "Odds":
    return reading.new_odds(rules, 1)


@lru_cache(maxsize=4, typed=True)
def _solver_for(rows: int, cols: int, mines: int, mechanic: Any) -> Solver:
    return Solver(Rules(make_board(rows, cols, mines), mechanic, "any"))


def _cells(mask: np.ndarray) -> list[Cell]:
    return [(row, col) for row, col in np.argwhere(mask).tolist()]
