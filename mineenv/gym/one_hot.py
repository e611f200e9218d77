"""One-hot observations, for convolutional networks."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from mineenv.game.codes import EXPLODED, OTHER_CLUE, WARNING
from mineenv.support.errors import InputError, whole_number

_NO_CODE = -128  # for channels that no cell lights


class OneHotObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observations as float32 (channels, rows, cols). Wraps a single or a vector environment.

    Channel 0 is an exploded mine, 1 a flag, 2 a hidden cell, and 3 + n the clue n. Where mines
    warn, the last channel is a warning. By default there are as many as the mechanic needs;
    `channels` fixes their number, so that several mechanics share one space.
    """

    def __new__(cls, env: Any = None, channels: int | None = None) -> Any:
        return _VectorOneHot(env, channels) if isinstance(env, VectorEnv) else super().__new__(cls)

    def __init__(self, env: gymnasium.Env, channels: int | None = None) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, channels=channels)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._encode = _Encoder(env.observation_space, 2, channels)
        self.observation_space = self._encode.space

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return self._encode(observation)

    def action_masks(self) -> np.ndarray:
        return self.env.get_wrapper_attr("action_masks")()


class _VectorOneHot(VectorWrapper):
    def __init__(self, env: VectorEnv, channels: int | None) -> None:
        super().__init__(env)
        self._encode = _Encoder(env.observation_space, 3, channels)  # its boards' rules may differ
        self.single_observation_space = self._encode.space
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        views, info = self.env.reset(seed=seed, options=options)
        return self._encode(views), info

    def step(self, actions: Any) -> Any:
        views, rewards, terminated, truncated, info = self.env.step(actions)
        for slot in np.flatnonzero(info.get("_final_obs", ())):
            info["final_obs"][slot] = self._encode(info["final_obs"][slot])
        return self._encode(views), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        boards: Any = self.env.unwrapped
        if hasattr(boards, "action_masks"):
            return boards.action_masks()
        return np.stack(boards.call("action_masks"))  # Gymnasium's own vector environments


class _Encoder:
    """`space` is that of one encoded board. `views` has `axes` axes, and ends in rows and cols."""

    def __init__(self, views: gymnasium.Space, axes: int, channels: int | None) -> None:
        if not (isinstance(views, Box) and views.dtype == np.int8 and len(views.shape) == axes):
            raise InputError(
                f"OneHotObservation needs a board's int8 view, but the observations are {views}. "
                "Apply it once, before other observation wrappers."
            )
        highest, warns = int(views.high.max()), bool(views.low.min() == WARNING)
        self._not_for_clues = warns - EXPLODED
        needed = highest + 1 + self._not_for_clues
        channels = needed if channels is None else whole_number("channels", channels, 5, 1024)
        self._highest = min(highest, channels - 1 - self._not_for_clues)
        # Clues that nobody has listed may take any code, and most of them keep to low ones.
        self._may_overflow = self._highest < highest
        if highest != OTHER_CLUE:
            self._check(highest)
        codes = np.full(channels, _NO_CODE, np.int8)
        codes[: self._highest + 1 - EXPLODED] = range(EXPLODED, self._highest + 1)
        if warns:
            codes[-1] = WARNING
        self._codes = codes.reshape(-1, 1, 1)
        self.space = Box(0, 1, (channels, *views.shape[-2:]), np.float32)

    def __call__(self, views: np.ndarray) -> np.ndarray:
        if self._may_overflow:
            self._check(int(views.max()))
        planes = views if views.ndim == 2 else views[..., None, :, :]
        return (planes == self._codes).astype(self.space.dtype)

    def _check(self, code: int) -> None:
        if code > self._highest:
            raise InputError(
                f"These rules have a clue with the code {code}, which has no channel. "
                f"Pass channels={code + 1 + self._not_for_clues} or more."
            )
