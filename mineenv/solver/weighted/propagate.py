"""The first stage of weighted counting: the cells that one factor alone decides."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint64
from mineenv.solver.model.tables import COUNT, TABLE, ClueArrays
from mineenv.solver.scans import SPAN, cells_equal
from mineenv.solver.weighted.evidence import (
    CLUE_BIT,
    FLOOD_BIT,
    MINE,
    NONZERO,
    SAFE,
    SHAPE,
    UNKNOWN,
    ZERO,
    ZEROS_AROUND,
    Evidence,
    decide,
    evidence_of,
)
from mineenv.solver.weighted.factors import KEPT_NODES, Factor, gather
from mineenv.solver.weighted.layers import build
from mineenv.solver.weighted.restrict import NO, YES

_DENSITY = 0.5  # any gives the same proofs


@jit_entry
def propagate(
    grid: Grid,
    clues: ClueArrays,
    evidence: Evidence,
    slots: np.ndarray,
    factor: Factor,
    is_stuck: np.ndarray,
) -> None:
    """Decides the cells that one factor forces, until there are no more."""
    for row in range(len(slots)):
        known, goes_on = evidence_of(evidence, slots[row]), True
        is_due, unsettled = known.is_due, known.unsettled
        while goes_on:
            goes_on = False
            for cell in range(len(is_due) if known.game.shape_nodes else 0):
                is_due[cell] |= known.flood[cell] == SHAPE  # which has no list of readers
            for start in range(0, len(is_due), SPAN):
                bits = cells_equal(is_due, start, 1) & ~cells_equal(unsettled, start, 0)
                while bits:
                    cell = start + trailing_zeros(bits)
                    bits &= bits - 1
                    is_due[cell] = 0
                    if unsettled[cell] & FLOOD_BIT:
                        goes_on |= _apply_flood(grid, clues, known, cell, factor)
                    if unsettled[cell] & CLUE_BIT and clues.kind == COUNT:
                        goes_on |= _apply_count(grid, clues, known, cell)
                    elif unsettled[cell] & CLUE_BIT:
                        goes_on |= _apply(grid, clues, known, 2 * cell, factor)
        is_stuck[row] = not has_safe_cell(known)


@jit_inline_llvm
def has_safe_cell(known: Evidence) -> bool:
    found = np.uint8(0)
    for i in range(len(known.seen)):
        is_closed = (known.seen[i] == FLAG) | (known.seen[i] == HIDDEN)
        found |= np.uint8((known.status[i] == SAFE) & is_closed)
    return found != 0


@jit_inline_llvm
def _apply_count(grid: Grid, clues: ClueArrays, known: Evidence, cell: int) -> bool:
    """As `_apply`, but with a set of counts in place of a diagram."""
    mines = unknown = 0
    for i in range(grid.degree[cell]):
        status = known.status[grid.neighbors[cell, i]]
        mines += status == MINE
        unknown += status == UNKNOWN
    counts = clues.counts[known.seen[cell]] & ~int64(known.flood[cell] == NONZERO)
    counts = counts >> mines & (2 << unknown) - 1
    if counts == 0:
        known.game.contradicted = True
    is_forced = counts == 1 or counts == 1 << unknown
    if is_forced or not unknown:
        known.unsettled[cell] &= ~CLUE_BIT
    if not (is_forced and unknown):
        return False
    for i in range(grid.degree[cell]):
        near = int64(grid.neighbors[cell, i])
        if known.status[near] == UNKNOWN:
            decide(grid, clues, known, near, SAFE if counts == 1 else MINE)
    return True


@jit_internal
def _apply_flood(grid: Grid, clues: ClueArrays, known: Evidence, cell: int, factor: Factor) -> bool:
    if known.flood[cell] != ZERO and known.flood[cell] != ZEROS_AROUND:
        return _apply(grid, clues, known, 2 * cell + 1, factor)
    known.unsettled[cell] &= ~FLOOD_BIT
    for i in range(-1, grid.degree[cell] if known.flood[cell] == ZEROS_AROUND else 0):
        if i < 0 or known.detail[cell] >> i & 1:
            zero = cell if i < 0 else int64(grid.neighbors[cell, i])
            for j in range(grid.degree[zero]):
                near = int64(grid.neighbors[zero, j])
                known.game.contradicted |= known.status[near] == MINE
                if known.status[near] == UNKNOWN:
                    decide(grid, clues, known, near, SAFE)
    return True


@jit_internal
def _apply(grid: Grid, clues: ClueArrays, known: Evidence, number: int, factor: Factor) -> bool:
    """Decides each cell that this factor allows one way only. Returns whether any was."""
    head, nodes, layers, has_forced = factor.head[0], factor.nodes, factor.layers, False
    head.is_cut = False
    says_something = gather(grid, clues, known, number, _DENSITY, factor)
    if not (head.is_cut or (says_something and head.size)):
        known.unsettled[number >> 1] &= ~(1 << (number & 1))
    if not says_something:
        return False
    if head.kind == TABLE:
        return _apply_table(grid, clues, known, factor)
    if build(clues, known, factor, int64(KEPT_NODES)) == KEPT_NODES:
        return False
    for depth in range(head.size - 1, -1, -1):
        may_be_safe = may_be_mine = False
        for n in range(layers[depth], layers[depth + 1]):
            node = nodes[uint64(n)]
            if_safe, if_mine = nodes[uint64(node.next[0])].value, nodes[uint64(node.next[1])].value
            node.value = max(if_safe, if_mine)
            may_be_safe, may_be_mine = may_be_safe | (if_safe > 0), may_be_mine | (if_mine > 0)
        if may_be_safe != may_be_mine:
            decide(grid, clues, known, factor.cells[depth], MINE if may_be_mine else SAFE)
            has_forced = True
    known.game.contradicted |= nodes[KEPT_NODES].value == 0
    return has_forced


@jit_internal
def _apply_table(grid: Grid, clues: ClueArrays, known: Evidence, factor: Factor) -> bool:
    """A cell is forced if no path to yes skips it, and all take the same side there."""
    head, nodes, has_forced = factor.head[0], factor.pool.nodes, False
    known.game.contradicted |= head.key == NO
    sides, reach = factor.layers, factor.terms  # neither is needed again
    for place in range(head.size):
        sides[place] = reach[place] = 0
    for n in range(YES + 1, factor.pool.head[0].count):
        node = nodes[n]
        at = factor.rank[node.position]
        for side in range(2):
            child = node.next[side]
            if child != NO:
                sides[at] |= 1 << side
                after = head.size if child == YES else int64(factor.rank[nodes[child].position])
                reach[at] = max(reach[at], after)
    skipped_until = 0
    for place in range(head.size):
        if place >= skipped_until and sides[place] != 3:
            decide(grid, clues, known, factor.cells[place], MINE if sides[place] == 2 else SAFE)
            has_forced = True
        skipped_until = max(skipped_until, reach[place])
    return has_forced
