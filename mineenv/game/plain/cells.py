"""A board's shape, and its cells."""

from types import SimpleNamespace
from typing import Any, Self

Cell = tuple[int, int]
#: is_mine, is_revealed, is_flagged and adjacent_mines.
CellState = tuple[bool, bool, bool, int]

_write = object.__setattr__


class Shape:
    """What all boards under one set of rules share. `neighbors` holds cells by number."""

    def __init__(self, settings: dict[str, Any], wrap: bool, neighbors: list[list[int]]) -> None:
        self.settings, self.wrap, self.neighbors = settings, wrap, neighbors
        self.rows, self.cols = settings["rows"], settings["cols"]
        self.places = [divmod(index, self.cols) for index in range(len(neighbors))]
        self.around = [[self.places[index] for index in each] for each in neighbors]
        #: For each cell, the cells that count it.
        self.counted_by: list[list[int]] = [[] for _ in neighbors]
        for index, each in enumerate(neighbors):
            for other in each:
                self.counted_by[other].append(index)

    def arguments(self) -> list[Any]:
        return [self.settings, self.wrap, self.neighbors]

    def config(self) -> SimpleNamespace:
        return SimpleNamespace(**self.settings)

    def counts(self, mines: Any) -> list[int]:
        """For each cell, how many of these cells are its neighbours."""
        counts, counted_by = [0] * len(self.places), self.counted_by
        for mine in mines:
            for index in counted_by[mine]:
                counts[index] += 1
        return counts

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, tuple(self.arguments())


class QuietCell:
    """A cell while it is made: writing to a `BoardCell` is several times slower."""

    __slots__ = (
        *("__dict__", "_before", "_index"),
        *("adjacent_mines", "is_flagged", "is_mine", "is_revealed"),
    )

    def __init__(self, before: dict[int, CellState], index: int, count: int) -> None:
        self._before, self._index, self.adjacent_mines = before, index, count
        self.is_mine = self.is_revealed = self.is_flagged = False
        self.__class__ = BoardCell


class BoardCell(QuietCell):
    """One cell. It notes its state before a change, so that no move has to search the board."""

    __slots__ = ()

    def __setattr__(self, name: str, value: Any) -> None:
        if self._index not in self._before:
            state = self.is_mine, self.is_revealed, self.is_flagged, self.adjacent_mines
            self._before[self._index] = state
        _write(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._before, self._index, state_of(self)), vars(self) or None


def state_of(cell: QuietCell) -> CellState:
    return cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines


def restore(cell: QuietCell, is_mine: bool, is_revealed: bool, is_flagged: bool, n: int) -> None:
    """Sets a cell without noting a change."""
    _write(cell, "is_mine", is_mine)
    _write(cell, "is_revealed", is_revealed)
    _write(cell, "is_flagged", is_flagged)
    _write(cell, "adjacent_mines", n)


def _rebuilt(before: dict[int, CellState], index: int, state: CellState) -> QuietCell:
    restore(cell := QuietCell(before, index, 0), *state)
    return cell
