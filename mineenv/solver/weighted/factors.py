"""Each clue as a factor: a weight for each way to fill its unknown cells.

An open cell has two factors. Number `2 * cell` is its clue, and the next is what a flood showed
there. Whatever its kind, a factor becomes a layered diagram over its unknown cells, and the sweep
reads nothing else.
"""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import MAX_NEIGHBORS, Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.model.tables import COMPARED, COUNT, NEAREST, TABLE, ClueArrays
from mineenv.solver.weighted.evidence import MINE, NONZERO, SHAPE, UNKNOWN, Evidence
from mineenv.solver.weighted.restrict import YES, Pool, is_full, new_pool, restrict, split

NEAREST_CELLS = 12  # past this many, a nearest-mine clue takes the other cells as independent
MOST_NODES = 1 << 16  # of one factor: enough for any table over 17 cells
_MIXER = 0x2545F4914F6CDD1D

#: `ratio` is what a branch multiplies the factor's expected weight by; 0 if nothing fits after it.
#: Nodes of a layer that weigh the cells still to come alike have the same `hash`.
NODE = np.dtype(
    [
        ("key", np.int64),
        ("hash", np.int64),
        ("value", np.float64),
        ("ratio", np.float64, 2),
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
        ("is_cut", np.bool_),  # whether some factor was simplified, since this was last cleared
    ],
    align=True,
)
TALLY = np.dtype([(name, np.int64) for name in ("cell", "known", "unknown", "shift", "value")])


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
    layers: np.ndarray  # int64: where each layer of the last diagram starts
    nodes: np.ndarray  # NODE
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
        np.zeros(cells + 3, np.int64),
        np.zeros(8 * MOST_NODES + 64 * cells, NODE),
        new_pool(table_nodes, cells),
        np.zeros(cells, np.int32),
        np.arange(cells, dtype=np.int32),
        np.arange(2, dtype=np.int8),
    )


@jit_inline_llvm
def _mix(value: int) -> int:
    value *= _MIXER
    return (value ^ (value >> 29)) * _MIXER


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
    code, node, start = known.seen[head.cell], table.root[head.cell], table.scope_start[head.cell]
    size = key = 0
    while node >= 0:
        near = table.scope[start + table.nodes[node, 0]]
        if known.status[near] == UNKNOWN:
            weight = 1.0 if table.code[~table.nodes[node, 2]] == code else 0.0
            key += size > 0 and weight != factor.weights[key]
            factor.cells[size], factor.terms[size], factor.weights[key] = near, key, weight
            size += 1
        node = table.nodes[node, 1 + (known.status[near] == MINE)]
    rest = 1.0 if table.code[~node] == code or table.code[~node] < 0 else 0.0
    while size and factor.weights[factor.terms[size - 1]] == rest:
        size -= 1
    kept = min(size, NEAREST_CELLS)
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
    head.size = size
    return True


@jit_internal
def _fits_readings(clues: ClueArrays, known: Evidence, factor: Factor, key: int) -> bool:
    """Whether these counts give all that a comparing clue has shown as its neighbours opened."""
    head = factor.head[0]
    for i in range(head.counts):
        count = factor.counts[i]
        count.value = count.known + (key >> count.shift & count.unknown)
        if count.value == 0 and known.flood[count.cell] == NONZERO:
            return False
    own = factor.counts[0].value
    for k in range(head.counts - 1, -1, -1):
        code = known.readings[head.cell, k]
        if code < 0:
            continue
        shown, taken = np.int64(clues.compared[0]) if k else own, 0
        for i in range(1, head.counts):
            count = factor.counts[i]
            is_new = not (clues.distinct and taken >> count.value & 1)
            if is_new and known.opened[count.cell] <= known.read_in[head.cell, k]:
                taken |= 1 << count.value
                shown += clues.compared[1 + (count.value >= own) + (count.value > own)]
        if shown != code:
            return False
    return True


@jit_internal
def build(
    clues: ClueArrays, known: Evidence, factor: Factor, root: int, density: float, floor: float
) -> int:
    """Builds the diagram of the factor at hand from node `root`, and returns where it ends.

    No way to fill the cells weighs less than `floor`. A diagram that is too large ends at `root`.
    """
    head, nodes, layers = factor.head[0], factor.nodes, factor.layers
    limit = min(root + MOST_NODES, len(nodes))
    if root >= limit:
        head.is_cut = True
        return root
    nodes[root].key, layers[0], end = head.key, root, root + 1
    for depth in range(head.size):
        start, layers[depth + 1] = layers[depth], end
        is_too_large = end + 2 * (end - start) > limit
        if head.kind == TABLE and not is_too_large:
            end = _split_layer(factor.pool, nodes, start, end, factor.terms[depth])
            is_too_large = is_full(factor.pool)
        elif not is_too_large:
            end = _merge_layer(nodes, start, end, factor.terms[depth], head.kind == NEAREST)
        if is_too_large:
            head.is_cut = True
            return root
    layers[head.size + 1] = end
    for n in range(layers[head.size], end):
        node = nodes[n]
        if head.kind == NEAREST:
            weight = factor.weights[node.key]
        elif head.kind == TABLE:
            weight = 1.0 if node.key == YES else 0.0
        elif head.kind == COMPARED:
            weight = 1.0 if _fits_readings(clues, known, factor, node.key) else 0.0
        elif node.key or known.flood[head.cell] != NONZERO:
            weight = clues.likelihood[known.seen[head.cell], node.key]
        else:
            weight = 0.0
        node.value = max(weight, floor)
        node.hash = _mix(root + 1) if node.value else 0
    for n in range(layers[head.size] - 1, root - 1, -1):
        node = nodes[n]
        without, with_mine = nodes[node.next[0]], nodes[node.next[1]]
        node.value = (1 - density) * without.value + density * with_mine.value
        node.hash, node.ratio[0], node.ratio[1] = 0, 0.0, 0.0
        if node.value:
            scale = 1 / node.value
            node.ratio[0], node.ratio[1] = without.value * scale, with_mine.value * scale
            rounded = np.int64(node.ratio[1] * 2.0**36)
            node.hash = _mix(_mix(without.hash + rounded) + with_mine.hash + 1)
    return end


@jit_inline_llvm
def _merge_layer(nodes: np.ndarray, start: int, stop: int, term: int, is_least: bool) -> int:
    """A layer's keys ascend, with a mine or without, so the next layer is a merge of the two."""
    safe, mine, end = start, start, stop
    while safe < stop or mine < stop:
        key = min(nodes[mine].key, term) if is_least else nodes[mine].key + term
        is_mine = safe == stop or (mine < stop and key < nodes[safe].key)
        key = key if is_mine else nodes[safe].key
        if end == stop or nodes[end - 1].key != key:
            nodes[end].key = key
            end += 1
        if is_mine:
            nodes[mine].next[1] = end - 1
            mine += 1
        else:
            nodes[safe].next[0] = end - 1
            safe += 1
    return end


@jit_inline_llvm
def _split_layer(pool: Pool, nodes: np.ndarray, start: int, stop: int, position: int) -> int:
    pool.head[0].stamp += 1
    end = stop
    for n in range(start, stop):
        split(pool, nodes[n].key, position)
        for side in range(2):
            key = pool.nodes[nodes[n].key].sides[side]
            pooled = pool.nodes[key]
            if not (stop <= pooled.place < end and nodes[pooled.place].key == key):
                nodes[end].key, pooled.place = key, end
                end += 1
            nodes[n].next[side] = pooled.place
    return end
