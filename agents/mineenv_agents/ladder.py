"""One rung of the inference ladder, to measure at what depth of reasoning a mechanic pays."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

import mineenv
from mineenv_agents.pafg import Pafg

Level = Literal["trivial", "domination", "gradient", "multistep", "complete"]


class Ladder(Pafg):
    """Deduces with the rules up to `level`, and then guesses uniformly among undecided cells.

    With `guess=false` it resigns when it is stuck. It reads each clue for all that it says alone,
    under any encoding. The levels follow the essay "Minesweeper Turbo".
    """

    revision = 1
    introduction = (
        "A solver that reasons only up to a chosen level, and then guesses at random or resigns."
    )

    def __init__(self, level: Level = "complete", guess: bool = True) -> None:
        super().__init__()
        self.level, self.guesses = level, guess

    @classmethod
    def ignores(cls, rules: mineenv.Rules) -> list[str]:
        return []  # it reads whatever a clue says of the count

    def first(self) -> int:
        is_a_guess = self.rules.first_click == "any"
        return -1 if is_a_guess and not self.guesses else super().first()

    def advanced(self, stuck: np.ndarray) -> np.ndarray:
        if self.level == "trivial" or not len(stuck):
            return stuck
        self.reason = f"A rule up to {self.level} proves this cell safe."
        stuck = self.solver.pairs(stuck, gradient=self.level != "domination")
        if self.level == "multistep":
            return self.solver.multistep(stuck)
        return self.solver.complete(stuck) if self.level == "complete" else stuck

    def guess(self, observations: np.ndarray, stuck: np.ndarray) -> np.ndarray:
        self.reason = f"No rule up to {self.level} proves a cell safe."
        if not self.guesses:
            return np.full(len(stuck), -1)
        _, mines = self.solver.proved(stuck)
        return self.streams.choose(stuck, (observations == mineenv.HIDDEN) & ~mines)

    def clue_counts(self, rules: mineenv.Rules) -> Mapping[int, Iterable[int]] | None:
        return None
