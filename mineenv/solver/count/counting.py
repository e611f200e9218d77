"""Exact mine probabilities, within a work budget that does not depend on the clock.

A component past the budget is counted as if its clues were not there. That only adds layouts, so
whatever is then certain is still proved. Its own cells get estimates, which are never 0 or 1, and
the result is marked as approximate.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.codes import FLAG, NO_MOVE
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.count.frontier import (
    NOWHERE,
    Frontier,
    build_frontier,
    decide_certain_cells,
    new_frontier,
)
from mineenv.solver.count.sweep import (
    MIN_RELIABLE_WEIGHT,
    Sweep,
    new_sweep,
    sweep_backward,
    sweep_forward,
)
from mineenv.solver.count.totals import (
    convolve_backward,
    convolve_forward,
    lay_out_buffer,
    weigh_interior,
    weights_before,
)
from mineenv.solver.deduce.knowledge import (
    MINE,
    UNDECIDED,
    Knowledge,
    is_stuck,
    known_at,
    unknown_in,
)
from mineenv.solver.deduce.pairs import fewest, most
from mineenv.solver.scans import SPAN, cells_equal

BUDGET = 1 << 19  # nodes of the sweep, for one position
_AFTER_OVERRUN = 1 << 11  # nodes for each later component, once one has run past the budget
_MAX_BUFFER_LENGTH = 1 << 22
_FITTING_ROUNDS = 30
# Risks closer than this are a tie. Rounding differs with the order in which cells were proved.
TIE = 1e-9

RESULT = np.dtype(
    [
        ("log_layouts", np.float64),  # minus infinity if no layout fits
        ("interior_risk", np.float64),
        ("components", np.int32),
        ("exact", np.int32),
    ],
    align=True,
)


class LayoutCounter(NamedTuple):
    """The working memory for counting one position, and the result of the last count."""

    frontier: Frontier
    sweep: Sweep
    convolution_buffer: np.ndarray  # float64: see `totals.py`
    log_factorial: np.ndarray  # float64 (cells + 1,)
    result: Any  # RESULT (1,)
    budget: int


def new_counter(grid: Grid, budget: int) -> LayoutCounter:
    cells = len(grid.degree)
    return LayoutCounter(
        frontier=new_frontier(grid),
        sweep=new_sweep(budget),
        convolution_buffer=np.empty(min(_MAX_BUFFER_LENGTH, (cells + 4) * (cells + 1))),
        log_factorial=np.array([math.lgamma(n + 1) for n in range(cells + 1)]),
        result=np.zeros(1, RESULT),
        budget=budget,
    )


@jit_inline_llvm
def _weigh_box_layouts(counter: LayoutCounter, boxes: int, mine_odds: float) -> None:
    """Weights each mine by the prior odds, so that likely layouts do not underflow."""
    largest = 0
    for box in range(boxes):
        largest = max(largest, counter.frontier.boxes[box].size)
    ways = counter.sweep.ways
    for size in range(1, largest + 1):
        ways[size, 0] = 1.0
        for mines in range(size):
            ways[size, mines + 1] = ways[size, mines] * mine_odds * (size - mines) / (mines + 1)


@jit_internal
def _estimate(frontier: Frontier, index: int, prior: float, sums: np.ndarray) -> None:
    """Iterative fitting: nudges each box's odds until its clues expect what they show."""
    here, after = frontier.components[index], frontier.components[index + 1]
    for number in range(here.first_box, after.first_box):
        frontier.boxes[number].risk = prior
    for _ in range(_FITTING_ROUNDS if 0.0 < prior < 1.0 else 0):
        for clue in range(here.first_clue, after.first_clue):
            sums[clue] = 0.0
        for number in range(here.first_box, after.first_box):
            box = frontier.boxes[number]
            for link in range(box.first_link, frontier.boxes[number + 1].first_link):
                sums[frontier.links[link]] += box.size * box.risk
        for number in range(here.first_box, after.first_box):
            box = frontier.boxes[number]
            for link in range(box.first_link, frontier.boxes[number + 1].first_link):
                clue, total = frontier.clues[frontier.links[link]], sums[frontier.links[link]]
                wanted = min(max(total, float(fewest(clue.counts))), float(most(clue.counts)))
                push = wanted * (clue.size - total) / (total * (clue.size - wanted) + 1e-12)
                odds = box.risk / (1.0 - box.risk) * push
                risk = min(max(odds / (1.0 + odds), 1e-4), 1.0 - 1e-4)
                for other in range(box.first_link, frontier.boxes[number + 1].first_link):
                    sums[frontier.links[other]] += box.size * (risk - box.risk)
                box.risk = risk


@jit_internal
def count_layouts(grid: Grid, known: Knowledge, counter: LayoutCounter) -> bool:
    """Fills in `counter.result` and the boxes' risks. Returns whether any layout fits."""
    frontier, sweep, result = counter.frontier, counter.sweep, counter.result[0]
    mines, interior = int64(known.solver_state.mines_left), int64(known.solver_state.undecided)
    result.log_layouts, result.exact = -math.inf, 1
    if known.solver_state.contradiction or not 0 <= mines <= interior:
        return False
    components = result.components = build_frontier(grid, known, frontier)
    mine_odds = min(max((mines + 0.5) / (interior - mines + 0.5), 0.02), 50.0)
    _weigh_box_layouts(counter, frontier.components[components].first_box, mine_odds)

    log_scale = -mines * math.log(mine_odds)
    nodes = edges = int64(0)
    for index in range(components):
        limit = counter.budget if result.exact else min(counter.budget, nodes + _AFTER_OVERRUN)
        component = frontier.components[index]
        component.counted = 0
        if nodes < limit:
            log_scale += sweep_forward(frontier, sweep, index, nodes, edges, limit)
        if not component.counted:
            result.exact = 0
        elif component.first_leaf == component.end_node:
            return False
        else:
            nodes, edges = int64(component.end_node), int64(component.end_edge)
            for box in range(component.first_box, frontier.components[index + 1].first_box):
                interior -= frontier.boxes[box].size

    least, width, room = lay_out_buffer(frontier, sweep, components)
    if room > len(counter.convolution_buffer):  # too many components to join: weigh each on its own
        for node in range(nodes):
            sweep.nodes[node].out = 0.0
        for index in range(components):
            component = frontier.components[index]
            for leaf in range(component.first_leaf, component.end_node * component.counted):
                sweep.nodes[leaf].out = 1.0
        result.interior_risk, result.log_layouts, result.exact = (
            mine_odds / (1.0 + mine_odds),
            0.0,
            0,
        )
    else:
        log_scale += convolve_forward(frontier, sweep, counter.convolution_buffer, components)
        totals = weights_before(frontier, counter.convolution_buffer, components)
        rest, spare = (
            counter.convolution_buffer[room - 2 * width : room - width],
            counter.convolution_buffer[room - width :],
        )
        result.interior_risk, weight, log_rest = weigh_interior(
            totals, rest, counter.log_factorial, interior, mines - least, math.log(mine_odds)
        )
        if weight == 0.0:
            return False
        result.log_layouts = log_scale + log_rest + math.log(weight)
        is_reliable = convolve_backward(
            frontier, sweep, counter.convolution_buffer, components, rest, spare
        )
        result.exact &= is_reliable and weight > MIN_RELIABLE_WEIGHT

    for index in range(components):
        if frontier.components[index].counted:
            result.exact &= sweep_backward(frontier, sweep, index)
        else:
            _estimate(frontier, index, result.interior_risk, counter.convolution_buffer)
    return True


@jit_inline_llvm
def risk_of(known: Knowledge, counter: LayoutCounter, cell: int) -> float:
    """A cell's chance of a mine, after `count_layouts`."""
    if known.status[cell] != UNDECIDED:
        return 1.0 if known.status[cell] == MINE else 0.0
    box = counter.frontier.box_of[cell]
    return counter.result[0].interior_risk if box == NOWHERE else counter.frontier.boxes[box].risk


@jit_inline_llvm
def _note_safest(known: Knowledge, counter: LayoutCounter) -> None:
    """Ties go to the cell with the fewest undecided neighbours, which is likeliest to be a zero."""
    best, lowest, fewest_unknown = NO_MOVE, 2.0, 0
    for start in range(0, len(known.seen), SPAN):
        cells = cells_equal(known.status, start, UNDECIDED) & ~cells_equal(known.seen, start, FLAG)
        while cells:
            cell = start + trailing_zeros(cells)
            cells &= cells - 1
            risk, unknown = risk_of(known, counter, cell), unknown_in(known.tally[cell])
            if (risk < lowest - TIE) | ((risk < lowest + TIE) & (unknown < fewest_unknown)):
                best, lowest, fewest_unknown = cell, risk, unknown
    known.solver_state.guess, known.solver_state.guess_risk = best, lowest


@jit_entry
def counting_stage(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    stuck: np.ndarray,
    counter: LayoutCounter,
    risks: np.ndarray,
) -> int:
    """Proves what counting can, and notes the safest guess. Fills `risks` if it has rows."""
    found = 0
    for row in range(len(slots)):
        known = known_at(knowledge, slots[row])
        if count_layouts(grid, known, counter):
            decide_certain_cells(grid, known, counter.frontier, counter.result[0].interior_risk)
            known.solver_state.approximations += not counter.result[0].exact
            if is_stuck(known):
                _note_safest(known, counter)
            for cell in range(len(known.seen) if len(risks) else 0):
                risks[row, cell] = risk_of(known, counter, cell)
        else:
            known.solver_state.contradiction = 1
            known.solver_state.guess = NO_MOVE
        stuck[found] = slots[row]
        found += is_stuck(known)
    return found
