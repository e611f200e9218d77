"""Weighs every way to fill the ordered cells, in one pass forward and one back.

A state is where each half-done factor stands in its diagram. Partial layouts that reach the same
state merge, so the cost follows the width of the frontier and not its length.
"""

import math
from typing import NamedTuple

import numpy as np

from mineenv.jit.decorators import jit_internal
from mineenv.solver.weighted.order import Order

_SHADES = 256  # a layer that is too wide sorts its states into this many classes by weight

#: `next` is -1 where no layout goes on. A state's polynomial has a term for each number of mines
#: so far, from `low` to `high`; the term for k mines is at `start + k`.
STATE = np.dtype(
    [
        ("ratio", np.float64, 2),
        ("next", np.int32, 2),
        ("low", np.int32),
        ("high", np.int32),
        ("start", np.int64),
    ]
)
#: A state of the layer at hand, or of the next. `kept` is its number, if it stays.
CANDIDATE = np.dtype([("hash", np.int64), ("mass", np.float64), ("kept", np.int64)])


class Sweep(NamedTuple):
    states: np.ndarray  # STATE
    layers: np.ndarray  # int64: where each layer's states start
    candidates: np.ndarray  # CANDIDATE (2, widest)
    rows: np.ndarray  # int32 (2, room): each candidate's node in each column
    table: np.ndarray  # int32: candidates by their hash
    steps: np.ndarray  # int32 (2, factors): the column of each factor of a cell, and its root
    shades: np.ndarray  # int64
    terms: np.ndarray  # float64 (2, room): the polynomials forward and back


def new_sweep(cells: int, budget: int) -> Sweep:
    states = max(64 * budget, 64 * cells)
    return Sweep(
        np.zeros(states, STATE),
        np.zeros(cells + 2, np.int64),
        np.zeros((2, 2 * budget), CANDIDATE),
        np.zeros((2, max(128 * budget, 64 * cells)), np.int32),
        np.zeros(8 * budget, np.int32),
        np.zeros((2, 2 * cells), np.int32),
        np.zeros(_SHADES, np.int64),
        np.zeros((2, 16 * states)),
    )


@jit_internal
def sweep_forward(
    nodes: np.ndarray,
    order: Order,
    sweep: Sweep,
    length: int,
    columns: int,
    density: float,
    beam: int,
) -> tuple[bool, bool]:
    """Builds the states. Returns whether any reached the end, and whether any was dropped.

    Once a layer is past the budget, it and all later ones keep only their `beam` heaviest states.
    """
    states, layers, steps, table = sweep.states, sweep.layers, sweep.steps, sweep.table
    budget = min(sweep.candidates.shape[1], sweep.rows.shape[1] // (columns + 1)) // 2
    layers[0], layers[1], has_dropped = 0, 1, False
    first = sweep.candidates[0, 0]
    first.hash, first.mass, first.kept, count = 0, 1.0, 0, 1
    for depth in range(length):
        olds, news = sweep.candidates[depth & 1], sweep.candidates[1 - (depth & 1)]
        old_rows, new_rows = sweep.rows[depth & 1], sweep.rows[1 - (depth & 1)]
        touched, k = 0, order.link_of[order.cells[depth]]
        while k >= 0:
            entry, k = order.entries[order.links[k].entry], order.links[k].next
            if entry.root >= 0:
                steps[0, touched] = entry.column
                steps[1, touched] = entry.root if entry.left == entry.size else -1
                entry.left -= 1
                touched += 1
        mask, made, heaviest = 3, 0, 0.0
        while mask < 4 * (layers[depth + 1] - layers[depth]) - 1:
            mask = 2 * mask + 1
        for i in range(mask + 1):
            table[i] = -1
        for i in range(count):
            old = olds[i]
            if old.kept < 0:
                continue
            state, row = states[old.kept], i * columns
            for t in range(touched):
                if steps[1, t] >= 0:
                    old_rows[row + steps[0, t]] = steps[1, t]
            for is_mine in range(2):
                ratio, key = density if is_mine else 1 - density, old.hash
                for t in range(touched):
                    node = nodes[old_rows[row + steps[0, t]]]
                    ratio *= node.ratio[is_mine]
                    key += nodes[node.next[is_mine]].hash - node.hash
                state.next[is_mine], state.ratio[is_mine] = -1, ratio
                if ratio == 0:
                    continue
                spot = (key >> 32) & mask
                while table[spot] >= 0 and news[table[spot]].hash != key:
                    spot = (spot + 1) & mask
                if table[spot] < 0:
                    table[spot], news[made].hash, news[made].mass = made, key, 0.0
                    for c in range(columns):
                        new_rows[made * columns + c] = old_rows[row + c]
                    for t in range(touched):
                        node = nodes[old_rows[row + steps[0, t]]]
                        new_rows[made * columns + steps[0, t]] = node.next[is_mine]
                    made += 1
                state.next[is_mine], new = table[spot], news[table[spot]]
                new.mass += old.mass * ratio
                heaviest = max(heaviest, new.mass)
        if heaviest == 0:
            return False, has_dropped
        end = layers[depth + 1]
        room = min(budget, (len(states) - end) // min(length - depth, 8) - (length - depth) // 8)
        has_dropped |= made > room
        room = max(min(room, beam), 1) if has_dropped else room
        lightest = _SHADES
        if made > room:
            for shade in range(_SHADES):
                sweep.shades[shade] = 0
            for i in range(made):
                news[i].kept = int(min(4 * math.log(heaviest / news[i].mass), _SHADES - 1))
                sweep.shades[news[i].kept] += 1
            lightest = 0
            while sweep.shades[lightest] < room:
                room -= sweep.shades[lightest]
                lightest += 1
        for i in range(made):
            new = news[i]
            shade = new.kept if lightest < _SHADES else 0
            room -= shade == lightest
            is_kept = shade < lightest or (shade == lightest and room >= 0)
            new.kept, new.mass = end if is_kept else -1, new.mass / heaviest
            end += is_kept
        for s in range(layers[depth], layers[depth + 1]):
            for is_mine in range(2):
                if states[s].next[is_mine] >= 0:
                    states[s].next[is_mine] = news[states[s].next[is_mine]].kept
                    states[s].ratio[is_mine] /= heaviest
        layers[depth + 2], count = end, made
    return True, has_dropped


@jit_internal
def weigh_states(
    order: Order,
    sweep: Sweep,
    length: int,
    density: float,
    mines: int,
    interior: int,
    chances: np.ndarray,
) -> bool:
    """Writes the weight of each ordered cell as safe and as a mine; the last row is the interior's.

    `mines` are shared with `interior` cells that no clue speaks of. If it is -1, each cell is a
    mine with chance `density` instead. False if no layout fits, or the polynomials do not.
    """
    states, layers, step = sweep.states, sweep.layers, int(mines >= 0)
    forward, back, last = sweep.terms[0], sweep.terms[1], layers[length]
    for s in range(last + 1):
        states[s].low, states[s].high = 0 if s == 0 else 1 << 30, 0
    used = 0
    for s in range(last + 1):
        state = states[s]
        state.start = used - state.low
        used += state.high + 1 - state.low
        for is_mine in range(2 if s < last else 0):
            if state.next[is_mine] >= 0:
                after = states[state.next[is_mine]]
                after.low = min(after.low, state.low + step * is_mine)
                after.high = max(after.high, state.high + step * is_mine)
    if used > len(forward):
        return False
    for i in range(used):
        forward[i] = back[i] = 0.0
    forward[0] = 1.0
    for s in range(last):
        state = states[s]
        for is_mine in range(2):
            if state.next[is_mine] >= 0:
                ratio, size = state.ratio[is_mine], state.high + 1 - state.low
                source = forward[state.start + state.low :]
                target = forward[states[state.next[is_mine]].start + step * is_mine + state.low :]
                for k in range(size):
                    target[k] += ratio * source[k]
    # The ratios hold a prior for each cell, which the ways to fill the interior now replace.
    state, top, log_odds = states[last], -np.inf, math.log(density / (1 - density))
    low = max(state.low, mines - interior) if step else 0
    high = min(state.high, mines) if step else 0
    log_ways = 0.0
    for k in range(low, high + 1):
        back[state.start + k] = log_ways
        top = max(top, log_ways) if forward[state.start + k] > 0 else top
        if k < high:
            log_ways += math.log((mines - k) / (interior - mines + k + 1)) - log_odds
    if top == -np.inf:
        return False
    inside = chances[len(chances) - 1]
    inside[0] = inside[1] = 0.0
    for k in range(low, high + 1):
        back[state.start + k] = math.exp(min(back[state.start + k] - top, 0.0))
        weight = back[state.start + k] * forward[state.start + k]
        inside[0] += weight * (interior - mines + k) if step else 1 - density
        inside[1] += weight * (mines - k) if step else density
    for depth in range(length - 1, -1, -1):
        chance = chances[order.cells[depth]]
        chance[0] = chance[1] = 0.0
        for s in range(layers[depth], layers[depth + 1]):
            state = states[s]
            for is_mine in range(2):
                if state.next[is_mine] >= 0:
                    ratio, total, at = state.ratio[is_mine], 0.0, state.start + state.low
                    source = back[states[state.next[is_mine]].start + step * is_mine + state.low :]
                    target, before = back[at:], forward[at:]
                    for k in range(state.high + 1 - state.low):
                        target[k] += ratio * source[k]
                        total += before[k] * source[k]
                    chance[is_mine] += ratio * total
    return back[0] > 0
