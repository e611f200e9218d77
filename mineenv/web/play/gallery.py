"""The gallery's cards, each with a picture of a real game."""

from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import HIDDEN, PLAYING
from mineenv.game.seeding import stream_key
from mineenv.support.errors import whole_number
from mineenv.web.board_view import cells_read, look_of
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice
from mineenv.web.play.introductions import introduction

_FEATURED = [
    {"mechanic": "vanilla"},
    {"mechanic": "checkerboard"},
    {"clues": "ranked"},
    {"mechanic": "ripple"},
    {"behavior": "telegraphed"},
    {"neighborhood": "radius-2", "behavior": "drifting"},
    {"puzzle": "2", "board": "9x9/20"},
]
_PICTURE_ROWS, _PICTURE_COLS = 7, 12
_PICTURE_BOARD, _PICTURE_SEED = "7x12/10", 3
_LEAST_OPEN = 9  # one cell would show too little of a rule


def cards(catalogue: Catalogue) -> list[dict[str, Any]]:
    """The featured mechanics, and then those that the server was started with."""
    found = []
    for settings in _all_settings(catalogue):
        words = introduction(catalogue.mechanic(Choice.model_validate(settings)))
        is_featured = settings in _FEATURED
        caption = [] if is_featured else [settings["mechanic"], settings.get("board")]
        about = {"caption": " on ".join(filter(None, caption)), "is_featured": is_featured}
        found.append(words | about | {"settings": settings})
    return found


def picture(catalogue: Catalogue, card: int) -> dict[str, Any]:
    """The middle of a game that has just begun. The featured ones share their seed."""
    every = _all_settings(catalogue)
    settings = every[whole_number("The card", card, 0, len(every) - 1)]
    board = {"board": _PICTURE_BOARD} if card < len(_FEATURED) else {}
    rules = catalogue.rules(Choice.model_validate(board | settings))
    arena = Arena(rules)
    arena.deal(0, stream_key(_PICTURE_SEED, "board"), 0)
    middle = np.array([rules.rows, rules.cols]) // 2
    for cell in sorted(
        range(rules.cells), key=lambda n: np.hypot(*(divmod(n, rules.cols) - middle))
    ):
        status = arena.status(0)
        if (arena.observe(0) >= 0).sum() >= _LEAST_OPEN or status.outcome != PLAYING:
            break
        if arena.observe(0).flat[cell] == HIDDEN and cell not in arena.layout(0).mines:
            arena.move(0, cell)
    top = max(0, rules.rows - _PICTURE_ROWS) // 4 * 2  # even, as hexagons shift the odd rows
    left = max(0, rules.cols - _PICTURE_COLS) // 2
    numbers = np.arange(rules.cells).reshape(rules.rows, -1)
    shown = numbers[top : top + _PICTURE_ROWS, left : left + _PICTURE_COLS]
    return {
        "cols": shown.shape[1],
        "cells": arena.observe(0).ravel()[shown.ravel()].tolist(),
        "texts": [_text(arena, cell) for cell in shown.ravel().tolist()],
    } | look_of(rules)


def _text(arena: Arena, cell: int) -> str | None:
    """As on the board, a 0 is left blank once all that it reads are open."""
    text, view = arena.clue_text(0, cell), arena.observe(0).ravel()
    return "" if text == "0" and (view[cells_read(arena.rules, cell)] >= 0).all() else text


def _all_settings(catalogue: Catalogue) -> list[dict[str, str]]:
    return [*_FEATURED, *(each for each in catalogue.offered().values() if each not in _FEATURED)]
