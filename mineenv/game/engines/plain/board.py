"""The board that a part sees."""

from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from mineenv.game.engines.plain.guard import run_reveal
from mineenv.game.mechanic.parts.base import Cell

if TYPE_CHECKING:
    from mineenv.game.rules import Rules

_write = object.__setattr__


class CellState(NamedTuple):
    is_mine: bool = False
    is_revealed: bool = False
    is_flagged: bool = False
    adjacent_mines: int = 0


class Tally(NamedTuple):
    safe: int
    opened: int  # safe cells
    hidden_mines: int  # flagged or not
    flags: int
    flagged_mines: int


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
    fields = cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines
    return tuple.__new__(CellState, fields)  # twice the constructor's speed


def restore(
    cell: BoardCell, is_mine: bool, is_revealed: bool, is_flagged: bool, count: int
) -> None:
    """Sets a cell without noting a change."""
    _write(cell, "is_mine", is_mine)
    _write(cell, "is_revealed", is_revealed)
    _write(cell, "is_flagged", is_flagged)
    _write(cell, "adjacent_mines", count)


def config_of(rules: "Rules") -> SimpleNamespace:
    mechanic = rules.mechanic
    return SimpleNamespace(
        rows=rules.rows,
        cols=rules.cols,
        mine_count=rules.mines,
        starting_health=mechanic.lives,
        mine_damage=mechanic.damage,
        flag_limit=mechanic.flag_limit,
    )


class PlainBoard:
    """The manual lists what parts may use. What follows `tally` is the engine's."""

    def __init__(self, rules: "Rules") -> None:
        self.rules = rules
        #: The cells written to since `keep_changes`, by number, as they were before.
        self.before: dict[int, CellState] = {}
        blank = CellState()
        self.cells = [BoardCell(self.before, index, blank) for index in range(rules.cells)]
        starts = range(0, rules.cells, rules.cols)
        self.grid = tuple(tuple(self.cells[start : start + rules.cols]) for start in starts)
        self.reveal_rule = rules.mechanic.reveal
        self.restart()
        self.recount()

    def neighbors(self, r: int, c: int) -> list[Cell]:
        return self.rules.neighbors(r, c)

    def in_bounds(self, r: int, c: int) -> bool:
        return 0 <= r < self.rules.rows and 0 <= c < self.rules.cols

    def offset(self, start: Cell, end: Cell) -> Cell:
        """The rows and columns from one cell to another, the shorter way where edges join."""
        down, across = end[0] - start[0], end[1] - start[1]
        if not self.rules.mechanic.wrap:
            return down, across
        rows, cols = self.rules.rows, self.rules.cols
        return (down + rows // 2) % rows - rows // 2, (across + cols // 2) % cols - cols // 2

    def mines(self) -> list[Cell]:
        """In reading order, shown ones too."""
        return [divmod(index, self.rules.cols) for index in sorted(self._mines_now())]

    def is_free(self, r: int, c: int) -> bool:
        """Whether a mine could move here."""
        if not self.in_bounds(r, c):
            return False
        cell = self.grid[r][c]
        return not (cell.is_mine or cell.is_revealed or cell.is_flagged)

    def is_solved(self) -> bool:
        tally = self.tally()
        return tally.opened == tally.safe

    def flags_placed(self) -> int:
        return self.tally().flags

    def reveal(self, r: int, c: int) -> list[Cell]:
        """Runs the reveal rule, and returns the cells that opened."""
        return run_reveal(self.reveal_rule, self, (r, c)) if self.is_free(r, c) else []

    def reveal_mine(self, r: int, c: int) -> None:
        """Shows a mine, at no cost."""
        self.grid[r][c].is_revealed = True

    def move_mine(self, src: Cell, dst: Cell) -> bool:
        """Returns whether it moved. Counts stay as they were until `recompute_adjacency`."""
        if not (self.in_bounds(*src) and self.grid[src[0]][src[1]].is_mine and self.is_free(*dst)):
            return False
        self.grid[src[0]][src[1]].is_mine = False
        self.grid[dst[0]][dst[1]].is_mine = True
        return True

    def toggle_flag(self, r: int, c: int) -> bool:
        """Returns whether the flag changed: not on an open cell, nor past the limit on flags."""
        cell, limit = self.grid[r][c], self.rules.mechanic.flag_limit
        is_full = limit is not None and self.flags_placed() >= limit
        if cell.is_revealed or (is_full and not cell.is_flagged):
            return False
        cell.is_flagged = not cell.is_flagged
        return True

    def recompute_adjacency(self) -> None:
        """Brings every safe cell's count up to date."""
        counts = self.rules._counts_around(self._mines_now())
        for cell, count in zip(self.cells, counts, strict=True):
            if cell.adjacent_mines != count and not cell.is_mine:
                cell.adjacent_mines = count

    def tally(self) -> Tally:
        if not self.before:
            return self._tally
        now, was = _tally_of([self.cells[i] for i in self.before]), _tally_of(self.before.values())
        return Tally(*(kept + a - b for kept, a, b in zip(self._tally, now, was, strict=True)))

    def restart(self) -> None:
        self.config = config_of(self.rules)
        self.warnings: set[Cell] = set()
        #: The cells written to since the player's view was drawn, as they were then.
        self.changed: dict[int, CellState] = {}
        #: Every cell written to in this game, in order, so that a copy of the board can keep up.
        self.log: list[int] = []

    def fill(self, mines: Sequence[bool], flags: Sequence[bool], counts: Sequence[int]) -> None:
        """Hides every cell, and notes no change. It goes field by field, which is quicker."""
        columns = mines, [False] * len(mines), flags, counts
        for name, values in zip(CellState._fields, columns, strict=True):
            list(map(getattr(BoardCell, name).__set__, self.cells, values))
        self.recount()

    def recount(self) -> None:
        """Follows the use of `restore` on many cells."""
        self.before.clear()
        self._tally = _tally_of(self.cells)
        self._mines = {index for index, cell in enumerate(self.cells) if cell.is_mine}

    def keep_changes(self) -> None:
        """Empties `before`, so that it shows what the next part does."""
        if not self.before:
            return
        if self.has_only_opened():
            safe, opened, *rest = self._tally
            self._tally = tuple.__new__(Tally, (safe, opened + len(self.before), *rest))
        else:
            self._tally, self._mines = self.tally(), self._mines_now()
        self.changed = self.before | self.changed
        self.log += self.before
        self.before.clear()

    def has_only_opened(self) -> bool:
        """Whether each change in `before` opened a safe, unflagged cell, as most clicks do."""
        for index, (was_mine, was_revealed, was_flagged, count) in self.before.items():
            cell = self.cells[index]
            if was_mine or was_revealed or was_flagged or not cell.is_revealed:
                return False
            if cell.is_mine or cell.is_flagged or cell.adjacent_mines != count:
                return False
        return True

    def undo_changes(self) -> None:
        for index, state in self.before.items():
            restore(self.cells[index], *state)
        self.before.clear()

    def _mines_now(self) -> set[int]:
        mines = self._mines
        flipped = {i for i in self.before if bool(self.cells[i].is_mine) != (i in mines)}
        return mines ^ flipped if flipped else mines


def _tally_of(cells: Iterable[BoardCell | CellState]) -> Tally:
    safe = opened = hidden_mines = flags = flagged_mines = 0
    for cell in cells:
        has_flag = bool(cell.is_flagged and not cell.is_revealed)
        flags += has_flag
        if not cell.is_mine:
            safe += 1
            opened += bool(cell.is_revealed)
        elif not cell.is_revealed:
            hidden_mines += 1
            flagged_mines += has_flag
    return Tally(safe, opened, hidden_mines, flags, flagged_mines)
