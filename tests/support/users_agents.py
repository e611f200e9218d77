"""Agents as users write them, faults and all."""

import asyncio
import os
import signal
import sys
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
    if fault == "cancels":
        raise asyncio.CancelledError
    if fault == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    while fault == "hangs":
        pass
    return {"nonsense": "left", "negative": -5, "repeats": 0}[fault]


Fault = Literal["raises", "exits", "cancels", "dies", "hangs", "nonsense", "negative", "repeats"]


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

    def reset_batch(self, rules, streams):
        self.is_doomed = streams.random(np.arange(len(streams))) < self.share

    def act_batch(self, observations, games):
        if observations[0, 0, 0] == mineenv.HIDDEN:
            return np.zeros(len(games), int)
        is_doomed = self.is_doomed[games]
        return np.array([misbehave(self.fault) if doomed else -1 for doomed in is_doomed])


class Noisy(Uniform):
    def __init__(self):
        super().__init__()
        print("building")

    def act(self, observation):
        print("{ thinking")
        os.write(1, b"from C\n")
        return super().act(observation)


class Tidy(Uniform):
    def act(self, observation):
        sys.stdout.close()
        return super().act(observation)


class Meddler(Uniform):
    """Counts the mines down on the rules themselves."""

    def act(self, observation):
        self.rules.mines -= 1
        return super().act(observation)


class Flagger(mineenv.Agent):
    """Opens cell 0, flags the last cell, and resigns. It keeps flags of its own too."""

    uses_flags = True

    def reset(self, rules, rng):
        self.flags = np.zeros(rules.cells, bool)
        self.moves = iter([0, 2 * rules.cells - 1, None])

    def act(self, observation):
        return next(self.moves)


class UndeclaredFlagger(Flagger):
    uses_flags = False


class Unseeded(mineenv.Agent):
    def act(self, observation):
        return int(np.random.default_rng().choice(np.flatnonzero(observation == mineenv.HIDDEN)))


class Unforgetting(mineenv.Agent):
    moves = 0

    def act(self, observation):
        self.moves += 7
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return int(hidden[self.moves % len(hidden)])
