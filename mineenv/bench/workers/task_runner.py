"""Plays a task of one series in this process, for about one time slice."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from mineenv.agent.base import Agent, BatchAgent, plays_in_batches
from mineenv.agent.lifecycle import call_agent, call_on_end, close_agent, find_hook, stops_the_run
from mineenv.agent.loop import play_game
from mineenv.agent.report import GameReport, game_report, read_field
from mineenv.agent.streams import agent_seeds
from mineenv.agent.usage import SharedUsage, UsageMeter
from mineenv.arena.arena import Arena
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.faults import raise_if_machine_fault
from mineenv.bench.workers.play import PlaySingly, TimedGame, UntimedArena, play_batch
from mineenv.bench.workers.status import Aside, WorkerStatus
from mineenv.game.codes import FAILURES
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.game.seeding import stream_key
from mineenv.plugins.reads import Offline, Reads, watching
from mineenv.plugins.sources import is_built_in
from mineenv.storage.shard import FIXED_SEED, Records, Shard, checksums, make_shard, one_record
from mineenv.support.errors import MineenvError, RuleError, one_line

_TIME_SLICE = 2.0  # seconds after which a task hands in what it has
_MOST_MOVES = 1 << 19  # or after this many moves, which bounds the memory that packing them takes
_BATCH_CELLS = 1 << 18  # more would save few trips through Python, and cost memory
_PLAIN_BATCH_CELLS = 1 << 14  # the plain engine keeps an object for each cell
_MOST_PLAIN_GAMES = 64
_BATCH_SECONDS = 0.5
_FIRST_BATCH = 4
_FEWEST_FIXED_GAMES, _FIXED_SECONDS = 4, 0.3  # and then as many as take this long


class TaskRunner:
    def __init__(
        self, series: Series, agent: Agent, status: WorkerStatus, shared: SharedUsage | None = None
    ) -> None:
        self._series, self._agent, self._status = series, agent, status
        self._batch = _FIRST_BATCH  # 0 once the agent turns out to keep transcripts
        self._warning = ""
        self._on_end = self._hook = find_hook(agent, "on_end")
        self._has_played = False
        self._last_report = GameReport()
        self._usage = UsageMeter(agent, shared)
        #: Is shown the arena after each game that is played singly.
        self.after_single_game: Callable[[Arena], None] | None = None

    def play(self, task: Task) -> Shard:
        """Plays the task's first games, or all of them, and at least one."""
        self._on_end = self._hook if not task.check or is_built_in(type(self._agent)) else None
        try:
            return self._play(task)
        except RuleError:
            self._status.end()  # the worker goes on to other mechanics
            raise
        finally:
            self._status.clock.stop()

    def _play(self, task: Task) -> Shard:
        deadline = time.monotonic() + _TIME_SLICE
        parts: list[Records] = []
        left, moves, rule_error = task.games, 0, ""
        while left and (not parts or (time.monotonic() < deadline and moves < _MOST_MOVES)):
            is_batch = plays_in_batches(self._agent) and self._batch and not task.singly
            try:
                if is_batch:
                    games = left[: self._batch]
                    played = self._play_batch_or_retry_singly(games, task.practice)
                else:
                    games = left[:1]
                    played = [self.play_single(games, task.practice)]
            except RuleError as error:
                self._status.end()
                if is_batch:
                    parts += self._play_until_rule_fails(games, task.practice)
                if not parts:
                    raise
                rule_error = str(error)
                break
            parts += played
            moves += sum(len(part.moves) for part in played)
            left = left[len(games) :]
            if task.check == "fixed" and len(parts) in (1, _FEWEST_FIXED_GAMES):
                # The first game may have loaded or compiled, so it does not count.
                seconds = _TIME_SLICE if len(parts) == 1 else _FIXED_SECONDS
                deadline = time.monotonic() + seconds
        shard = make_shard(self._series.labels, task.games.start, parts)
        return shard._replace(
            warning=self._warning, rule_error=rule_error, is_paid=bool(self._agent.pays_per_move)
        )

    def play_single(self, games: range, practice: bool) -> Records:
        arena, agent, status = self._single_arena, self._agent, self._status
        seed = self._start(arena, games, practice)[0]
        game = TimedGame(arena, status, self._series.timeout, self._usage)
        ending = play_game(game, agent, seed)
        if ending.error is not None:
            raise_if_machine_fault(ending.error, self._series)
        played = status.cells, status.moves, status.clock.seconds
        status.clock.stop()
        checksum = checksums(arena.observe(0)[None])[0]
        self._call_on_end(arena, [ending.outcome])
        status.end()
        if self.after_single_game:
            self.after_single_game(arena)
        last, report = (
            self._last_report,
            game_report(agent, self._usage, len(played[1]), self._warn),
        )
        self._last_report = report
        # A `reset` that raised may have left the last game's report in place.
        if ending.error and not game.was_observed and report.transcript == last.transcript:
            report = GameReport(usage=None if report.usage == last.usage else report.usage)
        return one_record(
            ending.outcome, *played, checksum, detail=ending.detail, **report._asdict()
        )

    def play_batch(self, games: range, practice: bool) -> Records:
        arena, agent, status, size = self._batch_arena, self._agent, self._status, len(games)
        assert isinstance(agent, BatchAgent)
        seeds = self._start(arena, games, practice)
        try:
            records = play_batch(arena, agent, seeds, status, self._series.timeout, self._usage)
            self._call_on_end(arena, records.outcome)
        finally:
            status.end()
        if agent.transcript is not None:  # `on_end` wrote it
            self._batch = 0

        def for_each_game(counts: np.ndarray) -> None:
            records.approximations[:] = counts

        read_field(agent, "approximations", for_each_game, self._warn)
        _, transcript, usage = game_report(agent, self._usage, len(records.moves), self._warn)
        others: list[str | None] = [None] * (size - 1)
        return records._replace(
            transcript=[transcript, *others] if transcript else None,
            usage=[usage, *others] if usage else None,
        )

    def _warn(self, warning: str) -> None:
        self._warning = f"{self._series}: {warning}"

    def _call_on_end(self, arena: Arena, outcomes: Iterable[int]) -> None:
        """For the games in the first slots, once their clock has stopped."""
        if self._on_end is not None:
            for slot, outcome in enumerate(outcomes):
                view = arena.observe(slot)
                with self._status.pause_agent_clock(Aside.ON_END, int(outcome)):
                    if warning := call_on_end(self._on_end, view, outcome):
                        self._warn(warning)

    def _play_batch_or_retry_singly(self, games: range, practice: bool) -> list[Records]:
        """If a batch goes wrong, its games are played singly to find the ones at fault."""
        started = time.monotonic()
        try:
            records = self.play_batch(games, practice)
        except PlaySingly:
            self._batch, failure = int(self._agent.transcript is None), ""
        except BaseException as error:
            if stops_the_run(error):
                raise
            failure = one_line(error)
        else:
            allowed = min(_BATCH_SECONDS, (self._series.timeout or np.inf) / 4)
            fits = allowed * len(games) / max(time.monotonic() - started, 1e-6)
            self._batch = int(min(max(fits, 1), 16 * self._batch, max(self._largest_batch, 1)))
            return [records]
        # Or what the failed batch left in `usage` would pass for a total that has stopped growing.
        self._usage.own(len(games), self._warn)
        parts = [self.play_single(range(game, game + 1), practice) for game in games]
        if failure and not any(part.outcome[0] in FAILURES for part in parts):
            self._warning = (
                f"{self._series} failed in a batch but not in its games one by one, so they "
                f"were played that way: {failure}."
            )
        return parts

    def _play_until_rule_fails(self, games: range, practice: bool) -> list[Records]:
        """Those of a failed batch's games that come before the one in which the rule fails."""
        parts = []
        try:
            for game in games:
                parts.append(self.play_single(range(game, game + 1), practice))
        except RuleError:
            self._status.end()
        return parts

    def _start(self, arena: Arena, games: range, practice: bool) -> np.ndarray:
        """Deals the games into the first slots, and returns the agent's seed for each."""
        series = self._series
        numbers = np.arange(games.start, games.stop, dtype=np.int64)
        key = stream_key(series.seed, "practice-board" if practice else "board")
        layouts = series.layouts and series.layouts[games.start : games.stop]
        arena.deal(np.arange(len(games)), key, numbers, layouts)
        first_draw = series.exam.first_draw if series.exam else 0
        seeds = agent_seeds(series.seed, first_draw + numbers, practice)
        self._usage.begin(len(games))
        self._status.clock.limit = series.timeout
        self._status.begin(games, is_first=not self._has_played)
        self._has_played = True
        return seeds

    @cached_property
    def _single_arena(self) -> Arena:
        return self._untimed_if_slow(Arena(self._series.rules))

    @cached_property
    def _largest_batch(self) -> int:
        cells = self._series.rules.cells
        if self._single_arena.is_plain:
            return min(_PLAIN_BATCH_CELLS // cells, _MOST_PLAIN_GAMES)
        return min(_BATCH_CELLS // cells, 4096)

    @cached_property
    def _batch_arena(self) -> Arena:
        size = max(self._largest_batch, _FIRST_BATCH)
        return self._untimed_if_slow(Arena(self._series.rules, size, keep_moves=True))

    def _untimed_if_slow(self, arena: Arena) -> Arena:
        """A compiled move takes less time than pausing the clock would."""
        mechanic = self._series.rules.mechanic
        may_be_slow = arena.is_plain or mechanic.no_guess or mechanic.puzzle or user_parts(mechanic)
        return cast(Arena, UntimedArena(arena, self._status)) if may_be_slow else arena


class SeriesRunners:
    """Builds an agent for each series that it plays. Only the latest few stay open."""

    def __init__(self, series_at: Callable[[int], Series], status: WorkerStatus, keep: int) -> None:
        self._series_at, self._status, self._keep = series_at, status, keep
        self._open: dict[int, tuple[Agent, TaskRunner]] = {}  # the least recently used is first

    def play(self, task: Task) -> Shard:
        if task.check == "fixed":
            agent, runner = self._built(replace(self._series_at(task.series), seed=FIXED_SEED))
            try:
                return runner.play(task)
            finally:
                close_agent(agent)
        if task.series in self._open:
            self._open[task.series] = self._open.pop(task.series)
        else:
            self._close_oldest(leave=self._keep - 1)
            self._open[task.series] = self._built(self._series_at(task.series))
        return self._open[task.series][1].play(task)

    def _built(self, series: Series) -> tuple[Agent, TaskRunner]:
        try:
            agent = call_agent(series.agent.build, series.prepared)
        except MineenvError as error:  # it was built once before, so this is not bad input
            raise_if_machine_fault(error, series)
            raise MineenvError(str(error)) from error
        return agent, TaskRunner(series, agent, self._status)

    def close(self) -> None:
        self._close_oldest(leave=0)

    def _close_oldest(self, leave: int) -> None:
        while len(self._open) > leave:
            close_agent(self._open.pop(next(iter(self._open)))[0])


def play_watched(play: Callable[[Task], Shard], task: Task) -> Shard:
    with watching(Reads(), offline=bool(task.check)) as reads:
        try:
            return play(task)._replace(reads=reads)
        except Offline as error:  # from a constructor or `close`; in a game, it ends that game
            raise MineenvError(f"{error}.") from None
