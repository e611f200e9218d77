"""Plays tasks in a child process, so that a crash or a hang costs one game and no more."""

import os
import pickle
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from mineenv.bench.series import Task
from mineenv.bench.workers.faults import WorkerSpent
from mineenv.bench.workers.launch import worker_process
from mineenv.bench.workers.payload import WorkerPayload
from mineenv.bench.workers.status import SIZE, Aside, WorkerStatus
from mineenv.game.codes import ERROR, TIMEOUT
from mineenv.storage.shard import Shard, make_shard, one_record
from mineenv.support.errors import MineenvError, RuleError
from mineenv.support.notices import series_name, tell

_POLL = 0.05
_KILLED = -9
_SIGNALS_FROM_OUTSIDE = (-1, -2, _KILLED, -15)  # as exit codes: hang-up, Ctrl-C, kill, terminate
_ASIDE_SECONDS = 10.0  # under a timeout, a mechanic or `on_end` gets this long beyond it
_MOST_ON_END_FAULTS = 3
_EXIT_WAIT_SECONDS = 2.0  # for a worker that is on its way out, so that its own exit code is known
_CLOSE_SECONDS = 10.0  # for a worker's agents to close when the run ends
_GRACE = 0.1  # lets a game that is merely slow end itself, which saves starting a new process


class WorkerSupervisor:
    def __init__(
        self, payload: WorkerPayload, on_compile: Callable[[], None] = lambda: None
    ) -> None:
        self._payload, self._on_compile = payload, on_compile
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._on_end_faults = 0

    def play(self, task: Task) -> Shard:
        """A shard of some consecutive games of the task; the caller asks again for the rest."""
        series = self._payload.series[task.series]
        labels, timeout = series.labels, series.timeout
        name, warning = series_name(labels), ""
        while True:
            is_new_worker = self._process is None
            answer = self._ask(task, timeout)
            if isinstance(answer, Shard):
                return answer._replace(warning=answer.warning or warning)
            is_spent = isinstance(answer, WorkerSpent)
            if isinstance(answer, MineenvError) and not is_spent:
                raise answer
            seconds, aside = self._status.clock.seconds, self._status.aside
            games, outcome = self._status.games, self._status.outcome
            cells, moves = self._status.cells, self._status.moves
            detail = self._status.why_late(timeout or 0)
            is_exiting = answer == "dead" or self._ask_to_close()
            code = self._kill_worker(_EXIT_WAIT_SECONDS if is_exiting else 0)
            ending = f"exited with code {code}" if code >= 0 else f"died: {signal.strsignal(-code)}"
            cause = str(answer).rstrip(".") if is_spent else f"Its process {ending}"
            if self._closed:
                raise MineenvError("The run was stopped.")
            if answer == "stuck":
                cause = f"It did not return within {(timeout or 0) + _ASIDE_SECONDS:g} s"
            is_batch = bool(games) and cells[0] < 0
            if answer == "stuck" and aside == Aside.MECHANIC and not is_batch:
                raise RuleError(
                    f"The mechanic of {name} hangs. {cause}: mend it, or raise --timeout."
                )
            is_in_game = bool(games) and aside != Aside.MECHANIC
            # What earlier games used up, or a signal from outside, is not this game's doing.
            in_doubt = is_spent or (answer == "dead" and code in _SIGNALS_FROM_OUTSIDE)
            was_alone = is_new_worker and task.singly and len(task.games) == 1
            if is_batch or (not was_alone and (in_doubt or not is_in_game)):
                if not is_batch:
                    warning = f"A worker was replaced, and its games of {name} replayed. {cause}."
                task = _retry(task, games, alone=is_batch or (is_in_game and not is_spent))
                continue
            if not is_in_game:
                raise MineenvError(
                    f"A worker for {name} failed outside the agent's moves. {cause}. "
                    "If memory ran out, use fewer --jobs."
                )
            if aside == Aside.ON_END:
                warning, detail = f"{name}: on_end failed, which changes no outcome. {cause}.", ""
                self._on_end_faults += 1
                if self._on_end_faults > _MOST_ON_END_FAULTS:
                    raise MineenvError(f"The on_end of {name} fails again and again. {cause}.")
            elif answer == "overdue":
                outcome, warning = TIMEOUT, ""
            else:
                outcome, detail, warning = ERROR, f"{cause}.", ""
            record = one_record(outcome, cells, moves, seconds, detail=detail)
            shard = make_shard(labels, games.start, [record])
            return shard._replace(warning=warning)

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
            if timeout is not None:
                status = self._status
                if status.aside and status.aside_clock.seconds > timeout + _ASIDE_SECONDS:
                    return "stuck"
                if status.games and not status.aside and status.clock.seconds > timeout + _GRACE:
                    return "overdue"
            if (process := self._process) is None or process.poll() is not None:
                return "dead"

    def _start(self) -> None:
        try:
            self._scratch = _scratch_folder()
            self._status = WorkerStatus(self._scratch / "status")
            self._process = worker_process()
        except OSError as error:
            raise MineenvError(f"Cannot start a worker: {error.strerror}.") from error
        self._answers: SimpleQueue[Any] = SimpleQueue()
        listening = (self._process.stdout, self._answers)
        threading.Thread(target=_listen, args=listening, daemon=True).start()
        self._send((self._scratch, self._payload))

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
        self._status.let_go_of_file()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return code


def _retry(task: Task, at_fault: range, alone: bool) -> Task:
    """The part of a task to give to a new worker. It shrinks each time, down to one game."""
    if alone:  # otherwise the worker wore out, and a new one should stop well short of that
        return task._replace(games=at_fault, singly=True)
    reached = task.games.index(at_fault.start) if at_fault.start in task.games else 0
    games = task.games[: max(reached // 2, 1)]
    return task._replace(games=games, singly=task.singly or len(games) == 1)


def _scratch_folder() -> Path:
    """The status file is written out in full, or a full disk would kill whoever maps it."""
    scratch = Path(tempfile.mkdtemp(prefix="mineenv-"))
    try:
        (scratch / "status").write_bytes(bytes(SIZE))
    except OSError as error:
        shutil.rmtree(scratch, ignore_errors=True)
        raise MineenvError(
            f"Cannot write to {scratch.parent}: {error.strerror}. Free some space, or set TMPDIR."
        ) from error
    return scratch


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
