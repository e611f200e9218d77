"""Proofs for a person who looks at a board with flags on it, and wants one step or one cell."""

from collections.abc import Collection, Mapping

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG
from mineenv.game.mechanic.parts.base import Cell
from mineenv.solver.explain.analysis import Analysis
from mineenv.solver.explain.deductions import Deduction
from mineenv.solver.explain.position import Position

Step = list[Deduction]  # the cells that one sentence proves


def prove(found: Analysis, cells: Collection[Cell], texts: Mapping[int, str]) -> list[Step]:
    """The simplest proof of any one of these proved cells. Its last step proves that cell.

    A flag on a proved mine is taken as known, so "1 more mine" is what the person would count.
    `texts` has the clues that have no code, by the number of their cell.
    """
    is_settled = (found._view == FLAG) & (found.probabilities == 1)
    view = np.where(is_settled, np.int8(EXPLODED), found._view)
    wanted = {row * found._rules.cols + col for row, col in cells}
    deductions = found._deduce(Position(found._rules, view, texts), wanted)
    steps: dict[str, Step] = {}
    for each in deductions:
        steps.setdefault(each.sentence, []).append(each)
    needed = {next(each.cell for each in deductions if each.cell in cells)}
    proof = []
    for step in reversed(steps.values()):
        if any(each.cell in needed for each in step):
            proof.append(step)
            needed.update(step[0].given)
    return proof[::-1]
