"""Clue encodings."""

from collections.abc import Iterable
from typing import Any, ClassVar

from mineenv.game.parts.base import Part


class ClueEncoding(Part):
    """Decides what an open cell shows. Floods follow the true counts, whatever is shown."""

    #: Whether `encode` alone decides what is shown. If not, the engine asks `clue_at`.
    is_function_of_count: ClassVar[bool] = True
    #: Whether an open cell's clue can change while the mines around it stay where they are.
    changes_once_shown: ClassVar[bool] = False

    def encode(self, count: int) -> int:
        """The number, from 0 to 127, shown by a cell with `count` mines around it."""
        raise NotImplementedError("define encode(self, count)")

    def clue_at(self, board: Any, r: int, c: int) -> int:
        """What the open cell (r, c) shows. It may depend on that cell and its neighbours."""
        return self.encode(board.grid[r][c].adjacent_mines)

    def clues_for_count(self, count: int) -> Iterable[int]:
        """All that `clue_at` could give for a cell with `count` mines around it."""
        return [self.encode(count)]


class Count(ClueEncoding):
    """An open cell shows how many of its neighbours are mines."""

    def encode(self, count: int) -> int:
        return count


class Parity(ClueEncoding):
    """An open cell shows 0 if none of its neighbours is a mine, 1 if an odd number are, and 2 if
    an even number (two or more) are."""

    def encode(self, count: int) -> int:
        return 0 if count == 0 else 2 - count % 2


class Ranked(Count):
    """An open cell shows the rank of its mine count, 1 being the lowest, among the distinct counts
    of itself and its open safe neighbours. Ranks are recomputed as cells open. While a cell has no
    open safe neighbour, it shows its plain count."""

    is_function_of_count = False
    changes_once_shown = True

    def clue_at(self, board: Any, r: int, c: int) -> int:
        own = board.grid[r][c].adjacent_mines
        around = [board.grid[row][col] for row, col in board.neighbors(r, c)]
        counts = {cell.adjacent_mines for cell in around if cell.is_revealed and not cell.is_mine}
        return sorted({own, *counts}).index(own) + 1 if counts else own

    def clues_for_count(self, count: int) -> Iterable[int]:
        return {count, *range(1, count + 2)}


CLUES: dict[str, type] = {"count": Count, "parity": Parity, "ranked": Ranked}
