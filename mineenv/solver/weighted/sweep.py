"""Finds every way to fill the ordered cells, in one pass.

A state is where each half-done factor stands in its diagram. Partial layouts that reach the same
state merge, so the cost follows the width of the frontier and not its length.
"""

import math
from typing import NamedTuple

import numpy as np

from mineenv.jit.decorators import jit_internal
from mineenv.solver.casts import uint64
from mineenv.solver.weighted.layers import mix
from mineenv.solver.weighted.order import Order

WEIGHT_BUCKETS = 256  # a layer that is too wide sorts its states into this many classes by weight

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
    steps: np.ndarray  # int64 (3, factors): for each factor of a cell, its column, root and salt
    buckets: np.ndarray  # int64
    terms: np.ndarray  # float64 (2, room): the polynomials forward and back
    joints: np.ndarray  # STATE: for each layer of one state, the polynomial of all cells before it


def new_sweep(cells: int, budget: int) -> Sweep:
    states = max(64 * budget, 64 * cells)
    # Little of it is used, but glibc may clear, and so keep, all of a block of up to 32 MiB.
    terms = np.zeros(max(32 * states, 5 << 20))
    return Sweep(
        np.zeros(states, STATE),
        np.zeros(cells + 2, np.int64),
        np.zeros((2, 2 * budget), CANDIDATE),
        np.zeros((2, max(128 * budget, 64 * cells)), np.int32),
        np.zeros(8 * budget, np.int32),
        np.zeros((3, 2 * cells), np.int64),
        np.zeros(WEIGHT_BUCKETS, np.int64),
        terms[: 32 * states].reshape(2, -1),
        np.zeros(cells + 2, STATE),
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
                steps[2, touched] = mix(entry.number + 1) | 1  # since factors share diagrams
                entry.left -= 1
                touched += 1
        mask, made, heaviest = 3, 0, 0.0
        while mask < 4 * (layers[depth + 1] - layers[depth]) - 1:
            mask = 2 * mask + 1
        for i in range(mask + 1):
            table[uint64(i)] = -1
        for i in range(count):
            old = olds[uint64(i)]
            if old.kept < 0:
                continue
            state, row = states[uint64(old.kept)], i * columns
            if_safe, if_mine, safe_key, mine_key = 1 - density, density, old.hash, old.hash
            for t in range(touched):
                column = uint64(row + steps[0, uint64(t)])
                if steps[1, uint64(t)] >= 0:
                    old_rows[column] = steps[1, uint64(t)]
                node = nodes[uint64(old_rows[column])]
                if_safe, if_mine = if_safe * node.ratio[0], if_mine * node.ratio[1]
                safe_key += node.change[0] * steps[2, uint64(t)]
                mine_key += node.change[1] * steps[2, uint64(t)]
            for is_mine in range(2):
                ratio, key = (if_mine, mine_key) if is_mine else (if_safe, safe_key)
                state.next[is_mine], state.ratio[is_mine] = -1, ratio
                if ratio == 0:
                    continue
                spot = (key >> 32) & mask
                while table[uint64(spot)] >= 0 and news[uint64(table[uint64(spot)])].hash != key:
                    spot = (spot + 1) & mask
                if table[uint64(spot)] < 0:
                    new, start = news[uint64(made)], made * columns
                    table[uint64(spot)], new.hash, new.mass = made, key, 0.0
                    for c in range(columns):
                        new_rows[uint64(start + c)] = old_rows[uint64(row + c)]
                    for t in range(touched):
                        column = uint64(start + steps[0, uint64(t)])
                        new_rows[column] = nodes[uint64(new_rows[column])].next[is_mine]
                    made += 1
                state.next[is_mine] = table[uint64(spot)]
                new = news[uint64(table[uint64(spot)])]
                new.mass += old.mass * ratio
                heaviest = max(heaviest, new.mass)
        if heaviest == 0:
            return False, has_dropped
        end, scale = layers[depth + 1], 1 / heaviest
        room = min(budget, (len(states) - end) // min(length - depth, 8) - (length - depth) // 8)
        has_dropped |= made > room
        room = max(min(room, beam), 1) if has_dropped else room
        lightest = WEIGHT_BUCKETS
        if made > room:
            for bucket in range(WEIGHT_BUCKETS):
                sweep.buckets[bucket] = 0
            for i in range(made):
                news[i].kept = int(min(4 * math.log(heaviest / news[i].mass), WEIGHT_BUCKETS - 1))
                sweep.buckets[news[i].kept] += 1
            lightest = 0
            while sweep.buckets[lightest] < room:
                room -= sweep.buckets[lightest]
                lightest += 1
        for i in range(made):
            new = news[uint64(i)]
            bucket = new.kept if lightest < WEIGHT_BUCKETS else 0
            room -= bucket == lightest
            is_kept = bucket < lightest or (bucket == lightest and room >= 0)
            new.kept, new.mass = end if is_kept else -1, new.mass * scale
            end += is_kept
        for s in range(layers[depth], layers[depth + 1]):
            state = states[uint64(s)]
            for is_mine in range(2):
                if state.next[is_mine] >= 0:
                    state.next[is_mine] = news[uint64(state.next[is_mine])].kept
                    state.ratio[is_mine] *= scale
        layers[depth + 2], count = end, made
    return True, has_dropped
