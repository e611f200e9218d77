"""Introduces mechanics to a newcomer: a title, two sentences, and a picture of a real game."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.errors import whole_number
from mineenv.game.codes import HIDDEN
from mineenv.game.mechanic import Mechanic, file_notes, is_built_in, is_default
from mineenv.game.seeding import stream_key
from mineenv.game.slots import SETTINGS, SLOTS
from mineenv.web.catalogue import Catalogue
from mineenv.web.form import Choice, label_for

_FEATURED = [
    {"mechanic": "vanilla"},
    {"mechanic": "checkerboard"},
    {"clues": "ranked"},
    {"mechanic": "ripple"},
    {"behavior": "telegraphed"},
    {"neighborhood": "radius-2", "behavior": "drifting"},
]
_PICTURE_ROWS, _PICTURE_COLS = 7, 12
_PICTURE_BOARD, _PICTURE_SEED = "7x12/10", 3

# For each part: what is different, and how to use that.
_VANILLA = (
    "The classic game: a number counts the mines in the eight cells around it.",
    "When a number has only as many hidden neighbours as it needs, they are all mines.",
)
_PARTS = {
    "checkerboard": (
        "An empty area spreads along one colour of a checkerboard only, so it can stop early.",
        "An empty cell is a 0, with no mine around it: open any hidden cell beside one.",
    ),
    "lattice": (
        "An empty area opens along one colour of a checkerboard, and leaves holes in the other.",
        "An empty cell is a 0, with no mine around it: open the holes beside it.",
    ),
    "ripple": (
        "An empty area opens ring by ring, and stops at the first ring that holds a number.",
        "Look for empty cells on its rim: every hidden cell beside one is safe.",
    ),
    "single": (
        "A click opens one cell and no more.",
        "An empty cell is a 0, with no mine around it: open any hidden cell beside one.",
    ),
    "ranked": (
        "A number ranks a cell's mine count among those of its open neighbours, 1 being lowest.",
        "Trust the order, not the size: a 1 may have no mine near, and a 3 has at least two.",
    ),
    "telegraphed": (
        "After each move, a fresh few of the mines show a warning.",
        "A warning is always true, so flag it before it goes away.",
    ),
    "radius-2": (
        "A number counts the mines up to two cells away.",
        "Point at a number to see all that it counts.",
    ),
    "drifting": (
        "Mines may wander after each move, and the numbers follow them.",
        "Flag a mine to pin it down, and read the numbers afresh each turn.",
    ),
}
_SLOT_NOUNS = {"neighborhood": " neighbours", "clues": " clues", "behavior": " mines"}


def introduction(mechanic: Mechanic) -> dict[str, str]:
    """A part that has no plainer words here speaks for itself."""
    pairs = []
    for key in SLOTS:
        if not is_default(mechanic, key):
            part = getattr(mechanic, key)
            pairs.append(_PARTS.get(SLOTS[key].name_of(part) or "", (_first_sentence(part), "")))
    if mechanic.wrap:
        pairs.append((SETTINGS["wrap"].words, ""))
    different, use = (
        " ".join(filter(None, each)) for each in zip(*pairs or [_VANILLA], strict=True)
    )
    if not is_default(mechanic, "clues"):
        # Advice on any other part reads clues as counts.
        use = _PARTS.get(SLOTS["clues"].name_of(mechanic.clues) or "", ("", ""))[1]
    notes, parts = file_notes(mechanic), ", ".join(_title_words(mechanic)) or "vanilla"
    return {
        "title": f"{notes.name}: {parts}" if notes.name else parts[0].upper() + parts[1:],
        "different": notes.description or different,
        "use": use,
    }


def cards(catalogue: Catalogue) -> list[dict[str, Any]]:
    """The featured mechanics, and then those that the server was started with."""
    return [
        introduction(catalogue.mechanic(Choice.model_validate(settings)))
        | {"settings": settings, "is_featured": settings in _FEATURED}
        for settings in _all_settings(catalogue)
    ]


def picture(catalogue: Catalogue, card: int) -> dict[str, Any]:
    """The middle of a game after its first click. The featured ones share their mines."""
    every = _all_settings(catalogue)
    settings = every[whole_number("The card", card, 0, len(every) - 1)]
    board = {"board": _PICTURE_BOARD} if card < len(_FEATURED) else {}
    rules = catalogue.rules(Choice.model_validate(settings | board))
    arena = Arena(rules)
    arena.deal(0, stream_key(_PICTURE_SEED, "board"), 0)
    if (arena.observe(0) == HIDDEN).all():
        arena.move(0, rules.rows // 2 * rules.cols + rules.cols // 2)
    top = max(0, rules.rows - _PICTURE_ROWS) // 4 * 2  # even, as hexagons shift the odd rows
    left = max(0, rules.cols - _PICTURE_COLS) // 2
    numbers = np.arange(rules.cells).reshape(rules.rows, -1)
    shown = numbers[top : top + _PICTURE_ROWS, left : left + _PICTURE_COLS]
    return {
        "cols": shown.shape[1],
        "cells": arena.observe(0).ravel()[shown.ravel()].tolist(),
        "texts": [arena.clue_text(0, cell) for cell in shown.ravel().tolist()],
        "hexagonal": rules.mechanic.neighborhood.is_hexagonal,
    }


def _all_settings(catalogue: Catalogue) -> list[dict[str, str]]:
    return [*_FEATURED, *(each for each in catalogue.offered().values() if each not in _FEATURED)]


def _title_words(mechanic: Mechanic) -> Iterator[str]:
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        if not is_built_in(mechanic, key):
            yield part.class_name()
        elif not is_default(mechanic, key):
            noun = " goal" if key == "goal" else _SLOT_NOUNS.get(key, "")
            yield f"{slot.name_of(part)}{noun}"
    for key, setting in SETTINGS.items():
        if (value := getattr(mechanic, key)) != setting.default:
            words = label_for(key).lower()
            yield (
                words
                if value is True
                else f"{value} lives"
                if key == "lives"
                else f"{words} {value}"
            )


def _first_sentence(part: Any) -> str:
    first, stop, _ = str(part.describe()).partition(". ")
    return first + stop.strip()
