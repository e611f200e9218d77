"""Each clue as a factor: a weight for each way to fill its unknown cells.

An open cell has two factors. Number `2 * cell` is its clue, and the next is "it did not flood, so
it is no zero". Whatever its kind, a factor becomes a decision diagram over its unknown cells, and
propagation and the sweep read nothing else.
"""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import MAX_NEIGHBORS, Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.model.tables import COMPARED, NEAREST, SUM, ClueTables
from mineenv.solver.weighted.evidence import MINE, SAFE, UNKNOWN, Evidence

NEAREST_CELLS = 12  # past this many, a nearest-mine clue takes the other cells as independent
MOST_NODES = 1 << 15  # of one factor: enough for a table over 14 cells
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
COUNT = np.dtype([(name, np.int64) for name in ("cell", "known", "unknown", "shift", "value")])


class Factor(NamedTuple):
    """The factor at hand, and the diagrams that were built.

    Its mines make a key, which decides its weight. Under NEAREST the key is the least of their
    terms. Otherwise it is the sum, and under COMPARED that holds each count in bits of its own.
    """

    head: np.ndarray  # FACTOR (1,)
    cells: np.ndarray  # int64: the unknown cells
    terms: np.ndarray  # int64
    weights: np.ndarray  # float64: NEAREST, by key
    counts: np.ndarray  # COUNT
    layers: np.ndarray  # int64: where each layer of the last diagram starts
    nodes: np.ndarray  # NODE


def new_factor(cells: int) -> Factor:
    return Factor(
        np.zeros(1, FACTOR),
        np.zeros(cells + 2, np.int64),
        np.zeros(cells + 2, np.int64),
        np.zeros(cells + 2),
        np.zeros(MAX_NEIGHBORS + 1, COUNT),
        np.zeros(cells + 3, np.int64),
        np.zeros(8 * MOST_NODES + 64 * cells, NODE),
    )


@jit_inline_llvm
def mix(value: int) -> int:
    value *= _MIXER
    return (value ^ (value >> 29)) * _MIXER


@jit_internal
def gather(
    grid: Grid, clues: ClueTables, cells: np.ndarray, number: int, density: float, factor: Factor
) -> bool:
    """Makes this the factor at hand. False if it says nothing."""
    head, at = factor.head[0], number >> 1
    code, size, key = cells[at].seen, 0, 0
    head.cell, head.kind = at, clues.kind
    if number & 1:
        head.kind, key = NEAREST, 1
        factor.weights[0], factor.weights[1] = 1.0, 0.0
        for j in range(grid.degree[at]):
            near = grid.neighbors[at, j]
            if cells[near].status == MINE:
                return False
            if cells[near].status == UNKNOWN:
                factor.cells[size], factor.terms[size] = near, 0
                size += 1
    elif clues.kind == SUM:
        for j in range(clues.size[at]):
            near = clues.scope[at, j]
            if cells[near].status == MINE:
                key += clues.weight[at, j]
            elif cells[near].status == UNKNOWN:
                factor.cells[size], factor.terms[size] = near, clues.weight[at, j]
                size += 1
    elif clues.kind == NEAREST:
        # Cells in a row that all fit the code, or all do not, share a term.
        beyond = clues.shows[at, clues.shows.shape[1] - 1]
        fits = beyond == code or beyond < 0
        for j in range(clues.size[at]):
            near = clues.scope[at, j]
            if cells[near].status == MINE:
                fits = clues.shows[at, j] == code
                break
            if cells[near].status == UNKNOWN:
                weight = 1.0 if clues.shows[at, j] == code else 0.0
                key += size > 0 and weight != factor.weights[key]
                factor.cells[size], factor.terms[size], factor.weights[key] = near, key, weight
                size += 1
        rest = 1.0 if fits else 0.0
        while size and factor.weights[factor.terms[size - 1]] == rest:
            size -= 1
        kept = min(size, NEAREST_CELLS)
        while 0 < kept < size and factor.terms[kept] == factor.terms[kept - 1]:
            kept += 1
        while size > kept:
            size -= 1
            rest += density * (factor.weights[factor.terms[size]] - rest)
            rest, head.is_cut = max(rest, 1e-100), True
        key = factor.terms[size - 1] + 1 if size else 0
        factor.weights[key] = rest
    elif clues.kind == COMPARED:
        shift = head.counts = 0
        for i in range(-1, clues.size[at]):
            other = at if i < 0 else np.int64(clues.scope[at, i])
            if cells[other].seen < 0:
                continue
            count = factor.counts[head.counts]
            head.counts += 1
            count.cell, count.known, count.unknown, count.shift = other, 0, 0, shift
            for j in range(clues.size[other]):
                near = clues.scope[other, j]
                count.known += cells[near].status == MINE
                if cells[near].status == UNKNOWN:
                    count.unknown += 1
                    k = 0
                    while k < size and factor.cells[k] != near:
                        k += 1
                    if k == size:
                        factor.cells[k], factor.terms[k] = near, 0
                        size += 1
                    factor.terms[k] += 1 << shift
            while count.unknown >> (shift - count.shift):
                shift += 1
            count.unknown = (1 << (shift - count.shift)) - 1  # from here on, the mask of its bits
            if shift > 56:
                head.is_cut = True
                return False
    else:
        return False
    head.size, head.key = size, key
    return True


@jit_internal
def _fits_readings(
    clues: ClueTables, evidence: Evidence, slot: int, factor: Factor, key: int
) -> bool:
    """Whether these counts give all that a comparing clue has shown as its neighbours opened."""
    head, cells = factor.head[0], evidence.cells[slot]
    for i in range(head.counts):
        count = factor.counts[i]
        count.value = count.known + (key >> count.shift & count.unknown)
        if count.value == 0 and cells[count.cell].is_nonzero:
            return False
    own = factor.counts[0].value
    for k in range(head.counts - 1, -1, -1):
        code = evidence.readings[slot, head.cell, k]
        if code < 0:
            continue
        shown, taken = np.int64(clues.compared[0]) if k else own, 0
        for i in range(1, head.counts):
            count = factor.counts[i]
            is_new = not (clues.distinct and taken >> count.value & 1)
            if is_new and cells[count.cell].opened <= evidence.read_in[slot, head.cell, k]:
                taken |= 1 << count.value
                shown += clues.compared[1 + (count.value >= own) + (count.value > own)]
        if shown != code:
            return False
    return True


@jit_internal
def build(
    clues: ClueTables,
    evidence: Evidence,
    slot: int,
    factor: Factor,
    root: int,
    density: float,
    floor: float,
) -> int:
    """Builds the diagram of the factor at hand from node `root`, and returns where it ends.

    No way to fill the cells weighs less than `floor`. A diagram that is too large ends at `root`.
    """
    head, nodes, layers = factor.head[0], factor.nodes, factor.layers
    limit, is_least = min(root + MOST_NODES, len(nodes)), head.kind == NEAREST
    if root >= limit:
        head.is_cut = True
        return root
    nodes[root].key, layers[0], end = head.key, root, root + 1
    for depth in range(head.size):
        # A layer's keys ascend, with a mine or without, so the next layer is a merge of the two.
        safe = mine = layers[depth]
        stop = layers[depth + 1] = end
        term = factor.terms[depth]
        if end + 2 * (stop - safe) > limit:
            head.is_cut = True
            return root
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
    layers[head.size + 1] = end
    code = evidence.cells[slot, head.cell].seen
    for n in range(layers[head.size], end):
        node = nodes[n]
        if is_least:
            weight = factor.weights[node.key]
        elif head.kind == SUM:
            weight = clues.likelihood[clues.table_of[head.cell], code, node.key]
        else:
            weight = 1.0 if _fits_readings(clues, evidence, slot, factor, node.key) else 0.0
        node.value = max(weight, floor)
        node.hash = mix(root + 1) if node.value else 0
    for n in range(layers[head.size] - 1, root - 1, -1):
        node = nodes[n]
        without, with_mine = nodes[node.next[0]], nodes[node.next[1]]
        node.value = (1 - density) * without.value + density * with_mine.value
        node.hash, node.ratio[0], node.ratio[1] = 0, 0.0, 0.0
        if node.value:
            scale = 1 / node.value
            node.ratio[0], node.ratio[1] = without.value * scale, with_mine.value * scale
            rounded = np.int64(node.ratio[1] * 2.0**36)
            node.hash = mix(mix(without.hash + rounded) + with_mine.hash + 1)
    return end


@jit_internal
def force_cells(cells: np.ndarray, factor: Factor) -> bool:
    """Decides each cell that the last diagram allows one way only. Returns whether any was."""
    has_forced = False
    for depth in range(factor.head[0].size):
        may_be_safe = may_be_mine = False
        for n in range(factor.layers[depth], factor.layers[depth + 1]):
            may_be_safe |= factor.nodes[n].ratio[0] > 0
            may_be_mine |= factor.nodes[n].ratio[1] > 0
        if may_be_safe != may_be_mine:
            cells[factor.cells[depth]].status = MINE if may_be_mine else SAFE
            has_forced = True
    return has_forced
