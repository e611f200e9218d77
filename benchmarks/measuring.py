"""What the benchmarks share: one core, a timed `mineenv` command, and targets."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the command and its workers together
    stored_megabytes: float


def use_one_core():
    """For this process and all that it starts."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def best_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def command_cost(*words, folder=None, watch_memory=True, **environment):
    """From the start of the program to its end, in `folder` or a new one."""
    with tempfile.TemporaryDirectory() as scratch:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "mineenv", *map(str, words)],
            cwd=folder or scratch,
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while watch_memory and process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(0.1)
        if process.wait():
            sys.exit(f"mineenv {' '.join(map(str, words))} failed.")
        seconds = time.perf_counter() - began
        files = Path(folder or scratch).rglob("*.parquet")
        return Cost(seconds, peak / 1e6, sum(file.stat().st_size for file in files) / 1e6)


def _memory(process):
    """Pages that the processes share count once, where the system can tell."""
    total = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            used = each.memory_full_info()
            total += getattr(used, "pss", used.rss)
    return total


class Targets:
    def __init__(self):
        self.missed = 0

    def check(self, what, value, least=None, most=None):
        is_met = value >= least if most is None else value <= most
        self.missed += not is_met
        target = f"at least {least:g}" if most is None else f"at most {most:g}"
        print(f"{what}: {value:,.2f} ({target}: {'met' if is_met else 'MISSED'})", flush=True)

    def exit(self):
        sys.exit(self.missed > 0)
