import numpy as np
from strider_steps import nth

import mineenv


class Strider(mineenv.Agent):
    """Opens a hidden cell some way along from a random one."""

    def __init__(self, stride: int = 1):
        self.stride = stride

    def act(self, observation):
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return nth(hidden, self.rng.bit_generator.random_raw() + self.stride)
