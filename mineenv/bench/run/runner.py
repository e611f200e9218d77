"""Runs an experiment: checks it, finds what is missing from its folder, and plays that."""

import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from mineenv.bench.plan import precision
from mineenv.bench.plan.experiment import Experiment, plan
from mineenv.bench.plan.experiment_file import experiment_text
from mineenv.bench.run import repeats
from mineenv.bench.run.preparation import (
    build_agents,
    check_no_guess,
    drop_unsupported_series,
    prepare,
)
from mineenv.bench.series import Series, stored_series
from mineenv.bench.workers.backlog import EARLY_STOP_GAMES, Backlog
from mineenv.bench.workers.broken_rules import BrokenRules
from mineenv.bench.workers.dispatch import Job, dispatch
from mineenv.bench.workers.executors import (
    Executor,
    InlineExecutor,
    ProcessExecutor,
    ThreadExecutor,
    usable_cores,
)
from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.rules import Rules
from mineenv.plugins.option_files import FileWatch, code_files, option_files
from mineenv.plugins.sources import is_built_in
from mineenv.storage.folders import held_folder
from mineenv.storage.manifest import FILE_NAME, Manifest, read_manifest
from mineenv.storage.shard import Shard
from mineenv.storage.store import Store
from mineenv.storage.stored import StoredRun
from mineenv.support.errors import InputError, MineenvError, RuleError, whole_number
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

    def __init__(self, experiment: Experiment, options: ExecutionOptions) -> None:
        self._experiment, self._options = experiment, options.checked()
        self._plan = plan(experiment)
        self._series, self._games = self._plan.series, self._plan.games
        self._files = FileWatch(_files_of(self._series), _code_files_of(self._series))
        with ExitStack() as cleanup:
            self._agents = build_agents(self._series, cleanup)
            check_no_guess(self._series)
            if experiment.agents is None:
                self._series = drop_unsupported_series(self._series, self._agents)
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
            self._open.enter_context(held_folder(folder, FILE_NAME))
            self._store = Store(folder)
            self._client = None
            if self._options.scheduler is not None:
                from mineenv.bench.workers.cluster import connect

                self._client = self._open.enter_context(closing(connect(self._options.scheduler)))
            self._keep_stored_labels(folder)
            self._merge_with_stored_run(command)
            executors = self._executors()
            self._check_stored_games(executors)
            if self._games is None:
                self._choose_games(executors)
            self._save()
            if self._plan.layouts:
                self._store.keep_layouts(self._plan.layouts)
            return self._play(executors, meanwhile)

    def _keep_stored_labels(self, folder: Path) -> None:
        """In a run of format 1, agents with one name are labelled by their whole specs."""
        if (folder / FILE_NAME).exists():
            labels = {stored.agent for stored in read_manifest(folder).series}
            before = [series.agent.label for series in self._series]
            for series in self._series:
                agent = series.agent
                if agent.label not in labels and agent.spec in labels - self._agents.keys():
                    series.agent = replace(agent, label=agent.spec)
            old = {new.agent.label: was for new, was in zip(self._series, before, strict=True)}
            self._agents = {label: self._agents[was] for label, was in old.items()}

    def _checked_games(self, run: StoredRun, i: int) -> repeats.Games:
        series, stored = self._series[i], self._stored[i]
        if stored.unrepeatable or not repeats.needs_check(series, self._agents[stored.agent]):
            return {}
        return repeats.first_games(run, self._indexes[i])

    def _check_stored_games(self, executors: list[Executor]) -> None:
        """Refuses to add to games that would now be played in another way."""
        run = self._store.clean_up_and_read()
        rules_vary = cache(repeats.rules_vary)
        for i in self._supported:
            if i not in self._broken:
                with self._broken.catch(i):
                    self._stored[i].unrepeatable |= rules_vary(self._series[i].rules)
                    self._check_stored_series(run, executors[i], i)

    def _check_stored_series(self, run: StoredRun, executor: Executor, i: int) -> None:
        stored = self._checked_games(run, i)
        now = repeats.play_again(executor, i, stored)
        if (game := repeats.first_difference(stored, now)) is None:
            return
        if repeats.first_difference(now, repeats.play_again(executor, i, now)) is None:
            raise InputError(
                f"Cannot add to the run in {run.folder}: {self._series[i]} no longer plays "
                f"game {game} as it is stored, so something that it uses has changed. "
                "Undo that, or choose another --out."
            )
        self._stored[i].unrepeatable = True

    def _check_repeats(self, played: list[Job]) -> None:
        run = StoredRun(self._store.folder, self._store.manifest)
        for job in played:
            if job.series in self._broken:
                continue
            with self._broken.catch(job.series):
                stored = self._checked_games(run, job.series)
                again = repeats.play_again(job.executor, job.series, stored)
                if repeats.first_difference(stored, again) is not None:
                    self._stored[job.series].unrepeatable = True
                    self._save()
        for each in self._stored:
            if each.unrepeatable:
                tell(each.repeat_warning)

    def _keep(self, i: int, shard: Shard) -> None:
        if file := self._files.rewritten():
            raise MineenvError(
                f"{file} changed during the run, so no later game is kept. Restore it to go on. "
                "If an agent writes it, name that option in the agent's neutral_options, or the "
                "file in a program's outputs."
            )
        self._store.add(self._indexes[i], shard)

    def _merge_with_stored_run(self, command: str) -> None:
        """Prepares each series, and gives it its index in the stored run."""
        first = self._series[0]
        asked = Manifest(
            seed=first.seed,
            first_click=self._plan.first_click,
            timeout=first.timeout,
            layouts=self._plan.layouts.digest if self._plan.layouts else None,
            replicates=self._experiment.replicates,
            series=[stored_series(series, self._games or 0) for series in self._series],
        )
        self._indexes = self._store.merge_manifest(
            asked, command, games_given=self._games is not None
        )
        self._stored = [self._store.manifest.series[index] for index in self._indexes]
        for i, (series, stored) in enumerate(zip(self._series, self._stored, strict=True)):
            if i not in self._broken:
                with self._broken.catch(i):
                    prepare(series, self._agents[stored.agent], stored)
        self._supported = [
            i for i, stored in enumerate(self._stored) if not stored.unsupported_reason
        ]

    def _executors(self) -> list[Executor]:
        """The executor of each series."""
        series, options = self._series, self._options
        executors: dict[str, Executor] = {}
        for label, agent in self._agents.items():
            if agent.concurrency:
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
        jobs = [Job(i, Backlog(size), executors[i]) for i in self._supported]
        self._announce(jobs)
        shards: dict[int, list[Shard]] = defaultdict(list)
        progress = self._options.progress
        dispatch(jobs, lambda i, shard: shards[i].append(shard), self._broken, progress, True)
        self._raise_if_all_broken()
        pilots = defaultdict(list)
        for job in jobs:
            if not (job.backlog.failed_all_first_games or job.series in self._broken):
                pilots[self._series[job.series].labels[:2]].append(shards[job.series])
        games = precision.games_needed(list(pilots.values()), wanted)
        tell(f"A pilot of {size:,} practice games calls for {games:,} games each, for ±{wanted:g}.")
        for stored in self._stored:
            stored.games = max(stored.games, games)

    def _play(self, executors: list[Executor], meanwhile: Callable[[], None]) -> list[str]:
        run = StoredRun(self._store.folder, self._store.manifest)
        jobs = [Job(i, _backlog(run, self._indexes[i]), executors[i]) for i in self._supported]
        if held := sum(len(file.games) for i in self._indexes for file in run.files[i]):
            due = sum(len(job.backlog) for job in jobs)
            tell(f"{run.folder} holds {held:,} of these games already; {due:,} are left to play.")
        layouts = self._plan.layouts
        if layouts and not layouts.has_starts and self._experiment.first_click is None:
            tell("These layouts name no start, so a first click can lose. See --first-click given.")
        self._announce(jobs)
        unfinished = [job for job in jobs if len(job.backlog)]
        dispatch(jobs, self._keep, self._broken, self._options.progress, meanwhile=meanwhile)
        self._check_repeats(unfinished)
        self._note_stops(jobs)
        self._raise_if_all_broken()
        return self._broken.lines + [
            f"{series} has no score. {stored.unsupported_reason}"
            if stored.unsupported_reason
            else f"{series} was stopped early. {stored.stopped}"
            for series, stored in zip(self._series, self._stored, strict=True)
            if stored.unsupported_reason or stored.stopped
        ]

    def _note_stops(self, jobs: list[Job]) -> None:
        before = self._store.manifest.model_copy(deep=True)
        for job in jobs:
            stored = self._stored[job.series]
            if job.backlog.failed_all_first_games:
                stored.stopped = f"It failed all of its first {EARLY_STOP_GAMES} games."
            stored.rule_error = self._broken.error(job.series) if job.series in self._broken else ""
        if self._store.manifest != before:
            self._save()

    def _raise_if_all_broken(self) -> None:
        if self._supported and all(i in self._broken for i in self._supported):
            raise RuleError(" ".join(self._broken.lines))

    def _save(self) -> None:
        store = self._store
        store.save(experiment_text(store.manifest, store.folder.resolve()))

    def _announce(self, jobs: list[Job]) -> None:
        for job in jobs:
            series, games = self._series[job.series], len(job.backlog)
            agent = self._agents[series.agent.label]
            is_due = games and job.series not in self._broken
            if is_due and (message := agent.announce(series.rules, games)):
                tell(f"{series}: {message}")


def _files_of(series: list[Series]) -> set[Path]:
    """Built-in agents are left out, since they read their files once, before any game."""
    agents = {each.agent.label: each.agent for each in series}.values()
    parts = {id(part): part for each in series for part in user_parts(each.rules.mechanic)}.values()
    owners: list[tuple[type, dict]] = [(a.cls, a.options) for a in agents if not is_built_in(a.cls)]
    owners += [(type(part), options_of(part)) for part in parts]
    return {file for owner in owners for files in option_files(*owner).values() for file in files}


def _code_files_of(series: list[Series]) -> set[Path]:
    agents = {each.agent.label: each.agent for each in series}.values()
    return {f for a in agents for files in code_files(a.cls, a.options).values() for f in files}


def _backlog(run: StoredRun, series_index: int) -> Backlog:
    shards = run.files[series_index]
    early = [
        OUTCOMES.index(outcome) in FAILURES
        for shard in shards
        if shard.games.start < EARLY_STOP_GAMES
        for outcome in run.read(shard, ["outcome"])["outcome"].to_pylist()
    ]
    games = run.manifest.series[series_index].games
    return Backlog(
        games, [s.games for s in shards], min(len(early), EARLY_STOP_GAMES) if all(early) else None
    )
