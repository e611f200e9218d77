"""Agents as users write them, faults and all."""

import os
import signal
import time
from typing import Literal

import numpy as np

import mineenv


class Uniform(mineenv.Agent):
    def __init__(self, pause: float = 0.0):
        self.pause = pause

    def act(self, observation):
        time.sleep(self.pause)
        return int(self.rng.choice(np.flatnonzero(observation == mineenv.HIDDEN)))


def misbehave(fault):
    if fault == "raises":
        raise KeyError("no such cell")
    if fault == "exits":
        raise SystemExit(3)
    if fault == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    while fault == "hangs":
        pass
    return {"nonsense": "left", "negative": -5, "repeats": 0}[fault]


Fault = Literal["raises", "exits", "dies", "hangs", "nonsense", "negative", "repeats"]


class Faulty(mineenv.Agent):
    """Opens cell 0. Then, in a share of its games, it misbehaves; in the rest it resigns."""

    def __init__(self, fault: Fault, share: float = 0.3):
        self.fault, self.share = fault, share

    def reset(self, rules, rng):
        self.is_doomed = rng.random() < self.share

    def act(self, observation):
        if observation[0, 0] == mineenv.HIDDEN:
            return 0
        return misbehave(self.fault) if self.is_doomed else None


class FaultyBatch(mineenv.BatchAgent):
    def __init__(self, fault: Fault, share: float = 0.3):
        self.fault, self.share = fault, share

    def act_batch(self, observations, games):
        if observations[0, 0, 0] == mineenv.HIDDEN:
            return np.zeros(len(games), int)
        is_doomed = self.streams.random(games) < self.share
        return np.array([misbehave(self.fault) if doomed else -1 for doomed in is_doomed])


class Noisy(Uniform):
    def __init__(self):
        super().__init__()
        print("building")

    def act(self, observation):
        print("{ thinking")
        os.write(1, b"from C\n")
        return super().act(observation)


class Unseeded(mineenv.Agent):
    def act(self, observation):
        return int(np.random.default_rng().choice(np.flatnonzero(observation == mineenv.HIDDEN)))


class Unforgetting(mineenv.Agent):
    moves = 0

    def act(self, observation):
        self.moves += 7
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return int(hidden[self.moves % len(hidden)])
