"""The board that a part sees."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from mineenv.game.plain.cells import Cell, Cells, CellState, Shape, restore, set_revealed, state_of
from mineenv.game.plain.guard import run_reveal
from mineenv.support.errors import InputError, one_line


class Tally(NamedTuple):
    safe: int
    opened: int  # safe cells
    hidden_mines: int  # flagged or not
    flags: int
    flagged_mines: int


class PlainBoard:
    """The manual lists what parts may use. What follows `tally` is the engine's.

    Each game has a board of its own, so a part may keep notes on it. A mine's own count is 0.
    `explain` puts a part's exception on one line.
    """

    reveal_rule: Any

    def __init__(
        self,
        shape: Shape,
        mines: Sequence[int] = (),
        flags: Iterable[int] = (),
        opened: Iterable[int] = (),
        explain: Callable[[BaseException], str] = one_line,
    ) -> None:
        self._shape, self._explain, self.config = shape, explain, shape.config()
        try:
            self._own_cells = own = shape.spare_cells.pop()
        except IndexError:
            self._own_cells = own = Cells(shape)
        own.fill(mines, shape.counts(mines))
        self.cells, self.grid = cells, _ = own.all, own.grid
        #: The cells written to since `keep_changes`, by number, as they were before.
        self._before = own.before
        #: The cells written to since the player's view was drawn.
        self._changed: set[int] = set()
        self.warnings: set[Cell] = set()
        self._mines, self._tally = set(mines), [len(cells) - len(mines), 0, len(mines), 0, 0]
        for index in opened:
            cells[index].is_revealed = True
        for index in flags:
            cells[index].is_flagged = True
        self.keep_changes()

    def neighbors(self, r: int, c: int) -> list[Cell]:
        shape = self._shape
        if 0 <= r < shape.rows and 0 <= c < shape.cols:
            return shape.around[r * shape.cols + c].copy()
        raise InputError(f"Cell ({r}, {c}) is off the {shape.rows}x{shape.cols} board.")

    def in_bounds(self, r: int, c: int) -> bool:
        return 0 <= r < self._shape.rows and 0 <= c < self._shape.cols

    def offset(self, start: Cell, end: Cell) -> Cell:
        """The rows and columns from one cell to another, the shorter way where edges join."""
        down, across = end[0] - start[0], end[1] - start[1]
        if not self._shape.wrap:
            return down, across
        rows, cols = self._shape.rows, self._shape.cols
        return (down + rows // 2) % rows - rows // 2, (across + cols // 2) % cols - cols // 2

    def mines(self) -> list[Cell]:
        """In reading order, shown ones too."""
        return [*map(self._shape.places.__getitem__, sorted(self._mines_now()))]

    def is_free(self, r: int, c: int) -> bool:
        """Whether a mine could move here."""
        if not (0 <= r < self._shape.rows and 0 <= c < self._shape.cols):
            return False
        cell = self.grid[r][c]
        return not (cell.is_mine or cell.is_revealed or cell.is_flagged)

    def is_solved(self) -> bool:
        tally = self.tally() if self._before else self._tally
        return tally[0] == tally[1]

    def flags_placed(self) -> int:
        return self.tally().flags

    def reveal(self, r: int, c: int) -> list[Cell]:
        """Runs the reveal rule, and returns the cells that opened."""
        if not self.is_free(r, c):
            return []
        # The rule is judged by its own changes, and then the caller by those of both.
        earlier, kept = self._before.copy(), (self._tally.copy(), self._mines)
        self.keep_changes()
        try:
            return run_reveal(self.reveal_rule, self, (r, c), False)
        finally:
            self._tally, self._mines = kept
            self._before.update(earlier)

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
        cell, limit = self.grid[r][c], self._shape.settings["flag_limit"]
        is_full = limit is not None and self.flags_placed() >= limit
        if cell.is_revealed or (is_full and not cell.is_flagged):
            return False
        cell.is_flagged = not cell.is_flagged
        return True

    def recompute_adjacency(self) -> None:
        """Brings every safe cell's count up to date."""
        for cell, count in zip(self.cells, self._shape.counts(self._mines_now()), strict=True):
            if cell.adjacent_mines != count and not cell.is_mine:
                cell.adjacent_mines = count

    def tally(self) -> Tally:
        if not self._before:
            return tuple.__new__(Tally, self._tally)  # twice the constructor's speed
        now = _tally_of([state_of(self.cells[index]) for index in self._before])
        was = _tally_of(self._before.values())
        return Tally(*(kept + a - b for kept, a, b in zip(self._tally, now, was, strict=True)))

    def open_alone(self, index: int) -> None:
        """Opens a free cell, and keeps that change."""
        set_revealed(self.cells[index], True)
        self._tally[1] += 1
        self._changed.add(index)

    def keep_changes(self, has_only_opened: bool = False) -> None:
        """Empties `_before`, so that it shows what the next part does."""
        if not self._before:
            return
        if has_only_opened or self.has_only_opened():
            self._tally[1] += len(self._before)
        else:
            self._tally, self._mines = list(self.tally()), self._mines_now()
        self._changed.update(self._before)
        self._before.clear()

    def has_only_opened(self) -> bool:
        """Whether each change in `_before` opened a safe, unflagged cell, as most clicks do."""
        cells = self.cells
        for index, (was_mine, was_revealed, was_flagged, count) in self._before.items():
            cell = cells[index]
            if was_mine or was_revealed or was_flagged or not cell.is_revealed:
                return False
            if cell.is_mine or cell.is_flagged or cell.adjacent_mines != count:
                return False
        return True

    def undo_changes(self) -> None:
        for index, state in self._before.items():
            restore(self.cells[index], *state)
        self._before.clear()

    def __copy__(self) -> "PlainBoard":
        """The two share their cells, so those can serve no other board."""
        vars(self).pop("_own_cells", None)
        vars(twin := object.__new__(PlainBoard)).update(vars(self))
        return twin

    def __del__(self) -> None:
        if own := vars(self).get("_own_cells"):
            self._shape.spare_cells.append(own)

    def _mines_now(self) -> set[int]:
        """The same object as `_mines`, unless a mine has moved."""
        mines = self._mines
        flipped = {i for i in self._before if bool(self.cells[i].is_mine) != (i in mines)}
        return mines ^ flipped if flipped else mines


def _tally_of(cells: Iterable[CellState]) -> tuple[int, ...]:
    safe = opened = hidden_mines = flags = flagged_mines = 0
    for is_mine, is_revealed, is_flagged, _ in cells:
        has_flag = bool(is_flagged and not is_revealed)
        flags += has_flag
        if not is_mine:
            safe += 1
            opened += bool(is_revealed)
        elif not is_revealed:
            hidden_mines += 1
            flagged_mines += has_flag
    return safe, opened, hidden_mines, flags, flagged_mines
