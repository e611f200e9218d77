"""What a move costs over the line protocol: the C starter, its thinking included, on one core."""

import subprocess
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import mineenv
from measuring import Targets, use_one_core
from mineenv_agents.program.player import Program


class Timed(Program):
    """Adds up all the time that is spent in the agent, between games too."""

    seconds = 0.0

    def _timed(self, method, *arguments):
        began = time.perf_counter()
        answer = method(*arguments)
        Timed.seconds += time.perf_counter() - began
        return answer

    def reset(self, rules, rng):
        self._timed(super().reset, rules, rng)

    def act(self, observation):
        return self._timed(super().act, observation)

    def on_end(self, observation, outcome):
        self._timed(super().on_end, observation, outcome)


def microseconds_a_move(program, board):
    Timed.seconds = 0.0
    agent = {"spec": Timed, "options": {"command": str(program)}}
    games = mineenv.evaluate([agent], "vanilla", board, games=500, jobs=1, progress=False)
    return 1e6 * Timed.seconds / games["clicks"].sum()


if __name__ == "__main__":
    use_one_core()
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "starter"), files("mineenv.cli") / "starters/agent-c.txt"
        subprocess.run(["cc", "-O2", "-o", program, "-x", "c", str(source)], check=True)
        for board in ("beginner", "intermediate", "expert"):
            best = min(microseconds_a_move(program, board) for _ in range(3))
            targets.check(f"{board}, µs a move", best, most=100)
    targets.exit()
