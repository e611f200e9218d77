"""One-hot observations, for convolutional networks."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from mineenv.game.codes import EXPLODED, WARNING
from mineenv.support.errors import InputError


class OneHotObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observations as float32 (channels, rows, cols). Wraps a single or a vector environment.

    Channel 0 is an exploded mine, 1 a flag, 2 a hidden cell, and 3 + n the clue n. Where mines
    warn, one more channel at the end is a warning.
    """

    def __new__(cls, env: Any = None) -> Any:
        return _VectorOneHot(env) if isinstance(env, VectorEnv) else super().__new__(cls)

    def __init__(self, env: gymnasium.Env) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._values, self.observation_space = _channels(env.observation_space)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return _one_hot(observation, self._values)

    def action_masks(self) -> np.ndarray:
        return self.env.get_wrapper_attr("action_masks")()


class _VectorOneHot(VectorWrapper):
    def __init__(self, env: VectorEnv) -> None:
        super().__init__(env)
        self._values, self.single_observation_space = _channels(env.single_observation_space)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        views, info = self.env.reset(seed=seed, options=options)
        return _one_hot(views, self._values), info

    def step(self, actions: Any) -> Any:
        views, rewards, terminated, truncated, info = self.env.step(actions)
        for slot in np.flatnonzero(info.get("_final_obs", ())):
            info["final_obs"][slot] = _one_hot(info["final_obs"][slot], self._values)
        return _one_hot(views, self._values), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        boards: Any = self.env.unwrapped
        if hasattr(boards, "action_masks"):
            return boards.action_masks()
        return np.stack(boards.call("action_masks"))  # Gymnasium's own vector environments


def _channels(space: gymnasium.Space) -> tuple[np.ndarray, Box]:
    """The value that each channel stands for, and the space of one encoded board."""
    if not (isinstance(space, Box) and space.dtype == np.int8 and len(space.shape) == 2):
        raise InputError(
            f"OneHotObservation needs a board's int8 view, but the observations are {space}. "
            "Apply it once, before other observation wrappers."
        )
    warning = [WARNING] if space.low.min() == WARNING else []
    codes = [*range(EXPLODED, int(space.high.max()) + 1), *warning]
    values = np.array(codes, np.int8).reshape(-1, 1, 1)
    return values, Box(0, 1, (len(values), *space.shape), np.float32)


def _one_hot(views: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (views[..., None, :, :] == values).astype(np.float32)
