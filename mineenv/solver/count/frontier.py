"""The frontier: undecided cells that a clue touches, in boxes, in connected components.

Cells that touch the same clues are interchangeable, and form one *box*. Boxes are listed in an
order that keeps few clues half-finished at a time, since that sets the cost of counting.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import (
    COMPLETE,
    UNDECIDED,
    Knowledge,
    decide,
    is_live,
    propagate,
    remaining,
    unknown_in,
)
from mineenv.solver.scans import SPAN, cells_equal

NOWHERE = -1
_UNNUMBERED = -2

CLUE = np.dtype(
    [
        ("counts", np.int64),  # the set allowed among its undecided cells
        ("cell", np.int32),
        ("size", np.int32),
        ("unboxed", np.int32),  # its cells that are not yet in a box
        ("unswept", np.int32),  # its cells that the sweep has yet to pass
        ("lane", np.int32),  # where the sweep keeps its running sum
    ],
    align=True,
)
BOX = np.dtype(
    [
        ("risk", np.float64),  # each cell's chance of a mine; 0 and 1 only if proved
        ("size", np.int32),
        ("first_link", np.int32),
        ("first_node", np.int32),
        ("first_edge", np.int32),
    ],
    align=True,
)
COMPONENT = np.dtype(
    [
        ("first_box", np.int32),
        ("first_clue", np.int32),
        ("counted", np.int32),  # false if it ran past the work budget
        ("first_leaf", np.int32),
        ("end_node", np.int32),
        ("end_edge", np.int32),
        ("fewest", np.int32),
        ("most", np.int32),
        ("first_total", np.int32),
    ],
    align=True,
)


class Frontier(NamedTuple):
    """Boxes and components end with one more entry, which marks where the last one stops."""

    clues: Any  # CLUE
    boxes: Any  # BOX
    components: Any  # COMPONENT
    links: np.ndarray  # int32: the clues of each box, from its first_link
    clue_of: np.ndarray  # int32 (cells,): a cell's place in `clues`, or NOWHERE
    box_of: np.ndarray  # int32 (cells,): a cell's place in `boxes`, or NOWHERE


def new_frontier(grid: Grid) -> Frontier:
    cells, widest = grid.reverse_neighbors.shape
    return Frontier(
        clues=np.zeros(cells, CLUE),
        boxes=np.zeros(cells + 1, BOX),
        components=np.zeros(cells + 2, COMPONENT),
        links=np.zeros((cells + 1) * widest + 1, np.int32),
        clue_of=np.zeros(cells, np.int32),
        box_of=np.zeros(cells, np.int32),
    )


@jit_inline_llvm
def _number_clue(known: Knowledge, frontier: Frontier, cell: int, number: int) -> None:
    clue = frontier.clues[number]
    clue.cell = cell
    clue.counts = remaining(known, cell)
    clue.size = clue.unboxed = unknown_in(known.tally[cell])
    frontier.clue_of[cell] = number


@jit_inline_llvm
def _same_links(frontier: Frontier, box: int, start: int, length: int) -> bool:
    first = frontier.boxes[box].first_link
    if frontier.boxes[box + 1].first_link - first != length:
        return False
    i = 0
    while i < length and frontier.links[first + i] == frontier.links[start + i]:
        i += 1
    return i == length


@jit_inline_llvm
def _box_cells_of(
    grid: Grid, known: Knowledge, frontier: Frontier, centre: int, boxes: int, clues: int
) -> tuple[int, int]:
    """Boxes the cells of one clue, numbers the clues that they touch, and returns both totals."""
    first_new = boxes  # cells with the same clues are all met here, so older boxes cannot match
    unboxed = 0  # a bit for each neighbour, as in `undecided_around`
    for i in range(grid.degree[centre]):
        cell = grid.neighbors[centre, np.uint8(grid.degree[centre] - 1 - i)]
        is_unboxed = (known.status[cell] == UNDECIDED) & (frontier.box_of[cell] == NOWHERE)
        unboxed = 2 * unboxed + is_unboxed
    while unboxed:
        cell = grid.neighbors[centre, trailing_zeros(unboxed)]
        unboxed &= unboxed - 1
        start = end = frontier.boxes[boxes].first_link
        for j in range(grid.reverse_degree[cell]):
            neighbor = grid.reverse_neighbors[cell, j]
            if frontier.clue_of[neighbor] == _UNNUMBERED:
                _number_clue(known, frontier, neighbor, clues)
                clues += 1
            frontier.links[np.uint32(end)] = frontier.clue_of[neighbor]
            end += frontier.clue_of[neighbor] != NOWHERE
        for link in range(start, end):
            frontier.clues[np.uint32(frontier.links[np.uint32(link)])].unboxed -= 1
        box = first_new
        while box < boxes and not _same_links(frontier, box, start, end - start):
            box += 1
        if box == boxes:
            boxes += 1
            frontier.boxes[box].size = 0
            frontier.boxes[boxes].first_link = end
        frontier.boxes[box].size += 1
        frontier.box_of[cell] = box
    return boxes, clues


@jit_inline_llvm
def _box_component(
    grid: Grid, known: Knowledge, frontier: Frontier, first: int, boxes: int, clues: int
) -> tuple[int, int]:
    """Boxes all that is connected to the clue `first`, and returns the two totals."""
    _number_clue(known, frontier, first, clues)
    oldest = clues
    clues += 1
    while oldest < clues:
        nearest = oldest  # the clue closest to being finished goes next
        for other in range(oldest + 1, min(clues, oldest + 64)):
            if 0 < frontier.clues[other].unboxed < frontier.clues[nearest].unboxed:
                nearest = other
        centre = uint16(frontier.clues[nearest].cell)
        boxes, clues = _box_cells_of(grid, known, frontier, centre, boxes, clues)
        while oldest < clues and frontier.clues[oldest].unboxed == 0:
            oldest += 1
    return boxes, clues


@jit_internal
def build_frontier(grid: Grid, known: Knowledge, frontier: Frontier) -> int:
    """Returns the number of components. The result depends on the position alone."""
    for cell in range(len(known.seen)):
        frontier.box_of[cell] = NOWHERE
        frontier.clue_of[cell] = _UNNUMBERED if is_live(known.tally[cell]) else NOWHERE
    components = boxes = clues = 0
    frontier.boxes[0].first_link = 0
    for start in range(0, len(known.seen), SPAN):
        unnumbered = cells_equal(frontier.clue_of, start, _UNNUMBERED)
        while unnumbered:
            frontier.components[components].first_box = boxes
            frontier.components[components].first_clue = clues
            components += 1
            first = uint16(start + trailing_zeros(unnumbered))
            boxes, clues = _box_component(grid, known, frontier, first, boxes, clues)
            unnumbered = cells_equal(frontier.clue_of, start, _UNNUMBERED)
    frontier.components[components].first_box = boxes
    frontier.components[components].first_clue = clues
    return components


@jit_inline_llvm
def undecided_cells(known: Knowledge, frontier: Frontier, start: int, with_interior: bool) -> int:
    """A bit for each undecided cell of the span at `start`: those in boxes, or all."""
    cells = cells_equal(known.status, start, UNDECIDED)
    if cells and not with_interior:
        cells &= ~cells_equal(frontier.box_of, start, NOWHERE)
    return cells


@jit_internal
def decide_certain_cells(
    grid: Grid, known: Knowledge, frontier: Frontier, interior_risk: float
) -> None:
    """Decides every cell whose box, or the interior, has a risk of exactly 0 or 1."""
    for start in range(0, len(known.seen), SPAN):
        cells = undecided_cells(known, frontier, start, not 0.0 < interior_risk < 1.0)
        while cells:
            cell = uint16(start + trailing_zeros(cells))
            cells &= cells - 1
            box = frontier.box_of[cell]
            risk = interior_risk if box == NOWHERE else frontier.boxes[box].risk
            if risk == 0.0 or risk == 1.0:
                decide(grid, known, cell, risk == 1.0, int64(COMPLETE))
    propagate(grid, known)
