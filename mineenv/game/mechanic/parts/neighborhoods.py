"""Neighbourhoods."""

from collections.abc import Callable, Iterable, Sequence

from mineenv.game.mechanic.parts.base import Cell, Part


class Neighborhood(Part):
    """Decides which cells a clue counts. Set or define `offsets`, or define `neighbors`."""

    offsets: Sequence[Cell] | Callable[[], Sequence[Cell]] = ()
    #: Whether cells are drawn as hexagons, with odd rows half a cell to the right.
    is_hexagonal: bool = False

    def neighbors(self, r: int, c: int, rows: int, cols: int) -> Iterable[Cell]:
        """The neighbours of (r, c). Those off the board are dropped, or under `wrap` come round."""
        offsets = self.offsets() if callable(self.offsets) else self.offsets
        return [(r + dr, c + dc) for dr, dc in offsets]


def _square(radius: int) -> tuple[Cell, ...]:
    span = range(-radius, radius + 1)
    return tuple((dr, dc) for dr in span for dc in span if dr or dc)


class Moore(Neighborhood):
    """A cell's neighbours are the 8 cells that touch it, diagonals included."""

    offsets = _square(1)


class VonNeumann(Neighborhood):
    """A cell's neighbours are the 4 cells above, below, left and right of it."""

    tip = "Point at a number to see the cells that it counts."
    offsets = ((-1, 0), (0, -1), (0, 1), (1, 0))


class Knight(Neighborhood):
    """A cell's neighbours are the 8 cells a chess knight's move away."""

    tip = "Point at a number to see the cells that it counts."
    offsets = tuple((dr, dc) for dr, dc in _square(2) if abs(dr * dc) == 2)


class Radius2(Neighborhood):
    """A cell's neighbours are the other 24 cells of the 5×5 square around it."""

    tip = "Point at a number to see the cells that it counts."
    offsets = _square(2)


class Diagonal(Neighborhood):
    """A cell's neighbours are the 4 cells that touch it at a corner."""

    tip = "Point at a number to see the cells that it counts."
    offsets = ((-1, -1), (-1, 1), (1, -1), (1, 1))


class Hex(Neighborhood):
    """Cells are hexagons, and odd rows sit half a cell to the right. A cell's neighbours are the 6
    that touch it: left and right of it, and in the rows above and below, its own column and the one
    to the left (in an even row) or to the right (in an odd row)."""

    tip = "Point at a number to see the cells that it counts."
    is_hexagonal = True

    def neighbors(self, r: int, c: int, rows: int, cols: int) -> list[Cell]:
        other = c + 1 if r % 2 else c - 1
        return [(r, c - 1), (r, c + 1), (r - 1, c), (r - 1, other), (r + 1, c), (r + 1, other)]


NEIGHBORHOODS: dict[str, type] = {
    "moore": Moore,
    "von-neumann": VonNeumann,
    "knight": Knight,
    "radius-2": Radius2,
    "diagonal": Diagonal,
    "hex": Hex,
}
