"""Neighbourhoods."""

from collections.abc import Iterable, Sequence

from mineenv.game.parts.base import Cell, Part


class Neighborhood(Part):
    """Decides which cells a clue counts. Set `offsets`, or override `neighbors`."""

    offsets: Sequence[Cell] = ()

    def neighbors(self, r: int, c: int, rows: int, cols: int) -> Iterable[Cell]:
        """The neighbours of (r, c). Those off the board are dropped."""
        return [(r + dr, c + dc) for dr, dc in self.offsets]


def _square(radius: int) -> tuple[Cell, ...]:
    span = range(-radius, radius + 1)
    return tuple((dr, dc) for dr in span for dc in span if dr or dc)


class Moore(Neighborhood):
    """A cell's neighbours are the 8 cells that touch it, diagonals included."""

    offsets = _square(1)


class VonNeumann(Neighborhood):
    """A cell's neighbours are the 4 cells above, below, left and right of it."""

    offsets = ((-1, 0), (0, -1), (0, 1), (1, 0))


class Knight(Neighborhood):
    """A cell's neighbours are the 8 cells a chess knight's move away."""

    offsets = tuple((dr, dc) for dr, dc in _square(2) if abs(dr * dc) == 2)


class Radius2(Neighborhood):
    """A cell's neighbours are the other 24 cells of the 5×5 square around it."""

    offsets = _square(2)


NEIGHBORHOODS: dict[str, type] = {
    "moore": Moore,
    "von-neumann": VonNeumann,
    "knight": Knight,
    "radius-2": Radius2,
}
