"""An agent's seat at a live game."""

import threading
from typing import Any

from mineenv.agent.base import Agent, action_count
from mineenv.agent.streams import game_generator
from mineenv.bench.workers.play import legal_action, why_illegal
from mineenv.errors import InputError, MineenvError
from mineenv.game.seeding import draws, stream_key
from mineenv.plugins.loading import error_with_location
from mineenv.web.catalogue import Catalogue
from mineenv.web.live_game import LiveGame


class AgentSession:
    """The agent thinks without the game's lock, so the person can always take the game back."""

    def __init__(self, game: LiveGame, catalogue: Catalogue) -> None:
        self._game, self._catalogue = game, catalogue
        self._thinking = threading.Lock()
        self._agent: Agent | None = None
        self._left_at: tuple[str, int] | None = None  # who moved last, and the moves made by then
        self._recalls = 0

    def recall(self) -> None:
        """Voids a move that is still being thought about."""
        self._recalls += 1

    def step(self, name: str) -> dict[str, Any]:
        """Makes one move, and says which and why. `stop` is set if the agent cannot go on."""
        name = self._catalogue.agent_name(name)
        if not self._thinking.acquire(blocking=False):
            raise InputError("An agent is still thinking about this game. Wait, or play yourself.")
        try:
            return self._step(name)
        finally:
            self._thinking.release()

    def _step(self, name: str) -> dict[str, Any]:
        game, recalls = self._game, self._recalls
        with game.lock:
            view, moves = game.agents_view(), game.moves
            if game.is_over:
                return _stop("The game is over.")
        is_its_own, self._left_at = self._left_at == (name, moves), None
        try:
            if self._agent is None or not is_its_own:
                self._agent = self._catalogue.agent(name, game.rules)
                seed = draws(stream_key(game.seed, "agent"), moves).flat[0]
                self._agent.reset(game.rules, game_generator(seed))
            answer = self._agent.act(view)
        except MineenvError as error:
            return _stop(f"{name} cannot play. {error}")
        except BaseException as error:  # Ctrl-C goes to the main thread, and never to this one
            return _stop(f"{name} failed with {error_with_location(error)}.")
        actions = action_count(self._agent, game.rules)
        action, reason = legal_action(answer, actions), str(self._agent.reason)
        if answer is None:
            return _stop(f"{name} resigns. {reason}")
        if action is None:
            return _stop(f"{name} made no legal move. {why_illegal(answer, actions)}")
        with game.lock:
            if game.moves != moves or recalls != self._recalls:
                return _stop("You took the game back.")
            if not game.play_for_agent(action):
                return _stop(f"{name} made a move that changes nothing.")
            self._left_at = name, game.moves
        cell = action % game.rules.cells
        did = f"{'Opens' if cell == action else 'Flags'} {divmod(cell, game.rules.cols)}."
        return {"cell": cell, "said": f"{did} {reason}".strip(), "stop": False}


def _stop(why: str) -> dict[str, Any]:
    return {"cell": None, "said": why, "stop": True}
