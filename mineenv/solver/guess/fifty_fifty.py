"""50/50s: two sets of cells that could swap their mines without any clue ever showing it.

A *swap* lists its cells with the two sides in turn. The cells that count one side more than the
other are its *judges*. If every judge is a mine, nothing but a guess will tell the sides apart.
"""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import (
    MINE,
    SAFE,
    SEEN,
    UNDECIDED,
    Knowledge,
    decide,
    remaining,
)
from mineenv.solver.guess.hypothetical import copy_known, share_of_layouts
from mineenv.solver.probability.counting import LayoutCounter

_LONGEST_CHAIN = 32
_MOST_JUDGES = 4  # with more, a 50/50 is too unlikely to be worth a count
_UNLIKELY = 0.004


class Swap(NamedTuple):
    cells: np.ndarray  # uint16
    side: np.ndarray  # int8 (cells,): 1 or -1 for a cell of the swap, else 0
    balance: np.ndarray  # int8 (cells,): zeros between uses
    judges: np.ndarray  # uint16


def new_swap(cells: int) -> Swap:
    return Swap(
        cells=np.zeros(_LONGEST_CHAIN, np.uint16),
        side=np.zeros(cells, np.int8),
        balance=np.zeros(cells, np.int8),
        judges=np.zeros(cells, np.uint16),
    )


@jit_internal
def _find_judges(grid: Grid, known: Knowledge, swap: Swap, size: int) -> int:
    """Lists the undecided judges and returns how many; -1 if a judge is known to be safe.

    It takes the sides from `swap.side`, and clears that.
    """
    for cell in swap.cells[:size]:
        for i in range(grid.reverse_degree[cell]):
            swap.balance[grid.reverse_neighbors[cell, i]] += swap.side[cell]
    judges, is_told = 0, False
    for cell in swap.cells[:size]:
        for i in range(grid.reverse_degree[cell]):
            watcher = grid.reverse_neighbors[cell, i]
            if swap.balance[watcher] and not swap.side[watcher] and known.status[watcher] != MINE:
                is_told |= known.status[watcher] == SAFE
                swap.judges[judges] = watcher
                judges += 1
            swap.balance[watcher] = 0
    for cell in swap.cells[:size]:
        swap.side[cell] = 0
    return -1 if is_told else judges


@jit_internal
def is_unavoidable_chain(grid: Grid, known: Knowledge, swap: Swap, start: int) -> bool:
    """Follows "one of these two" clues from `start`, and says whether they form a 50/50."""
    swap.cells[0], swap.side[start] = start, 1
    size, done, lean = 1, 0, 1
    while done < size:
        cell = swap.cells[done]
        done += 1
        for i in range(grid.reverse_degree[cell]):
            clue = grid.reverse_neighbors[cell, i]
            if known.unknown[clue] == 2 and remaining(known, clue) == 2:
                for j in range(grid.degree[clue]):
                    other = grid.neighbors[clue, j]
                    is_new = known.status[other] == UNDECIDED and not swap.side[other]
                    if is_new and size < _LONGEST_CHAIN:
                        swap.cells[size], swap.side[other] = other, -swap.side[cell]
                        lean += swap.side[other]
                        size += 1
    return _find_judges(grid, known, swap, int64(size)) == 0 and lean == 0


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
def weigh_coin_flips(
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
    averted: np.ndarray,
) -> int:
    """Sets `averted` to each cell's chance of being part of a 50/50, or a judge of one.

    Only cells up to `worst_risk` matter. Returns a cell that costs nothing to guess now, as it is
    safe in every layout but half of those that hold its 50/50; or -1.
    """
    averted[:] = 0.0
    for cell in range(len(risks)):
        for pattern in range(3 if known.status[cell] == UNDECIDED else 0):
            size = _lay_pattern(known, swap, cell, cols, pattern)
            judges = _find_judges(grid, known, swap, size) if size else -1
            if not 0 <= judges <= _MOST_JUDGES:
                continue
            lowest, at_most, rough = 1.0, 1.0, 1.0
            for other in swap.cells[:size]:
                lowest, at_most = min(lowest, risks[other]), min(at_most, risks[other])
            for other in swap.judges[:judges]:
                lowest, rough = min(lowest, risks[other]), rough * risks[other]
            if (judges and lowest > worst_risk) or at_most ** (size // 2) * rough < _UNLIKELY:
                continue
            if counts_left == 0:
                return -1
            counts_left -= 1
            copy_known(known, trial)
            for i in range(size):
                decide(grid, trial, swap.cells[i], i % 2 == 0, int64(SEEN))
            for other in swap.judges[:judges]:
                decide(grid, trial, uint16(other), True, int64(SEEN))
            half = max(share_of_layouts(grid, trial, counter, log_layouts), 0.0)
            for other in swap.cells[:size]:
                averted[other] += 2 * half
                if half > risks[other] - 1e-9:
                    return other
            for other in swap.judges[:judges]:
                averted[other] += 2 * half
    return -1
