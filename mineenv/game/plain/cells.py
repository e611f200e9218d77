"""A board's shape, and its cells."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self

Cell = tuple[int, int]
#: is_mine, is_revealed, is_flagged and adjacent_mines.
CellState = tuple[bool, bool, bool, int]

FIELDS = frozenset(("is_mine", "is_revealed", "is_flagged", "adjacent_mines"))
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
        self.spare_cells: list[Cells] = []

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


class BoardCell:
    """One cell. It notes its state before a change, so that no move has to search the board."""

    __slots__ = ("__dict__", "_before", "_index", *sorted(FIELDS))
    _before: dict[int, CellState]
    _index: int
    is_mine: bool
    is_revealed: bool
    is_flagged: bool
    adjacent_mines: int

    def __init__(self, before: dict[int, CellState], index: int) -> None:
        _write(self, "_before", before)
        _write(self, "_index", index)
        restore(self, False, False, False, 0)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in FIELDS and self._index not in self._before:
            state = self.is_mine, self.is_revealed, self.is_flagged, self.adjacent_mines
            self._before[self._index] = state
        _write(self, name, value)

    def __hash__(self) -> int:
        """An address would give a set of cells another order in each process."""
        return self._index

    def __delattr__(self, name: str) -> None:
        if name in FIELDS:
            raise AttributeError(f"a cell cannot lose its {name}")
        object.__delattr__(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        state = state_of(self), vars(self)
        return BoardCell, (self._before, self._index), state

    def __setstate__(self, state: tuple[CellState, dict[str, Any]]) -> None:
        restore(self, *state[0])
        vars(self).update(state[1])


# These note no change.
set_mine, set_revealed, set_flagged, set_count = (
    getattr(BoardCell, name).__set__
    for name in ("is_mine", "is_revealed", "is_flagged", "adjacent_mines")
)


class Cells:
    """A board's cells. Making them is slow, so those of a board that is gone serve the next."""

    def __init__(self, shape: Shape) -> None:
        self.before: dict[int, CellState] = {}
        size, cols = len(shape.places), shape.cols
        self.all = tuple([BoardCell(self.before, index) for index in range(size)])
        self.grid = tuple([self.all[start : start + cols] for start in range(0, size, cols)])

    def fill(self, mines: Sequence[int], counts: list[int]) -> None:
        """Hides every cell, and drops its notes. Reading a field is far quicker than writing it."""
        for index in mines:
            counts[index] = 0
        for cell, count in zip(self.all, counts, strict=True):
            if cell.__dict__:
                cell.__dict__.clear()
            if cell.is_revealed is not False:
                set_revealed(cell, False)
            if cell.is_mine is not False or cell.is_flagged is not False:
                set_mine(cell, False)
                set_flagged(cell, False)
            if cell.adjacent_mines is not count:
                set_count(cell, count)
        for index in mines:
            set_mine(self.all[index], True)
        self.before.clear()


def state_of(cell: BoardCell) -> CellState:
    return cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines


def restore(cell: BoardCell, is_mine: bool, is_revealed: bool, is_flagged: bool, n: int) -> None:
    """Sets a cell without noting a change."""
    set_mine(cell, is_mine)
    set_revealed(cell, is_revealed)
    set_flagged(cell, is_flagged)
    set_count(cell, n)
