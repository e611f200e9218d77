"""Introduces a mechanic to a newcomer: a title, what is different, and how to use that."""

from collections.abc import Iterator
from typing import Any

from mineenv.game.mechanic.mechanic import Mechanic, file_notes, is_built_in, is_default, user_parts
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.web.play.form import label_for

_POINT = "Point at a number to see the cells that it counts."
_ZERO = "A 0 has no mine around it, so open any hidden cell beside one."
_VANILLA = (
    "The classic game: a number counts the mines in the eight cells around it.",
    "When a number has only as many hidden neighbours as it needs, they are all mines.",
)
# For each built-in part: what is different, and how to use that.
_PARTS = {
    "checkerboard": (
        "A blank area spreads along one colour of a checkerboard only, so it can stop early.",
        _ZERO,
    ),
    "lattice": (
        "A blank area opens along one colour of a checkerboard, and leaves holes in the other.",
        "A 0 has no mine around it, so open the holes beside it.",
    ),
    "ripple": (
        "A blank area opens ring by ring, and stops at the first ring that holds a number.",
        "Look for a 0 on its rim: every hidden cell beside one is safe.",
    ),
    "single": (
        "A click opens one cell and no more.",
        _ZERO,
    ),
    "ranked": (
        "A number ranks a cell's mine count among those of its open neighbours, 1 being lowest.",
        "Trust the order, not the size: a 1 may have no mine near, and a 3 has at least two.",
    ),
    "telegraphed": (
        "After each move, a few of the mines show a warning.",
        "A warning is always true, so flag it before it goes away.",
    ),
    "radius-2": (
        "A number counts the mines up to two cells away.",
        _POINT,
    ),
    "drifting": (
        "Mines may wander after each move, and the numbers follow them.",
        "Flag a mine to pin it down, and read the numbers afresh each turn.",
    ),
    "hex": ("Cells are hexagons, with six neighbours each.", _POINT),
    "von-neumann": ("", _POINT),
    "knight": ("", _POINT),
    "diagonal": ("", _POINT),
    "parity": (
        "A clue says only whether the mines around it are none, odd (1) or even (2).",
        "A 1 has at least one mine near, and a 2 at least two.",
    ),
    "split": ("", "Read each half as a clue of its own."),
    "noisy": (
        "A number is sometimes off by one.",
        "Check a number against those around it before you trust it.",
    ),
    "liar": ("", "A 0 means exactly one mine, and a 1 means none or two."),
    "distance": ("", "Every cell nearer than that is safe."),
    "direction": (
        "An open cell shows an arrow toward the nearest mine.",
        "Look for a hidden cell that several arrows point at.",
    ),
    "flags": ("", "The numbers say nothing about mines, so go by where an opening stops."),
    "chain-reaction": ("", "Flag the mines that you know: a flagged one is not set off."),
    "quota": ("", "Leave the hard corners alone."),
    "flag-all": ("", "Take away any flag that you doubt: one wrong flag holds up the win."),
    "survive": ("", "Placing a flag counts as a move, and risks nothing."),
}
_SLOT_NOUNS = {
    "goal": " goal",
    "neighborhood": " neighbours",
    "clues": " clues",
    "behavior": " mines",
}


def introduction(mechanic: Mechanic) -> dict[str, str]:
    """A part that has no plainer words here speaks for itself."""
    pairs = {}
    for key, slot in SLOTS.items():
        if not is_default(mechanic, key):
            part = getattr(mechanic, key)
            different, use = _PARTS.get(slot.name_of(part) or "", ("", ""))
            pairs[key] = different or _first_sentence(part), use
    if mechanic.wrap:
        pairs["wrap"] = SETTINGS["wrap"].words, "Count the neighbours across the edge too."
    pairs = pairs or {"reveal": _VANILLA}
    # Advice on other parts takes a clue for a count, and a user's part may undo any advice.
    advising = [] if user_parts(mechanic) else ["clues"] if "clues" in pairs else pairs
    title = ", ".join(_title_words(mechanic)) or "vanilla"
    return {
        "title": title[0].upper() + title[1:],
        "different": file_notes(mechanic).description or " ".join(d for d, _ in pairs.values()),
        "use": " ".join(pairs[key][1] for key in advising).strip(),
    }


def _title_words(mechanic: Mechanic) -> Iterator[str]:
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        if not is_built_in(mechanic, key):
            yield part.class_name()
        elif not is_default(mechanic, key):
            yield f"{slot.name_of(part)}{_SLOT_NOUNS.get(key, '')}"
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
