"""Reads an archive of RuleSweeper (Fleishman et al., IEEE CoG 2026) as tables of mechanic files."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mineenv.game.board import make_board
from mineenv.support.errors import InputError, too_deep, too_many_digits, whole_number
from mineenv.support.files import read_text

_LARGEST_ARCHIVE = 1 << 26
# For each of the archive's kinds of rule: our slot, and our name for each of its built-in parts.
# The first is the default, which older archives leave out.
_KINDS = {
    "reveal_strategy": ("reveal", {"cascade": "vanilla", "single": "single"}),
    "neighborhood": (
        "neighborhood",
        {name: name for name in ("moore", "von-neumann", "diagonal", "knight")}
        | {"radius-2-moore": "radius-2"},
    ),
    "info_strategy": (
        "clues",
        {"count-mines": "count", "noisy-count": "noisy", "count-flags": "flags"}
        | {name: name for name in ("parity", "distance", "direction")},
    ),
    "mine_behavior": (
        "behavior",
        {name: name for name in ("static", "drifting", "chain-reaction")},
    ),
    "win_condition": (
        "goal",
        {
            "standard": "clear",
            "reveal-quota": "quota",
            "flag-all-mines": "flag-all",
            "survival": "survive",
        },
    ),
}
_SIZE = ("rows", "cols", "mine_count")
_SETTINGS = {"starting_health": "lives", "mine_damage": "damage", "flag_limit": "flag_limit"}


class Archive:
    def __init__(self, path: Path) -> None:
        self.entries = _read_entries(path)
        #: The different sources of each generated class, since any entry may use another's.
        self._sources: dict[str, set[str]] = {}
        for entry in self.entries:
            if isinstance(entry, dict):
                key, source = entry.get("code_key"), entry.get("code_source")
                if isinstance(key, str) and isinstance(source, str):
                    self._sources.setdefault(key, set()).add(source)

    def table(self, number: int) -> dict[str, Any]:
        """That of the entry's mechanic file. Raises InputError if it cannot have one."""
        entry = self.entries[number]
        config = entry.get("config_snapshot") if isinstance(entry, dict) else None
        if not isinstance(config, Mapping):
            raise InputError("It has no config_snapshot.")
        if lacking := [key for key in _SIZE if key not in config]:
            raise InputError(f"Its config_snapshot lacks {', '.join(lacking)}.")
        if unknown := sorted(config.keys() - {*_SIZE, *_SETTINGS, *_KINDS, "safe_first_click"}):
            raise InputError(f"It sets {unknown[0]!r:.60}, whose meaning is not known.")
        is_zero = config.get("safe_first_click", True)
        if not isinstance(is_zero, bool):
            raise InputError(f"Its safe_first_click is {is_zero!r:.40}, not true or false.")
        description = entry.get("description")
        table: dict[str, Any] = {
            "description": description if isinstance(description, str) else None,
            "board": make_board(*(whole_number(key, config[key], 0) for key in _SIZE)).name,
            "first_click": "zero" if is_zero else "safe",
        }
        table |= {ours: config.get(theirs) for theirs, ours in _SETTINGS.items()}
        table |= {slot: self._part(kind, config.get(kind)) for kind, (slot, _) in _KINDS.items()}
        return {key: value for key, value in table.items() if value is not None}

    def _part(self, kind: str, name: Any) -> str | dict[str, str] | None:
        built_in = _KINDS[kind][1]
        if name is None:
            return None
        if not isinstance(name, str) or not (name in built_in or name in self._sources):
            raise InputError(f"Its {kind} is {name!r:.60}, whose source is not in the archive.")
        if name in built_in:
            return built_in[name]
        if len(self._sources[name]) > 1:
            raise InputError(f"The archive holds more than one source for its {kind}, {name}.")
        (source,) = self._sources[name]
        return {"class": _class_in(source, kind), "source": source}


def _read_entries(path: Path) -> list[Any]:
    cure = "Give a RuleSweeper archive: a JSON list of entries, each with a config_snapshot."
    text = read_text(path, _LARGEST_ARCHIVE)
    try:
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON at line {error.lineno}. {cure}") from None
    except RecursionError:
        raise too_deep(str(path)) from None
    except ValueError:
        raise too_many_digits(str(path)) from None
    if not isinstance(entries, list) or not any(
        isinstance(entry, dict) and "config_snapshot" in entry for entry in entries
    ):
        raise InputError(f"{path} holds no mechanic. {cure}")
    return entries


def _class_in(source: str, kind: str) -> str:
    """The last class that derives from the kind's base class. The source is parsed, never run."""
    base = kind.title().replace("_", "")
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The source of its {kind} is not valid Python: {error}.") from None
    found = [base]
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            bases = [getattr(each, "id", getattr(each, "attr", "")) for each in statement.bases]
            found += [statement.name] if set(bases) & set(found) else []
    if len(found) == 1:
        raise InputError(f"The source of its {kind} has no subclass of {base}.")
    return found[-1]
