"""What a move costs over the line protocol: the C starter, its thinking included, on one core.

It counts the processor time of both sides, since a busy machine would lengthen any wait.
"""

import resource
import subprocess
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import mineenv
from benchmarks.measuring import Targets, use_one_core
from mineenv_agents.program.player import Program


class Timed(Program):
    """Adds up the processor time that is spent in the agent, between games too."""

    seconds = 0.0

    def _timed(self, method, *arguments):
        began = time.thread_time()
        answer = method(*arguments)
        Timed.seconds += time.thread_time() - began
        return answer

    def reset(self, rules, rng):
        # With usage, the run does not play games again as a check, each in a new process.
        self.usage = {"games": 1}
        self._timed(super().reset, rules, rng)

    def act(self, observation):
        return self._timed(super().act, observation)

    def on_end(self, observation, outcome):
        self._timed(super().on_end, observation, outcome)


def children_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def microseconds_a_move(program, board, count):
    Timed.seconds, before = 0.0, children_seconds()
    agent = {"spec": Timed, "options": {"command": str(program)}}
    games = mineenv.evaluate([agent], "vanilla", board, games=count, jobs=1, progress=False)
    return 1e6 * (Timed.seconds + children_seconds() - before) / games["clicks"].sum()


if __name__ == "__main__":
    use_one_core()
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "starter"), files("mineenv.cli") / "starters/agent-c.txt"
        subprocess.run(["cc", "-O2", "-o", program, "-x", "c", str(source)], check=True)
        # Short games are played more often, so that the one start-up is spread over many moves.
        for board, count in (("beginner", 2000), ("intermediate", 500), ("expert", 500)):
            cost = microseconds_a_move(program, board, count)
            targets.check(f"{board}, µs a move", cost, most=100)
    targets.exit()
