"""Settings, seeding and reward, shared by the single and vector environments."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from mineenv.arena.arena import Arena, Status
from mineenv.game.board import Board
from mineenv.game.codes import WON
from mineenv.game.layout import Layout, cell_index
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, check_texts_have_codes, first_click_for
from mineenv.game.seeding import Purpose, stream_key
from mineenv.gym.options import read_options
from mineenv.gym.spaces import HIDDEN_CODE, live_clicks_and_flags
from mineenv.support.errors import InputError, match_name, whole_number

REWARDS = ("progress", "win")
_ONE = np.array(1)  # NumPy adds an array sooner than a Python integer
_GENERATOR_WAS_SET = -1  # what Gymnasium makes `np_random_seed` when `np_random` is assigned


class Episodes(OwnsArrays):
    """One stream of games in each slot of an arena."""

    def __init__(
        self,
        size: int,
        board: str | Board | None,
        mechanic: Any,
        first_click: str | None,
        flags: bool | None,
        reward: str,
        judge: bool = False,
    ) -> None:
        self.rules, self._why_no_deal = _rules_and_obstacle(board, mechanic, first_click)
        check_texts_have_codes(self.rules)
        self.arena = Arena(self.rules, size)
        self.flags = _checked_flags(flags, self.rules)
        self.actions = self.rules.cells * (2 if self.flags else 1)
        self._flag_limit = self.rules.mechanic.flag_limit
        self._safe_cells_vary = not self.rules.mechanic.traits.counts_are_true
        #: What `episode_return` gives for a whole board. Whole cells keep each reward exact.
        self.full_return = 1 if self._safe_cells_vary else self.arena.safe_cells
        self._rewards_wins = match_name("reward", reward, REWARDS) == "win"
        self.slots = np.arange(size, dtype=np.int64)
        self._seeds = [secrets.randbits(64) for _ in range(size)]
        self._keys = np.array(self._seeds, np.uint64)
        self._next_games = np.zeros(size, np.int64)
        self.is_seeded = False
        self.risks = None
        if _checked_switch("judge", judge):
            from mineenv.gym.risks import Risks  # only then is the judge loaded

            self.risks = Risks(self.arena)

    def episode_return(self, status: Status) -> Any:
        """The return so far, out of `full_return`, for one game or several.

        Cells opened by the automatic first click are rewarded with the player's first effective
        move, so that a dead click never earns anything.
        """
        if self._rewards_wins:
            return self.full_return * (status.outcome == WON)
        opened = status.progress if self._safe_cells_vary else status.opened
        return opened * (status.acted | (status.outcome == WON))

    def progress(self, status: Status) -> Any:
        """`Status.progress`, by a quicker way where every game has the same safe cells."""
        return status.progress if self._safe_cells_vary else status.opened / self.full_return

    def masks(self, visible: np.ndarray) -> np.ndarray:
        return (
            live_clicks_and_flags(visible, self._flag_limit)
            if self.flags
            else visible == HIDDEN_CODE
        )

    def clue_text(self, slot: int, row: int, col: int) -> str | None:
        return self.arena.clue_text(slot, cell_index(self.rules, (row, col), "The cell"))

    def reset(self, slots: np.ndarray, seeds: Sequence[int | None], options: Any) -> None:
        """A seed starts its training games. Only the option `game` turns to a run's games."""
        game, mines, start = read_options(self.rules, {} if options is None else options)
        purpose: Purpose = "training-board" if game is None else "board"
        for slot, seed in zip(slots.tolist(), seeds, strict=True):
            if seed is not None:
                self._seeds[slot] = seed
            if seed is not None or game is not None:
                self._keys[slot] = stream_key(self._seeds[slot], purpose)
                self._next_games[slot] = game or 0
        self.is_seeded = True
        self.deal(slots, None if mines is None else [Layout(mines, start)] * len(slots))

    def deal(self, slots: np.ndarray, layouts: list[Layout] | None = None) -> None:
        """Starts each slot's next game."""
        if self._why_no_deal and layouts is None:
            raise InputError(self._why_no_deal)
        games = self._next_games[slots]
        self.arena.deal(slots, self._keys[slots], games, layouts)
        self._next_games[slots] = games + _ONE
        if self.risks:
            self.risks.forget(slots, layouts is not None)

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        """Later resets go on as if those made inside had never been."""
        place = self._seeds.copy(), self._keys.copy(), self._next_games.copy(), self.is_seeded
        try:
            yield
        finally:
            self._seeds, self._keys, self._next_games, self.is_seeded = place


def implied_seed(env: gymnasium.Env | VectorEnv, episodes: Episodes) -> int | None:
    """The seed for a reset that gives none, or None to go on with the next game."""
    if env.np_random_seed == _GENERATOR_WAS_SET:
        return int(env.np_random.integers(2**63))
    return None if episodes.is_seeded else env.np_random_seed


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, 0)


def _checked_switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def _checked_flags(flags: bool | None, rules: Rules) -> bool:
    """None leaves it to the goal."""
    are_needed = rules.mechanic.goal.needs_flags
    if flags is None:
        return are_needed
    if not _checked_switch("flags", flags) and are_needed and not rules.mechanic.turbo:
        raise InputError(
            f"{rules.mechanic.name} cannot be won without flags. Leave out flags=False."
        )
    return bool(flags)


def _rules_and_obstacle(
    board: str | Board | None, mechanic: Any, first_click: str | None
) -> tuple[Rules, str]:
    """The rules, and why they cannot deal a layout, if they cannot.

    A board too full for the `zero` rule can still play fixed layouts, which protect no click.
    """
    first_click = first_click_for(mechanic, first_click)
    try:
        return Rules(board, mechanic, first_click), ""
    except InputError as error:
        if first_click != "zero":
            raise
        obstacle = str(error)
    return Rules(board, mechanic, "any"), obstacle  # any other fault is raised again here
