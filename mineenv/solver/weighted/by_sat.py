"""Proves cells by SAT where the sweep is too wide. It reads clues and the total, and no floods."""

from collections.abc import Iterator

import numpy as np

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.deduce.complete import with_total
from mineenv.solver.deduce.sat import Constraint, Formula, components
from mineenv.solver.model.tables import COUNT, NEAREST, TABLE, ClueArrays
from mineenv.solver.weighted.evidence import CLUE_BIT, MINE, SAFE, UNKNOWN, Evidence
from mineenv.solver.weighted.restrict import YES, Pool, is_full, restrict


def decide_by_sat(grid: Grid, clues: ClueArrays, known: Evidence, pool: Pool, mines: int) -> bool:
    """Decides the cells that it finds forced in one game, and returns whether there were any."""
    constraints = list(_constraints(grid, clues, known, pool))
    forced: dict[int, bool] = {}
    for component in components(constraints):
        with Formula(component) as formula:
            forced |= formula.forced()
    if all(forced.values()):  # the total is costly, so it waits until no cell is safe without it
        left = mines - int(np.count_nonzero(known.status == MINE))
        constraints, interior = with_total(constraints, known.status == UNKNOWN, left)
        with Formula(constraints) as formula:
            forced |= formula.forced()
        if interior and interior[0] in forced:
            forced |= dict.fromkeys(interior, forced[interior[0]])
    for cell, is_mine in forced.items():
        known.status[cell] = MINE if is_mine else SAFE
    known.is_due[:] = 1
    return bool(forced)


def _constraints(
    grid: Grid, clues: ClueArrays, known: Evidence, pool: Pool
) -> Iterator[Constraint]:
    table = clues.table
    for clue in np.flatnonzero(known.unsettled & CLUE_BIT).tolist():
        code = int(known.seen[clue])
        if clues.kind == COUNT:
            around = grid.neighbors[clue, : grid.degree[clue]]
            cells = around[known.status[around] == UNKNOWN].tolist()
            counts = int(clues.counts[code]) >> int(np.sum(known.status[around] == MINE))
            if cells:
                yield Constraint(clue, cells, counts & (2 << len(cells)) - 1)
        elif clues.kind in (TABLE, NEAREST) and table.code.min() >= 0:
            scope, root = table.scope[table.scope_start[clue] :], int(table.root[clue])
            root = _restricted(pool, table.nodes, root, scope, table.code, code, known.status)
            if root > YES:
                nodes = pool.nodes[YES + 1 : root + 1]
                diagram = np.column_stack([scope[nodes["position"]], nodes["next"]]).tolist()
                yield Constraint(clue, sorted({cell for cell, _, _ in diagram}), 0, diagram)


@jit_entry
def _restricted(
    pool: Pool,
    nodes: np.ndarray,
    root: int,
    scope: np.ndarray,
    codes: np.ndarray,
    code: int,
    status: np.ndarray,
) -> int:
    """A clue that is too large for the pool says nothing."""
    root = restrict(pool, nodes, root, scope, codes, code, status)
    return YES if is_full(pool) else root
