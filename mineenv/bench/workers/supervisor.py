"""Plays tasks in a child process, so that a crash or a hang costs one game and no more."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from mineenv.bench.series import Task
from mineenv.bench.workers.payload import WorkerPayload
from mineenv.bench.workers.status import SIZE, WorkerStatus
from mineenv.errors import MineenvError
from mineenv.game.codes import ERROR, TIMEOUT
from mineenv.memory import LEAN_ENVIRONMENT
from mineenv.notices import tell
from mineenv.storage.shard import Shard, make_shard, one_record

_POLL = 0.05
_KILLED = -9
_EXIT_WAIT_SECONDS = 2.0  # for a worker that is on its way out, so that its own exit code is known
_CLOSE_SECONDS = 10.0  # for a worker's agents to close when the run ends
_GRACE = 0.1  # lets a game that is merely slow end itself, which saves starting a new process
# The pipes move aside before anything is imported, so that no print or input() can reach them.
_BOOT = """
import os, pathlib, sys
inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path.append(sys.argv[2])
from mineenv.bench.workers.worker import main
main(pathlib.Path(sys.argv[1]), inbox, outbox)
"""
# Workers fill the cores already, so libraries' own threads would only fight for them.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerSupervisor:
    def __init__(
        self, payload: WorkerPayload, on_compile: Callable[[], None] = lambda: None
    ) -> None:
        self._payload, self._on_compile = payload, on_compile
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def play(self, task: Task) -> Shard:
        """A shard of some consecutive games of the task; the caller asks again for the rest."""
        _, labels, safe_cells, timeout = self._payload.series[task.series]
        while True:
            answer = self._ask(task, timeout)
            if isinstance(answer, Shard):
                return answer
            if isinstance(answer, MineenvError):
                raise answer
            seconds = self._status.seconds
            is_exiting = answer == "dead" or self._ask_to_close()
            code = self._kill_worker(_EXIT_WAIT_SECONDS if is_exiting else 0)
            ending = f"exited with code {code}" if code >= 0 else f"died: {signal.strsignal(-code)}"
            games, status = self._status.games, self._status
            if self._closed or not games:
                raise MineenvError(
                    f"A worker {ending} outside any game of {labels[2]}. If memory ran out, "
                    "use fewer --jobs."
                )
            # A batch does not say which game was at fault, and SIGKILL may have come from outside.
            in_doubt = status.opened < 0 or (answer == "dead" and code == _KILLED)
            if task.singly or not in_doubt:
                outcome = TIMEOUT if answer == "overdue" else ERROR
                detail = f"Its process {ending}."
                if outcome == TIMEOUT:
                    detail = f"The game took more than {timeout:g} s, and was stopped."
                opened = max(status.opened, 0)
                record = one_record(outcome, opened, status.moves, seconds, detail=detail)
                return make_shard(labels, safe_cells, games.start, [record])
            task = task._replace(games=games, singly=True)

    def close(self) -> None:
        close_together([self])

    def _ask_to_close(self) -> bool:
        """Has the worker close its agents and exit. False if there is nothing to wait for."""
        with self._lock, suppress(OSError):
            if self._process is not None and self._payload.has_close_hook:
                self._send(None)
                return True
        return False

    def _ask(self, task: Task, timeout: float | None) -> Any:
        with self._lock, suppress(OSError):  # a broken pipe shows as the worker's death, below
            if self._closed:
                raise MineenvError("The run was stopped.")
            if self._process is None:
                self._start()
            self._send(task)
        while True:
            with suppress(Empty):
                return self._answers.get(timeout=_POLL)
            if self._status.has_compiled:
                self._on_compile()
            if (
                timeout is not None
                and self._status.games
                and self._status.seconds > timeout + _GRACE
            ):
                return "overdue"
            if (process := self._process) is None or process.poll() is not None:
                return "dead"

    def _start(self) -> None:
        try:
            self._scratch = Path(tempfile.mkdtemp(prefix="mineenv-"))
            with (self._scratch / "status").open("wb") as file:
                file.truncate(SIZE)
            self._status = WorkerStatus(self._scratch / "status")
            home = Path(__file__).parents[3]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, self._scratch, home],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_ONE_THREAD | LEAN_ENVIRONMENT | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        except OSError as error:
            raise MineenvError(f"Cannot start a worker: {error.strerror}.") from error
        self._answers: SimpleQueue[Any] = SimpleQueue()
        listening = (self._process.stdout, self._answers)
        threading.Thread(target=_listen, args=listening, daemon=True).start()
        self._send(self._payload)

    def _send(self, message: Any) -> None:
        assert self._process and self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _kill_worker(self, wait_seconds: float = 0) -> int:
        """Ends the worker and whatever it started, and returns its exit code."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return _KILLED
        with suppress(subprocess.TimeoutExpired):
            process.wait(wait_seconds)
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        code = process.wait()
        with suppress(OSError):
            process.stdin.close()  # type: ignore[union-attr]
        shutil.rmtree(self._scratch, ignore_errors=True)
        return code


def close_together(supervisors: list[WorkerSupervisor]) -> None:
    """Ends the workers, whose agents all get the same few seconds in which to close."""
    for supervisor in supervisors:
        supervisor._closed = True
    closing = [supervisor for supervisor in supervisors if supervisor._ask_to_close()]
    deadline = time.monotonic() + _CLOSE_SECONDS
    try:
        for supervisor in closing:
            if (process := supervisor._process) is not None:
                process.wait(max(deadline - time.monotonic(), 0))
    except subprocess.TimeoutExpired:
        tell(f"An agent did not close within {_CLOSE_SECONDS:g} s, so its worker was killed.")
    finally:
        for supervisor in supervisors:
            supervisor._kill_worker()


def _listen(pipe: IO[bytes], answers: SimpleQueue[Any]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(pipe))
    answers.put("dead")
