"""Gauss–Jordan elimination on the frontier's equations, in exact integers.

Each plain clue says that its boxes hold so many mines. A reduced row whose right side is the least
or the most that its left side can reach decides all its boxes. Elimination is only a shortcut:
whatever it skips, counting finds.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.count.frontier import Frontier, build_frontier, decide_certain_cells
from mineenv.solver.deduce.knowledge import (
    UNTRIED_ELIMINATION,
    Knowledge,
    is_stuck,
    known_at,
    prefetch_next,
)
from mineenv.solver.deduce.pairs import fewest, most

_MAX_CLUES, _MAX_BOXES = 64, 127
_MAX_ENTRY = 1 << 24  # products of two entries stay far inside 64 bits
_UNPROVED = 0.5


def new_matrix() -> np.ndarray:
    """With spare columns: rows of exactly 1,024 bytes would evict each other from the cache."""
    return np.zeros((_MAX_CLUES, _MAX_BOXES + 9), np.int64)


@jit_inline_llvm
def _mark_as_tried(known: Knowledge, frontier: Frontier, component: int) -> bool:
    """Returns whether any clue has changed since the last try. If not, nothing new can follow."""
    here, after = frontier.components[component], frontier.components[component + 1]
    untried = 0
    for clue in range(here.first_clue, after.first_clue):
        cell = frontier.clues[clue].cell
        untried |= known.tally[cell] & UNTRIED_ELIMINATION
        known.tally[cell] &= ~UNTRIED_ELIMINATION
    return untried != 0


@jit_inline_llvm
def _write_equations(frontier: Frontier, component: int, matrix: np.ndarray) -> tuple[int, int]:
    here, after = frontier.components[component], frontier.components[component + 1]
    rows, boxes = after.first_clue - here.first_clue, after.first_box - here.first_box
    if rows < 3 or rows > _MAX_CLUES or boxes > _MAX_BOXES:  # the pair rules cover two clues
        return 0, 0
    for row in range(rows):
        for column in range(boxes + 1):
            matrix[row, column] = 0
    for column in range(boxes):
        box = here.first_box + column
        for link in range(frontier.boxes[box].first_link, frontier.boxes[box + 1].first_link):
            counts = frontier.clues[frontier.links[link]].counts
            if fewest(counts) == most(counts):
                row = frontier.links[link] - here.first_clue
                matrix[row, column] = 1
                matrix[row, boxes] = most(counts)
    return rows, boxes


@jit_internal
def _reduce(matrix: np.ndarray, rows: int, boxes: int) -> None:
    """Stops early, with every row still a true equation, if entries grow too large."""
    for pivot_row in range(rows):
        column = 0
        while column < boxes and matrix[pivot_row, column] == 0:
            column += 1
        if column == boxes:
            continue
        pivot = matrix[pivot_row, column]
        others = 0  # a bit for each row that has this column
        for row in range(rows - 1, -1, -1):
            others = others << 1 | ((matrix[row, column] != 0) & (row != pivot_row))
        while others:
            row = trailing_zeros(others)
            others &= others - 1
            factor, largest = matrix[row, column], 0
            for i in range(boxes + 1):
                matrix[row, i] = matrix[row, i] * pivot - matrix[pivot_row, i] * factor
                largest |= abs(matrix[row, i])
            if largest >= _MAX_ENTRY:
                return


@jit_inline_llvm
def _read_row(frontier: Frontier, first_box: int, row: np.ndarray, boxes: int) -> bool:
    least = greatest = 0
    for column in range(boxes):
        extreme = row[column] * frontier.boxes[first_box + column].size
        least += min(extreme, 0)
        greatest += max(extreme, 0)
    if least == greatest or (row[boxes] != least and row[boxes] != greatest):
        return False
    for column in range(boxes):
        if row[column] != 0:
            is_full = (row[column] > 0) == (row[boxes] == greatest)
            frontier.boxes[first_box + column].risk = 1.0 if is_full else 0.0
    return True


@jit_entry
def elimination_stage(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    stuck: np.ndarray,
    frontier: Frontier,
    matrix: np.ndarray,
) -> int:
    found = 0
    for place, slot in enumerate(slots):
        prefetch_next(knowledge, slots, place)
        known = known_at(knowledge, slot)
        components = (
            0 if known.solver_state.contradiction else build_frontier(grid, known, frontier)
        )
        for box in range(frontier.components[components].first_box):
            frontier.boxes[box].risk = _UNPROVED
        proved = False
        for component in range(components):
            if not _mark_as_tried(known, frontier, component):
                continue
            rows, boxes = _write_equations(frontier, component, matrix)
            _reduce(matrix, rows, boxes)
            first_box = frontier.components[component].first_box
            for row in range(rows):
                proved |= _read_row(frontier, first_box, matrix[row], boxes)
        if proved:
            decide_certain_cells(grid, known, frontier, np.float64(_UNPROVED))
        stuck[found] = slot
        found += is_stuck(known)
    return found
