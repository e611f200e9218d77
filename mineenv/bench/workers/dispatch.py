"""Keeps the executors busy until every backlog is empty."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from typing import NamedTuple

from tqdm import tqdm

from mineenv.bench.series import Task
from mineenv.bench.workers.backlog import Backlog
from mineenv.bench.workers.broken_rules import BrokenRules
from mineenv.bench.workers.executors import Executor, ThreadExecutor
from mineenv.storage.shard import Shard
from mineenv.support.errors import RuleError
from mineenv.support.notices import tell

_LOG_SECONDS = 30.0


class _Progress:
    """A bar on a terminal. A log cannot be redrawn, so it gets a whole line now and then."""

    def __init__(self, total: int, practice: bool, shown: bool) -> None:
        self._name, self._total, self._done = "Pilot" if practice else "Playing", total, 0
        self._logs = shown and not sys.stderr.isatty()
        self._started = self._logged = time.monotonic()
        self._bar = tqdm(
            desc=self._name,
            total=total,
            unit=" games",
            unit_scale=True,
            file=sys.stderr,
            leave=False,
            disable=self._logs or not shown,
        )

    def update(self, games: int) -> None:
        self._bar.update(games)
        self._done += games
        if self._logs and (now := time.monotonic()) - self._logged >= _LOG_SECONDS:
            self._logged, spent = now, tqdm.format_interval(now - self._started)
            tell(f"{self._name}: {self._done:,} of {self._total:,} games in {spent}.")

    def close(self) -> None:
        self._bar.close()


class Job(NamedTuple):
    series: int
    backlog: Backlog
    executor: Executor


def dispatch(
    jobs: list[Job],
    keep: Callable[[int, Shard], None],
    broken: BrokenRules,
    progress: bool,
    practice: bool = False,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Passes each shard to `keep`. After an error, games in flight are kept, and then it raises.

    A rule's error goes to `broken` instead, and only the series under that rule stop.
    """
    running: dict[Future[Shard], tuple[Job, Task]] = {}
    warned: set[int] = set()
    error: BaseException | None = None
    with closing(_Progress(sum(len(job.backlog) for job in jobs), practice, progress)) as bar:
        _hand_out([job for job in jobs if job.series not in broken], running, practice)
        meanwhile()
        while True:
            if error is None:
                _hand_out([job for job in jobs if job.series not in broken], running, practice)
            if not running:
                break
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                job, task = running.pop(future)
                if isinstance(raised := future.exception(), RuleError):
                    broken.add(job.series, str(raised))
                    continue
                if raised:
                    error = error or raised
                    continue
                shard = future.result()
                if shard.rule_error:
                    broken.add(job.series, shard.rule_error)
                keep(job.series, shard)
                job.backlog.finish(task.games, shard)
                bar.update(len(shard.games))
                if shard.warning and job.series not in warned:
                    warned.add(job.series)
                    tell(shard.warning)
            if error and not any(
                isinstance(job.executor, ThreadExecutor) for job, _ in running.values()
            ):
                break  # only games that were paid for are worth the wait
    if error:
        raise error


def _hand_out(
    jobs: list[Job], running: dict[Future[Shard], tuple[Job, Task]], practice: bool
) -> None:
    busy = Counter(job.executor for job, _ in running.values())
    sizes = {executor: executor.size for executor in {job.executor for job in jobs}}
    for job in jobs:
        while busy[job.executor] < sizes[job.executor]:
            games = job.backlog.take(
                sizes[job.executor], one_game=isinstance(job.executor, ThreadExecutor)
            )
            if games is None:
                break
            task = Task(job.series, games, practice)
            running[job.executor.submit(task)] = job, task
            busy[job.executor] += 1
