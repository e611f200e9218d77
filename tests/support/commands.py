"""Running `mineenv` as a program, and comparing what it stored."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import mineenv

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "mineenv"]


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    def refused(self, *words, code=2):
        """Asserts one line of error that holds these words, and nothing else."""
        lines = [line for line in self.err.splitlines() if not line.startswith("Compiling")]
        assert (self.code, self.out, len(lines)) == (code, "", 1), self
        assert all(word in lines[0] for word in words), lines[0]


def program(*words, **options):
    done = subprocess.run([*PROGRAM, *map(str, words)], capture_output=True, text=True, **options)
    return Finished(done.returncode, done.stdout, done.stderr)


def started(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PROGRAM, *map(str, words)], **pipes | options)


def wait_until(condition, seconds=180):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.01)


def play(*arguments, **options):
    """`evaluate` in this process, with every column."""
    return mineenv.evaluate(*arguments, **{"jobs": 1, "details": True, "progress": False} | options)


def games_of(frame, leaving_out=()):
    """All that must repeat exactly, in a form that == can compare."""
    keys = ["board", "mechanic", "agent", "game", "outcome", "progress", "clicks"]
    kept = frame[[key for key in keys if key not in leaving_out]]
    return list(kept.assign(moves=frame["moves"].map(tuple)).itertuples(index=False))
