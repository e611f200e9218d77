"""Turns what is known of a board into SAT constraints, for when counting runs past its budget."""

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import (
    ANY_COUNT,
    COMPLETE,
    UNDECIDED,
    Knowledge,
    decide,
    is_stuck,
    known_at,
    propagate,
    write_remaining,
)
from mineenv.solver.deduce.sat import Constraint, Formula, components, total_constraint


def open_constraints(grid: Grid, knowledge: Knowledge, slot: int) -> list[Constraint]:
    """What each clue still says of its undecided neighbours."""
    status, counts = knowledge.status[slot], np.empty(len(grid.degree), np.int64)
    write_remaining(knowledge, slot, counts)
    constraints = []
    for clue in np.flatnonzero(counts != ANY_COUNT).tolist():
        around = grid.neighbors[clue, : grid.degree[clue]]
        cells = around[status[around] == UNDECIDED].tolist()
        constraints.append(Constraint(clue, cells, int(counts[clue])))
    return constraints


def with_total(
    constraints: list[Constraint], undecided: np.ndarray, mines: int
) -> tuple[list[Constraint], list[int]]:
    """Adds the mine total. Also returns the interior, whose first cell stands for all of it."""
    ordered = [constraint for component in components(constraints) for constraint in component]
    frontier = dict.fromkeys(cell for constraint in ordered for cell in constraint.cells)
    interior = [cell for cell in np.flatnonzero(undecided).tolist() if cell not in frontier]
    total = total_constraint([*frontier, *interior[:1]], mines, len(interior[1:]))
    return [*ordered, total], interior


def prove_by_sat(grid: Grid, knowledge: Knowledge, slot: int) -> bool:
    """Decides the cells that SAT finds forced, within its limits. Returns whether it is stuck."""
    solver_state = knowledge.solver_state[slot]
    constraints, interior = with_total(
        open_constraints(grid, knowledge, slot),
        knowledge.status[slot] == UNDECIDED,
        int(solver_state["mines_left"]),
    )
    with Formula(constraints) as formula:
        if formula.fits() is False:
            solver_state["contradiction"] = 1
        forced = dict(formula.forced())
    if interior and interior[0] in forced:
        forced.update(dict.fromkeys(interior, forced[interior[0]]))
    cells, are_mines = np.array(list(forced), np.int64), np.array(list(forced.values()), bool)
    return decide_cells(grid, knowledge, slot, cells, are_mines)


@jit_entry
def decide_cells(
    grid: Grid, knowledge: Knowledge, slot: int, cells: np.ndarray, are_mines: np.ndarray
) -> bool:
    """Records undecided cells that were proved elsewhere. Returns whether the board is stuck."""
    known = known_at(knowledge, slot)
    for i in range(len(cells)):
        decide(grid, known, uint16(cells[i]), are_mines[i], int64(COMPLETE))
    propagate(grid, known)
    return is_stuck(known)
