"""The baseline of reasoning spread: what a game gives to one clue at a time."""

import numpy as np

from mineenv_agents.bayes import Bayes


class Trivial(Bayes):
    """Applies one clue at a time under any rules, and otherwise guesses uniformly.

    It never guesses a cell that it has proved to be a mine. It opens, and plays toward the goal,
    as `bayes` does.
    """

    revision = 1
    role = "trivial"
    introduction = (
        "A baseline that opens the cells that one clue at a time proves safe, and otherwise "
        "guesses at random among those that it has not proved to be mines."
    )
    _one_clue = True
    _safe_reason = "One clue, with what is proved so far, makes this cell safe."
    _guess_reason = "Guess: no clue alone proves a cell safe, so this one is chosen at random."

    def __init__(self) -> None:
        super().__init__()

    def _break_tie(self, games: np.ndarray, risks: np.ndarray, safest: np.ndarray) -> np.ndarray:
        return self.streams.choose(games, safest)
