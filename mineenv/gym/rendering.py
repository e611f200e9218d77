"""Gymnasium's render modes."""

import os
import sys
import time
from typing import Any

import gymnasium

from mineenv.arena.arena import Arena
from mineenv.support.errors import match_name
from mineenv.text.board import board_text

RENDER_MODES = ["ansi", "rgb_array", "human"]
FPS = 4


def checked_mode(mode: str | None) -> str | None:
    return None if mode is None else match_name("render mode", mode, RENDER_MODES)


def render(arena: Arena, slot: int, mode: str | None) -> Any:
    view, rules = arena.observe(slot), arena.rules
    texts = arena.unlisted_texts(slot)
    if mode == "ansi":
        return board_text(view, rules=rules, texts=texts)
    if mode == "rgb_array":
        from mineenv.render.picture import board_picture

        return board_picture(view, rules=rules, texts=texts)
    if mode == "human":
        watched = sys.stdout.isatty()
        color = watched and not os.environ.get("NO_COLOR")
        print(board_text(view, color=color, rules=rules, texts=texts), flush=True)
        if watched:
            time.sleep(1 / FPS)
    else:
        gymnasium.logger.warn("There is nothing to render. Pass render_mode to gymnasium.make.")
    return None
