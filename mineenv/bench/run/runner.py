"""Runs an experiment: checks it, and plays what is missing from its folder."""

import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from mineenv.bench.plan import precision
from mineenv.bench.plan.experiment import Experiment, Plan, plan
from mineenv.bench.run.ledger import Ledger
from mineenv.bench.run.preparation import (
    build_agents,
    check_boards_can_be_dealt,
    drop_unsupported_series,
)
from mineenv.bench.run.record import stored_series
from mineenv.bench.workers.backlog import Backlog
from mineenv.bench.workers.broken_rules import BrokenRules
from mineenv.bench.workers.dispatch import Job, dispatch
from mineenv.bench.workers.executors import (
    Executor,
    InlineExecutor,
    ProcessExecutor,
    ThreadExecutor,
)
from mineenv.bench.workers.launch import usable_cores
from mineenv.game.rules import Rules
from mineenv.plugins.reads import Reads
from mineenv.storage.folders import locked_folder
from mineenv.storage.manifest import FILE_NAME, Manifest
from mineenv.storage.shard import Shard
from mineenv.support.errors import InputError, RuleError, whole_number
from mineenv.support.notices import tell

MAX_JOBS = 1024


@dataclass(frozen=True)
class ExecutionOptions:
    """How a run is carried out. None of this changes a game."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = True
    inline: bool = False  # whether one job may play in this process

    def checked(self) -> "ExecutionOptions":
        if self.jobs is not None:
            whole_number("The number of jobs", self.jobs, 1, MAX_JOBS)
            if self.scheduler is not None:
                raise InputError("A cluster's workers set the number of jobs. Leave --jobs out.")
        return self


class Runner:
    """Making one checks all the input. Only `run` touches the disk."""

    def __init__(
        self, experiment: Experiment, options: ExecutionOptions, planned: Plan | None = None
    ) -> None:
        self._experiment, self._options = experiment, options.checked()
        self._plan = planned or plan(experiment)
        self._series, self._games = self._plan.series, self._plan.games
        # Before any constructor runs, since one may fill a notebook's globals.
        records = {each.labels: stored_series(each, self._games or 0) for each in self._series}
        reads: defaultdict[str, Reads] = defaultdict(Reads)
        with ExitStack() as cleanup:
            agents = build_agents(self._series, cleanup, reads)
            check_boards_can_be_dealt(self._series)
            if experiment.agents is None:
                self._series = drop_unsupported_series(self._series, agents)
            self._agents = [agents[each.agent.label] for each in self._series]
            self._reads = [reads[each.agent.label] for each in self._series]
            self._records = [records[each.labels] for each in self._series]
            # `run` calls this. If it never does, the agents close when the runner is dropped.
            self._close_agents = weakref.finalize(self, cleanup.pop_all().close)

    @property
    def rules(self) -> dict[tuple[str, str], Rules]:
        """By the labels of their board and mechanic."""
        return {each.labels[:2]: each.rules for each in self._series}

    def run(
        self, folder: Path, command: str, meanwhile: Callable[[], None] = lambda: None
    ) -> list[str]:
        """Returns a line for each series or mechanic that could not be finished.

        `meanwhile` is called once, when the workers have their first games.
        Raises RuleError if the rules of every mechanic failed.
        """
        self._broken = BrokenRules(self._series)
        with ExitStack() as self._open:
            self._open.callback(self._close_agents)
            self._open.enter_context(locked_folder(folder, FILE_NAME))
            self._ledger = ledger = Ledger(
                folder, self._series, self._agents, self._reads, self._broken
            )
            self._open.callback(ledger.close)
            self._open.callback(self._close_agents)  # first, to see what they write as they close
            self._client = None
            if self._options.scheduler is not None:
                from mineenv.bench.workers.cluster import connect

                self._client = self._open.enter_context(closing(connect(self._options.scheduler)))
            ledger.merge(self._manifest(), command, games_given=self._games is not None)
            executors = self._executors()
            ledger.check_stored_games(executors)
            if self._games is None:
                self._choose_games(executors)
            ledger.save()
            if self._plan.layouts:
                ledger.store.keep_layouts(self._plan.layouts)
            return self._play(executors, meanwhile)

    def _manifest(self) -> Manifest:
        return Manifest(
            seed=self._series[0].seed,
            first_click=self._plan.first_click,
            timeout=self._series[0].timeout,
            layouts=self._plan.layouts.digest if self._plan.layouts else None,
            replicates=self._experiment.replicates,
            series=self._records,
        )

    def _executors(self) -> list[Executor]:
        """The executor of each series."""
        series, options = self._series, self._options
        executors: dict[str, Executor] = {}
        for each, agent in zip(series, self._agents, strict=True):
            if agent.concurrency and (label := each.agent.label) not in executors:
                executors[label] = self._open.enter_context(closing(ThreadExecutor(series, agent)))
        shared: Executor
        if self._client is not None:
            from mineenv.bench.workers.cluster import ClusterExecutor

            shared = ClusterExecutor(series, self._client)
        elif options.inline and options.jobs == 1 and series[0].timeout is None:
            shared = InlineExecutor(series)
        else:
            shared = ProcessExecutor(series, options.jobs or usable_cores())
        self._open.callback(shared.close)
        return [executors.get(each.agent.label, shared) for each in series]

    def _choose_games(self, executors: list[Executor]) -> None:
        wanted = self._experiment.precision
        assert wanted is not None
        size = precision.pilot_size(wanted)
        jobs = [Job(i, Backlog(size), executors[i]) for i in self._ledger.supported]
        self._announce(jobs)
        shards: dict[int, list[Shard]] = defaultdict(list)

        def keep(i: int, shard: Shard) -> None:
            self._ledger.checks[i].note(shard)
            shards[i].append(shard)

        dispatch(jobs, keep, self._broken, self._options.progress, practice=True)
        self._raise_if_all_broken()
        pilots = defaultdict(list)
        for job in jobs:
            if not (job.backlog.failed_all_first_games or job.series in self._broken):
                pilots[self._series[job.series].labels[:2]].append(shards[job.series])
        games = precision.games_needed(list(pilots.values()), wanted)
        tell(f"A pilot of {size:,} practice games calls for {games:,} games each, for ±{wanted:g}.")
        for stored in self._ledger.stored:
            stored.games = max(stored.games, games)

    def _play(self, executors: list[Executor], meanwhile: Callable[[], None]) -> list[str]:
        ledger = self._ledger
        jobs = [Job(i, backlog, executors[i]) for i, backlog in ledger.backlogs().items()]
        layouts = self._plan.layouts
        if layouts and not layouts.has_starts and self._experiment.first_click is None:
            tell("These layouts name no start, so a first click can lose. See --first-click given.")
        self._announce(jobs)
        unfinished = [job for job in jobs if len(job.backlog)]

        def keep(i: int, shard: Shard) -> None:
            ledger.keep(i, shard, executors[i])

        dispatch(jobs, keep, self._broken, self._options.progress, meanwhile=meanwhile)
        ledger.check_repeats(unfinished)
        ledger.note_stops(jobs)
        ledger.save()
        self._raise_if_all_broken()
        return self._broken.lines + [
            f"{series} has no score. {stored.unsupported_reason}"
            if stored.unsupported_reason
            else f"{series} was stopped early. {stored.stopped}"
            for series, stored in zip(self._series, self._ledger.stored, strict=True)
            if (stored.unsupported_reason and not stored.exam) or stored.stopped
        ]

    def _raise_if_all_broken(self) -> None:
        if self._ledger.supported and all(i in self._broken for i in self._ledger.supported):
            raise RuleError(" ".join(self._broken.lines))

    def _announce(self, jobs: list[Job]) -> None:
        for job in jobs:
            series, games = self._series[job.series], len(job.backlog)
            agent = self._agents[job.series]
            # An exam has given one total for its many series.
            is_due = games and job.series not in self._broken and not series.exam
            if is_due and (message := agent.announce(series.rules, games)):
                tell(f"{series}: {message}")
