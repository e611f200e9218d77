"""Executors play tasks: in worker processes, or in threads of this process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from queue import SimpleQueue
from typing import Protocol

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import in_event_loop
from mineenv.agent.usage import SharedUsage
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.payload import pack
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.supervisor import WorkerSupervisor, close_together
from mineenv.storage.shard import Shard
from mineenv.support.notices import tell_compiling

Play = Callable[[Task], Shard]


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many tasks it should hold at once."""

    def submit(self, task: Task) -> Future[Shard]: ...

    def close(self) -> None: ...


class _Threads:
    """Daemon threads, unlike a ThreadPoolExecutor's, let Ctrl-C end a run during a request."""

    def __init__(self, play_functions: list[Play]) -> None:
        self.size = len(play_functions)
        self._tasks: SimpleQueue[tuple[Task, Future[Shard]] | None] = SimpleQueue()
        for play in play_functions:
            threading.Thread(target=self._serve, args=(play,), daemon=True).start()

    def submit(self, task: Task) -> Future[Shard]:
        future: Future[Shard] = Future()
        self._tasks.put((task, future))
        return future

    def close(self) -> None:
        for _ in range(self.size):
            self._tasks.put(None)

    def _serve(self, play: Play) -> None:
        while item := self._tasks.get():
            _play_into(item[1], play, item[0], BaseException)


class ProcessExecutor(_Threads):
    def __init__(self, series: list[Series], size: int) -> None:
        payload = pack(series, remote=False)
        self._supervisors = [WorkerSupervisor(payload, tell_compiling) for _ in range(size)]
        super().__init__([supervisor.play for supervisor in self._supervisors])

    def close(self) -> None:
        close_together(self._supervisors)
        super().close()


class ThreadExecutor(_Threads):
    """Shallow copies of one agent, so that they can share a client and a budget.

    The copies are never closed: whoever built the agent closes it, and so what they share.
    """

    def __init__(self, series: list[Series], agent: Agent) -> None:
        usage = SharedUsage(agent)
        super().__init__([_play_with_copy(series, usage) for _ in range(agent.concurrency)])


class InlineExecutor:
    """Plays in the calling thread, where a debugger can follow, unless it runs an event loop."""

    size = 1

    def __init__(self, series: list[Series]) -> None:
        from mineenv.bench.workers.task_runner import SeriesRunners

        self._runners = SeriesRunners(series.__getitem__, WorkerStatus(), keep=1)
        self._play = _watching_users_code(series, self._runners.play)
        self._thread = _Threads([self._play]) if in_event_loop() else None

    def submit(self, task: Task) -> Future[Shard]:
        if self._thread is not None:
            return self._thread.submit(task)
        future: Future[Shard] = Future()
        _play_into(future, self._play, task, Exception)
        return future

    def close(self) -> None:
        if self._thread is not None:
            self._thread.close()
        self._runners.close()


def _play_with_copy(series: list[Series], usage: SharedUsage) -> Play:
    from mineenv.bench.workers.task_runner import TaskRunner

    @lru_cache(maxsize=1)
    def task_runner(index: int) -> TaskRunner:
        duplicate = usage.copy_of_agent()
        duplicate.prepared = series[index].prepared
        return TaskRunner(series[index], duplicate, WorkerStatus(), usage)

    return _watching_users_code(series, lambda task: task_runner(task.series).play(task))


def _watching_users_code(series: list[Series], play: Play) -> Play:
    from mineenv.bench.workers.task_runner import play_watched

    return lambda task: (
        play_watched(play, task) if series[task.series].runs_users_code else play(task)
    )


def _play_into(future: Future[Shard], play: Play, task: Task, caught: type[BaseException]) -> None:
    try:
        future.set_result(play(task))
    except caught as error:
        future.set_exception(error)
