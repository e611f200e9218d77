"""Scores a guess: the chance of surviving it and the moves that would come next."""

import math
from typing import NamedTuple

from mineenv.game.tables import Grid
from mineenv.jit import inlined, routine
from mineenv.solver.casts import int64, uint16
from mineenv.solver.counting import Counter, risk_of
from mineenv.solver.frontier import decide_certain_cells
from mineenv.solver.knowledge import SAFE, SEEN, UNDECIDED, Knowledge, decide, restrict
from mineenv.solver.whatif import copy_known, is_plainly_dead, share_of_layouts

_NEGLIGIBLE = 1e-3  # numbers that are this unlikely, all together, are scored like the others


class Weights(NamedTuple):
    """How much the risks of the three safest cells after a guess count against it."""

    first: float = 0.8
    second: float = 0.2
    third: float = 0.0
    stuck: float = 0.0
    skips_dead: bool = True


@inlined
def _with_risk(a: float, b: float, c: float, risk: float) -> tuple[float, float, float]:
    """The three lowest, in order."""
    return min(a, risk), min(b, max(a, risk)), min(c, max(b, risk))


@routine
def _outlook(grid: Grid, trial: Knowledge, counter: Counter, weights: Weights) -> float:
    """How safe the next moves are, from 0 to 1. A dead cell leads nowhere, so it is no move."""
    decide_certain_cells(grid, trial, counter.frontier, counter.result[0].interior_risk)
    a = b = c = 1.0
    for cell in trial.trail[1 : trial.ledger.trail_length]:
        is_free = trial.status[cell] == SAFE and c > 0.0
        if is_free and not (weights.skips_dead and is_plainly_dead(grid, trial, cell)):
            a, b, c = _with_risk(a, b, c, 0.0)
    for cell in range(len(trial.status) if c > 0.0 else 0):
        if trial.status[cell] == UNDECIDED:
            risk = risk_of(trial, counter, cell)
            if risk < c and not (weights.skips_dead and is_plainly_dead(grid, trial, uint16(cell))):
                a, b, c = _with_risk(a, b, c, risk)
    if a == 1.0:
        return math.exp(-counter.result[0].log_layouts)
    b = a if b == 1.0 else b
    c = b if c == 1.0 else c
    loss = weights.first * a + weights.second * b + weights.third * c + weights.stuck * (a > 0.0)
    return max(1.0 - loss, 1e-3)


@routine
def score_guess(
    grid: Grid,
    known: Knowledge,
    trial: Knowledge,
    counter: Counter,
    weights: Weights,
    cell: int,
    log_layouts: float,
    safety: float,
    to_beat: float,
) -> float:
    """0 for a cell that is dead, too costly to judge, or found to be no better than `to_beat`."""
    score, unseen = 0.0, safety
    for around in range(known.unknown[cell] + 1):
        if score + unseen <= to_beat:
            return 0.0
        copy_known(known, trial)
        decide(grid, trial, cell, False, int64(SEEN))
        restrict(trial, cell, 1 << (int64(known.mines[cell]) + around))
        chance = share_of_layouts(grid, trial, counter, log_layouts)
        if chance < 0.0 or (weights.skips_dead and chance > safety - 1e-9):
            return 0.0
        if chance > 0.0:
            score += chance * _outlook(grid, trial, counter, weights)
            unseen -= chance
        if unseen < _NEGLIGIBLE * safety:
            break
    return score * safety / (safety - unseen)
