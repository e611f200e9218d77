"""Crews play tasks: in worker processes, or in threads of this process."""

import copy
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from queue import SimpleQueue
from typing import Protocol

from mineenv.agent.base import Agent
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.payload import pack
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.supervisor import WorkerSupervisor
from mineenv.notices import tell_compiling
from mineenv.storage.shard import Shard

Play = Callable[[Task], Shard]


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many tasks it should hold at once."""

    def submit(self, task: Task) -> Future[Shard]: ...

    def close(self) -> None: ...


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _Threads:
    """Daemon threads, unlike an executor's, let Ctrl-C end a run while a request is waiting."""

    def __init__(self, players: list[Play]) -> None:
        self.size = len(players)
        self._tasks: SimpleQueue[tuple[Task, Future[Shard]] | None] = SimpleQueue()
        for play in players:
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
            _settle(item[1], play, item[0])


class ProcessExecutor(_Threads):
    def __init__(self, series: list[Series], size: int) -> None:
        parcel = pack(series, remote=False)
        self._guards = [WorkerSupervisor(parcel, tell_compiling) for _ in range(size)]
        super().__init__([guard.play for guard in self._guards])

    def close(self) -> None:
        for guard in self._guards:
            guard.close()
        super().close()


class ThreadExecutor(_Threads):
    """Shallow copies of one agent, so that they can share a client and a budget."""

    def __init__(self, series: list[Series], agent: Agent) -> None:
        count = agent.concurrency
        super().__init__([_player(series, lambda _: copy.copy(agent)) for _ in range(count)])


class InlineExecutor:
    """Plays in the calling thread, where a debugger can follow."""

    size = 1

    def __init__(self, series: list[Series], agent_of: Callable[[int], Agent]) -> None:
        self._play = _player(series, agent_of)

    def submit(self, task: Task) -> Future[Shard]:
        future: Future[Shard] = Future()
        _settle(future, self._play, task)
        return future

    def close(self) -> None:
        pass


def _player(series: list[Series], agent_of: Callable[[int], Agent]) -> Play:
    from mineenv.bench.workers.task_runner import TaskRunner

    @lru_cache(maxsize=1)
    def player(index: int) -> TaskRunner:
        agent = agent_of(index)
        agent.prepared = series[index].prepared
        return TaskRunner(series[index], agent, WorkerStatus())

    return lambda task: player(task.series).play(task)


def _settle(future: Future[Shard], play: Play, task: Task) -> None:
    try:
        future.set_result(play(task))
    except Exception as error:
        future.set_exception(error)
