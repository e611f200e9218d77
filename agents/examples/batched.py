"""A batched agent. Try: mineenv run --agent random --agent agents/examples/batched.py:NearZeros"""

import numpy as np
from scipy.ndimage import binary_dilation

import mineenv


class NearZeros(mineenv.BatchAgent):
    """Opens a cell beside a zero if there is one, or else a cell that no clue touches."""

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        hidden = observations == mineenv.HIDDEN
        around = np.ones((1, 3, 3), bool)  # within each game, and never across games
        choices = hidden & binary_dilation(observations == 0, around)
        for fallback in (hidden & ~binary_dilation(observations > 0, around), hidden):
            has_none = ~choices.any(axis=(1, 2))
            choices[has_none] = fallback[has_none]
        return self.streams.choose(games, choices)
