"""Mechanic files: TOML, format 1. See docs/reference/mechanic-files.md.

A file may be a stranger's, so a part in it is a built-in one, or source for the sandbox. It never
names a module or another file.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from mineenv.game.board import parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.mechanic.record import Entry, Record, WrittenClass
from mineenv.game.mechanic.sandboxed import Sandboxed
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.game.mechanic.specs import split_mechanic
from mineenv.plugins.loading import is_code_reference
from mineenv.plugins.specs import checked_label, split_spec
from mineenv.support.errors import InputError, check_utf8, match_name, whole_number
from mineenv.support.files import TEXT_LIMIT, within_limit

FORMAT = 1
_NOTES = ("name", "description", "board", "first_click")
_KEYS = ("format", *_NOTES, *SLOTS, *SETTINGS)


class FileNotes(NamedTuple):
    """What a file says beside its mechanic. None of it is part of the mechanic's identity."""

    name: str | None = None
    description: str | None = None
    board: str | None = None
    first_click: str | None = None


def is_mechanic_file(spec: Any) -> bool:
    is_text = isinstance(spec, str | os.PathLike)
    return is_text and split_mechanic(str(spec))[0].lower().endswith(".toml")


def read_mechanic_table(written: Mapping[str, Any]) -> tuple[Record, FileNotes]:
    if any(key.lower() in ("agents", "mechanics") for key in written):
        raise InputError("It is an experiment, not a mechanic. Play it with `mineenv run FILE`.")
    version = next((value for key, value in written.items() if key.lower() == "format"), FORMAT)
    if whole_number("The format", version, 1) > FORMAT:
        raise InputError(f"It has format {version}, and this mineenv reads {FORMAT}. Upgrade it.")
    table = _with_known_keys("key", written, _KEYS)
    if not table:
        raise InputError('It sets nothing. Add a line such as reveal = "checkerboard".')
    entries = {key: _entry(key, table.get(key, slot.default)) for key, slot in SLOTS.items()}
    return Record(entries, {key: table[key] for key in SETTINGS if key in table}), _notes(table)


def table_of(mechanic: object, notes: FileNotes) -> dict[str, Any]:
    """What `read_mechanic_table` reads back, without all that is at its default."""
    table: dict[str, Any] = notes._asdict()
    for key, setting in SETTINGS.items():
        if getattr(mechanic, key) != setting.default:
            table[key] = getattr(mechanic, key)
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        if isinstance(part, Sandboxed):
            table[key] = {"class": part.name, "source": part.source, "options": part.options}
        elif not (name := slot.name_of(part)):
            raise InputError(
                f"A mechanic file cannot name outside code, such as {part.class_name()}. Write the "
                f"file by hand, with the class in [{key}] as `class` and `source`."
            )
        elif options := options_of(part):
            table[key] = {"name": name, "options": options}
        elif name != slot.default:
            table[key] = name
    return table


def mechanic_file_bytes(table: Mapping[str, Any]) -> bytes:
    import tomli_w

    stated = {key: value for key, value in table.items() if value is not None}
    try:
        text = tomli_w.dumps({"format": FORMAT, **stated}, multiline_strings=True)
    except TypeError as error:
        raise InputError(f"A mechanic file cannot hold one of the options: {error}.") from None
    check_utf8(*text.splitlines())
    return within_limit(text.encode(), "The mechanic's file", TEXT_LIMIT)


def _with_known_keys(kind: str, table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    found = {}
    for given, value in table.items():
        if (key := match_name(kind, given, known)) in found:
            raise InputError(f"The key {key!r} appears twice. Give it once.")
        found[key] = value
    return found


def _notes(table: Mapping[str, Any]) -> FileNotes:
    for key in _NOTES:
        if not isinstance(table.get(key, ""), str):
            raise InputError(f"The {key} must be text, in quotes; got {table[key]!r:.60}.")
    name, description, board, first_click = map(table.get, _NOTES)
    return FileNotes(
        None if name is None else checked_label(name),
        description,
        None if board is None else parse_board(board).name,
        None if first_click is None else match_name("first-click rule", first_click, FIRST_CLICKS),
    )


def _entry(key: str, written: Any) -> Entry:
    if not isinstance(written, Mapping):
        written = {"name": written}
    if late := [name for name in written if name in _KEYS and name != "name"]:
        raise InputError(f"The key {late[0]!r} is inside [{key}]. Move it above the first table.")
    table = _with_known_keys(f"key of [{key}]", written, ("name", "class", "source", "options"))
    options = table.pop("options", {})
    if not isinstance(options, dict):
        raise InputError(f"The options of [{key}] must be a table of key = value.")
    is_text = all(isinstance(value, str) for value in table.values())
    if not is_text or set(table) not in ({"name"}, {"class", "source"}):
        raise InputError(
            f'Give {key} a built-in part, as in {key} = "{SLOTS[key].default}", or a table [{key}] '
            "that has `class` and `source` as text."
        )
    if "source" in table:
        return Entry(WrittenClass(table["class"], table["source"]), dict(options))
    target, inline = split_spec(table["name"])
    if is_code_reference(target) or is_mechanic_file(target):
        raise InputError(
            f"A mechanic file cannot name outside code, such as {target!r}. Put the class in "
            f"[{key}], as `class` and `source`."
        )
    if twice := sorted(inline.keys() & options.keys()):
        raise InputError(f"Option {twice[0]!r} appears twice. Give it once.")
    slot = SLOTS[key]
    return Entry(slot.built_in[match_name(slot.kind, target, slot.built_in)], inline | options)
