"""Plays dealt games for the runner: one through the agent loop, or a batch through `act_batch`."""

from typing import Any

import numpy as np

from mineenv.agent.base import BatchAgent, action_count
from mineenv.agent.lifecycle import call_agent
from mineenv.agent.loop import Ending, why_stalled
from mineenv.agent.streams import Streams, first_words
from mineenv.agent.usage import UsageMeter
from mineenv.arena.arena import Arena
from mineenv.bench.workers.status import Aside, WorkerStatus
from mineenv.game.codes import ERROR, NO_MOVE, PLAYING, STALLED, TIMEOUT
from mineenv.storage.shard import Records, checksums


class PlaySingly(Exception):
    """The batch's games must be played one by one, though the agent did nothing wrong."""


class UntimedArena:
    """For a mechanic that may be slow: the arena's time is not the agent's."""

    def __init__(self, arena: Arena, status: WorkerStatus) -> None:
        self._arena, self._status, self.rules = arena, status, arena.rules

    def __getattr__(self, name: str) -> Any:
        def untimed(*arguments: Any) -> Any:
            with self._status.pause_agent_clock(Aside.MECHANIC):
                return getattr(self._arena, name)(*arguments)

        return untimed if name in ("deal", "move", "observe") else getattr(self._arena, name)


class TimedGame:
    """The game in slot 0. Each move goes into the worker's status, where it outlives a crash."""

    def __init__(
        self, arena: Arena, status: WorkerStatus, timeout: float | None, usage: UsageMeter
    ) -> None:
        self._arena, self._status, self._timeout, self._usage = arena, status, timeout, usage
        self._has_moved = False
        self.rules = arena.rules
        self.ending: Ending | None = None
        self.was_observed = False
        self._record(None)

    def observe(self) -> np.ndarray:
        if not self.was_observed:
            self.was_observed = True
            self._usage.after_reset()
        return self._arena.observe(0)

    def play(self, choice: int | Ending) -> None:
        if not self._has_moved:
            self._has_moved = True
            self._usage.after_first_move()
        timeout = self._timeout
        has_raised = isinstance(choice, Ending) and choice.outcome in (ERROR, TIMEOUT)
        if timeout is not None and self._status.clock.seconds > timeout and not has_raised:
            self.ending = Ending(TIMEOUT, self._status.why_late(timeout))
        elif isinstance(choice, Ending):
            self.ending = choice
        else:
            self._arena.move(0, choice)
            self._record(choice)

    def _record(self, action: int | None) -> None:
        now = self._arena.status(0)
        self._status.record_progress(now.opened, now.safe, now.unlisted, action)
        if now.outcome != PLAYING:
            detail = why_stalled(now.clicks) if now.outcome == STALLED else None
            self.ending = Ending(now.outcome, detail)


def play_batch(
    arena: Arena,
    agent: BatchAgent,
    seeds: np.ndarray,
    status: WorkerStatus,
    timeout: float | None,
    usage: UsageMeter,
) -> Records:
    """Plays the games that were started in the first slots. Any fault of the agent raises."""
    size = len(seeds)
    slots = np.arange(size)
    call_agent(agent.reset_batch, arena.rules, Streams(first_words(seeds)))
    actions = action_count(agent, arena.rules)  # after reset: the rules may call for flags
    usage.after_reset()
    live, is_first_move = arena.playing(slots), True
    while len(live):
        answer = np.asarray(call_agent(agent.act_batch, arena.observe(live), live.copy()))
        if is_first_move:
            is_first_move = False
            usage.after_first_move()
        # Any one game may have taken all of the batch's time, and a transcript tells of one game.
        if status.clock.seconds > (timeout or np.inf) or agent.transcript is not None:
            raise PlaySingly
        if answer.ndim not in (1, 2) or len(answer) != len(live) or answer.dtype.kind not in "iu":
            raise ValueError(f"act_batch gave {answer.dtype} {answer.shape} for {len(live)} games")
        if answer.min() < NO_MOVE or answer.max() >= actions:
            raise ValueError("act_batch gave an action that is off the board")
        plans = np.ascontiguousarray(answer.reshape(len(live), -1), np.int64)
        if (resigning := plans[:, 0] == NO_MOVE).any():
            arena.resign(live[resigning])
        arena.move(live, plans)
        live = arena.playing(live)
    status.clock.stop()
    final = arena.status(slots)
    return Records(
        outcome=final.outcome,
        opened=final.opened,
        safe=final.safe,
        unlisted=final.unlisted,
        checksum=checksums(arena.observe(slots)),
        clicks=final.clicks,
        approximations=np.zeros(size, np.int32),
        seconds=np.full(size, status.clock.seconds / size),
        moves=arena.moves(slots),
    )
