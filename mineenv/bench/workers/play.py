"""The game loops: one game through `act`, or a batch through `act_batch`."""

import json
import operator
import reprlib
import traceback
from typing import Any

import numpy as np

from mineenv.agent.base import Agent, BatchAgent, action_count
from mineenv.agent.streams import Streams, first_words, game_generator
from mineenv.arena.arena import Arena
from mineenv.bench.workers.status import WorkerStatus
from mineenv.errors import InputError, MineenvError
from mineenv.game.codes import ERROR, ILLEGAL, NO_MOVE, PLAYING, RESIGNED, STALLED, TIMEOUT
from mineenv.storage.shard import Records, one_record

_DETAIL_LENGTH = 4000


def stops_the_run(error: BaseException) -> bool:
    """An agent that misuses the library has failed; any other MineenvError is not its fault."""
    return isinstance(error, MineenvError | KeyboardInterrupt) and not isinstance(error, InputError)


def play_one(
    arena: Arena, agent: Agent, seed: np.uint64, pulse: WorkerStatus, timeout: float | None
) -> Records:
    """Plays the game that was started in slot 0. Whatever the agent does wrong ends it."""
    status = arena.status(0)
    actions = action_count(agent, arena.rules)
    outcome, detail, notes = PLAYING, None, {}
    pulse.note(status.opened)
    try:
        agent.reset(arena.rules, game_generator(seed))
        while (outcome := status.outcome) == PLAYING:
            answer = agent.act(arena.observe(0))
            action = legal_action(answer, actions)
            if timeout is not None and pulse.seconds > timeout:
                outcome, detail = TIMEOUT, overdue(timeout)
                break
            if action is None:
                outcome = RESIGNED if answer is None else ILLEGAL
                detail = None if answer is None else why_illegal(answer, actions)
                break
            arena.move(0, action)
            status = arena.status(0)
            pulse.note(status.opened, action)
        notes = _notes(agent)
    except BaseException as error:  # sys.exit and asyncio's cancellations are no Exceptions
        if stops_the_run(error):
            raise
        outcome, detail = ERROR, _traceback(error)
    if outcome == STALLED:
        detail = f"It made {len(pulse.moves):,} moves, the most allowed, and did not finish."
    return one_record(outcome, pulse.opened, pulse.moves, pulse.seconds, detail=detail, **notes)


def play_batch(arena: Arena, agent: BatchAgent, seeds: np.ndarray, pulse: WorkerStatus) -> Records:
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
    status = arena.status(slots)
    return Records(
        outcome=status.outcome,
        opened=status.opened,
        clicks=status.clicks,
        approximations=np.broadcast_to(agent.approximations, size).astype(np.int32),
        seconds=np.full(size, pulse.seconds / size),
        moves=arena.moves(slots),
    )


def legal_action(answer: Any, actions: int) -> int | None:
    if isinstance(answer, bool | np.bool_):
        return None
    try:
        action = operator.index(answer)
    except TypeError:
        return None
    return action if 0 <= action < actions else None


def why_illegal(answer: Any, actions: int) -> str:
    shown = repr(answer[:200]) if isinstance(answer, str) else reprlib.repr(answer)
    return f"It answered {shown}. An action is a whole number from 0 to {actions - 1}, or None."


def overdue(timeout: float) -> str:
    return f"The game took more than {timeout:g} s."


def _notes(agent: Agent) -> dict[str, Any]:
    usage = {str(key): operator.index(count) for key, count in (agent.usage or {}).items()}
    return {
        "approximations": int(np.sum(agent.approximations)) if np.any(agent.approximations) else 0,
        "transcript": None if agent.transcript is None else json.dumps(agent.transcript),
        "usage": json.dumps(usage) if usage else None,
    }


def _traceback(error: BaseException) -> str:
    ours = error.__traceback__
    lines = traceback.format_exception(type(error), error, ours and ours.tb_next)
    return "".join(lines).rstrip()[-_DETAIL_LENGTH:]
