"""The answer sheet for one position: `mineenv.analyze`."""

import threading
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mineenv.errors import InputError
from mineenv.game.board import make_board
from mineenv.game.codes import FLAG, HIDDEN, WARNING
from mineenv.game.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.clues import as_views
from mineenv.solver.explain.cores import find_core
from mineenv.solver.explain.deductions import Deduction, explain
from mineenv.solver.explain.judge import clues_decide_odds
from mineenv.solver.explain.position import Position
from mineenv.solver.explain.sentences import conflict
from mineenv.solver.solver import Solver

_ONLY_GAME = np.zeros(1, np.int64)
_SOLVERS_IN_USE = threading.Lock()


class Analysis:
    """What follows from one position. Cells are (row, col), and flags count as hidden cells.

    Attributes:
        probabilities: float (rows, cols), each cell's chance of a mine; NaN where it is open.
        exact: whether the probabilities are exact. If not, a 0 or a 1 is still a proof.
    """

    def __init__(self, rules: Rules, view: np.ndarray, risks: np.ndarray, exact: bool) -> None:
        self._rules, self._view = rules, view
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
        risks = self.probabilities.ravel()
        needs_proof = self._view.ravel() != WARNING
        proved = np.flatnonzero(((risks == 0) | (risks == 1)) & needs_proof).tolist()
        certain = {cell: bool(risks[cell]) for cell in proved}
        return explain(Position(self._rules, self._view), certain)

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
    exact &= clues_decide_odds(solver.rules, view)
    return Analysis(solver.rules, view, risks, exact)


@lru_cache(maxsize=4, typed=True)
def _solver_for(rows: int, cols: int, mines: int, mechanic: Any) -> Solver:
    return Solver(Rules(make_board(rows, cols, mines), mechanic, "any"))


def _cells(mask: np.ndarray) -> list[Cell]:
    return [(row, col) for row, col in np.argwhere(mask).tolist()]
