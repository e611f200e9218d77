"""Mechanic files: TOML, format 1. See docs/reference/mechanic-files.md.

A file may be a stranger's, so a part in it is a built-in one, or source for the sandbox. It never
names a module or another file.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mineenv.game.board import parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.mechanic.parts.options import build_part, options_taken
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.mechanic.sandboxed.program import read_program
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.game.mechanic.specs import dotted_pairs, find_part, split_mechanic
from mineenv.plugins.loading import is_code_reference
from mineenv.plugins.specs import checked_label, convert, join_label, split_spec
from mineenv.support.errors import InputError, check_utf8, match_name, whole_number
from mineenv.support.files import TEXT_LIMIT, read_toml, within_limit

FORMAT = 1
_NOTES = ("name", "description", "board", "first_click")
_KEYS = ("format", *_NOTES, *SLOTS, *SETTINGS)


class FileNotes(NamedTuple):
    """What a file says beside its mechanic. None of it is part of the mechanic's identity."""

    name: str | None = None
    description: str | None = None
    board: str | None = None
    first_click: str | None = None


class _WrittenPart(NamedTuple):
    given: Any  # a class, a ready-made part, or the name of a class in `source`
    options: dict[str, Any]
    source: str | None = None


def is_mechanic_file(spec: Any) -> bool:
    is_text = isinstance(spec, str | os.PathLike)
    return is_text and split_mechanic(str(spec))[0].lower().endswith(".toml")


def read_mechanic_file(
    spec: Any, more_options: Mapping[str, Any]
) -> tuple[dict[str, Any], FileNotes, str | None]:
    """The keywords of the `Mechanic`, the notes, and any `label=`. Options override the file."""
    target, written = split_mechanic(str(spec))
    table = read_toml(Path(target))
    changes: dict[str, Any] = {}
    for given, value in [*written.items(), *dotted_pairs(more_options)]:
        if (key := _plain_key(given)) in map(_plain_key, changes):
            raise InputError(f"Option {key!r} appears twice. Give it once.")
        changes[key if key in (*_KEYS, "label") else given] = value
    label = checked_label(changes.pop("label")) if "label" in changes else None
    try:
        keywords, notes = read_mechanic_table(table, changes)
    except InputError as error:
        raise InputError(f"{target}: {error}") from None
    name = join_label(notes.name or Path(target).stem, {k: _short(v) for k, v in changes.items()})
    return keywords, notes._replace(name=name), label


def read_mechanic_table(
    written: Mapping[str, Any], changes: Mapping[str, Any]
) -> tuple[dict[str, Any], FileNotes]:
    if any(key.lower() in ("agents", "mechanics") for key in written):
        raise InputError("It is an experiment, not a mechanic. Play it with `mineenv run FILE`.")
    version = next((value for key, value in written.items() if key.lower() == "format"), FORMAT)
    if whole_number("The format", version, 1) > FORMAT:
        raise InputError(f"It has format {version}, and this mineenv reads {FORMAT}. Upgrade it.")
    table = _with_known_keys("key", written, _KEYS)
    if not table:
        raise InputError('It sets nothing. Add a line such as reveal = "checkerboard".')
    parts = {key: _written_part(key, table.get(key, slot.default)) for key, slot in SLOTS.items()}
    parts |= {key: _WrittenPart(*find_part(key, changes[key])) for key in SLOTS if key in changes}
    for given, value in changes.items():
        if given not in SLOTS and given not in SETTINGS:
            key, name = _owner(given, parts)
            parts[key].options[name] = value
    keywords = {key: _built(key, part) for key, part in parts.items()}
    for key, value in (table | dict(changes)).items():
        if key in SETTINGS:
            setting = SETTINGS[key]
            typed = convert(key, value, setting.annotation) if isinstance(value, str) else value
            keywords[key] = setting.checked(key, typed)
    return keywords, _notes(table)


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


def _written_part(key: str, written: Any) -> _WrittenPart:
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
        return _WrittenPart(table["class"], dict(options), table["source"])
    target, inline = split_spec(table["name"])
    if is_code_reference(target) or is_mechanic_file(target):
        raise InputError(
            f"A mechanic file cannot name outside code, such as {target!r}. Put the class in "
            f"[{key}], as `class` and `source`."
        )
    if twice := sorted(inline.keys() & options.keys()):
        raise InputError(f"Option {twice[0]!r} appears twice. Give it once.")
    slot = SLOTS[key]
    return _WrittenPart(
        slot.built_in[match_name(slot.kind, target, slot.built_in)], inline | options
    )


def _owner(given: str, parts: Mapping[str, _WrittenPart]) -> tuple[str, str]:
    """The slot that an option after the file's path is for, and its name there."""
    prefix, dot, name = given.partition(".")
    if dot:
        return match_name("slot", prefix, SLOTS), name
    known = {key: _option_names(part) for key, part in parts.items()}
    names = dict.fromkeys([*SLOTS, *SETTINGS, *(name for key in known for name in known[key])])
    name = match_name("option", given, names)
    takers = [key for key in known if name in known[key]]
    if len(takers) > 1:
        ways = " or ".join(f"{key}.{name}" for key in takers)
        raise InputError(f"More than one part takes the option {name!r}. Write {ways}.")
    return takers[0], name


def _option_names(part: _WrittenPart) -> list[str]:
    if part.source is not None:
        return list(read_program(part.source, part.given).parameters)
    return list(options_taken(part.given)) if isinstance(part.given, type) else []


def _built(key: str, part: _WrittenPart) -> Any:
    if part.source is not None:
        built = sandboxed_part(part.source, part.given, part.options)
        if not isinstance(built, SLOTS[key].bases):
            right = next(name for name, slot in SLOTS.items() if isinstance(built, slot.bases))
            raise InputError(f"{part.given} is in [{key}], and belongs in [{right}]. Move it.")
        return built
    if isinstance(part.given, type):
        return build_part(part.given, part.options)
    if part.options:
        raise InputError(f"The {key} is built already, and takes no options. Leave them out.")
    return part.given


def _plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _short(value: Any) -> Any:
    """A label names a user's class without its file, which differs from machine to machine."""
    if isinstance(value, str) and ".py:" in value:
        return value.partition(".py:")[2]
    return value.__name__ if isinstance(value, type) else value
