"""Irreducible sets of clues that prove a cell, or that conflict.

They come from SAT's unsatisfiable core. Arguments from the mine total are the kind that SAT is
worst at, so where the total is needed, clues are dropped for as long as counting still agrees.
"""

import numpy as np

from mineenv.game.codes import EXPLODED
from mineenv.solver.deduce.sat import TOTAL, Constraint, Core, Formula, components
from mineenv.solver.explain.position import Position
from mineenv.solver.solver import Solver

Claim = tuple[int, bool]  # a cell, and whether it is a mine
_CELLS_COUNTED = 2_000_000  # the work allowed for one core
_ONLY_GAME = np.zeros(1, np.int64)


def find_core(position: Position, claim: Claim | None) -> Core:
    """With no claim, the clues that conflict. TOTAL stands among them if it is needed."""
    constraints = position.constraints()
    if claim is not None:  # the nearest clues come first, and so are the last to be dropped
        constraints.sort(key=lambda constraint: claim[0] not in constraint.cells)
    parts = components(constraints)
    for part in parts:
        if claim is None or claim[0] in part[0].cells:
            with Formula(part) as formula:
                if core := formula.core(claim):
                    return core
    return _core_with_total(position, [each for part in parts for each in part], claim)


def _core_with_total(position: Position, needed: list[Constraint], claim: Claim | None) -> Core:
    solver = Solver(position.rules, counts={})
    view = position.view.copy()
    denial = {} if claim is None else {claim[0]: not claim[1]}
    for cell, is_mine in (position.deduced | denial).items():
        view[cell] = EXPLODED if is_mine else 0
    every_count = range(position.rules.max_count + 1)
    allowed = {
        clue: [n for n in every_count if int(position.meanings[view[clue]]) >> n & 1]
        for clue, *_ in needed
    }
    tries_left, irreducible = _CELLS_COUNTED // len(view), True
    chunk = len(needed)
    while chunk and tries_left:
        for end in range(len(needed), 0, -chunk)[:tries_left]:
            rest = needed[: max(end - chunk, 0)] + needed[end:]
            solver.forget(_ONLY_GAME)
            solver.observe(view, _ONLY_GAME)
            solver.restrict(0, {position.cell(clue): allowed[clue] for clue, *_ in rest})
            solver.count(_ONLY_GAME)
            tries_left -= 1
            if solver.contradicted[0]:
                needed = rest
            elif solver.approximations[0]:
                irreducible = False
        chunk = 0 if chunk == 1 else max(chunk // 4, 1)
    return Core([*(each.clue for each in needed), TOTAL], irreducible and tries_left > 0)
