"""Tries out an assumption, such as a cell's number, on a copy of what is known: the *trial*."""

import math

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.count.counting import LayoutCounter, count_layouts
from mineenv.solver.deduce.knowledge import (
    SAFE,
    UNDECIDED,
    Knowledge,
    propagate,
    remaining,
    unknown_in,
)


@jit_internal
def copy_known(known: Knowledge, trial: Knowledge) -> None:
    """The copy's trail starts with just the safe cells that have yet to be opened."""
    cells = len(known.status)
    for cell in range(cells):  # a loop for each array, which the compiler turns into a block copy
        trial.status[cell] = known.status[cell]
    for cell in range(cells):
        trial.tally[cell] = known.tally[cell]
    for cell in range(cells):
        trial.loose[cell] = known.loose[cell]
    trial.solver_state.undecided = known.solver_state.undecided
    trial.solver_state.mines_left = known.solver_state.mines_left
    trial.solver_state.trail_length = trial.solver_state.stacked = 0
    trial.solver_state.contradiction = 0
    for cell in known.trail[known.solver_state.trail_done : known.solver_state.trail_length]:
        trial.trail[trial.solver_state.trail_length] = cell
        trial.solver_state.trail_length += known.status[cell] == SAFE


@jit_internal
def share_of_layouts(
    grid: Grid, trial: Knowledge, counter: LayoutCounter, log_layouts: float
) -> float:
    """The chance of what `trial` assumes, or -1 if it is too costly to count exactly."""
    propagate(grid, trial)
    if not count_layouts(grid, trial, counter):
        return 0.0
    result = counter.result[0]
    return math.exp(result.log_layouts - log_layouts) if result.exact else -1.0


@jit_inline_llvm
def counts_cell(grid: Grid, clue: int, cell: int) -> bool:
    found = False
    for i in range(grid.degree[clue]):
        found |= grid.neighbors[clue, i] == cell
    return found


@jit_internal
def is_obviously_dead(grid: Grid, known: Knowledge, cell: int) -> bool:
    """Whether a single clue proves that the cell is *dead*: it can show only one number."""
    if unknown_in(known.tally[cell]) == 0:
        return True
    first = 0
    while known.status[grid.neighbors[cell, first]] != UNDECIDED:
        first += 1
    shared = grid.neighbors[cell, first]
    for i in range(grid.reverse_degree[shared]):
        clue = grid.reverse_neighbors[shared, i]
        counts = remaining(known, clue)
        if counts & (counts - 1):
            continue
        includes_cell = known.status[cell] == UNDECIDED and counts_cell(grid, clue, cell)
        same = unknown_in(known.tally[clue]) == unknown_in(known.tally[cell]) + includes_cell
        for j in range(grid.degree[cell] if same else 0):
            other = grid.neighbors[cell, j]
            same &= known.status[other] != UNDECIDED or counts_cell(grid, clue, other)
        if same:
            return True
    return False
