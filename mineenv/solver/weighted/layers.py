"""Turns the factor at hand into a diagram with a layer for each of its cells, in their order."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint64
from mineenv.solver.model.tables import COMPARED, COUNT, NEAREST, TABLE, ClueArrays
from mineenv.solver.weighted.evidence import NONZERO, Evidence
from mineenv.solver.weighted.factors import MOST_NODES, Factor
from mineenv.solver.weighted.restrict import YES, Pool, is_full, split

_PAST_KEYS = 1 << 62
_MIXER = 0x2545F4914F6CDD1D


@jit_inline_llvm
def mix(value: int) -> int:
    value *= _MIXER
    return (value ^ (value >> 29)) * _MIXER


@jit_internal
def build(clues: ClueArrays, known: Evidence, factor: Factor, root: int) -> int:
    """Builds the diagram from node `root`, with the values of its leaves. Returns where it ends.

    A diagram that is too large ends at `root`.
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
        elif head.kind == COUNT and not is_too_large:
            for i in range(depth + 1):
                node = nodes[uint64(start + i)]
                node.next[0], node.next[1] = end + i, end + i + 1
            for i in range(depth + 2):
                nodes[uint64(end + i)].key = head.key + i
            end += depth + 2
        elif not is_too_large:
            end = _merge_layer(nodes, start, end, factor.terms[depth], head.kind == NEAREST)
        if is_too_large:
            head.is_cut = True
            return root
    layers[head.size + 1] = end
    for n in range(layers[head.size], end):
        node = nodes[uint64(n)]
        if head.kind == NEAREST:
            weight = factor.weights[node.key]
        elif head.kind == TABLE:
            weight = 1.0 if node.key == YES else 0.0
        elif head.kind == COMPARED:
            weight = 1.0 if _fits_readings(clues, factor, node.key) else 0.0
        elif node.key or known.flood[head.cell] != NONZERO:
            weight = clues.likelihood[known.seen[head.cell], node.key]
        else:
            weight = 0.0
        node.value = weight
    return end


@jit_internal
def weigh_branches(factor: Factor, density: float, floor: float) -> None:
    """Readies the last diagram for the sweep. No way to fill its cells weighs less than `floor`."""
    nodes, layers, size = factor.nodes, factor.layers, factor.head[0].size
    for n in range(layers[size], layers[size + 1]):
        node = nodes[uint64(n)]
        node.value = max(node.value, floor)
        node.hash = _MIXER if node.value else 0
    for n in range(layers[size] - 1, layers[0] - 1, -1):
        node = nodes[uint64(n)]
        without, with_mine = nodes[uint64(node.next[0])], nodes[uint64(node.next[1])]
        node.value = (1 - density) * without.value + density * with_mine.value
        node.hash, node.ratio[0], node.ratio[1] = 0, 0.0, 0.0
        if node.value:
            scale = 1 / node.value
            node.ratio[0], node.ratio[1] = without.value * scale, with_mine.value * scale
            rounded = int64(node.ratio[1] * 2.0**36)
            node.hash = mix(mix(without.hash + rounded) + with_mine.hash + 1)
        node.change[0], node.change[1] = without.hash - node.hash, with_mine.hash - node.hash


@jit_inline_llvm
def _fits_readings(clues: ClueArrays, factor: Factor, key: int) -> bool:
    """Whether these counts give all that a comparing clue has shown as its neighbours opened."""
    head, is_possible = factor.head[0], True
    for i in range(head.counts):
        count = factor.counts[uint64(i)]
        count.value = count.known + (key >> count.shift & count.unknown)
        is_possible &= count.value >= count.least
    own = factor.counts[0].value
    for k in range(head.readings if is_possible else 0):
        others = factor.readings[uint64(k), 1]
        shown, taken = int64(clues.compared[0]) if others else own, 0
        while others:
            value = factor.counts[uint64(trailing_zeros(others))].value
            others &= others - 1
            is_new = not (clues.distinct & (taken >> value & 1))
            shown += is_new * clues.compared[uint64(1 + (value >= own) + (value > own))]
            taken |= 1 << value
        if shown != factor.readings[uint64(k), 0]:
            return False
    return is_possible


@jit_inline_llvm
def _merge_layer(nodes: np.ndarray, start: int, stop: int, term: int, is_least: bool) -> int:
    """A layer's keys ascend, with a mine or without, so the next layer is a merge of the two."""
    safe, mine, end, last = start, start, stop, -1
    while safe < stop or mine < stop:
        without = nodes[uint64(safe)].key if safe < stop else _PAST_KEYS
        key = nodes[uint64(mine)].key
        with_mine = (min(key, term) if is_least else key + term) if mine < stop else _PAST_KEYS
        is_mine, key = with_mine < without, min(with_mine, without)
        end += key != last
        nodes[uint64(end - 1)].key = last = key
        nodes[uint64(mine if is_mine else safe)].next[uint64(is_mine)] = end - 1
        safe, mine = safe + 1 - is_mine, mine + is_mine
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
