"""Adaptations that are already written: the bundled ones, and files. See docs/guides/llm.md."""

import json
from importlib.resources import files
from importlib.util import decode_source
from pathlib import Path
from typing import Any

import mineenv

KIND, FORMAT = "mineenv adaptation", 1
_LARGEST_FILE = 1 << 24
_BUNDLED_NOTE = "a bundled, model-written example, and not the output of a named model."
_BUNDLED = {
    "vanilla": "vanilla",
    "checkerboard": "checkerboard",
    **dict.fromkeys(("vanilla:clues=parity", "checkerboard:clues=parity"), "parity"),
    **dict.fromkeys(("vanilla:clues=ranked", "checkerboard:clues=ranked"), "ranked"),
}


def record(code: str | None, model: str | None, rules: mineenv.Rules, note: str) -> dict[str, Any]:
    """What a run keeps, and what `adaptation=FILE` reads."""
    written_for = f"{rules.board.name} {rules.mechanic.name}"
    found = {"model": model, "written_for": written_for, "note": note, "code": code}
    return {"kind": KIND, "format": FORMAT, **found}


def bundled(rules: mineenv.Rules) -> dict[str, Any]:
    if rules.mechanic.name not in _BUNDLED or rules.mechanic.source():
        raise mineenv.InputError(
            f"No adaptation is bundled for {rules.mechanic.name}. To have a model write one, use "
            "pafg-llm:model=NAME with OPENAI_API_KEY set, or add base_url=URL for another server."
        )
    source = files(__package__) / "bundled" / f"{_BUNDLED[rules.mechanic.name]}.txt"
    return record(source.read_text("utf-8"), None, rules, _BUNDLED_NOTE) | {"bundled": True}


def read_adaptation(path: Path) -> dict[str, Any]:
    """A run's JSON file, or a file of code alone."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise ValueError("it is too large")
        if path.suffix.lower() != ".json":
            return {"code": decode_source(data)}
        stored = json.loads(data)
    except OSError as error:
        raise mineenv.InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, SyntaxError, RecursionError) as error:
        raise mineenv.InputError(f"Cannot read {path}: {error}. Restore it.") from None
    if not isinstance(stored, dict) or stored.get("kind") != KIND:
        raise mineenv.InputError(f"{path} is no adaptation. Use one from a run's prepared/ folder.")
    if stored.get("format") != FORMAT:
        raise mineenv.InputError(
            f"{path} has format {stored.get('format')!r}, not {FORMAT}. Upgrade mineenv."
        )
    if not isinstance(stored.get("code"), str):
        raise mineenv.InputError(f"{path} holds no valid candidate. Have the model try again.")
    return stored


def replayed(stored: dict[str, Any], name: str, rules: mineenv.Rules) -> dict[str, Any]:
    again = record(stored["code"], stored.get("model"), rules, "")
    again |= {key: stored[key] for key in ("written_for", "bundled") if key in stored}
    origin = f", written by {again['model']}" if again["model"] else ""
    origin += f" for {stored['written_for']}" if "written_for" in stored else ""
    ending = f": {_BUNDLED_NOTE}" if stored.get("bundled") else "."
    return again | {"note": f"replayed from {name}{origin}{ending}"}
