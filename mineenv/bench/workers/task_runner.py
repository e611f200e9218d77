"""Plays a task of one series in this process, for about one time slice."""

import time
from functools import cached_property

import numpy as np

from mineenv.agent.base import Agent, BatchAgent, plays_in_batches
from mineenv.arena.arena import Arena
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.play import play_batch, play_one, stops_the_run
from mineenv.bench.workers.status import WorkerStatus
from mineenv.errors import MineenvError, one_line
from mineenv.game.codes import FAILURES
from mineenv.game.seeding import draws, stream_key
from mineenv.storage.shard import Records, Shard, make_shard

_TIME_SLICE = 2.0  # seconds after which a task hands in what it has
_MOST_MOVES = 1 << 19  # or after this many moves, which bounds the memory that packing them takes
_BATCH_CELLS = 1 << 17  # a batch's state should stay in the processor's cache
_BATCH_SECONDS = 0.5
_FIRST_BATCH = 4


class TaskRunner:
    def __init__(self, series: Series, agent: Agent, pulse: WorkerStatus) -> None:
        self._series, self._agent, self._pulse = series, agent, pulse
        self._largest_batch = min(_BATCH_CELLS // series.rules.cells, 4096)
        self._batch = _FIRST_BATCH
        self._warning = ""

    def play(self, task: Task) -> Shard:
        """Plays the task's first games, or all of them, and at least one."""
        deadline = time.monotonic() + _TIME_SLICE
        parts: list[Records] = []
        left, moves = task.games, 0
        while left and (not parts or (time.monotonic() < deadline and moves < _MOST_MOVES)):
            if plays_in_batches(self._agent) and not task.singly:
                games = left[: self._batch]
                played = self._together(games, task.practice)
            else:
                games = left[:1]
                played = [self.alone(games, task.practice)]
            parts += played
            moves += sum(len(part.moves) for part in played)
            left = left[len(games) :]
        rules = self._series.rules
        shard = make_shard(self._series.labels, rules.cells - rules.mines, task.games.start, parts)
        return shard._replace(warning=self._warning)

    def alone(self, game: range, practice: bool) -> Records:
        seed = self._start(self._single_arena, game, practice)[0]
        records = play_one(self._single_arena, self._agent, seed, self._pulse, self._series.timeout)
        self._pulse.end()
        return records

    def together(self, games: range, practice: bool) -> Records:
        assert isinstance(self._agent, BatchAgent)
        seeds = self._start(self._batch_arena, games, practice)
        try:
            return play_batch(self._batch_arena, self._agent, seeds, self._pulse)
        finally:
            self._pulse.end()

    def _together(self, games: range, practice: bool) -> list[Records]:
        """If a batch goes wrong, its games are played singly to find the ones at fault."""
        try:
            records = self.together(games, practice)
        except BaseException as error:
            if stops_the_run(error):
                raise
            parts = [self.alone(range(game, game + 1), practice) for game in games]
            if not any(part.outcome[0] in FAILURES for part in parts):
                self._warning = (
                    f"{self._series} failed in a batch but not in its games one by one, so they "
                    f"were played that way: {one_line(error)}."
                )
            return parts
        allowed = min(_BATCH_SECONDS, (self._series.timeout or np.inf) / 4)
        fits = allowed * len(games) / max(float(records.seconds.sum()), 1e-6)
        self._batch = int(max(1, min(fits, 16 * self._batch, self._largest_batch)))
        return [records]

    def _start(self, arena: Arena, games: range, practice: bool) -> np.ndarray:
        """Deals the games into the first slots, and returns the agent's seed for each."""
        series = self._series
        numbers = np.arange(games.start, games.stop, dtype=np.int64)
        key = stream_key(series.seed, "practice-board" if practice else "board")
        layouts = series.layouts and series.layouts[games.start : games.stop]
        arena.deal(np.arange(len(games)), key, numbers, layouts)
        seeds = draws(stream_key(series.seed, "practice-agent" if practice else "agent"), numbers)
        self._pulse.begin(games)
        return seeds

    @cached_property
    def _single_arena(self) -> Arena:
        return Arena(self._series.rules)

    @cached_property
    def _batch_arena(self) -> Arena:
        return Arena(self._series.rules, max(self._largest_batch, _FIRST_BATCH), keep_moves=True)


def build_task_runner(series: Series, pulse: WorkerStatus) -> TaskRunner:
    try:
        return TaskRunner(series, series.entrant.build(series.prepared), pulse)
    except MineenvError as error:  # it was built once before, so this is not bad input
        raise MineenvError(str(error)) from error
