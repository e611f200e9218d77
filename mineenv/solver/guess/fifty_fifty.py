"""50/50s: two sets of cells that could swap their mines without any clue ever showing it.

A *swap* lists the cells of the two sides alternately. A *resolving cell* has more neighbours on one
side than on the other, so its clue would tell which side holds the mines. If every resolving cell
is a mine, only a guess can tell.
"""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.count.counting import LayoutCounter
from mineenv.solver.deduce.knowledge import (
    MINE,
    SAFE,
    SEEN,
    UNDECIDED,
    Knowledge,
    decide,
    remaining,
    unknown_in,
)
from mineenv.solver.guess.hypothetical import copy_known, share_of_layouts

_MAX_SWAP_CELLS = 32
_MAX_RESOLVING_CELLS = 4  # with more, a 50/50 is too unlikely to be worth a count
_UNLIKELY = 0.004


class Swap(NamedTuple):
    cells: np.ndarray  # uint16
    side: np.ndarray  # int8 (cells,): 1 or -1 for a cell of the swap, else 0
    balance: np.ndarray  # int8 (cells,): zeros between uses
    resolving_cells: np.ndarray  # uint16


def new_swap(cells: int) -> Swap:
    return Swap(
        cells=np.zeros(_MAX_SWAP_CELLS, np.uint16),
        side=np.zeros(cells, np.int8),
        balance=np.zeros(cells, np.int8),
        resolving_cells=np.zeros(cells, np.uint16),
    )


@jit_internal
def _find_resolving_cells(grid: Grid, known: Knowledge, swap: Swap, size: int) -> int:
    """Lists the undecided resolving cells and returns how many; -1 if one is known to be safe.

    It takes the sides from `swap.side`, and clears that.
    """
    for cell in swap.cells[:size]:
        for i in range(grid.reverse_degree[cell]):
            swap.balance[grid.reverse_neighbors[cell, i]] += swap.side[cell]
    resolving, is_resolved = 0, False
    for cell in swap.cells[:size]:
        for i in range(grid.reverse_degree[cell]):
            neighbor = grid.reverse_neighbors[cell, i]
            if (
                swap.balance[neighbor]
                and not swap.side[neighbor]
                and known.status[neighbor] != MINE
            ):
                is_resolved |= known.status[neighbor] == SAFE
                swap.resolving_cells[resolving] = neighbor
                resolving += 1
            swap.balance[neighbor] = 0
    for cell in swap.cells[:size]:
        swap.side[cell] = 0
    return -1 if is_resolved else resolving


@jit_internal
def is_unavoidable_fifty_fifty(grid: Grid, known: Knowledge, swap: Swap, start: int) -> bool:
    """Follows "one of these two" clues from `start`, and says whether they form a 50/50."""
    swap.cells[0], swap.side[start] = start, 1
    size, done, imbalance = 1, 0, 1
    while done < size:
        cell = swap.cells[done]
        done += 1
        for i in range(grid.reverse_degree[cell]):
            clue = grid.reverse_neighbors[cell, i]
            if unknown_in(known.tally[clue]) == 2 and remaining(known, clue) == 2:
                for j in range(grid.degree[clue]):
                    other = grid.neighbors[clue, j]
                    is_new = known.status[other] == UNDECIDED and not swap.side[other]
                    if is_new and size < _MAX_SWAP_CELLS:
                        swap.cells[size], swap.side[other] = other, -swap.side[cell]
                        imbalance += swap.side[other]
                        size += 1
    return _find_resolving_cells(grid, known, swap, int64(size)) == 0 and imbalance == 0


@jit_inline_llvm
def _lay_pattern(known: Knowledge, swap: Swap, cell: int, cols: int, pattern: int) -> int:
    """Two cells across, two down, or a square with its diagonals as sides. Returns its size."""
    has_right, has_below = (cell + 1) % cols != 0, cell + cols < len(known.status)
    if (pattern != 1 and not has_right) or (pattern != 0 and not has_below):
        return 0
    size = 4 if pattern == 2 else 2
    swap.cells[0], swap.cells[1] = cell, cell + (cols if pattern == 1 else 1)
    swap.cells[2], swap.cells[3] = cell + cols + 1, cell + cols
    for i in range(size):
        if known.status[swap.cells[i]] != UNDECIDED:
            return 0
    for i in range(size):
        swap.side[swap.cells[i]] = 1 - 2 * (i % 2)
    return size


@jit_internal
def weigh_fifty_fifties(
    grid: Grid,
    known: Knowledge,
    trial: Knowledge,
    counter: LayoutCounter,
    swap: Swap,
    cols: int,
    log_layouts: float,
    risks: np.ndarray,
    worst_risk: float,
    counts_left: int,
    fifty_fifty_chance: np.ndarray,
) -> int:
    """Fills `fifty_fifty_chance`, for the cells whose risk is at most `worst_risk`.

    For each cell, that is the chance that it is in a 50/50, or is a neighbour whose clue would
    settle one. Returns a cell whose only risk comes from an unavoidable 50/50, which is seldom
    worth putting off; or -1.
    """
    fifty_fifty_chance[:] = 0.0
    for cell in range(len(risks)):
        for pattern in range(3 if known.status[cell] == UNDECIDED else 0):
            size = _lay_pattern(known, swap, cell, cols, pattern)
            resolving = _find_resolving_cells(grid, known, swap, size) if size else -1
            if not 0 <= resolving <= _MAX_RESOLVING_CELLS:
                continue
            lowest, at_most, all_mined = 1.0, 1.0, 1.0
            for other in swap.cells[:size]:
                lowest, at_most = min(lowest, risks[other]), min(at_most, risks[other])
            for other in swap.resolving_cells[:resolving]:
                lowest, all_mined = min(lowest, risks[other]), all_mined * risks[other]
            rough_chance = at_most ** (size // 2) * all_mined
            if (resolving and lowest > worst_risk) or rough_chance < _UNLIKELY:
                continue
            if counts_left == 0:
                return -1
            counts_left -= 1
            copy_known(known, trial)
            for i in range(size):
                decide(grid, trial, swap.cells[i], i % 2 == 0, int64(SEEN))
            for other in swap.resolving_cells[:resolving]:
                decide(grid, trial, uint16(other), True, int64(SEEN))
            one_way = max(share_of_layouts(grid, trial, counter, log_layouts), 0.0)
            for other in swap.cells[:size]:
                fifty_fifty_chance[other] += 2 * one_way
                if one_way > risks[other] - 1e-9:
                    return other
            for other in swap.resolving_cells[:resolving]:
                fifty_fifty_chance[other] += 2 * one_way
    return -1
