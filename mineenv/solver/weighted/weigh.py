"""The second stage of weighted counting: all the factors together, and the mine total."""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.casts import int64
from mineenv.solver.model.tables import ClueArrays
from mineenv.solver.weighted.evidence import MINE, SAFE, UNKNOWN, Evidence, decide, evidence_of
from mineenv.solver.weighted.factors import Factor
from mineenv.solver.weighted.order import Order, arrange
from mineenv.solver.weighted.propagate import has_safe_cell
from mineenv.solver.weighted.sweep import Sweep, sweep_forward
from mineenv.solver.weighted.totals import NO_ROOM, WEIGHED, weigh_states

LEAST_RISK, MOST_RISK = 1e-300, 1 - 1e-15  # 0 and 1 are kept for what is proved
_DOUBT = 1e-4  # where no layout was found, the weight of a clue that is not met


class Limits(NamedTuple):
    mines: int
    total_holds: bool
    beam: int


@jit_entry
def weigh(
    grid: Grid,
    clues: ClueArrays,
    evidence: Evidence,
    slots: np.ndarray,
    factor: Factor,
    order: Order,
    sweep: Sweep,
    limits: Limits,
    chances: np.ndarray,
    is_stuck: np.ndarray,
) -> None:
    """Writes each cell's risk, and decides the cells that all layouts agree on."""
    for row in range(len(slots)):
        known = evidence_of(evidence, slots[row])
        game, status, risks = known.game, known.status, known.risks
        unknown, left = 0, limits.mines
        for i in range(len(status)):
            unknown += status[i] == UNKNOWN
            left -= status[i] == MINE
        density = min(max(left / max(unknown, 1), 0.01), 0.95)
        if not limits.total_holds:
            density = max(density, 0.5 * limits.mines / len(status))
        factor.head[0].is_cut = False
        is_proof, is_weighed, floor = True, False, 0.0
        for _ in range(2):
            length, columns = arrange(grid, clues, known, factor, order, density, floor)
            has_layout, has_dropped = sweep_forward(
                factor.nodes, order, sweep, length, columns, density, limits.beam
            )
            is_proof &= not has_dropped
            game.contradicted |= is_proof and not has_layout
            mines = left if limits.total_holds else -1
            if has_layout:
                interior = unknown - length
                found = weigh_states(order, sweep, length, density, mines, interior, chances)
                if limits.total_holds and (left < 0 or found != WEIGHED):
                    game.contradicted |= is_proof and found != NO_ROOM
                    factor.head[0].is_cut = True
                    found = weigh_states(
                        order, sweep, length, density, int64(-1), interior, chances
                    )
                is_weighed = found == WEIGHED
            if is_weighed:
                break
            is_proof, floor = False, _DOUBT
        game.approximations += factor.head[0].is_cut or game.missed_a_flood or not is_proof
        game.has_risks = True
        for i in range(len(status)):
            risks[i] = 1.0 if status[i] == MINE else 0.0
            if status[i] == UNKNOWN:
                chance = chances[i if order.place[i] >= 0 else len(status)]
                risk = chance[1] / (chance[0] + chance[1]) if is_weighed else density
                if is_proof and (chance[0] == 0) != (chance[1] == 0):
                    decide(grid, clues, known, i, MINE if chance[1] else SAFE)
                else:
                    risk = min(max(risk, LEAST_RISK), MOST_RISK)
                risks[i] = risk
        is_stuck[row] = not has_safe_cell(known)
