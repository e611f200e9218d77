"""The native vector environment: every board moves in one compiled call."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mineenv.arena.arena import Status
from mineenv.game.board import Board
from mineenv.game.codes import NO_MOVE, PLAYING, STALLED, WON
from mineenv.game.mechanic.mechanic import with_turbo
from mineenv.game.pickling import OwnsArrays
from mineenv.gym.env import NOT_RESET, MinesweeperEnv
from mineenv.gym.episodes import Episodes, checked_seed, implied_seed
from mineenv.gym.rendering import checked_mode, render
from mineenv.gym.spaces import checked_action, view_space
from mineenv.support.errors import InputError, match_name, whole_number

Info = dict[str, Any]


class MinesweeperVectorEnv(OwnsArrays, VectorEnv):
    """`num_envs` copies of `MinesweeperEnv`, equal step for step to a `SyncVectorEnv` of them."""

    metadata = {**MinesweeperEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        board: str | Board | None = None,
        mechanic: Any = "vanilla",
        first_click: str | None = None,
        flags: bool | None = None,
        reward: str = "progress",
        render_mode: str | None = None,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        turbo: bool = False,
        max_episode_steps: int | None = None,
        judge: bool = False,
    ) -> None:
        mechanic = with_turbo(mechanic, turbo)
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self.render_mode = checked_mode(render_mode)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._episodes = Episodes(self.num_envs, board, mechanic, first_click, flags, reward, judge)
        self.rules = self._episodes.rules
        self.single_observation_space = view_space(self.rules)
        self.single_action_space = gymnasium.spaces.Discrete(self._episodes.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._previous_return = np.zeros(self.num_envs, np.int32)
        self._due = np.zeros(self.num_envs, bool)  # boards that the next step resets
        self._everyone = np.ones(self.num_envs, bool)
        self._started = False
        if max_episode_steps is not None:
            max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self.max_episode_steps = max_episode_steps
        self._steps = np.zeros(self.num_envs, np.int64)  # counted only under that limit

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, Info]:
        chosen = np.ones(self.num_envs, bool)
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            chosen = self._checked_mask(options.pop("reset_mask"))
        seeds = self._seed_each(seed)
        slots = np.flatnonzero(chosen)
        super().reset(seed=seeds[0])
        if seed is None:
            seeds = self._seed_each(implied_seed(self, self._episodes))
        self._started = False
        self._episodes.reset(slots, [seeds[slot] for slot in slots], options)
        self._started = True
        self._previous_return[slots] = self._steps[slots] = 0
        self._due[slots] = False
        views = self._observe()
        return views, self._info_of(chosen, views)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        self._need_game()
        episodes = self._episodes
        arena = episodes.arena
        plans = self._plans(actions)
        if episodes.risks:
            episodes.risks.weigh(plans[:, 0])
        arena.move(episodes.slots, plans)
        status = arena.status(episodes.slots)
        outcome = status.outcome.copy()
        outcome[self._due] = PLAYING
        so_far = episodes.episode_return(status)
        rewards = (so_far - self._previous_return) / episodes.full_return
        self._previous_return = so_far
        ended, truncated = outcome != PLAYING, outcome == STALLED
        terminated = ended & ~truncated
        if self.max_episode_steps is not None:
            self._steps += 1
            truncated |= (self._steps >= self.max_episode_steps) & ~self._due
            ended |= truncated
        final: Info = {}
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            restarting, self._due = self._due.nonzero()[0], ended
            if len(restarting):
                self._restart(restarting)
                status = arena.status(episodes.slots)
        elif self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            final = self._final(ended)
            self._restart(ended.nonzero()[0])
            status = arena.status(episodes.slots)
        views = self._observe()
        info = self._info(views, status)
        info |= {f"_{key}": self._everyone.copy() for key in info} | final
        return views, rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """Which actions would change each board: bool (num_envs, actions)."""
        return self._masks(self._views())

    def render(self) -> tuple[Any, ...]:
        self._need_game()
        arena = self._episodes.arena
        return tuple(render(arena, slot, self.render_mode) for slot in range(self.num_envs))

    def clue_text(self, row: int, col: int) -> tuple[str | None, ...]:
        """For each board, what a player reads in this cell; None where it shows no clue."""
        self._need_game()
        return tuple(self._episodes.clue_text(slot, row, col) for slot in range(self.num_envs))

    def _views(self) -> np.ndarray:
        self._need_game()
        return self._episodes.arena.observe(self._episodes.slots)

    def _masks(self, views: np.ndarray) -> np.ndarray:
        return self._episodes.masks(views.reshape(self.num_envs, -1))

    def _need_game(self) -> None:
        if not self._started:
            raise gymnasium.error.ResetNeeded(NOT_RESET)

    def _restart(self, slots: np.ndarray) -> None:
        self._episodes.deal(slots)
        self._previous_return[slots] = self._steps[slots] = 0

    def _observe(self) -> np.ndarray:
        if self.render_mode == "human":
            self.render()
        return self._views()

    def _info(self, views: np.ndarray, status: Status) -> Info:
        info = {
            "action_mask": self._masks(views).view(np.int8),
            "progress": self._episodes.progress(status),
            "lives": status.lives.astype(int),
            "won": status.outcome == WON,
        }
        if risks := self._episodes.risks:
            info |= {"risk": risks.chosen.copy(), "lowest_risk": risks.lowest.copy()}
        return info

    def _info_of(self, chosen: np.ndarray, views: np.ndarray) -> Info:
        """Gymnasium's batched info: `_key` marks the chosen boards, and the rest hold zeros."""
        info = self._info(views, self._episodes.arena.status(self._episodes.slots))
        for values in info.values():
            values[~chosen] = 0
        return info | {f"_{key}": chosen.copy() for key in info}

    def _final(self, ended: np.ndarray) -> Info:
        views, final_views = self._views(), np.full(self.num_envs, None, object)
        last_views = views[ended]
        final_views[ended] = np.fromiter(last_views, object, len(last_views))
        return {
            "final_obs": final_views,
            "_final_obs": ended.copy(),
            "final_info": self._info_of(ended, views),
            "_final_info": ended.copy(),
        }

    def _plans(self, actions: Any) -> np.ndarray:
        """The actions as one-move plans. Those of boards that are due a reset are ignored."""
        limit = self._episodes.actions
        if not isinstance(actions, np.ndarray):  # as objects, so that True is not taken for 1
            actions = np.array(actions, object)
        if actions.shape != (self.num_envs,):
            raise InputError(
                f"The actions have shape {actions.shape}. Give one for each board: "
                f"shape ({self.num_envs},)."
            )
        plans = actions.astype(np.int64) if actions.dtype.kind in "iu" else None
        if plans is None or plans.view(np.uint64).max() >= limit:  # unsigned, -1 is too large
            pairs = zip(actions.tolist(), self._due.tolist(), strict=True)
            plans = np.array([0 if due else checked_action(a, limit) for a, due in pairs], np.int64)
        plans[self._due] = NO_MOVE
        return plans.reshape(-1, 1)

    def _seed_each(self, seed: Any) -> list[int | None]:
        if np.ndim(seed) == 0:
            first = checked_seed(seed)
            return [None if first is None else first + i for i in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"Got {len(seed)} seeds. Give one, or {self.num_envs}: one a board.")
        return [checked_seed(each) for each in seed]

    def _checked_mask(self, mask: Any) -> np.ndarray:
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(
                f"reset_mask must be a bool array of shape ({self.num_envs},); "
                f"got {mask.dtype} of shape {mask.shape}."
            )
        if not mask.all():
            self._need_game()
        return mask


def _autoreset_mode(mode: str | AutoresetMode) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(match_name("autoreset mode", mode, [each.value for each in AutoresetMode]))
