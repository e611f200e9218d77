"""The HTML report of 50 agents under 20 mechanics: its size, processor time and memory.

    python -m benchmarks.speed.large_report [FOLDER]

Given a folder, it keeps the run and the report there. The exit code is 1 if a target is missed.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Targets, command_cost, use_one_core

# A solver that slips now and then gives many agents that truly differ in strength.
SLIPPING = '''
import numpy as np

import mineenv


class Slip(mineenv.Agent):
    """Follows single clues, but opens a cell at random on a share of its moves."""

    def __init__(self, percent: int = 0):
        self.percent = percent

    def act(self, observation):
        hidden = observation == mineenv.HIDDEN
        if self.rng.random() * 100 >= self.percent:
            clues = []
            for row, col in np.argwhere(observation >= 0).tolist():
                around = {cell for cell in self.rules.neighbors(row, col) if hidden[cell]}
                clues.append((observation[row, col], around))
            mines = set().union(*(around for count, around in clues if count == len(around)))
            for count, around in clues:
                if count == len(around & mines) and around - mines:
                    row, col = min(around - mines)
                    return row * self.rules.cols + col
        return self.rng.choice(np.flatnonzero(hidden))
'''
AGENTS = ["random", "pafg", *(f"slip.py:Slip:percent={2 * step}" for step in range(48))]
MECHANICS = [
    flood + option
    for flood in ("vanilla", "checkerboard", "lattice", "ripple", "single")
    for option in ("", ":lives=2", ":neighborhood=knight", ":neighborhood=von-neumann")
]


def processor_seconds():
    times = os.times()
    return times.children_user + times.children_system


def measure(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "slip.py").write_text(SLIPPING)
    words = [word for agent in AGENTS for word in ("--agent", agent)]
    words += [word for mechanic in MECHANICS for word in ("--mechanic", mechanic)]
    words += ["--board", "6x6/5", "--games", 20, "--jobs", 1, "--no-report", "--out", "run"]
    command_cost("run", *words, folder=folder, watch_memory=False)
    report = ["report", "run", "--out", "report.html"]
    # The first report on a machine compiles the judge of losses.
    command_cost(*report, folder=folder, watch_memory=False)
    before = processor_seconds()
    cost = command_cost(*report, folder=folder)
    targets = Targets()
    targets.check("Processor seconds", processor_seconds() - before, most=20)
    targets.check("Peak memory, MB", cost.megabytes, most=500)
    targets.check("Size, MB", (folder / "report.html").stat().st_size / 1e6, most=3)
    targets.exit()


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
