"""Plays dealt games for the runner: one through the agent loop, or a batch through `act_batch`."""

import numpy as np

from mineenv.agent.base import BatchAgent, action_count
from mineenv.agent.loop import Ending, why_stalled
from mineenv.agent.streams import Streams, first_words
from mineenv.arena.arena import Arena
from mineenv.bench.workers.status import WorkerStatus
from mineenv.game.codes import ERROR, NO_MOVE, PLAYING, STALLED, TIMEOUT
from mineenv.storage.shard import Records


class TimedGame:
    """The game in slot 0. Each move goes into the worker's status, where it outlives a crash."""

    def __init__(self, arena: Arena, status: WorkerStatus, timeout: float | None) -> None:
        self._arena, self._status, self._timeout = arena, status, timeout
        self.rules = arena.rules
        self.ending: Ending | None = None
        self._record(None)

    def observe(self) -> np.ndarray:
        return self._arena.observe(0)

    def play(self, choice: int | Ending) -> None:
        is_late = self._timeout is not None and self._status.seconds > self._timeout
        if is_late and not (isinstance(choice, Ending) and choice.outcome == ERROR):
            self.ending = Ending(TIMEOUT, f"The game took more than {self._timeout:g} s.")
        elif isinstance(choice, Ending):
            self.ending = choice
        else:
            self._arena.move(0, choice)
            self._record(choice)

    def _record(self, action: int | None) -> None:
        now = self._arena.status(0)
        self._status.record_progress(now.opened, action)
        if now.outcome != PLAYING:
            detail = why_stalled(now.clicks) if now.outcome == STALLED else None
            self.ending = Ending(now.outcome, detail)


def play_batch(arena: Arena, agent: BatchAgent, seeds: np.ndarray, status: WorkerStatus) -> Records:
    """Plays the games that were started in the first slots. Any fault of the agent raises."""
    size = len(seeds)
    slots = np.arange(size)
    actions = action_count(agent, arena.rules)
    agent.reset_batch(arena.rules, Streams(first_words(seeds)))
    live = arena.playing(slots)
    while len(live):
        answer = np.asarray(agent.act_batch(arena.observe(live), live.copy()))
        if answer.ndim not in (1, 2) or len(answer) != len(live) or answer.dtype.kind not in "iu":
            raise ValueError(f"act_batch gave {answer.dtype} {answer.shape} for {len(live)} games")
        if answer.min() < NO_MOVE or answer.max() >= actions:
            raise ValueError("act_batch gave an action that is off the board")
        plans = np.ascontiguousarray(answer.reshape(len(live), -1), np.int64)
        if (resigning := plans[:, 0] == NO_MOVE).any():
            arena.resign(live[resigning])
        arena.move(live, plans)
        live = arena.playing(live)
    final = arena.status(slots)
    return Records(
        outcome=final.outcome,
        opened=final.opened,
        clicks=final.clicks,
        approximations=np.broadcast_to(agent.approximations, size).astype(np.int32),
        seconds=np.full(size, status.seconds / size),
        moves=arena.moves(slots),
    )
