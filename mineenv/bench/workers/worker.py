"""A worker process: reads tasks from its guard, and answers each with a shard."""

import ctypes
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from numba.core import event

from mineenv.bench.workers.payload import unpack_code, unpack_series
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.task_runner import TaskRunner, build_task_runner
from mineenv.errors import MineenvError, one_line
from mineenv.jit import compile_notice

_PR_SET_PDEATHSIG = 1


class _ExcuseCompiling(event.Listener):
    """Time that Numba takes to compile or load code does not count against a game."""

    def __init__(self, pulse: WorkerStatus) -> None:
        self._pulse = pulse
        self._depth = 0

    def on_start(self, started: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._pulse.stop_clock()

    def on_end(self, ended: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._pulse.restart_clock()


def main(scratch: Path, inbox: IO[bytes], outbox: IO[bytes]) -> None:
    if sys.platform == "linux":  # works even while an agent holds the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, messages), daemon=True).start()
    pulse = WorkerStatus(scratch / "pulse")
    compile_notice.tell = pulse.note_compiling
    event.register("numba:compiler_lock", _ExcuseCompiling(pulse))
    parcel = messages.get()
    if parcel.search_path is not None:  # nothing else goes here, and a killed run cannot tidy up
        with suppress(OSError):
            (scratch / "pulse").unlink()
            scratch.rmdir()

    @lru_cache(maxsize=1)
    def install() -> None:
        unpack_code(parcel, scratch)

    @lru_cache(maxsize=2)
    def player(series: int) -> TaskRunner:
        install()
        return build_task_runner(unpack_series(parcel, series), pulse)

    while True:
        task = messages.get()
        try:
            answer: Any = player(task.series).play(task)
        except MineenvError as error:
            kind = type(error) if type(error).__module__ == "mineenv.errors" else MineenvError
            answer = kind(str(error))
        except Exception as error:
            answer = MineenvError(f"A worker could not play: {one_line(error)}.")
        with suppress(OSError, ValueError):  # an agent may have closed it
            sys.stdout.flush()
        pickle.dump(answer, outbox)
        outbox.flush()


def _listen(inbox: IO[bytes], messages: SimpleQueue[Any]) -> None:
    try:
        while True:
            messages.put(pickle.load(inbox))
    finally:
        os._exit(0)  # the guard is gone
