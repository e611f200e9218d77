"""Agents that play soundly, and do something awkward on the side."""

import asyncio
import errno
import os
import sys
import time
from decimal import Decimal

import numpy as np

import mineenv
from mineenv.support.clock import off_the_clock

LEAKED = []


def awkward(agent, habit):
    if habit == "reports":
        agent.transcript = {np.int64(1): np.int64(2), (3, 4): np.arange(2)}
        agent.usage = {"dollars": 0.1, "cents": Decimal("0.5"), "calls": np.int8(1), "model": "x"}
    elif habit == "tangles":
        agent.transcript, agent.usage, agent.approximations = [], "much", "many"
        agent.transcript.append(agent.transcript)
    elif habit == "raises":
        agent.transcript, agent.usage = ["asked"], {"calls": 1}
        raise KeyError
    elif habit == "forks":
        if not (child := os.fork()):
            sys.exit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    elif habit == "awaits":
        asyncio.run(asyncio.sleep(0))
    elif habit == "waits":
        with off_the_clock():
            with off_the_clock():
                pass
            time.sleep(0.7)
    elif habit == "loads" and not hasattr(agent, "model"):
        agent.model = time.sleep(60)
    elif habit == "leaks":
        LEAKED.append(np.empty(20 << 20, np.uint8))
        if len(LEAKED) == 1:
            import psutil

            limit = psutil.Process().memory_info().vms + (700 << 20)
            psutil.Process().rlimit(psutil.RLIMIT_AS, (limit, limit))
    elif habit == "overreaches":
        np.empty(1 << 60, np.uint8)
    elif habit == "fills":
        raise OSError(errno.ENOSPC, "No space left on device", "log.txt")


class Awkward(mineenv.Agent):
    """Opens cell 0, and resigns."""

    def __init__(self, habit: str = ""):
        self.habit = habit

    def act(self, observation):
        if observation[0, 0] == mineenv.HIDDEN:
            return 0
        awkward(self, self.habit)
        return time.sleep(0.02 * (self.habit == "dawdles"))


class AwkwardBatch(mineenv.BatchAgent):
    def __init__(self, habit: str = ""):
        self.habit = habit

    def act_batch(self, observations, games):
        if observations[0, 0, 0] == mineenv.HIDDEN:
            return np.zeros(len(games), int)
        awkward(self, self.habit)
        time.sleep(0.02 * len(games) * (self.habit == "dawdles"))
        if self.habit == "pays":
            self.usage = {"dollars": 0.25 * len(games)}
        return np.full(len(games), -1)


class Lingering(Awkward):
    def on_end(self, observation, outcome):
        time.sleep(600)


class Slow(mineenv.RevealStrategy):
    def __init__(self, seconds: float = 0.0):
        self.seconds = seconds

    def reveal(self, board, r, c):
        time.sleep(self.seconds)
        board.grid[r][c].is_revealed = True
        return [(r, c)]
