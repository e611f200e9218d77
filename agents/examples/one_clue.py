"""A plain agent. Try: mineenv run --agent random --agent agents/examples/one_clue.py:OneClue"""

import numpy as np

import mineenv


class OneClue(mineenv.Agent):
    """Reads one clue at a time, and guesses at random when that proves nothing."""

    def act(self, observation: np.ndarray) -> int | None:
        hidden = {(r, c) for r, c in np.argwhere(observation == mineenv.HIDDEN).tolist()}
        clues = [
            (observation[r, c], hidden.intersection(self.rules.neighbors(r, c)))
            for r, c in np.argwhere(observation >= 0).tolist()
        ]
        mines = {cell for count, cells in clues if count == len(cells) for cell in cells}
        safe = {cell for count, cells in clues if count == len(cells & mines) for cell in cells}
        choices = sorted(safe - mines or hidden - mines or hidden)
        row, col = choices[self.rng.integers(len(choices))]
        return row * self.rules.cols + col
