"""Turns the sweep's states into chances, with the mine total, in one pass forward and one back.

A layer of one state is a joint, at which the frontier falls apart. The polynomials of states count
only the mines since the last joint, so they stay short however large the board.
"""

import math
from typing import Any

import numpy as np

from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint64
from mineenv.solver.weighted.order import Order
from mineenv.solver.weighted.sweep import Sweep

WEIGHED, NO_LAYOUT, NO_ROOM = range(3)


@jit_internal
def weigh_states(
    order: Order,
    sweep: Sweep,
    length: int,
    density: float,
    mines: int,
    interior: int,
    chances: np.ndarray,
) -> int:
    """Writes the weight of each ordered cell as safe and as a mine; the last row is the interior's.

    `mines` are shared with `interior` cells that no clue speaks of. If it is -1, each cell is a
    mine with chance `density` instead.
    """
    states, layers, joints, step = sweep.states, sweep.layers, sweep.joints, int(mines >= 0)
    forward, back = sweep.terms[0], sweep.terms[1]
    used, joint = _place_terms(sweep, length, step)
    if used > len(forward):
        return NO_ROOM
    for i in range(used):
        forward[i] = back[i] = 0.0
    forward[0] = 1.0  # the polynomial of every joint, as the start of what follows it
    at = 0
    for depth in range(length):
        is_joint = _is_joint(layers, depth)
        for s in range(layers[depth], layers[depth + 1]):
            state = states[uint64(s)]
            low, size, start = _terms_of(state, is_joint)
            for is_mine in range(2):
                if state.next[is_mine] >= 0:
                    target = states[uint64(state.next[is_mine])].start + step * is_mine + low
                    _push(forward, start, target, state.ratio[is_mine], size)
        if _is_joint(layers, depth + 1):
            last, (_, size, start) = states[layers[depth + 1]], _terms_of(joints[at], False)
            at += 1
            for k in range(last.low, last.high + 1):
                target = joints[at].start + joints[at - 1].low + k
                _push(forward, start, target, forward[last.start + k], size)
    if not _weigh_interior(sweep, joint, density, mines, interior, chances[len(chances) - 1]):
        return NO_LAYOUT
    for depth in range(length - 1, -1, -1):
        if _is_joint(layers, depth + 1):
            joint -= 1
            last, (low, size, start) = states[layers[depth + 1]], _terms_of(joints[joint], False)
            for k in range(last.low, last.high + 1):
                after, weight = joints[joint + 1].start + low + k, forward[last.start + k]
                back[last.start + k] = _pull(forward, back, start, after, weight, size)
        chance, is_joint = chances[order.cells[depth]], _is_joint(layers, depth)
        chance[0] = chance[1] = 0.0
        for s in range(layers[depth], layers[depth + 1]):
            state = states[uint64(s)]
            low, size, start = _terms_of(state, is_joint)
            for is_mine in range(2):
                if state.next[is_mine] >= 0:
                    after = states[uint64(state.next[is_mine])].start + step * is_mine + low
                    ratio = state.ratio[is_mine]
                    chance[is_mine] += ratio * _pull(forward, back, start, after, ratio, size)
        if chance[0] + chance[1] == 0:
            return NO_LAYOUT
    return WEIGHED


@jit_inline_llvm
def _is_joint(layers: np.ndarray, depth: int) -> bool:
    return layers[depth + 1] - layers[depth] == 1


@jit_inline_llvm
def _terms_of(state: Any, starts_anew: bool) -> tuple[int, int, int]:
    """The fewest mines of its polynomial, the number of terms, and where the first one is."""
    if starts_anew:
        return 0, 1, 0
    return int64(state.low), int64(state.high + 1 - state.low), state.start + state.low


@jit_inline_llvm
def _push(forward: np.ndarray, start: int, after: int, weight: float, size: int) -> None:
    """Carries a polynomial along a branch."""
    for k in range(size):
        forward[uint64(after + k)] += weight * forward[uint64(start + k)]


@jit_inline_llvm
def _pull(
    forward: np.ndarray, back: np.ndarray, start: int, after: int, weight: float, size: int
) -> float:
    """Carries one back. Returns the weight of the layouts through the branch, less its own."""
    total = 0.0
    for k in range(size):
        rest = back[uint64(after + k)]
        back[uint64(start + k)] += weight * rest
        total += forward[uint64(start + k)] * rest
    return total


@jit_internal
def _place_terms(sweep: Sweep, length: int, step: int) -> tuple[int, int]:
    """Gives each polynomial its room. Returns the room used, and the number of the last joint."""
    states, layers, joints = sweep.states, sweep.layers, sweep.joints
    for s in range(layers[length + 1]):
        states[s].low, states[s].high = 1 << 30, 0
    joints[0].low, joints[0].high, joints[0].start, used, joint = 0, 0, 0, 1, 0
    for depth in range(length):
        is_joint = _is_joint(layers, depth)
        for s in range(layers[depth], layers[depth + 1]):
            state = states[uint64(s)]
            low, size, _ = _terms_of(state, is_joint)
            for is_mine in range(2):
                if state.next[is_mine] >= 0:
                    after = states[uint64(state.next[is_mine])]
                    after.low = min(after.low, low + step * is_mine)
                    after.high = max(after.high, low + size - 1 + step * is_mine)
        for s in range(layers[depth + 1], layers[depth + 2]):
            states[s].start = used - states[s].low
            used += states[s].high + 1 - states[s].low
        if _is_joint(layers, depth + 1):
            last, before, after = states[layers[depth + 1]], joints[joint], joints[joint + 1]
            after.low, after.high = before.low + last.low, before.high + last.high
            after.start, joint = used - after.low, joint + 1
            used += after.high + 1 - after.low
    return used, joint


@jit_internal
def _weigh_interior(
    sweep: Sweep, joint: int, density: float, mines: int, interior: int, chance: np.ndarray
) -> bool:
    """The ratios hold a prior for each cell, which the ways to fill the interior now replace."""
    forward, back, whole = sweep.terms[0], sweep.terms[1], sweep.joints[joint]
    top, log_ways, log_odds = -np.inf, 0.0, math.log(density / (1 - density))
    low = max(whole.low, mines - interior) if mines >= 0 else 0
    high = min(whole.high, mines) if mines >= 0 else 0
    for k in range(low, high + 1):
        back[whole.start + k] = log_ways
        top = max(top, log_ways) if forward[whole.start + k] > 0 else top
        if k < high:
            log_ways += math.log((mines - k) / (interior - mines + k + 1)) - log_odds
    if top == -np.inf:
        return False
    chance[0] = chance[1] = 0.0
    for k in range(low, high + 1):
        back[whole.start + k] = math.exp(min(back[whole.start + k] - top, 0.0))
        weight = back[whole.start + k] * forward[whole.start + k]
        chance[0] += weight * (interior - mines + k) if mines >= 0 else 1 - density
        chance[1] += weight * (mines - k) if mines >= 0 else density
    return True
