"""A worker process: reads tasks from its supervisor, and answers each with a shard."""

import ctypes
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from queue import SimpleQueue
from typing import IO, Any

from mineenv.bench.series import Series, Task
from mineenv.bench.workers.faults import WorkerSpent
from mineenv.bench.workers.payload import unpack_code, unpack_series
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.task_runner import SeriesRunners, play_watched
from mineenv.jit.events import compile_notice
from mineenv.storage.shard import Shard
from mineenv.support.errors import MineenvError, RuleError, one_line

_PR_SET_PDEATHSIG = 1


def main(inbox: IO[bytes], outbox: IO[bytes]) -> None:
    if sys.platform == "linux":  # works even while an agent holds the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, messages), daemon=True).start()
    scratch, payload = messages.get()
    status = WorkerStatus(scratch / "status")
    compile_notice.tell = status.note_compiling
    if payload.search_path is not None:  # nothing else goes here, and a killed run cannot tidy up
        with suppress(OSError):
            (scratch / "status").unlink()
            scratch.rmdir()

    @lru_cache(maxsize=1)
    def install() -> None:
        unpack_code(payload, scratch)

    def series_at(index: int) -> Series:
        install()
        return unpack_series(payload, index)

    def close_and_exit(*_: Any) -> None:
        status.clock.pause()
        runners.close()
        _flush_output()
        os._exit(0)

    runners = SeriesRunners(series_at, status, keep=2)
    if os.name == "posix" and payload.has_close_hook:
        signal.signal(signal.SIGUSR2, close_and_exit)
    try:
        while (task := messages.get()) is not None:
            answer = _play(runners, task, status, payload.series[task.series].runs_users_code)
            _flush_output()
            pickle.dump(answer, outbox)
            outbox.flush()
    finally:
        status.end()  # whatever comes this far is not the fault of a game
        runners.close()


def _play(
    runners: SeriesRunners, task: Task, status: WorkerStatus, is_watched: bool
) -> Shard | MineenvError:
    try:
        return play_watched(runners.play, task) if is_watched else runners.play(task)
    except WorkerSpent as error:
        return WorkerSpent(str(error))
    except RuleError as error:
        return RuleError(str(error))
    except MineenvError as error:
        kind = type(error) if type(error).__module__ == "mineenv.support.errors" else MineenvError
        return kind(str(error))
    except Exception as error:
        status.end()
        return WorkerSpent(one_line(error))


def _flush_output() -> None:
    with suppress(OSError, ValueError):  # an agent may have closed it
        sys.stdout.flush()


def _listen(inbox: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """None asks the worker to close. A signal gets that through even in the middle of a move."""
    try:
        while True:
            message = pickle.load(inbox)
            if message is None and os.name == "posix":
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)
            else:
                messages.put(message)
    finally:
        os._exit(0)  # the supervisor is gone
