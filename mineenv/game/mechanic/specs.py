"""Reads and writes a mechanic's spec, as in `checkerboard:clues=rule.py:Capped,clues.cap=3`.

The part before the colon is the spec's *head*. It is a reveal rule, a user's part of any kind, or
the path of a mechanic file.
"""

import re
from collections.abc import Callable
from typing import Any

from mineenv.game.mechanic.parts.options import options_in_label, options_of
from mineenv.game.mechanic.record import Entry, Pairs, Record, named_class, slot_of
from mineenv.game.mechanic.sandboxed import SANDBOXED, Sandboxed
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.sources import class_spec
from mineenv.plugins.specs import join_label, join_spec, parameters, split_spec, written_options


def split_mechanic(spec: str) -> tuple[str, dict[str, str]]:
    is_options_alone = re.match(r"\s*[\w.-]+\s*=", spec)
    return split_spec(f"vanilla:{spec}" if is_options_alone else spec, prefixes=SLOTS)


def record_of_spec(head: Any, pairs: Pairs) -> Record:
    """`head` is a name or `file.py:Class`, a class, or a part."""
    part = named_class("reveal", head) if isinstance(head, str) else head
    record, key = Record(), slot_of(part)
    record.entries[key] = Entry(part, {})
    record.update(pairs, key)
    return record


def label_of(mechanic: object, name_of_class: Callable[[type], str] | None = None) -> str:
    """The spec with short names for users' classes, which results show."""
    name_of_class = name_of_class or (lambda cls: cls.__name__)
    label = join_label(*_head_and_options(mechanic, name_of_class, is_spec=False))
    return label if label.isprintable() else " ".join(label.split())  # a label is one line


def mechanic_spec(mechanic: object) -> str:
    """A spec that makes this mechanic again, wherever the command is run."""
    return join_spec(*_head_and_options(mechanic, class_spec, is_spec=True))


def _head_and_options(
    mechanic: object, name_of_class: Callable[[type], str], is_spec: bool
) -> tuple[str, dict[str, Any]]:
    """The head is the first user's part with options, if there is one, or else the reveal rule."""
    parts = {key: getattr(mechanic, key) for key in SLOTS}
    names: dict[str, str] = {}
    options: dict[str, dict[str, Any]] = {}
    users = []
    for key, part in parts.items():
        # A spec carries a sandboxed part's source, and a label only names its class.
        name = SLOTS[key].name_of(part) or (SANDBOXED.get(type(part)) if is_spec else None)
        if name or is_spec:
            options[key] = written_options(type(part), options_of(part))
        else:
            options[key] = part.options if isinstance(part, Sandboxed) else options_in_label(part)
        if not name:
            users.append(key)
            name = part.class_name() if isinstance(part, Sandboxed) else name_of_class(type(part))
        names[key] = name
    head = next((key for key in users if options[key]), "reveal")

    def spelled(key: str) -> dict[str, Any]:
        """The options of one part, each without its slot's name wherever that is clear."""
        found = {}
        for name, value in options[key].items():
            takers = [k for k in SLOTS if name in {*parameters(type(parts[k])), *options[k]}]
            if is_spec:
                is_clear = key == head and name in parameters(type(parts[key]))
            else:
                is_clear = key == head or (takers == [key] and key in users)
            is_bare = is_clear and name not in (*SLOTS, *SETTINGS, "label")
            found[name if is_bare else f"{key}.{name}"] = value
        return found

    written: dict[str, Any] = {}
    for key, slot in SLOTS.items():
        if key != head and (key in users or names[key] != slot.default):
            written[key] = names[key]
        if key not in users:
            written |= spelled(key)
    for key, setting in SETTINGS.items():
        if getattr(mechanic, key) != setting.default:
            written[key] = getattr(mechanic, key)
    for key in users:
        written |= spelled(key)
    return names[head], written
