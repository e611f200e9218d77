"""Gymnasium's render modes."""

import os
import sys
import time
from typing import Any

import gymnasium
import numpy as np

from mineenv.errors import match_name
from mineenv.gym.text import board_text

RENDER_MODES = ["ansi", "rgb_array", "human"]
FPS = 4


def checked_mode(mode: str | None) -> str | None:
    return None if mode is None else match_name("render mode", mode, RENDER_MODES)


def render(view: np.ndarray, mode: str | None) -> Any:
    if mode == "ansi":
        return board_text(view)
    if mode == "rgb_array":
        from mineenv.gym.picture import board_picture

        return board_picture(view)
    if mode == "human":
        _show(view)
    else:
        gymnasium.logger.warn("There is nothing to render. Pass render_mode to gymnasium.make.")
    return None


def _show(view: np.ndarray) -> None:
    watched = sys.stdout.isatty()
    print(board_text(view, color=watched and not os.environ.get("NO_COLOR")), flush=True)
    if watched:
        time.sleep(1 / FPS)
