"""What the benchmarks share: a timed `mineenv` command, and targets."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the command and its workers together


def command_cost(*words, folder=None, watch_memory=True, **environment):
    """From the start of the program to its end, in `folder` or a new one."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        began, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = psutil.Popen(
            [sys.executable, "-m", "mineenv", *map(str, words)],
            cwd=folder or scratch,
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        while watch_memory and process.poll() is None:
            looked = time.process_time()
            peak = max(peak, _memory(process))
            time.sleep(max(0.05, 10 * (time.process_time() - looked)))  # looking slows the command
        if process.wait():
            errors.seek(0)
            sys.exit(f"mineenv {words[0]}: {errors.read().strip().rpartition(chr(10))[2]}")
        return Cost(time.perf_counter() - began, sum(os.times()[2:4]) - used, peak / 1e6)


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
