"""The single environment, `mineenv/Minesweeper-v0`."""

from functools import cache
from typing import Any

import gymnasium
import numpy as np

from mineenv.arena.arena import Status
from mineenv.game.board import Board
from mineenv.game.codes import PLAYING, STALLED, WON
from mineenv.game.mechanic.mechanic import with_turbo
from mineenv.gym.episodes import Episodes, checked_seed, implied_seed
from mineenv.gym.rendering import FPS, RENDER_MODES, checked_mode, render
from mineenv.gym.spaces import HIDDEN_CODE, checked_action, view_space

NOT_RESET = "There is no game yet. Call reset() first."
# These spare each step some look-ups, and the making of a dtype and of scalars. `won` is an array
# with no axes, since Gymnasium's vector environments would batch np.bool_ as objects.
_INT8, _ZERO, _WON = np.dtype(np.int8), np.float64(0), (np.array(False), np.array(True))
_integer, _flat, _equal = cache(np.int64), np.frombuffer, np.equal


class MinesweeperEnv(gymnasium.Env):
    """Minesweeper under any mechanic.

    Observation: int8 (rows, cols); 0 and up is a clue, -1 hidden, -2 a flag, -3 an exploded mine
        and -4 a warning. `rules.symbols` has the text of each clue.
    Action: `row * cols + col` opens a cell. With `flags`, `rows * cols` more toggles its flag.
        Flags are off by default, unless the goal needs them.
    Reward: the share of the safe cells that the step opened; with `reward="win"`, 1 for a win.
    End: a win or the last life terminates. Four moves for each cell of the board truncate.
    Info: `action_mask` (int8), `progress`, `lives` and `won`, all of NumPy's types. With `judge`,
        also `risk` and `lowest_risk`: the chance of a mine in the cell opened, and in the safest.
    Turbo: with `turbo`, a step also opens and flags all that the trivial rules then prove.

    A dead click, on an open, flagged or warned cell, earns and changes nothing. Nor does a step
    after the end. `reset(seed=s)` starts a series of training games, which no run scores. The
    option `game` turns to that game of the run with seed `s`, and later resets go on from it. The
    option `mines`, with an optional `start`, fixes the layout.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        board: str | Board | None = None,
        mechanic: Any = "vanilla",
        first_click: str | None = None,
        flags: bool | None = None,
        reward: str = "progress",
        render_mode: str | None = None,
        turbo: bool = False,
        judge: bool = False,
    ) -> None:
        mechanic = with_turbo(mechanic, turbo)
        self.render_mode = checked_mode(render_mode)
        self._episodes = Episodes(1, board, mechanic, first_click, flags, reward, judge)
        self.rules = self._episodes.rules
        self.observation_space = view_space(self.rules)
        self.action_space = gymnasium.spaces.Discrete(self._episodes.actions)
        self._previous_return = 0
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        episodes = self._episodes
        self._started = False
        if seed is None:
            seed = implied_seed(self, episodes)
        else:
            super().reset(seed=(seed := checked_seed(seed)))
        if seed is None and options is None:
            episodes.deal(episodes.slots)
        else:
            episodes.reset(episodes.slots, [seed], options)
        self._started = True
        self._previous_return = 0
        return self._observe(episodes.arena.status(0))

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        arena = episodes.arena
        if not self._started:
            raise gymnasium.error.ResetNeeded(NOT_RESET)
        if type(action) is not int or not 0 <= action < episodes.actions:
            action = checked_action(action, episodes.actions)
        if episodes.risks:
            episodes.risks.weigh(np.array([action]))
        arena.move(0, action)
        status = arena.status(0)
        so_far = episodes.episode_return(status)
        reward = (so_far - self._previous_return) / episodes.full_return
        self._previous_return = so_far
        view, info = self._observe(status)
        outcome = status.outcome
        return view, reward, PLAYING != outcome != STALLED, outcome == STALLED, info

    def action_masks(self) -> np.ndarray:
        """Which actions would change the board, as the flat bool array that sb3-contrib wants."""
        return self._episodes.masks(self._view().ravel())

    def render(self) -> Any:
        self._need_game()
        return render(self._episodes.arena, 0, self.render_mode)

    def clue_text(self, row: int, col: int) -> str | None:
        """What a player reads in an open cell; None if the cell shows no clue."""
        self._need_game()
        return self._episodes.clue_text(0, row, col)

    def _need_game(self) -> None:
        if not self._started:
            raise gymnasium.error.ResetNeeded(NOT_RESET)

    def _status(self) -> Status:
        return self._episodes.arena.status(0)

    def _view(self) -> np.ndarray:
        self._need_game()
        return self._episodes.arena.observe(0)

    def _observe(self, status: Status) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        episodes = self._episodes
        view = episodes.arena.observe(0)
        mask = episodes.masks(view.ravel()) if episodes.flags else _equal(view, HIDDEN_CODE)
        info = {
            "action_mask": _flat(mask, _INT8),
            "progress": _ZERO + status.opened / (status.safe or 1),
            "lives": _integer(status.lives),
            "won": _WON[status.outcome == WON].copy(),
        }
        if risks := episodes.risks:
            info |= {"risk": risks.chosen[0], "lowest_risk": risks.lowest[0]}
        return view, info
