"""The two ways to time a case. Each is a generator that prepares once, and then yields rounds."""

import os
import shlex
import shutil
import time
from contextlib import suppress
from pathlib import Path

import matplotlib
import psutil

from benchmarks.measuring import command_cost

SECONDS = 0.4  # the least that a round of a rate takes


class Skipped(Exception):
    """The case needs something that was not given."""


def cpu_seconds():
    """Of this process and all that it has started."""
    total = time.process_time() + sum(os.times()[2:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def timed(work, count):
    began = cpu_seconds()
    return work(count), cpu_seconds() - began


def rate(unit, prepare, *arguments, least=2, **options):
    """Things done in a second of CPU time, less what any call costs, such as learning a rule."""
    work, count = prepare(*arguments, **options), least
    work(least)  # compiles, if need be
    while True:
        (few, fixed), (many, whole) = timed(work, 1), timed(work, count)
        needed = max(SECONDS, 2 * fixed)
        if whole - fixed >= needed:
            yield {f"{unit}/s": float(many - few) / (whole - fixed)}
        else:
            count = 1 + int(count * min(1.4 * needed / max(whole - fixed, 0.01), 30))


def seconds(prepare, *arguments):
    work = prepare(*arguments)
    while True:
        yield {"CPU s": timed(work, 1)[1]}


def command(line, first="", cold=False):
    """A whole command, in a folder in which `first` has run. `{archive}` is the archive's path."""
    if "{archive}" in line + first and not os.environ["BENCHMARK_ARCHIVE"]:
        raise Skipped("needs --archive")

    def run(line, **environment):
        words = [word.format(archive=os.environ["BENCHMARK_ARCHIVE"]) for word in shlex.split(line)]
        return command_cost(*words, folder=".", **environment)

    for earlier in first.splitlines():
        run(earlier, watch_memory=False)
    kept = set(Path().iterdir())
    # HOME and XDG_CACHE_HOME hide the user's cache folder. The list of fonts is no compiling.
    empty = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(Path.cwd() / "cache"))
    empty["MPLCONFIGDIR"] = matplotlib.get_cachedir()
    is_warm = bool(first)
    while True:
        cost = run(line, **(empty if cold and is_warm else {}))
        for made in set(Path().iterdir()) - kept:
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        if is_warm:
            yield {"s": cost.seconds, "CPU s": cost.cpu_seconds, "MB": cost.megabytes}
        is_warm = True
