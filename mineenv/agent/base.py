"""The classes that agents subclass. See docs/guides/agents.md."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mineenv.agent.hooks import OptionalHooks
from mineenv.game.rules import Rules

if TYPE_CHECKING:
    from mineenv.agent.streams import Streams


class Agent(OptionalHooks):
    """A player. Its constructor's keywords are its options, and only `act` is required.

    One instance plays many games, so `reset` must clear whatever a game leaves behind.
    """

    rules: Rules
    rng: np.random.Generator

    def reset(self, rules: Rules, rng: np.random.Generator) -> None:
        """Runs before each game. Take all randomness from `rng`."""
        self.rules = rules
        self.rng = rng

    def act(self, observation: np.ndarray) -> int | None:
        """The action for this int8 (rows, cols) view: `row * cols + col`, or None to resign."""
        raise NotImplementedError("define act(self, observation)")


class BatchAgent(Agent):
    """An agent that moves in many games at once. It gets `reset` and `act` for free."""

    streams: "Streams"

    def reset_batch(self, rules: Rules, streams: "Streams") -> None:
        """Runs before each batch of `len(streams)` games. Take all randomness from `streams`."""
        self.rules = rules
        self.streams = streams

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        """An integer action for each view in (n, rows, cols); `games` numbers them, ascending.

        -1 resigns. Rows of an (n, k) answer are plans: their moves are played in order up to a -1,
        skipping cells that an earlier move of the plan opened.
        """
        raise NotImplementedError("define act_batch(self, observations, games)")

    def reset(self, rules: Rules, rng: np.random.Generator) -> None:
        from mineenv.agent.streams import Streams

        super().reset(rules, rng)
        self.__plan: list[Any] = []
        self.reset_batch(rules, Streams(np.array([rng.bit_generator.random_raw()], np.uint64)))

    def act(self, observation: np.ndarray) -> int | None:
        return self._next_planned_move(observation, observation)

    def _next_planned_move(self, observation: np.ndarray, view: np.ndarray) -> int | None:
        """`view` tells which cells are open, which a wrapper's `observation` may not."""
        while self.__plan:
            action = self.__plan.pop()
            if action == -1:
                break
            if not 0 <= action < view.size or view.item(action) < 0:
                return action
        answer = np.asarray(self.act_batch(observation[None], np.zeros(1, np.int64)))
        if answer.ndim not in (1, 2) or len(answer) != 1 or answer.size == 0:
            raise ValueError(f"act_batch gave shape {answer.shape} for 1 game, not (1,) or (1, k)")
        self.__plan = answer.ravel().tolist()[::-1]
        action = self.__plan.pop()
        return None if action == -1 else action


def action_count(agent: Agent, rules: Rules) -> int:
    return rules.cells * (2 if agent.uses_flags else 1)


def plays_in_batches(agent: Agent) -> bool:
    """A subclass that overrides `act` or `reset` expects them to be called."""
    cls = type(agent)
    return cls.act is BatchAgent.act and cls.reset is BatchAgent.reset
