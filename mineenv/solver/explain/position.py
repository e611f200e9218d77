"""One position with what has been deduced so far, in the plain Python that explanations use."""

from collections.abc import Mapping

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules, tables_of
from mineenv.solver.clues import true_meanings, warnings_as_mines
from mineenv.solver.deduce.sat import Constraint


class Position:
    def __init__(
        self, rules: Rules, view: np.ndarray, texts: Mapping[int, str] | None = None
    ) -> None:
        self.texts = texts or {}  # the clues that have no code
        self.rules, self.grid = rules, tables_of(rules).grid
        self.view = warnings_as_mines(view.ravel())
        self.meanings = true_meanings(rules)
        self.deduced: dict[int, bool] = {}  # whether each is a mine
        self._shown: list[int] = self.view.tolist()

    def cell(self, number: int) -> Cell:
        return divmod(number, self.rules.cols)

    def around(self, clue: int) -> list[int]:
        return self.grid.neighbors[clue, : self.grid.degree[clue]].tolist()

    def is_undecided(self, cell: int) -> bool:
        return self._shown[cell] in (HIDDEN, FLAG) and cell not in self.deduced

    def mines_around(self, clue: int) -> list[int]:
        return [c for c in self.around(clue) if self.deduced.get(c, self._shown[c] == EXPLODED)]

    def constraint(self, clue: int) -> Constraint:
        """What a clue still says of its undecided neighbours."""
        cells = [cell for cell in self.around(clue) if self.is_undecided(cell)]
        counts = int(self.meanings[self._shown[clue]]) >> len(self.mines_around(clue))
        return Constraint(clue, cells, counts & (2 << len(cells)) - 1)

    def constraints(self) -> list[Constraint]:
        """Those of all clues but the ones that allow anything."""
        every = map(self.constraint, np.flatnonzero(self.view >= 0).tolist())
        return [each for each in every if each.counts != (2 << len(each.cells)) - 1]
