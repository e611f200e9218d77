"""The second stage of weighted counting: all the factors together, and the mine total."""

from typing import NamedTuple

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.casts import int64, uint64
from mineenv.solver.model.tables import ClueArrays
from mineenv.solver.weighted.evidence import MINE, SAFE, UNKNOWN, Evidence, decide, evidence_of
from mineenv.solver.weighted.factors import Factor
from mineenv.solver.weighted.order import DENSITY_STEPS, Order, arrange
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
            unknown += status[uint64(i)] == UNKNOWN
            left -= status[uint64(i)] == MINE
        density = min(max(left / max(unknown, 1), 0.01), 0.95)
        if not limits.total_holds:
            density = max(density, 0.5 * limits.mines / len(status))
        density = max(round(density * DENSITY_STEPS), 1) / DENSITY_STEPS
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
        for depth in range(length + 1):  # the interior comes last
            cell = int64(order.cells[depth]) if depth < length else len(status)
            if_safe, if_mine = chances[cell, 0], chances[cell, 1]
            risk = if_mine / (if_safe + if_mine) if is_weighed and if_safe + if_mine else density
            is_proved = is_proof and (if_safe == 0) != (if_mine == 0)
            chances[cell, 0] = risk if is_proved else min(max(risk, LEAST_RISK), MOST_RISK)
        inside = chances[len(status), 0]
        for i in range(len(status)):
            risks[i] = (status[i] == UNKNOWN) * inside + (status[i] == MINE)
        for cell in order.cells[:length]:
            risks[cell] = chances[cell, 0]
        for j in range(len(status) if inside == 0 or inside == 1 else length):
            i = j if inside == 0 or inside == 1 else int64(order.cells[j])
            if status[i] == UNKNOWN and (risks[i] == 0 or risks[i] == 1):
                decide(grid, clues, known, i, MINE if risks[i] else SAFE)
        is_stuck[row] = not has_safe_cell(known)
