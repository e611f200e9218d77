"""The loop that plays one agent through one game, move by move."""

import operator
import reprlib
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from mineenv.agent.base import Agent, action_count
from mineenv.agent.lifecycle import call_agent, stops_the_run
from mineenv.agent.streams import game_generator
from mineenv.game.codes import ERROR, ILLEGAL, OUTCOMES, RESIGNED
from mineenv.game.rules import Rules
from mineenv.support.errors import match_name

_DETAIL_LENGTH = 4000
_BOOLEANS = (bool, np.bool_)


class Forfeit(Exception):
    """Raised by an agent: its game ends as "illegal", "error" or "timeout", and keeps `detail`."""

    def __init__(self, outcome: str, detail: str) -> None:
        self.outcome = match_name("outcome of a forfeit", outcome, ("illegal", "error", "timeout"))
        self.detail = str(detail)
        super().__init__(outcome, detail)


class Ending(NamedTuple):
    outcome: int
    detail: str | None = None
    error: BaseException | None = None  # what the agent raised


class Game(Protocol):
    """A game that has been dealt: in the runner's arena, or in a Gymnasium environment."""

    rules: Rules
    ending: Ending | None  # None while it goes on

    def observe(self) -> Any: ...

    def play(self, choice: int | Ending) -> None:
        """Makes the agent's move, or takes the ending that it brought about."""


def play_game(
    game: Game, agent: Agent, seed: np.uint64, act: Callable[[Any], Any] | None = None
) -> Ending:
    """Whatever the agent does wrong ends the game. A fault of the game itself is raised."""
    if failure := reset_agent(agent, game.rules, seed):
        return failure
    actions = action_count(agent, game.rules)  # after reset, where the rules may call for flags
    while game.ending is None:
        game.play(ask_for_move(act or agent.act, game.observe(), actions))
    return game.ending


def reset_agent(agent: Agent, rules: Rules, seed: np.uint64) -> Ending | None:
    try:
        call_agent(agent.reset, rules, game_generator(seed))
    except BaseException as error:  # sys.exit and asyncio's cancellations are no Exceptions
        return error_ending(error)
    return None


def ask_for_move(act: Callable[[Any], Any], observation: Any, actions: int) -> int | Ending:
    """A legal action, or else how the agent has ended the game."""
    try:
        answer = call_agent(act, observation)
        if answer is None:
            return Ending(RESIGNED)
        action = _legal_action(answer, actions)
        return Ending(ILLEGAL, _why_illegal(answer, actions)) if action is None else action
    except BaseException as error:
        return error_ending(error)


def error_ending(error: BaseException) -> Ending:
    """Raises the error again if it is not the agent's fault."""
    if stops_the_run(error):
        raise error
    if isinstance(error, Forfeit):
        return Ending(OUTCOMES.index(error.outcome), error.detail[:_DETAIL_LENGTH])
    theirs = error.__traceback__
    while theirs and theirs.tb_frame.f_globals.get("__name__") in (__name__, call_agent.__module__):
        theirs = theirs.tb_next
    lines = traceback.format_exception(type(error), error, theirs)
    return Ending(ERROR, "".join(lines).rstrip()[-_DETAIL_LENGTH:], error)


def why_stalled(moves: int) -> str:
    return f"It made {moves:,} moves, the most allowed, and did not finish."


def _legal_action(answer: Any, actions: int) -> int | None:
    if isinstance(answer, _BOOLEANS):
        return None
    try:
        action = operator.index(answer)
    except TypeError:
        return None
    return action if 0 <= action < actions else None


def _why_illegal(answer: Any, actions: int) -> str:
    shown = repr(answer[:200]) if isinstance(answer, str) else reprlib.repr(answer)
    return f"It answered {shown}. An action is a whole number from 0 to {actions - 1}, or None."
