"""The two stages of weighted counting: each factor alone, and then all of them together."""

from typing import NamedTuple

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.model.tables import ClueTables
from mineenv.solver.weighted.evidence import MINE, SAFE, SETTLED, UNKNOWN, Evidence
from mineenv.solver.weighted.factors import Factor, build, force_cells, gather, mix
from mineenv.solver.weighted.order import Order, arrange
from mineenv.solver.weighted.sweep import Sweep, sweep_forward, weigh_states

_DOUBT = 1e-4  # where no layout was found, the weight of a clue that is not met


class Limits(NamedTuple):
    mines: int
    total_holds: bool
    beam: int


@jit_entry
def propagate(
    grid: Grid,
    clues: ClueTables,
    evidence: Evidence,
    slots: np.ndarray,
    factor: Factor,
    is_stuck: np.ndarray,
) -> None:
    """Decides the cells that one factor forces, until there are no more."""
    head, density = factor.head[0], 0.5  # any density gives the same proofs
    for row in range(len(slots)):
        slot, has_forced = slots[row], True
        cells = evidence.cells[slot]
        while has_forced:
            has_forced = False
            for number in range(2 * len(cells)):
                cell, side = cells[number >> 1], number & 1
                if cell.seen < 0 or cell.marks[side] == SETTLED or (side and not cell.is_nonzero):
                    continue
                head.is_cut = False
                if not gather(grid, clues, cells, number, density, factor):
                    cell.marks[side] = 0 if head.is_cut else SETTLED
                    continue
                mark = head.key + 1
                for j in range(head.size):
                    mark = mix(mark + factor.cells[j])
                if mark == cell.marks[side]:
                    continue
                cell.marks[side] = mark if head.size else SETTLED
                if build(clues, evidence, slot, factor, int64(0), density, 0.0):
                    evidence.games[slot].contradicted |= factor.nodes[0].value == 0
                    has_forced |= force_cells(cells, factor)
        is_stuck[row] = _is_stuck(cells)


@jit_internal
def _is_stuck(cells: np.ndarray) -> bool:
    is_stuck = True
    for i in range(len(cells)):
        is_stuck &= not (cells[i].status == SAFE and FLAG <= cells[i].seen <= HIDDEN)
    return is_stuck


@jit_entry
def weigh(
    grid: Grid,
    clues: ClueTables,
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
        slot = slots[row]
        game, cells, risks = evidence.games[slot], evidence.cells[slot], evidence.risks[slot]
        unknown, left = 0, limits.mines
        for i in range(len(cells)):
            unknown += cells[i].status == UNKNOWN
            left -= cells[i].status == MINE
        density = min(max(left / max(unknown, 1), 0.01), 0.95)
        if not limits.total_holds:
            density = max(density, 0.5 * limits.mines / len(cells))
        factor.head[0].is_cut = False
        is_proof, is_weighed, floor = True, False, 0.0
        for _ in range(2):
            length, columns = arrange(grid, clues, evidence, slot, factor, order, density, floor)
            has_layout, has_dropped = sweep_forward(
                factor.nodes, order, sweep, length, columns, density, limits.beam
            )
            is_proof &= not has_dropped
            game.contradicted |= is_proof and not has_layout
            mines = left if limits.total_holds else -1
            if has_layout:
                interior = unknown - length
                is_weighed = weigh_states(order, sweep, length, density, mines, interior, chances)
                if limits.total_holds and (left < 0 or not is_weighed):
                    # Either the total fits no layout, or there was no room to count mines.
                    last = sweep.states[sweep.layers[length]]
                    has_room = last.start + last.high < sweep.terms.shape[1]
                    game.contradicted |= is_proof and has_room
                    factor.head[0].is_cut = True
                    is_weighed = weigh_states(
                        order, sweep, length, density, int64(-1), interior, chances
                    )
            if is_weighed:
                break
            is_proof, floor = False, _DOUBT
        game.approximations += factor.head[0].is_cut or not is_proof
        game.has_risks = True
        for i in range(len(cells)):
            cell = cells[i]
            risks[i] = 1.0 if cell.status == MINE else 0.0
            if cell.status == UNKNOWN:
                chance = chances[i if order.place[i] >= 0 else len(cells)]
                risk = chance[1] / (chance[0] + chance[1]) if is_weighed else density
                if is_proof and (chance[0] == 0) != (chance[1] == 0):
                    cell.status = MINE if chance[1] else SAFE
                else:  # 0 and 1 are kept for what is proved
                    risk = min(max(risk, 1e-300), 1 - 1e-15)
                risks[i] = risk
        is_stuck[row] = _is_stuck(cells)
