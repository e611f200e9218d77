"""The baseline of pure luck."""

import numpy as np

import mineenv


class Random(mineenv.BatchAgent):
    """Opens a uniformly chosen hidden cell, and never flags."""

    revision = 1
    role = "luck"
    introduction = "Opens a hidden cell at random. It shows how far luck alone gets."
    reason = "A hidden cell, chosen at random."

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        return self.streams.choose(games, observations == mineenv.HIDDEN)
