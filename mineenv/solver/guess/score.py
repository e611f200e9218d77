"""Scores a guess: the chance of surviving it and the moves that would come next."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.count.counting import TIE, LayoutCounter, risk_of
from mineenv.solver.count.frontier import decide_certain_cells, undecided_cells
from mineenv.solver.deduce.knowledge import (
    SAFE,
    SEEN,
    UNDECIDED,
    Knowledge,
    decide,
    has_clue,
    mines_in,
    restrict,
    unknown_in,
)
from mineenv.solver.guess.hypothetical import copy_known, is_obviously_dead, share_of_layouts
from mineenv.solver.guess.settings import Settings
from mineenv.solver.scans import SPAN

_NEGLIGIBLE = 0.003  # once the numbers left to try are this unlikely, they get the mean score


@jit_internal
def _chance_of_showing(
    grid: Grid,
    known: Knowledge,
    trial: Knowledge,
    counter: LayoutCounter,
    cell: int,
    around: int,
    log_layouts: float,
) -> float:
    """Assumes in `trial` that the cell is safe, with `around` undecided neighbours mined."""
    copy_known(known, trial)
    if trial.status[cell] == UNDECIDED:
        decide(grid, trial, cell, False, int64(SEEN))
    restrict(trial, cell, 1 << (mines_in(known.tally[cell]) + around))
    chance = share_of_layouts(grid, trial, counter, log_layouts)
    if chance > 0.0:
        decide_certain_cells(grid, trial, counter.frontier, counter.result[0].interior_risk)
    return chance


@jit_inline_llvm
def _is_useful_move(grid: Grid, trial: Knowledge, settings: Settings, cell: int) -> bool:
    """False for a dead cell, which tells nothing, and for one that the trial has opened."""
    is_unopened = not has_clue(trial.tally[cell])
    return is_unopened and not (settings.skips_dead and is_obviously_dead(grid, trial, cell))


@jit_internal
def _next_safety(grid: Grid, trial: Knowledge, counter: LayoutCounter, settings: Settings) -> float:
    """How safe the next move is, from 0 to 1, by the risks of the two safest moves."""
    lowest = second = 1.0
    for cell in trial.trail[: trial.solver_state.trail_length]:
        if (
            trial.status[cell] == SAFE
            and second > 0.0
            and _is_useful_move(grid, trial, settings, cell)
        ):
            lowest, second = 0.0, lowest
    for start in range(0, len(trial.status) if second > 0.0 else 0, SPAN):
        with_interior = counter.result[0].interior_risk < second
        cells = undecided_cells(trial, counter.frontier, start, with_interior)
        while cells:
            cell = uint16(start + trailing_zeros(cells))
            cells &= cells - 1
            risk = risk_of(trial, counter, cell)
            if risk < second and _is_useful_move(grid, trial, settings, cell):
                lowest, second = min(lowest, risk), max(lowest, risk)
    if lowest == 1.0:  # nothing more can be learnt, so one layout can be won
        return math.exp(-counter.result[0].log_layouts)
    second = lowest if second == 1.0 else second
    return max(1.0 - settings.lowest_weight * lowest - settings.second_weight * second, 1e-3)


@jit_internal
def score_one_ahead(
    grid: Grid,
    known: Knowledge,
    trial: Knowledge,
    counter: LayoutCounter,
    settings: Settings,
    cell: int,
    log_layouts: float,
    safety: float,
    to_beat: float,
) -> float:
    """0 for a cell that is dead, too costly to count, or found to be no better than `to_beat`."""
    score, untried = 0.0, safety
    for around in range(unknown_in(known.tally[cell]) + 1):
        if score + untried <= to_beat:
            return 0.0
        chance = _chance_of_showing(grid, known, trial, counter, cell, around, log_layouts)
        if chance < 0.0 or (settings.skips_dead and chance > safety - TIE):
            return 0.0
        if chance > 0.0:
            score += chance * _next_safety(grid, trial, counter, settings)
            untried -= chance
        if untried < _NEGLIGIBLE * safety:
            break
    return score * safety / (safety - untried)


@jit_internal
def _score_second_move(
    grid: Grid,
    trial: Knowledge,
    inner: Knowledge,
    counter: LayoutCounter,
    settings: Settings,
    priority: np.ndarray,
) -> float:
    """The score of the best move in `trial`: a safe cell if any tells something, else a guess."""
    log_layouts, safe_moves = counter.result[0].log_layouts, 0
    proved = trial.trail[: trial.solver_state.trail_length]
    for cell in proved:
        safe_moves += (
            trial.status[cell] == SAFE
            and safe_moves < 3
            and _is_useful_move(grid, trial, settings, cell)
        )
    if safe_moves >= 3:  # safe for as far as this search can see
        return 1.0
    fallback, best = _next_safety(grid, trial, counter, settings), 0.0
    for cell in range(len(priority)):  # fewer undecided neighbours tend to tell more
        penalty = settings.neighbor_penalty * unknown_in(trial.tally[cell])
        safety = 1.0 - risk_of(trial, counter, cell) - penalty
        priority[cell] = safety if trial.status[cell] == UNDECIDED else 0.0
    for cell in proved:
        if trial.status[cell] == SAFE and not has_clue(trial.tally[cell]):
            score = score_one_ahead(
                grid, trial, inner, counter, settings, cell, log_layouts, np.float64(1), best
            )
            best = max(best, score)
    for _ in range(settings.second_moves if best == 0.0 else 0):
        cell = highest(priority)
        safety = priority[cell] + settings.neighbor_penalty * unknown_in(trial.tally[cell])
        if priority[cell] <= 0.0 or safety <= best:
            break
        priority[cell] = 0.0
        score = score_one_ahead(
            grid, trial, inner, counter, settings, cell, log_layouts, safety, best
        )
        best = max(best, score)
    return best if best > 0.0 else fallback


@jit_internal
def score_two_ahead(
    grid: Grid,
    known: Knowledge,
    trials: tuple[Knowledge, Knowledge],
    counter: LayoutCounter,
    settings: Settings,
    scratch: np.ndarray,
    cell: int,
    log_layouts: float,
    safety: float,
    to_beat: float,
) -> float:
    """Also plays the best second move. The cell's `score_one_ahead` must be above 0."""
    score, untried = 0.0, safety
    trial, inner = trials
    for around in range(unknown_in(known.tally[cell]) + 1):
        if score + untried <= to_beat:
            return 0.0
        chance = _chance_of_showing(grid, known, trial, counter, cell, around, log_layouts)
        if chance > 0.0:
            score += chance * _score_second_move(grid, trial, inner, counter, settings, scratch)
            untried -= chance
        if untried < _NEGLIGIBLE * safety:
            break
    return score * safety / (safety - untried)


@jit_internal
def highest(values: np.ndarray) -> int:
    """The first of the cells with the highest value. Rounding does not break a tie."""
    best = 0
    for cell in range(len(values)):
        best = cell if values[cell] > values[best] + TIE else best
    return uint16(best)
