"""The text environment, `mineenv/MinesweeperText-v0`."""

import string
from copy import copy
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from mineenv.game.board import Board
from mineenv.game.mechanic.mechanic import with_turbo
from mineenv.gym.env import NOT_RESET, MinesweeperEnv
from mineenv.support.errors import InputError, whole_number
from mineenv.text.prompt import Messages, Prompt

_LONGEST_FAULT = 1000


class AnyText(gymnasium.spaces.Text):
    """A model may reply anything. The length and the characters bound only `sample`."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class MinesweeperTextEnv(gymnasium.Env):
    """Minesweeper in the words that the agent `llm` is sent, and read as its replies are.

    Observation: the instructions and the board, and after a reply that was not played, why.
    Action: a reply. After `attempts` running that cannot be played, the game is lost.
    Info: that of the array environment, with `messages`, the observation as a chat, and `fault`.

    `prompt` is a file of your own instructions. All other keywords, the reward and the seeds are
    those of the array environment.
    """

    metadata = MinesweeperEnv.metadata

    def __init__(
        self,
        board: str | Board | None = None,
        mechanic: Any = "vanilla",
        *,
        board_format: str = "grid",
        prompt: str | Path | None = None,
        answer_format: str = "text",
        attempts: int = 3,
        turbo: bool = False,
        **options: Any,
    ) -> None:
        if "flags" in options:
            raise InputError(
                "The text environment has flags if the goal is not `clear`. Omit flags."
            )
        self.prompt = Prompt(board_format, prompt, answer_format=answer_format)
        self._attempts = whole_number("attempts", attempts, 1, 20)
        self._game = MinesweeperEnv(board, with_turbo(mechanic, turbo), flags=True, **options)
        self.rules, self.render_mode = self._game.rules, self._game.render_mode
        self.action_space = AnyText(100, min_length=0, charset=string.printable)
        self.observation_space = self._text_space()
        self._view: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        self._view = None
        if self._np_random is not None and seed is None:
            self._game._np_random, self._game._np_random_seed = (
                self._np_random,
                self._np_random_seed,
            )
        self._view, self._info = self._game.reset(seed=seed, options=options)
        self._np_random, self._np_random_seed = self._game.np_random, self._game.np_random_seed
        self._retries: Messages = []
        self._ended = bool(self._info["won"]), False  # a given start may have won already
        return self._observe(self._view, "")

    def step(self, action: str, is_cut_off: bool = False) -> tuple[str, float, bool, bool, dict]:
        """`is_cut_off` says that a token limit ended the reply, which then does not count."""
        if self._view is None:
            raise gymnasium.error.ResetNeeded(NOT_RESET)
        if not isinstance(action, str):
            raise InputError(f"An action is text, such as 'Answer: 2,4'; got {action!r:.80}.")
        reward, fault = 0.0, ""
        if not any(self._ended):
            actions, fault = self.prompt.read(self.rules, self._view, action, is_cut_off)
            if fault:
                self._retries += self.prompt.ask_again(self.rules, action, fault)
                self._ended = len(self._retries) == 2 * self._attempts, False
            else:
                self._view, reward, terminated, truncated, self._info = self._game.step(actions[0])
                self._retries, self._ended = [], (terminated, truncated)
        text, info = self._observe(self._view, fault)
        return text, reward, *self._ended, info

    def render(self) -> Any:
        return self._game.render()

    def _observe(self, view: np.ndarray, fault: str) -> tuple[str, dict[str, Any]]:
        asked = self.prompt.messages(self.rules, view)
        text = "\n\n".join(message["content"] for message in asked + self._retries[-1:])
        info = {key: copy(value) for key, value in self._info.items() if key != "action_mask"}
        return text, info | {"messages": [*asked, *map(dict, self._retries)], "fault": fault}

    def _text_space(self) -> gymnasium.spaces.Text:
        symbols = self.rules.symbols
        widest = max(range(len(symbols)), key=lambda code: len(repr(symbols[code])))
        view = np.full((self.rules.rows, self.rules.cols), widest, np.int8)
        text = "".join(message["content"] for message in self.prompt.messages(self.rules, view))
        characters = "".join(sorted({*string.printable, *text, *"".join(symbols)}))
        return gymnasium.spaces.Text(2 * len(text) + _LONGEST_FAULT, charset=characters)
