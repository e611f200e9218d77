"""The rules that read two overlapping clues together.

If clue A needs as many more mines than clue B as it has cells of its own, those cells are all
mines and B's own cells are all safe. That is *domination* when one clue has no cells of its own,
and *gradient* otherwise.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import (
    DOMINATION,
    GRADIENT,
    UNDECIDED,
    UNTRIED_DOMINATION,
    UNTRIED_GRADIENT,
    Knowledge,
    decide,
    is_live,
    is_stuck,
    known_at,
    live_clues,
    pack_reason,
    prefetch_next,
    propagate,
    remaining,
    undecided_around,
    unknown_in,
)
from mineenv.solver.scans import SPAN


@jit_inline_llvm
def fewest(counts: int) -> int:
    """The lowest count in a set of counts."""
    return trailing_zeros(counts)


@jit_inline_llvm
def most(counts: int) -> int:
    """The highest count in a set of counts."""
    return 63 - leading_zeros(counts)


@jit_internal
def _decide_own_cells(
    grid: Grid, known: Knowledge, clue: int, other: int, is_mine: bool, reason: int
) -> None:
    for i in range(grid.degree[clue]):
        cell = grid.neighbors[clue, i]
        own = known.status[cell] == UNDECIDED
        for j in range(grid.degree[other] if own else 0):
            own &= grid.neighbors[other, j] != cell
        if own:
            decide(grid, known, cell, is_mine, reason)


@jit_inline_llvm
def _try_pair(grid: Grid, known: Knowledge, a: int, b: int, shared: int, gradient: bool) -> bool:
    own_a, own_b = unknown_in(known.tally[a]) - shared, unknown_in(known.tally[b]) - shared
    nested = (own_a == 0) | (own_b == 0)
    counts_a, counts_b = remaining(known, a), remaining(known, b)
    is_a_heavier = fewest(counts_a) - most(counts_b) == own_a
    is_b_heavier = fewest(counts_b) - most(counts_a) == own_b
    if not ((is_a_heavier | is_b_heavier) & (own_a + own_b > 0) & (nested | gradient)):
        return False
    heavier, lighter = (a, b) if is_a_heavier else (b, a)
    reason = pack_reason(DOMINATION if nested else GRADIENT, heavier, lighter)
    for is_mine in (True, False):
        _decide_own_cells(grid, known, heavier, lighter, is_mine, reason)
        heavier, lighter = lighter, heavier
    propagate(grid, known)
    return True


@jit_inline_llvm
def _try_clue(grid: Grid, known: Knowledge, scratch: np.ndarray, clue: int, gradient: bool) -> bool:
    shared, partners = scratch[0], scratch[1]
    count = 0
    cells = undecided_around(grid, known, clue)
    while cells:
        cell = grid.neighbors[clue, trailing_zeros(cells)]
        cells &= cells - 1
        for j in range(grid.reverse_degree[cell]):
            other = grid.reverse_neighbors[cell, j]
            is_clue = is_live(known.tally[other]) & (other != clue)
            partners[np.uint32(count)] = other
            count += is_clue & (shared[other] == 0)
            shared[other] += is_clue
    decided = False
    for i in range(count):
        other = partners[i]
        if not decided:
            decided = _try_pair(grid, known, clue, other, int64(shared[other]), gradient)
        shared[other] = 0
    return decided


@jit_internal
def apply_pair_rules(grid: Grid, known: Knowledge, scratch: np.ndarray, gradient: bool) -> None:
    """Runs to a fixed point. `scratch` is uint16 (2, cells + 1), with zeros in its first row."""
    tried = UNTRIED_DOMINATION | UNTRIED_GRADIENT if gradient else UNTRIED_DOMINATION
    wanted = UNTRIED_GRADIENT if gradient else UNTRIED_DOMINATION
    decided = True
    while decided and not known.solver_state.contradiction:
        decided = False
        for start in range(0, len(known.seen), SPAN):
            changed = live_clues(known, start, wanted)
            while changed:
                place = trailing_zeros(changed)
                changed &= changed - 1
                cell = uint16(start + place)
                known.tally[cell] &= ~tried
                if _try_clue(grid, known, scratch, cell, gradient):
                    known.tally[cell] |= tried
                    decided = True
                    if known.solver_state.contradiction:
                        return
                    changed = live_clues(known, start, wanted) & (-2 << place)


@jit_entry
def pair_stage(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    stuck: np.ndarray,
    scratch: np.ndarray,
    gradient: bool,
) -> int:
    found = 0
    for row, slot in enumerate(slots):
        prefetch_next(knowledge, slots, row)
        known = known_at(knowledge, slot)
        apply_pair_rules(grid, known, scratch, gradient)
        stuck[found] = slot
        found += is_stuck(known)
    return found
