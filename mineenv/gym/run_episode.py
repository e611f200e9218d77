"""`mineenv.run_episode`: one agent, one game, through a Gymnasium environment."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from mineenv.agent.base import Agent, BatchAgent, plays_in_batches
from mineenv.agent.lifecycle import call_on_end, call_prepare, close_agent, find_hook, in_event_loop
from mineenv.agent.loop import Ending, play_game, why_stalled
from mineenv.agent.registry import resolve_agent
from mineenv.agent.streams import agent_seeds
from mineenv.game.codes import OUTCOMES, PLAYING, STALLED
from mineenv.game.rules import Rules
from mineenv.gym.env import MinesweeperEnv
from mineenv.gym.options import LAST_GAME
from mineenv.support.errors import InputError, whole_number
from mineenv.support.notices import tell


@dataclass(frozen=True)
class EpisodeResult:
    """The fields mean what the columns of the same names do in a stored run."""

    outcome: str
    progress: float
    moves: list[int]
    detail: str | None = None


def run_episode(
    env: gymnasium.Env, agent: Agent | type[Agent] | str, seed: int = 0, game: int = 0
) -> EpisodeResult:
    """Plays game number `game` of a run with this seed, through `env.reset` and `env.step`.

    `env` may be wrapped, and the agent sees what the wrappers give. An agent that is given as a
    class or a spec is built for this one game, and closed. An instance is left open.
    """
    if isinstance(env, gymnasium.vector.VectorEnv):
        raise InputError(
            "run_episode plays one game, and this is a vector environment. Pass one from "
            "gym.make, or play many games with mineenv.evaluate."
        )
    if not isinstance(base := getattr(env, "unwrapped", None), MinesweeperEnv):
        raise InputError(
            f"{env!r:.80} is no mineenv environment. Pass gym.make('mineenv/Minesweeper-v0')."
        )
    if in_event_loop():
        thread = ThreadPoolExecutor(1)
        try:
            return thread.submit(run_episode, env, agent, seed, game).result()
        finally:
            thread.shutdown(wait=False)
    seed, game = whole_number("The seed", seed, 0), whole_number("The game", game, 0, LAST_GAME)
    if isinstance(agent, Agent):
        return _play(env, base, agent, seed, game)
    built = resolve_agent(agent).build()
    try:
        return _play(env, base, built, seed, game)
    finally:
        close_agent(built)


def _play(
    env: gymnasium.Env, base: MinesweeperEnv, agent: Agent, seed: int, number: int
) -> EpisodeResult:
    name, rules = type(agent).__name__, base.rules
    _prepare(agent, rules, name)
    if agent.uses_flags and not base._episodes.flags:
        raise InputError(f"{name} uses flags, and this environment has none. Pass flags=True.")
    game = _EnvGame(env, base, seed, number)

    def act(observation: Any) -> int | None:
        if isinstance(agent, BatchAgent) and plays_in_batches(agent):
            return agent._next_planned_move(observation, base._view())
        return agent.act(observation)

    ending = play_game(game, agent, agent_seeds(seed, np.array([number]))[0], act)
    progress = base._status().progress
    on_end = find_hook(agent, "on_end")
    if on_end and (warning := call_on_end(on_end, game.observe(), ending.outcome)):
        tell(f"{name}: {warning}")
    return EpisodeResult(OUTCOMES[ending.outcome], progress, game.moves, ending.detail)


def _prepare(agent: Agent, rules: Rules, name: str) -> None:
    """Preparing may be slow or paid for, so it is not repeated for the same environment."""
    if vars(agent).get("_prepared_for_rules") is not rules:
        agent.prepared = call_prepare(agent, rules, name)
        vars(agent)["_prepared_for_rules"] = rules


class _EnvGame:
    """An episode as the agent loop sees it. `base` is `env` without its wrappers."""

    def __init__(self, env: gymnasium.Env, base: MinesweeperEnv, seed: int, number: int) -> None:
        self._env, self._base, self.rules = env, base, base.rules
        self.moves: list[int] = []
        with base._episodes.keeping_place():  # or training would go on with the run's next games
            self._observation, _ = env.reset(seed=seed, options={"game": number})
        self.ending = self._ending(episode_ended=False)  # a given start may have won already

    def observe(self) -> Any:
        return self._observation

    def play(self, choice: int | Ending) -> None:
        if isinstance(choice, Ending):
            self.ending = choice
            return
        self._observation, _, terminated, truncated, _ = self._env.step(choice)
        self.moves.append(choice)
        self.ending = self._ending(terminated or truncated)

    def _ending(self, episode_ended: bool) -> Ending | None:
        outcome = self._base._status().outcome
        if outcome == STALLED or (outcome == PLAYING and episode_ended):
            return Ending(STALLED, why_stalled(len(self.moves)))
        return None if outcome == PLAYING else Ending(outcome)
