"""Lets agents make moves in a live game, one at a time."""

import threading
from typing import Any

import numpy as np

from mineenv.agent.base import Agent, action_count
from mineenv.agent.lifecycle import call_on_end, close_agent, find_hook
from mineenv.agent.loop import Ending, ask_for_move, reset_agent
from mineenv.agent.streams import agent_seeds
from mineenv.errors import InputError, MineenvError
from mineenv.game.codes import OUTCOMES, RESIGNED
from mineenv.notices import tell
from mineenv.plugins.loading import error_with_location
from mineenv.web.catalogue import Catalogue
from mineenv.web.live_game import LiveGame


class AgentSession:
    """The agent thinks without the game's lock, so the person can always take the game back."""

    def __init__(self, game: LiveGame, catalogue: Catalogue) -> None:
        self._game, self._catalogue = game, catalogue
        self._thinking = threading.Lock()
        self._agent: Agent | None = None
        self._last_mover: tuple[str, int] | None = (
            None  # who moved last, and the moves made by then
        )
        self._cancellations = 0
        self._closed = False

    def cancel_move(self) -> None:
        """Discards a move that is still being thought about."""
        self._cancellations += 1

    def step(self, name: str) -> dict[str, Any]:
        """Makes one move, and says which and why. `stop` is set if the agent cannot go on."""
        name = self._catalogue.agent_name(name)
        if not self._thinking.acquire(blocking=False):
            raise InputError("An agent is still thinking about this game. Wait, or play yourself.")
        try:
            return self._step(name)
        finally:
            self._thinking.release()
            if self._closed:
                self.close()

    def close(self) -> None:
        """Closes the agent now or, if it is thinking, when it has answered."""
        self._closed = True
        if self._thinking.acquire(blocking=False):
            try:
                self._close_agent()
            finally:
                self._thinking.release()

    def _step(self, name: str) -> dict[str, Any]:
        game, cancellations = self._game, self._cancellations
        with game.lock:
            view, moves = game.agents_view(), game.moves
            if game.is_over:
                return _stop("The game is over.")
        continues, self._last_mover = self._last_mover == (name, moves), None
        try:
            return self._move(name, continues, view, moves, cancellations)
        except BaseException as error:  # Ctrl-C goes to the main thread, and never to this one
            return _stop(_why_failed(name, error))

    def _move(
        self, name: str, continues: bool, view: np.ndarray, moves: int, cancellations: int
    ) -> dict[str, Any]:
        game, failure = self._game, None
        if self._agent is None or not continues:
            self._close_agent()
            self._agent = self._catalogue.agent(name, game.rules)
            failure = reset_agent(self._agent, game.rules, agent_seeds(game.seed, moves).flat[0])
        agent = self._agent
        action = failure or ask_for_move(agent.act, view, action_count(agent, game.rules))
        reason = str(agent.reason)
        if isinstance(action, Ending):
            _call_on_end(agent, view, action.outcome)
            if action.error:
                return _stop(_why_failed(name, action.error))
            if action.outcome == RESIGNED:
                return _stop(f"{name} resigns. {reason}")
            return _stop(f"{name} made no legal move. {action.detail}")
        with game.lock:
            if game.moves != moves or cancellations != self._cancellations:
                return _stop("You took the game back.")
            if not game.play_for_agent(action):
                return _stop(f"{name} made a move that changes nothing.")
            self._last_mover = name, game.moves
            is_over, view, outcome = game.is_over, game.agents_view(), game.outcome
        if is_over:
            _call_on_end(agent, view, OUTCOMES.index(outcome))
        cell = action % game.rules.cells
        did = f"{'Opens' if cell == action else 'Flags'} {divmod(cell, game.rules.cols)}."
        return {"cell": cell, "said": f"{did} {reason}".strip(), "stop": False}

    def _close_agent(self) -> None:
        """One with `concurrency` is a copy, and shares its client with the catalogue's original."""
        agent, self._agent = self._agent, None
        if agent is not None and not agent.concurrency:
            close_agent(agent)


def _call_on_end(agent: Agent, view: np.ndarray, outcome: int) -> None:
    on_end = find_hook(agent, "on_end")
    if on_end and (warning := call_on_end(on_end, view, outcome)):
        tell(f"{type(agent).__name__}: {warning}")


def _why_failed(name: str, error: BaseException) -> str:
    if isinstance(error, MineenvError):
        return f"{name} cannot play. {error}"
    return f"{name} failed with {error_with_location(error)}."


def _stop(why: str) -> dict[str, Any]:
    return {"cell": None, "said": why, "stop": True}
