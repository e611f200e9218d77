"""Counts the layouts of one component by sweeping its boxes in order.

A node stands for all partial layouts that agree on their mine count and on the running sums of the
clues still half-finished, so the cost follows the frontier's width and not its length. The sums
are packed into *lanes* of two 64-bit words. A forward pass weighs the ways into each node, and a
backward pass the ways out; together they give each box's risk.

Weights are rescaled layer by layer, and a positive one never drops below FLOOR. So nothing
overflows, and a weight is zero only if no layout has it: a risk of 0 is a proof.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import MAX_NEIGHBORS
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.count.frontier import Frontier
from mineenv.solver.deduce.pairs import most

FLOOR = 1e-100
# If the layouts that matter weigh less than this, floored weights may have distorted them.
MIN_RELIABLE_WEIGHT = 1e-80
_BELOW_ONE = 1.0 - 2.0**-53
_NO_LANE = -1

NODE = np.dtype(
    [
        ("low", np.int64),
        ("high", np.int64),
        ("mines", np.int64),
        ("into", np.float64),
        ("out", np.float64),
    ]
)
EDGE = np.dtype([("source", np.uint32), ("target", np.uint32), ("mines", np.uint32)])
# One clue of the box being swept: where its sum lies, and the sums that can still be completed.
CHECK = np.dtype([("viable", np.int64), ("lane", np.int64)])


class Sweep(NamedTuple):
    nodes: Any  # NODE
    edges: Any  # EDGE
    checks: Any  # CHECK
    buckets: np.ndarray  # int32: a hash table of the layer being built
    ways: np.ndarray  # float64 (sizes, sizes): the weight of so many mines in a box of a size


def new_sweep(nodes: int) -> Sweep:
    return Sweep(
        nodes=np.empty(nodes + MAX_NEIGHBORS + 2, NODE),
        edges=np.empty(2 * nodes + MAX_NEIGHBORS + 2, EDGE),
        checks=np.empty(MAX_NEIGHBORS, CHECK),
        buckets=np.empty(4 << (nodes + MAX_NEIGHBORS).bit_length(), np.int32),
        ways=np.empty((MAX_NEIGHBORS + 1, MAX_NEIGHBORS + 1)),
    )


@jit_inline_llvm
def floored(weight: float) -> float:
    return max(weight, FLOOR) if weight > 0.0 else 0.0


@jit_inline_llvm
def as_risk(mined: float, clear: float) -> float:
    """The mined share of the weight, kept below 1 unless a mine is certain."""
    return min(mined / (mined + clear), _BELOW_ONE) if clear > 0.0 else 1.0


@jit_inline_llvm
def _plan_box(
    frontier: Frontier, sweep: Sweep, box: int, bits: int, busy: int
) -> tuple[int, int, int, int, int]:
    """Sets up the checks of a box's clues, and gives lanes to the clues that it starts.

    Returns the lanes in use afterwards (-1 if too few exist); what one mine adds to the low and
    the high word; and the masks that wipe the lanes of the clues that this box finishes.
    """
    per_word = min(63 // bits, 31)
    first = frontier.boxes[box].first_link
    add_low = add_high = wipe_low = wipe_high = freed = 0
    for i in range(frontier.boxes[box + 1].first_link - first):
        clue = frontier.clues[frontier.links[first + i]]
        if clue.lane == _NO_LANE:
            clue.lane = trailing_zeros(~busy)
            if clue.lane >= 2 * per_word:
                return -1, 0, 0, 0, 0
            busy |= 1 << clue.lane
        clue.unswept -= frontier.boxes[box].size
        viable = clue.counts
        for _ in range(clue.unswept):
            viable |= viable >> 1
        in_high = clue.lane >= per_word
        shift = (clue.lane - per_word * in_high) * bits
        sweep.checks[i].viable = viable
        sweep.checks[i].lane = shift + 64 * in_high
        step = 1 << shift if clue.unswept else 0
        wipe = 0 if clue.unswept else ((1 << bits) - 1) << shift
        freed |= 0 if clue.unswept else 1 << clue.lane
        if in_high:
            add_high, wipe_high = add_high + step, wipe_high | wipe
        else:
            add_low, wipe_low = add_low + step, wipe_low | wipe
    return busy & ~freed, add_low, add_high, ~wipe_low, ~wipe_high


@jit_inline_llvm
def _find_or_add(sweep: Sweep, mask: int, low: int, high: int, mines: int, end: int) -> int:
    mixed = (low + high * 0x2545F4914F6CDD1D + (mines << 40) + mines) * 0x5851F42D4C957F2D
    bucket = ((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D >> 36) & mask
    while sweep.buckets[bucket] >= 0:
        node = sweep.nodes[sweep.buckets[bucket]]
        if node.low == low and node.high == high and node.mines == mines:
            return sweep.buckets[bucket]
        bucket = (bucket + 1) & mask
    sweep.buckets[bucket] = end
    node = sweep.nodes[end]
    node.low, node.high, node.mines, node.into, node.out = low, high, mines, 0.0, 0.0
    return end


@jit_internal
def sweep_forward(
    frontier: Frontier, sweep: Sweep, index: int, start: int, edges: int, node_limit: int
) -> float:
    """Sweeps a component into the nodes from `start` and the edges from `edges`.

    Returns the log of the factor that its weights were divided by. The component's `counted` stays
    false if it needs more nodes than `node_limit` allows.
    """
    component, after = frontier.components[index], frontier.components[index + 1]
    component.counted = 0
    all_counts = 1
    for number in range(component.first_clue, after.first_clue):
        clue = frontier.clues[number]
        clue.lane, clue.unswept = _NO_LANE, clue.size
        all_counts |= clue.counts
    bits = most(most(all_counts) | 1) + 1
    root = sweep.nodes[start]
    root.low, root.high, root.mines, root.into, root.out = 0, 0, 0, 1.0, 0.0
    end, busy, log_scale = start + 1, 0, 0.0
    for box in range(component.first_box, after.first_box):
        size = frontier.boxes[box].size
        links = frontier.boxes[box + 1].first_link - frontier.boxes[box].first_link
        frontier.boxes[box].first_node, frontier.boxes[box].first_edge = start, edges
        busy, add_low, add_high, keep_low, keep_high = _plan_box(frontier, sweep, box, bits, busy)
        if busy < 0:
            return 0.0
        mask = (4 << most(min((end - start) * (size + 1), node_limit) | 1)) - 1
        for bucket in range(mask + 1):
            sweep.buckets[bucket] = -1
        layer = end
        for source in range(start, layer):
            if end > node_limit or edges > 2 * node_limit:
                return 0.0
            node = sweep.nodes[source]
            choices = (2 << size) - 1
            for i in range(links):
                lane = sweep.checks[i].lane
                word = node.high if lane >= 64 else node.low
                choices &= sweep.checks[i].viable >> ((word >> (lane & 63)) & ((1 << bits) - 1))
            while choices:
                mines = trailing_zeros(choices)
                choices &= choices - 1
                low = (node.low & keep_low) + mines * add_low
                high = (node.high & keep_high) + mines * add_high
                target = _find_or_add(sweep, mask, low, high, node.mines + mines, end)
                end += target == end
                sweep.nodes[target].into += node.into * sweep.ways[size, mines]
                edge = sweep.edges[edges]
                edge.source, edge.target, edge.mines = source, target, mines
                edges += 1
        start = layer
        largest = FLOOR
        for target in range(start, end):
            largest = max(largest, sweep.nodes[target].into)
        if not 1e-4 < largest < 1e4:
            log_scale += math.log(largest)
        else:
            largest = 1.0
        for target in range(start, end):
            sweep.nodes[target].into = max(sweep.nodes[target].into / largest, FLOOR)
    component.counted = 1
    component.first_leaf, component.end_node, component.end_edge = start, end, edges
    return log_scale


@jit_internal
def sweep_backward(frontier: Frontier, sweep: Sweep, index: int) -> bool:
    """From the leaves' `out` weights, sets each box's risk. Returns whether they are reliable."""
    component = frontier.components[index]
    start, end, end_edge = component.first_leaf, component.end_node, component.end_edge
    is_reliable = True
    for number in range(frontier.components[index + 1].first_box - 1, component.first_box - 1, -1):
        largest = 0.0
        for target in range(start, end):
            largest = max(largest, sweep.nodes[target].out)
        for target in range(start, end):
            sweep.nodes[target].out = floored(sweep.nodes[target].out / largest)
        box = frontier.boxes[number]
        mined = clear = 0.0
        for i in range(box.first_edge, end_edge):
            edge = sweep.edges[i]
            onward = sweep.ways[box.size, edge.mines] * sweep.nodes[edge.target].out
            source = sweep.nodes[edge.source]
            source.out += onward
            mined += source.into * onward * edge.mines
            clear += source.into * onward * (box.size - edge.mines)
        box.risk = as_risk(mined, clear)
        is_reliable &= mined + clear > MIN_RELIABLE_WEIGHT
        start, end, end_edge = box.first_node, start, box.first_edge
    return is_reliable
