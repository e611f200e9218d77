"""Joins the components through the mine total.

Components are independent but for the mines that they share with each other and with the
*interior*, the undecided cells that no clue touches. A series of convolutions gives each
component the weight of everything else, for each number of mines that it might hold.
"""

import math

import numpy as np

from mineenv.jit.decorators import jit_inline_llvm, jit_inline_numba, jit_internal
from mineenv.solver.count.frontier import Frontier
from mineenv.solver.count.sweep import MIN_RELIABLE_WEIGHT, Sweep, as_risk, floored


@jit_internal
def _rescale(weights: np.ndarray) -> float:
    """Makes the largest weight 1, and returns what it was."""
    largest = 0.0
    for weight in weights:
        largest = max(largest, weight)
    if largest > 0.0:
        for i in range(len(weights)):
            weights[i] = floored(weights[i] / largest)
    return largest


@jit_inline_llvm
def lay_out_buffer(frontier: Frontier, sweep: Sweep, components: int) -> tuple[int, int, int]:
    """Gives each component a slice of the buffer, for its `weights_before`.

    Returns the fewest mines in all, the number of possible totals, and the room needed.
    """
    least, width, used = 0, 1, 0
    for index in range(components):
        component = frontier.components[index]
        component.first_total = used
        used = min(used + width, 1 << 30)
        component.fewest = component.most = 0
        if component.counted:
            component.fewest = 1 << 30
            for leaf in range(component.first_leaf, component.end_node):
                component.fewest = min(component.fewest, sweep.nodes[leaf].mines)
                component.most = max(component.most, sweep.nodes[leaf].mines)
        least += component.fewest
        width += component.most - component.fewest
    frontier.components[components].first_total = used
    frontier.components[components + 1].first_total = used + width
    return least, width, used + 3 * width


@jit_inline_numba
def weights_before(frontier: Frontier, buffer: np.ndarray, index: int) -> np.ndarray:
    """The weight of each number of mines that the earlier components could hold together."""
    return buffer[
        frontier.components[index].first_total : frontier.components[index + 1].first_total
    ]


@jit_internal
def convolve_forward(
    frontier: Frontier, sweep: Sweep, buffer: np.ndarray, components: int
) -> float:
    """Fills in every `weights_before`. Returns the log of the factor that they were divided by."""
    buffer[0] = 1.0
    log_scale = 0.0
    for index in range(components):
        component = frontier.components[index]
        before, after = (
            weights_before(frontier, buffer, index),
            weights_before(frontier, buffer, index + 1),
        )
        for i in range(len(after)):
            after[i] = 0.0 if component.counted else before[i]
        if component.counted:
            for leaf in range(component.first_leaf, component.end_node):
                extra, weight = sweep.nodes[leaf].mines - component.fewest, sweep.nodes[leaf].into
                for i in range(len(before)):
                    after[i + extra] += before[i] * weight
        log_scale += math.log(_rescale(after))
    return log_scale


@jit_internal
def weigh_interior(
    totals: np.ndarray,
    rest: np.ndarray,
    log_factorial: np.ndarray,
    cells: int,
    mines: int,
    log_mine_odds: float,
) -> tuple[float, float, float]:
    """Sets `rest[i]` to the ways to put `mines - i` mines in the interior's `cells`.

    Returns the interior's risk, the weight of all layouts, and the log of its scale.
    """
    largest = -math.inf
    for i in range(len(totals)):
        left = mines - i
        rest[i] = -math.inf
        if 0 <= left <= cells and totals[i] > 0.0:
            rest[i] = left * log_mine_odds - log_factorial[left] - log_factorial[cells - left]
            largest = max(largest, rest[i])
    weight = mined = clear = 0.0
    for i in range(len(totals)):
        rest[i] = floored(math.exp(max(rest[i] - largest, -300.0))) if rest[i] > -math.inf else 0.0
        weight += totals[i] * rest[i]
        mined += totals[i] * rest[i] * (mines - i)
        clear += totals[i] * rest[i] * (cells - mines + i)
    return as_risk(mined, clear), weight, largest + log_factorial[cells]


@jit_internal
def convolve_backward(
    frontier: Frontier,
    sweep: Sweep,
    buffer: np.ndarray,
    components: int,
    rest: np.ndarray,
    spare: np.ndarray,
) -> bool:
    """Sets the `out` weight of every leaf. Returns whether the weights are reliable."""
    is_reliable = True
    for index in range(components - 1, -1, -1):
        component = frontier.components[index]
        if not component.counted:
            continue
        before = weights_before(frontier, buffer, index)
        for i in range(len(before)):
            spare[i] = 0.0
        whole = 0.0
        for leaf in range(component.first_leaf, component.end_node):
            node = sweep.nodes[leaf]
            extra, out = node.mines - component.fewest, 0.0
            for i in range(len(before)):
                out += before[i] * rest[i + extra]
                spare[i] += node.into * rest[i + extra]
            node.out = out
            whole += node.into * out
        is_reliable &= whole > MIN_RELIABLE_WEIGHT
        _rescale(spare[: len(before)])
        rest, spare = spare, rest
    return is_reliable
