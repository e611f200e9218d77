"""Introduces a mechanic to a newcomer: a title, what is different, and how to use that."""

from collections.abc import Iterator
from typing import Any

from mineenv.game.mechanic.mechanic import Mechanic, is_built_in, is_default, user_parts
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.web.play.form import label_for

_CLASSIC = "The classic game: a number counts the mines in the eight cells around it."
_PUZZLE = (
    "A puzzle: find one cell that is provably safe, and click it.",
    "Every flag is right, and a lucky guess does not count.",
)
_SLOT_NOUNS = {
    "goal": " goal",
    "neighborhood": " neighbours",
    "clues": " clues",
    "behavior": " mines",
}


def introduction(mechanic: Mechanic) -> dict[str, str]:
    changed = {key: getattr(mechanic, key) for key in SLOTS if not is_default(mechanic, key)}
    pairs = {key: (_first_sentence(part), part.tip) for key, part in changed.items()}
    if mechanic.wrap:
        pairs["wrap"] = SETTINGS["wrap"].words, "Count the neighbours across the edge too."
    if mechanic.puzzle:
        pairs["puzzle"] = _PUZZLE
    pairs = pairs or {"reveal": (_CLASSIC, mechanic.reveal.tip)}
    # Advice on other parts takes a clue for a count, and a user's part may undo any advice.
    advising = [] if user_parts(mechanic) else ["clues"] if "clues" in pairs else pairs
    title = ", ".join(_title_words(mechanic)) or "vanilla"
    return {
        "title": title[0].upper() + title[1:],
        "different": mechanic.file.description or " ".join(d for d, _ in pairs.values()),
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
            label = label_for(key).lower()
            counted = {"lives": f"{value} lives", "puzzle": f"puzzle of depth {value}"}
            yield label if value is True else counted.get(key, f"{label} {value}")


def _first_sentence(part: Any) -> str:
    first, stop, _ = str(part.describe()).partition(". ")
    return first + stop.strip()
