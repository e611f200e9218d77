"""Puts the unknown cells that clues speak of in an order that keeps few factors half done."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.model.tables import COUNT, ClueArrays
from mineenv.solver.scans import SPAN, cells_equal
from mineenv.solver.weighted.evidence import CLUE_BIT, FLOOD_BIT, NONZERO, Evidence
from mineenv.solver.weighted.factors import KEPT_NODES, Factor, gather
from mineenv.solver.weighted.layers import build, mix, weigh_branches

DENSITY_STEPS = 100  # a density is a whole number of these parts, so that diagrams can be kept

#: A factor's cells are the links from `first`. `left` counts those that are still to come.
ENTRY = np.dtype(
    [(name, np.int64) for name in ("number", "first", "size", "left", "root", "column", "form")]
)
#: One cell of one factor. `next` is the cell's link to another factor, or -1.
LINK = np.dtype([(name, np.int32) for name in ("cell", "entry", "next")])


class Order(NamedTuple):
    entries: np.ndarray  # ENTRY
    links: np.ndarray  # LINK
    link_of: np.ndarray  # int32 (cells,): a cell's first link, or -1
    place: np.ndarray  # int32 (cells,): in the order, or -1
    cells: np.ndarray  # int32: in order
    is_taken: np.ndarray  # bool: for each column of a state, whether a factor is using it
    begun: np.ndarray  # int32: the factors that are half done


def new_order(cells: int) -> Order:
    return Order(
        np.zeros(2 * cells, ENTRY),
        np.zeros(64 * cells, LINK),
        np.zeros(cells, np.int32),
        np.zeros(cells, np.int32),
        np.zeros(cells, np.int32),
        np.zeros(2 * cells + 1, np.bool_),
        np.zeros(2 * cells + 1, np.int32),
    )


@jit_inline_llvm
def _list_unsettled(known: Evidence, numbers: np.ndarray) -> int:
    count = 0
    for start in range(0, len(known.seen), SPAN):
        bits = cells_equal(known.unsettled, start, CLUE_BIT)
        bits |= cells_equal(known.unsettled, start, FLOOD_BIT)
        bits |= cells_equal(known.unsettled, start, CLUE_BIT | FLOOD_BIT)
        while bits:
            cell = start + trailing_zeros(bits)
            bits &= bits - 1
            for side in range(2):
                numbers[count] = 2 * cell + side
                count += known.unsettled[cell] >> side & 1
    return count


@jit_internal
def arrange(
    grid: Grid,
    clues: ClueArrays,
    known: Evidence,
    factor: Factor,
    order: Order,
    density: float,
    floor: float,
) -> tuple[int, int]:
    """Orders the cells and builds each factor's diagram to match.

    Returns how many cells there are, and the columns that a state needs: one for each factor that
    is half done. A factor that was left out has a root of -1.
    """
    head, cells = factor.head[0], len(known.seen)
    entries, links, begun = order.entries, order.links, order.begun
    for i in range(cells):
        order.link_of[i] = order.place[i] = -1
    count = linked = 0
    for number in begun[: _list_unsettled(known, begun)]:
        if not gather(grid, clues, known, int64(number), density, factor):
            continue
        if linked + head.size > len(links):
            head.is_cut = True
        elif head.size:
            entry, order.is_taken[count] = entries[count], False
            entry.number, entry.first, entry.size, entry.left = number, linked, head.size, head.size
            entry.form = _form(known, factor, density, floor)
            for j in range(head.size):
                link, at = links[linked], factor.cells[j]
                link.cell, link.entry, link.next = at, count, order.link_of[at]
                order.link_of[at] = linked
                linked += 1
            count += 1
    placed = columns = going = fresh = 0
    while True:
        # Finish the factor that is nearest its end, and start a new one only when none is begun.
        best, least, still = -1, 1 << 60, 0
        for e in begun[:going]:
            if entries[e].left:
                begun[still], still = e, still + 1
                cost = (int64(entries[e].left) << 32) + e
                if cost < least:
                    best, least = int64(e), cost
        going = still
        while best < 0 and fresh < count and not entries[fresh].left:
            fresh += 1
        if best < 0 and fresh == count:
            break
        if best < 0:
            best = fresh
            for e in range(fresh, count):
                best = e if 0 < entries[e].left < entries[best].left else best
        for j in range(entries[best].first, entries[best].first + entries[best].size):
            at = links[j].cell
            if order.place[at] >= 0:
                continue
            order.place[at], order.cells[placed] = placed, at
            placed += 1
            for is_ending in range(2):  # columns are freed last, so that one cell's never clash
                k = order.link_of[at]
                while k >= 0:
                    e, k = links[k].entry, links[k].next
                    entry = entries[e]
                    if is_ending:
                        entry.left -= 1
                        order.is_taken[entry.column] = entry.left > 0
                    elif entry.left == entry.size:
                        begun[going], going, entry.column = e, going + 1, 0
                        while order.is_taken[entry.column]:
                            entry.column += 1
                        order.is_taken[entry.column] = True
                        columns = max(columns, entry.column + 1)
    root = int64(KEPT_NODES)
    if head.kept_end > KEPT_NODES // 2:
        head.kept_end = 0
        for i in range(len(factor.kept)):
            factor.kept[i, 0] = 0
    for e in range(count):
        entry = entries[e]
        entry.left, kept = entry.size, factor.kept[mix(entry.form) >> 32 & len(factor.kept) - 1]
        if entry.form and kept[0] == entry.form:
            entry.root = kept[1]
            continue
        gather(grid, clues, known, int64(entry.number), density, factor)
        for i in range(1, head.size):
            at, term, j = factor.cells[i], factor.terms[i], i
            while j and order.place[factor.cells[j - 1]] > order.place[at]:
                factor.cells[j], factor.terms[j] = factor.cells[j - 1], factor.terms[j - 1]
                j -= 1
            factor.cells[j], factor.terms[j] = at, term
        is_kept = entry.form != 0 and head.kept_end + (head.size + 2) ** 2 < KEPT_NODES
        start = head.kept_end if is_kept else root
        end, entry.root = build(clues, known, factor, start), -1
        if end > start:
            weigh_branches(factor, density, floor)
            entry.root = start if factor.nodes[start].value > 0 else -1
        if is_kept:
            head.kept_end, kept[0], kept[1] = end, entry.form, entry.root
        else:
            root = end
    return placed, columns


@jit_inline_llvm
def _form(known: Evidence, factor: Factor, density: float, floor: float) -> int:
    """All that decides the diagram of a count, as one number; 0 for any other factor."""
    head = factor.head[0]
    form = int64(round(density * DENSITY_STEPS)) * 128 + known.seen[head.cell]
    form = (form * 64 + head.key) * 64 + head.size
    form = form * 4 + 2 * (known.flood[head.cell] == NONZERO) + (floor > 0)
    return form if head.kind == COUNT else 0
