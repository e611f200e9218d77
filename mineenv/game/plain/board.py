"""The board that a part sees."""

from types import SimpleNamespace
from typing import Any, NamedTuple

from mineenv.game.parts.base import Cell
from mineenv.game.rules import Rules

_write = object.__setattr__


class CellState(NamedTuple):
    is_mine: bool = False
    is_revealed: bool = False
    is_flagged: bool = False
    adjacent_mines: int = 0


class BoardCell:
    """One cell. It notes its state before a change, so that no move has to search the board."""

    __slots__ = ("_before", "_index", *CellState._fields)
    _before: dict[int, CellState]
    _index: int
    is_mine: bool
    is_revealed: bool
    is_flagged: bool
    adjacent_mines: int

    def __init__(self, before: dict[int, CellState], index: int, state: CellState) -> None:
        _write(self, "_before", before)
        _write(self, "_index", index)
        restore(self, *state)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._index not in self._before:
            self._before[self._index] = state_of(self)
        _write(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return BoardCell, (self._before, self._index, state_of(self))


def state_of(cell: BoardCell) -> CellState:
    return CellState(cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines)


def restore(
    cell: BoardCell, is_mine: bool, is_revealed: bool, is_flagged: bool, count: int
) -> None:
    """Sets a cell without noting a change."""
    _write(cell, "is_mine", is_mine)
    _write(cell, "is_revealed", is_revealed)
    _write(cell, "is_flagged", is_flagged)
    _write(cell, "adjacent_mines", count)


class PlainBoard:
    """Parts use `grid`, `config`, `neighbors` and `in_bounds`. The rest is for the engine."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        #: The cells that the current move has written to, by number, as they were before it.
        self.before: dict[int, CellState] = {}
        blank = CellState()
        self.cells = [BoardCell(self.before, index, blank) for index in range(rules.cells)]
        starts = range(0, rules.cells, rules.cols)
        self.grid = tuple(tuple(self.cells[start : start + rules.cols]) for start in starts)
        self.config = SimpleNamespace(rows=rules.rows, cols=rules.cols, mine_count=rules.mines)

    def neighbors(self, r: int, c: int) -> list[Cell]:
        return self._rules.neighbors(r, c)

    def in_bounds(self, r: int, c: int) -> bool:
        return 0 <= r < self._rules.rows and 0 <= c < self._rules.cols

    def undo_move(self) -> None:
        for index, state in self.before.items():
            restore(self.cells[index], *state)
        self.before.clear()
