"""Reveal rules."""

from collections.abc import Iterable
from typing import Any

from mineenv.game.mechanic.parts.base import Cell, Part


class RevealStrategy(Part):
    """Decides which cells a click on a safe, hidden cell opens."""

    #: Whether it may show mines too, and the marks that it leaves count whatever it returns.
    is_lenient: bool = False

    def reveal(self, board: Any, r: int, c: int) -> Iterable[Cell]:
        """Sets `is_revealed` on the cells that open, (r, c) among them, and returns them."""
        raise NotImplementedError("define reveal(self, board, r, c)")


class Vanilla(RevealStrategy):
    """A click on a cell with no mine around it starts a flood: every zero that opens also opens
    all its neighbours."""

    tip = "When a number has only as many hidden neighbours as it needs, they are all mines."

    def reveal(self, board: Any, r: int, c: int) -> list[Cell]:
        clicked, grid = (r, c), board.grid
        grid[r][c].is_revealed = True
        opened, ring, depth = [clicked], [clicked], 0
        while ring and self.goes_on(board, ring, depth):
            spreading, ring, depth = ring, [], depth + 1
            for cell in spreading:
                if not self.spreads(board, clicked, cell):
                    continue
                for row, col in board.neighbors(*cell):
                    state = grid[row][col]
                    if state.is_revealed or state.is_flagged or state.is_mine:
                        continue
                    if self.opens(board, clicked, (row, col)):
                        state.is_revealed = True
                        ring.append((row, col))
            opened += ring
        return opened

    def spreads(self, board: Any, clicked: Cell, cell: Cell) -> bool:
        """Whether a cell that the flood has opened passes it on to its neighbours."""
        return _is_zero(board, cell)

    def opens(self, board: Any, clicked: Cell, cell: Cell) -> bool:
        """Whether a hidden cell that the flood reaches opens."""
        return True

    def goes_on(self, board: Any, ring: list[Cell], depth: int) -> bool:
        """Whether the flood goes past the ring of cells that it opened last, `depth` steps out."""
        return True


class Checkerboard(Vanilla):
    """A click on a zero starts a flood that spreads only through zeros with the clicked cell's
    (row + column) parity. Neighbours of the other parity open, zero or not, and never spread, so
    an open zero can still have hidden neighbours."""

    tip = "A 0 has no mine around it, so open any hidden cell beside one."

    def spreads(self, board: Any, clicked: Cell, cell: Cell) -> bool:
        return _is_zero(board, cell) and _same_parity(clicked, cell)


class Lattice(Checkerboard):
    """A click on a zero starts a flood that spreads only through zeros with the clicked cell's
    (row + column) parity. A neighbour of the other parity opens only if it is numbered, which
    leaves a lattice of hidden zeros."""

    tip = "A 0 has no mine around it, so open the holes beside it."

    def opens(self, board: Any, clicked: Cell, cell: Cell) -> bool:
        return _same_parity(clicked, cell) or not _is_zero(board, cell)


class Ripple(Vanilla):
    """A click on a zero starts a flood that spreads ring by ring, and stops after the first ring
    that holds a number."""

    tip = "Look for a 0 on its rim: every hidden cell beside one is safe."

    def goes_on(self, board: Any, ring: list[Cell], depth: int) -> bool:
        return all(_is_zero(board, cell) for cell in ring)


class Single(RevealStrategy):
    """A click opens that cell alone. There is no flood."""

    tip = "A 0 has no mine around it, so open any hidden cell beside one."

    def reveal(self, board: Any, r: int, c: int) -> list[Cell]:
        board.grid[r][c].is_revealed = True
        return [(r, c)]


def _is_zero(board: Any, cell: Cell) -> bool:
    return board.grid[cell[0]][cell[1]].adjacent_mines == 0


def _same_parity(a: Cell, b: Cell) -> bool:
    return sum(a) % 2 == sum(b) % 2


REVEALS: dict[str, type] = {
    "vanilla": Vanilla,
    "checkerboard": Checkerboard,
    "lattice": Lattice,
    "ripple": Ripple,
    "single": Single,
}
