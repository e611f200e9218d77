"""Each clue as a factor: a weight for each way to fill its unknown cells.

An open cell has two factors. Number `2 * cell` is its clue, and the next is what a flood showed
there. Whatever its kind, a factor becomes a layered diagram over its unknown cells, and the sweep
reads nothing else.
"""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import MAX_NEIGHBORS, Grid
from mineenv.jit.decorators import jit_internal
from mineenv.solver.casts import int64, uint64
from mineenv.solver.model.tables import COMPARED, COUNT, NEAREST, TABLE, ClueArrays
from mineenv.solver.weighted.evidence import MINE, NONZERO, SHAPE, UNKNOWN, Evidence
from mineenv.solver.weighted.restrict import YES, Pool, is_full, new_pool, restrict

# A nearest-mine clue with over 24 unknown cells takes all but 12 of them as independent.
WHOLE_CHAIN, NEAREST_CELLS = 24, 12
KEPT_NODES = 1 << 16  # the first nodes hold the diagrams of counts, which come up again and again
MOST_NODES = 1 << 16  # of one factor: enough for any table over 17 cells

#: `ratio` is what a branch multiplies the factor's expected weight by; 0 if nothing fits after it.
#: Nodes of a layer that weigh the cells still to come alike have the same `hash`.
NODE = np.dtype(
    [
        ("key", np.int64),
        ("hash", np.int64),
        ("value", np.float64),
        ("ratio", np.float64, 2),
        ("change", np.int64, 2),  # what a branch adds to the hash
        ("next", np.int32, 2),
    ],
    align=True,
)
FACTOR = np.dtype(
    [
        ("kind", np.int64),
        ("cell", np.int64),
        ("size", np.int64),  # its unknown cells
        ("key", np.int64),  # before any of them is a mine
        ("counts", np.int64),  # COMPARED: how many it compares, its own first
        ("readings", np.int64),  # and how many codes it has shown
        ("kept_end", np.int64),  # of the diagrams that are kept from one position to the next
        ("is_cut", np.bool_),  # whether some factor was simplified, since this was last cleared
    ],
    align=True,
)
TALLY = np.dtype(
    [(name, np.int64) for name in ("cell", "known", "unknown", "shift", "least", "value")]
)


class Factor(NamedTuple):
    """The factor at hand, and the diagrams that were built.

    Its mines make a key, which decides its weight. Under NEAREST the key is the least of their
    terms. Under TABLE it is a node of the pool, and a cell's term is its position there. Otherwise
    it is the sum, and under COMPARED that holds each count in bits of its own.
    """

    head: np.ndarray  # FACTOR (1,)
    cells: np.ndarray  # int64: the unknown cells
    terms: np.ndarray  # int64
    weights: np.ndarray  # float64: NEAREST, by key
    counts: np.ndarray  # TALLY
    readings: np.ndarray  # int64 (k, 2): a code, and a bit for each count that it compared
    layers: np.ndarray  # int64: where each layer of the last diagram starts
    nodes: np.ndarray  # NODE
    kept: np.ndarray  # int64 (k, 2): by its hash, what decides a kept diagram, and its root
    pool: Pool
    rank: np.ndarray  # int32: TABLE, for each position in use, its place in `cells`
    every_cell: np.ndarray  # int32: the scope of a flood's diagram
    no_and_yes: np.ndarray  # int8: and its codes


def new_factor(cells: int, table_nodes: int) -> Factor:
    return Factor(
        np.zeros(1, FACTOR),
        np.zeros(cells + 2, np.int64),
        np.zeros(cells + 2, np.int64),
        np.zeros(cells + 2),
        np.zeros(MAX_NEIGHBORS + 1, TALLY),
        np.zeros((MAX_NEIGHBORS + 1, 2), np.int64),
        np.zeros(cells + 3, np.int64),
        np.zeros(KEPT_NODES + 8 * MOST_NODES + 64 * cells, NODE),
        np.zeros((1 << 12, 2), np.int64),
        new_pool(table_nodes, cells),
        np.zeros(cells, np.int32),
        np.arange(cells, dtype=np.int32),
        np.arange(2, dtype=np.int8),
    )


@jit_internal
def gather(
    grid: Grid, clues: ClueArrays, known: Evidence, number: int, density: float, factor: Factor
) -> bool:
    """Makes this the factor at hand. False if it says nothing."""
    head, at, table = factor.head[0], number >> 1, clues.table
    head.cell, head.kind, head.size, head.key = at, clues.kind, 0, 0
    if number & 1 and known.flood[at] == SHAPE:
        scope, codes = factor.every_cell, factor.no_and_yes
        return _gather_table(known, factor, known.shapes, known.detail[at], scope, codes, int64(1))
    if number & 1 or clues.kind == COUNT:
        for j in range(grid.degree[at]):
            near = grid.neighbors[at, j]
            head.key += known.status[near] == MINE
            if known.status[near] == UNKNOWN:
                factor.cells[head.size], factor.terms[head.size] = near, 1 - (number & 1)
                head.size += 1
        if number & 1:  # it is no zero
            has_mine, head.kind, head.key = head.key > 0, NEAREST, 1
            factor.weights[0], factor.weights[1] = 1.0, 0.0
            return known.flood[at] == NONZERO and not has_mine
        return True
    if clues.kind == TABLE:
        scope, root = table.scope[table.scope_start[at] :], int64(table.root[at])
        code = int64(known.seen[at])
        return _gather_table(known, factor, table.nodes, root, scope, table.code, code)
    if clues.kind == NEAREST:
        _gather_nearest(clues, known, density, factor)
        return True
    return clues.kind == COMPARED and _gather_compared(grid, known, factor)


@jit_internal
def _gather_table(
    known: Evidence,
    factor: Factor,
    nodes: np.ndarray,
    root: int,
    scope: np.ndarray,
    codes: np.ndarray,
    code: int,
) -> bool:
    head, pool, rank, terms = factor.head[0], factor.pool, factor.rank, factor.terms
    head.kind, size = TABLE, 0
    head.key = restrict(pool, nodes, root, scope, codes, code, known.status)
    if is_full(pool):
        head.is_cut = True
        return False
    for n in range(pool.head[0].count - 1, YES, -1):
        position = pool.nodes[n].position
        if rank[position] >= size or terms[rank[position]] != position:
            place, size = size, size + 1
            while place and terms[place - 1] > position:
                terms[place] = terms[place - 1]
                rank[terms[place]] = place
                place -= 1
            terms[place], rank[position] = position, place
    for j in range(size):
        factor.cells[j] = scope[terms[j]]
    head.size = size
    return True


@jit_internal
def _gather_nearest(clues: ClueArrays, known: Evidence, density: float, factor: Factor) -> None:
    """Cells in a row that all fit the code, or all do not, share a term."""
    head, table = factor.head[0], clues.table
    code, root, start = known.seen[head.cell], table.root[head.cell], table.scope_start[head.cell]
    size = key = 0
    leaf, stop = root, clues.reach[head.cell, code]
    for node in range(root, stop):
        near = uint64(table.scope[uint64(start + node - root)])
        if known.status[near] == MINE:
            leaf = table.nodes[uint64(node), 2]
            break
        leaf = table.nodes[uint64(node), 1]
        if known.status[near] == UNKNOWN:
            weight = 1.0 if table.code[uint64(~table.nodes[uint64(node), 2])] == code else 0.0
            key += size > 0 and weight != factor.weights[key]
            factor.cells[size], factor.terms[size], factor.weights[key] = near, key, weight
            size += 1
    rest = 1.0 if leaf < 0 and (table.code[~leaf] == code or table.code[~leaf] < 0) else 0.0
    while size and factor.weights[factor.terms[size - 1]] == rest:
        size -= 1
    kept = size if size <= WHOLE_CHAIN else NEAREST_CELLS
    while 0 < kept < size and factor.terms[kept] == factor.terms[kept - 1]:
        kept += 1
    while size > kept:
        size -= 1
        rest += density * (factor.weights[factor.terms[size]] - rest)
        rest, head.is_cut = max(rest, 1e-100), True
    head.size, head.key = size, factor.terms[size - 1] + 1 if size else 0
    factor.weights[head.key] = rest


@jit_internal
def _gather_compared(grid: Grid, known: Evidence, factor: Factor) -> bool:
    head = factor.head[0]
    size = shift = head.counts = 0
    for i in range(-1, grid.degree[head.cell]):
        other = head.cell if i < 0 else np.int64(grid.neighbors[head.cell, i])
        if known.seen[other] < 0:
            continue
        count = factor.counts[head.counts]
        head.counts += 1
        count.cell, count.known, count.unknown, count.shift = other, 0, 0, shift
        count.least = known.flood[other] == NONZERO
        for j in range(grid.degree[other]):
            near = grid.neighbors[other, j]
            count.known += known.status[near] == MINE
            if known.status[near] == UNKNOWN:
                count.unknown += 1
                k = factor.rank[near]
                if k >= size or factor.cells[k] != near:
                    k = factor.rank[near] = size
                    factor.cells[k], factor.terms[k] = near, 0
                    size += 1
                factor.terms[k] += 1 << shift
        while count.unknown >> (shift - count.shift):
            shift += 1
        count.unknown = (1 << (shift - count.shift)) - 1  # from here on, the mask of its bits
        if shift > 56:
            head.is_cut = True
            return False
    head.size, head.readings = size, 0
    for k in range(head.counts - 1, -1, -1):
        if known.readings[head.cell, k] >= 0:
            were_open = 0
            for i in range(1, head.counts):
                was_open = known.opened[factor.counts[i].cell] <= known.read_in[head.cell, k]
                were_open |= int64(was_open) << i
            factor.readings[head.readings, 0] = known.readings[head.cell, k]
            factor.readings[head.readings, 1] = were_open
            head.readings += 1
    return True
