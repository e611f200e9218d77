"""Starts worker processes. It imports little, so that theirs can overlap a command's imports."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mineenv.support.memory import LEAN_ENVIRONMENT

_MOST_EARLY = 4  # a small run needs no more
# The pipes move aside before anything is imported, so that no print or input() can reach them.
_BOOT = """
import gc, os, sys
inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path.append(sys.argv[1])
gc.disable()  # imports leave almost no garbage, so looking for it only slows the start
from mineenv.bench.workers.worker import main
gc.freeze()
gc.enable()
main(inbox, outbox)
"""
# Workers fill the cores already, so libraries' own threads would only fight for them.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_early: list[tuple[object, "subprocess.Popen[bytes]"]] = []  # each with what it inherited


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@contextmanager
def starting_workers(jobs: int | None) -> Iterator[None]:
    """Starts some now, on the cores that this process leaves idle. Unused ones are ended."""
    try:
        with suppress(OSError):  # it is reported if a worker is needed
            for _ in range(min(jobs or _MOST_EARLY, _MOST_EARLY, usable_cores() - 1)):
                _early.append((_inherited(), _launch()))
        yield
    finally:
        while _early:
            with _early.pop()[1] as process:
                process.kill()


def worker_process() -> "subprocess.Popen[bytes]":
    """It waits for its scratch folder and payload. A user's import may have set a variable."""
    with suppress(IndexError):
        if _early[0][0] == _inherited():
            return _early.pop()[1]
    return _launch()


def _inherited() -> object:
    return dict(os.environ), Path.cwd()


def _launch() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, Path(__file__).parents[3]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=_ONE_THREAD | LEAN_ENVIRONMENT | dict(os.environ),
        start_new_session=True,  # Ctrl-C is for the parent to handle
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows too
    )
