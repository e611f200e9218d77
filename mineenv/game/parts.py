"""The parts of a mechanic: reveal rule, neighbourhood and clue encoding.

A part's docstring is its description for players, for `mechanics list` and for LLM prompts.
"""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

from mineenv.game import codes

Cell = tuple[int, int]


class Part:
    def describe(self) -> str:
        """The part in words. By default, the class's docstring."""
        text = vars(type(self)).get("__doc__") or f"{type(self).__name__} (no description given)."
        return " ".join(inspect.cleandoc(text).split())


class RevealStrategy(Part):
    """Decides which cells a click on a safe, hidden cell opens."""

    def reveal(self, board: Any, r: int, c: int) -> Iterable[Cell]:
        """Sets `is_revealed` on the cells that open, (r, c) among them, and returns them."""
        raise NotImplementedError("define reveal(self, board, r, c)")


class Vanilla(RevealStrategy):
    """A click on a cell with no mine around it starts a flood: every zero that opens also opens
    all its neighbours."""


class Checkerboard(RevealStrategy):
    """A click on a zero starts a flood that spreads only through zeros with the clicked cell's
    (row + column) parity. Neighbours of the other parity open, zero or not, and never spread, so
    an open zero can still have hidden neighbours."""


class Lattice(RevealStrategy):
    """A click on a zero starts a flood that spreads only through zeros with the clicked cell's
    (row + column) parity. A neighbour of the other parity opens only if it is numbered, which
    leaves a lattice of hidden zeros."""


class Ripple(RevealStrategy):
    """A click on a zero starts a flood that spreads ring by ring, and stops after the first ring
    that holds a number."""


class Single(RevealStrategy):
    """A click opens that cell alone. There is no flood."""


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


class ClueEncoding(Part):
    """Decides what an open cell shows. Floods follow the true counts, whatever is shown."""

    def encode(self, count: int) -> int:
        """The number, from 0 to 127, shown by a cell with `count` mines around it."""
        raise NotImplementedError("define encode(self, count)")


class Count(ClueEncoding):
    """An open cell shows how many of its neighbours are mines."""

    def encode(self, count: int) -> int:
        return count


class Parity(ClueEncoding):
    """An open cell shows 0 if none of its neighbours is a mine, 1 if an odd number are, and 2 if
    an even number (two or more) are."""

    def encode(self, count: int) -> int:
        return 0 if count == 0 else 2 - count % 2


class Ranked(ClueEncoding):
    """An open cell shows the rank of its mine count, 1 being the lowest, among the distinct counts
    of itself and its open safe neighbours. Ranks are recomputed as cells open. While a cell has no
    open safe neighbour, it shows its plain count."""

    def encode(self, count: int) -> int:
        return count  # what a lone cell shows; the engine ranks the others


REVEALS: dict[str, type] = {
    "vanilla": Vanilla,
    "checkerboard": Checkerboard,
    "lattice": Lattice,
    "ripple": Ripple,
    "single": Single,
}
# Kept apart from the classes, so that a user's rule may name an attribute of its own `flood`.
FLOODS: dict[type, int] = {
    Vanilla: codes.VANILLA,
    Checkerboard: codes.CHECKERBOARD,
    Lattice: codes.LATTICE,
    Ripple: codes.RIPPLE,
    Single: codes.SINGLE,
}
NEIGHBORHOODS: dict[str, type] = {
    "moore": Moore,
    "von-neumann": VonNeumann,
    "knight": Knight,
    "radius-2": Radius2,
}
CLUES: dict[str, type] = {"count": Count, "parity": Parity, "ranked": Ranked}
