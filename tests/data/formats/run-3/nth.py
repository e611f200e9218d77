from pathlib import Path

import numpy as np

import mineenv


class Nth(mineenv.Agent):
    def __init__(self, step: str = "step.txt"):
        self.step = int(Path(step).read_text())

    def act(self, observation):
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return int(hidden[self.step % len(hidden)])
