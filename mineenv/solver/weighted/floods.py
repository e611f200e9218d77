"""What the shape of a whole flood says of the mines, where clues do not tell a zero apart.

Every cell that opened was reached through zeros. That is a condition on many cells at once, so it
is worked out as a decision diagram. Most floods under `vanilla` and `checkerboard` need none.
"""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np

from mineenv.game.codes import HIDDEN, LATTICE, RIPPLE, VANILLA
from mineenv.game.learning.diagrams import Builder
from mineenv.game.tables import Grid
from mineenv.solver.weighted.evidence import (
    FLOOD_BIT,
    MINE,
    NONZERO,
    SHAPE,
    UNKNOWN,
    ZERO,
    Evidence,
    Implications,
)

SHAPE_NODES = 4096  # for all the floods of one game
_MOST_STEPS = 20_000  # for one flood
_MOST_CELLS = 200  # in one diagram, which bounds the depth of recursion
_FALSE, _TRUE = ~0, ~1  # the leaves, as a clue's table numbers them


class _Unreadable(Exception):
    """The flood is too large to work out, or is not that of one click."""


class _Diagrams:
    """Reduced diagrams that test cells in ascending order."""

    def __init__(self) -> None:
        self.builder = Builder()
        self._chosen: dict[tuple[int, int, int], int] = {}

    def choose(self, test: int, then: int, otherwise: int, depth: int = 0) -> int:
        if test < 0 or then == otherwise:
            return then if test == _TRUE else otherwise
        if (key := (test, then, otherwise)) not in self._chosen:
            if len(self._chosen) > _MOST_STEPS or depth > _MOST_CELLS:
                raise _Unreadable
            nodes = self.builder.nodes
            cell = min(nodes[n][0] for n in key if n >= 0)
            a, b, c = (nodes[n][1:] if n >= 0 and nodes[n][0] == cell else (n, n) for n in key)
            sides = [self.choose(a[side], b[side], c[side], depth + 1) for side in (0, 1)]
            self._chosen[key] = self.builder.node(cell, *sides)
        return self._chosen[key]

    def all_of(self, parts: Iterable[int]) -> int:
        return reduce(lambda so_far, part: self.choose(part, so_far, _FALSE), parts, _TRUE)


class _Flood:
    """The cells that one click opened."""

    def __init__(self, grid: Grid, known: Evidence, click: int) -> None:
        self._known, self._click, self._diagrams = known, click, _Diagrams()
        self._grid = grid
        is_new = (known.opened == known.game["views"]) & (known.seen >= 0)
        self._cells: set[int] = set(np.flatnonzero(is_new).tolist())

    def read_rings(self) -> None:
        """Under `ripple` each ring but the last is all zeros. One that stopped it is not."""
        ring, left = {self._click}, self._cells - {self._click}
        while following := {near for cell in ring for near in self._around(cell)} & left:
            for cell in ring:
                self._note(cell, ZERO)
            ring, left = following, left - following
        if left:
            raise _Unreadable
        if any(map(self._hidden_around, ring)):
            self._require(min(ring), self._diagrams.choose(self._zeros(ring), _FALSE, _TRUE))

    def read_lattice(self, color: np.ndarray) -> None:
        """A zero leaves just the zeros of the other colour hidden."""
        for cell in self._cells:
            if color[cell] != color[self._click]:
                self._note(cell, NONZERO)
            elif self._known.flood[cell] != NONZERO and (hidden := self._hidden_around(cell)):
                zero = self._zeros([cell])
                self._require(cell, self._diagrams.choose(zero, self._zeros(hidden), _TRUE))

    def read_paths(self, may_spread: np.ndarray) -> None:
        """Some path of zeros leads from the click to each cell."""
        diagrams, known = self._diagrams, self._known
        reached, waiting = dict.fromkeys(self._cells, _FALSE) | {self._click: _TRUE}, [self._click]
        for cell in waiting:
            if not may_spread[cell] or known.flood[cell] == NONZERO:
                continue
            spreads = diagrams.all_of([reached[cell], self._zeros([cell])])
            for near in self._cells.intersection(self._around(cell)):
                if (wider := diagrams.choose(spreads, _TRUE, reached[near])) != reached[near]:
                    reached[near] = wider
                    waiting.append(near)
        if _FALSE in reached.values():
            raise _Unreadable
        self._require(self._click, diagrams.all_of(reached.values()))

    def note_click_spread(self) -> None:
        """It decides many cells at once, which keeps the other diagrams small."""
        if len(self._cells) > 1:
            self._require(
                self._click, self._zeros([self._click, *self._hidden_around(self._click)])
            )

    def _around(self, cell: int) -> list[int]:
        return self._grid.neighbors[cell, : self._grid.degree[cell]].tolist()

    def _hidden_around(self, cell: int) -> list[int]:
        return [near for near in self._around(cell) if self._known.seen[near] == HIDDEN]

    def _zeros(self, cells: Iterable[int]) -> int:
        """Whether all of these cells are zeros."""
        node, status = _TRUE, self._known.status
        for near in sorted({near for cell in cells for near in self._around(cell)}, reverse=True):
            if status[near] == MINE:
                return _FALSE
            if status[near] == UNKNOWN:
                node = self._diagrams.builder.node(near, node, _FALSE)
        return node

    def _note(self, cell: int, finding: int) -> None:
        self._known.flood[cell], self._known.is_due[cell] = finding, 1
        self._known.unsettled[cell] |= FLOOD_BIT

    def _require(self, cell: int, root: int) -> None:
        """Keeps the diagram as this cell's second factor, in place of one that is settled."""
        if root == _FALSE:
            raise _Unreadable
        if root == _TRUE:
            return
        known, nodes, order = self._known, self._diagrams.builder.nodes, [root]
        first = int(known.game["shape_nodes"])
        numbers = {_FALSE: _FALSE, _TRUE: _TRUE, root: first}
        for node in order:
            for child in nodes[node][1:]:
                if child not in numbers:
                    numbers[child] = first + len(order)
                    order.append(child)
        if first + len(order) > len(known.shapes):
            raise _Unreadable
        rows = [(nodes[n][0], numbers[nodes[n][1]], numbers[nodes[n][2]]) for n in order]
        known.shapes[first : first + len(rows)], known.detail[cell] = rows, first
        known.game["shape_nodes"] += len(rows)
        self._note(cell, SHAPE)


def read_shape(
    grid: Grid, implied: Implications, known: Evidence, click: int, propagate: Callable[[], object]
) -> None:
    """Adds what the last flood says to one game's evidence, or notes that it could not."""
    flood = _Flood(grid, known, click)
    try:
        if implied.flood == RIPPLE:
            flood.read_rings()
            return
        if implied.flood == LATTICE:
            flood.read_lattice(implied.color)
            flood.note_click_spread()
            propagate()
        flood.read_paths((implied.color == implied.color[click]) | (implied.flood == VANILLA))
    except _Unreadable:
        known.game["missed_a_flood"] = True
