"""Cells that a caller knows from outside the clues, such as from how a reveal rule works."""

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import (
    MINE,
    SEEN,
    UNDECIDED,
    Knowledge,
    decide,
    is_stuck,
    known_at,
    propagate,
)


@jit_entry
def decide_given(
    grid: Grid, knowledge: Knowledge, slot: int, cells: np.ndarray, statuses: np.ndarray
) -> bool:
    """Gives each cell its status, SAFE or MINE, and returns whether the board is still stuck."""
    known = known_at(knowledge, slot)
    for i in range(len(cells)):
        if known.status[cells[i]] == UNDECIDED:
            decide(grid, known, uint16(cells[i]), statuses[i] == MINE, int64(SEEN))
        elif known.status[cells[i]] != statuses[i]:
            known.solver_state.contradiction = 1
    propagate(grid, known)
    if not 0 <= known.solver_state.mines_left <= known.solver_state.undecided:
        known.solver_state.contradiction = 1
    return is_stuck(known)
