"""Our strongest agent: PAFG's deductions, with guesses that look ahead."""

from typing import Any

import numpy as np

import mineenv
from mineenv_agents.pafg import Pafg
from mineenv_agents.reasons import chance_of_mine

_WHY = {
    "safest": "the safest cell",
    "coin flip": "a 50/50 that cannot be avoided, taken early",
    "look-ahead": "the cell that leaves the safest next moves",
    "search": "the best cell by exact search",
}


class Lookahead(Pafg):
    """The strongest agent: looks ahead when it must guess, and searches the endgame exactly.

    It needs clues that are plain counts. `effort`, from 1 to 10, trades time for strength.
    The ideas come from Tu et al. (2017) and David N. Hill's solver.
    """

    revision = 1
    introduction = "A solver that looks ahead when it must guess, and searches the endgame exactly."

    def __init__(self, effort: int = 4) -> None:
        if not 1 <= effort <= 10:
            raise mineenv.InputError(f"The effort of lookahead runs from 1 to 10; got {effort}.")
        super().__init__()
        self.effort = effort

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any] | None:
        if not rules.plain_counts:
            raise mineenv.CannotPlay("It needs clues that are plain counts. Try pafg-llm.")
        return None

    def first(self) -> int:
        """Where a zero is not promised, a corner is likeliest to be one."""
        rules = self.rules
        if rules.first_click != "zero":
            return 0
        inset = 3 if rules.mines > 0.18 * rules.cells and min(rules.rows, rules.cols) > 9 else 2
        return min(inset, rules.rows - 1) * rules.cols + min(inset, rules.cols - 1)

    def guess(self, observations: np.ndarray, stuck: np.ndarray) -> np.ndarray:
        if self.rules.mechanic.traits.mines_move:  # the layouts ahead are not those of this view
            return super().guess(observations, stuck)
        cells, risks, methods = self.solver.look_ahead(stuck, self.effort)
        self.reason = f"Guess: {_WHY[methods[0]]}, with {chance_of_mine(risks[0])}."
        return cells
