"""A search's folder. `search.json` holds every proposal and trial made so far."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from mineenv.search.records import Candidate
from mineenv.search.scoring import SKILL
from mineenv.search.trials import Trial
from mineenv.storage.folders import locked_folder
from mineenv.support.errors import InputError, shortened
from mineenv.support.files import read_text, write_atomically

FORMAT = 2
FILE_NAME = "search.json"
_LARGEST = 1 << 28


class Journal(BaseModel):
    """The map is not stored: it follows from these, so a search resumes by working it out again."""

    model_config = ConfigDict(extra="forbid")

    format: int
    settings: dict[str, Any]
    proposals: list[Candidate | str]  # by iteration; a text says why there is none
    trials: dict[str, Trial]  # by a digest of the mechanic, board, games and seed

    def save(self, folder: Path) -> None:
        write_atomically(folder / FILE_NAME, self.model_dump_json().encode() + b"\n", durable=True)


@contextmanager
def opened_journal(folder: Path, settings: dict[str, Any]) -> Iterator[Journal]:
    """Holds the folder's lock. Refuses a stored search with other settings."""
    path = folder / FILE_NAME
    with locked_folder(folder, FILE_NAME):
        if not path.exists():
            Journal(format=FORMAT, settings=settings, proposals=[], trials={}).save(folder)
        journal = read_journal(path)
        for key in settings | journal.settings:
            if (was := journal.settings.get(key)) != (now := settings.get(key)):
                raise InputError(
                    f"Cannot add to the search in {folder}: {_change(key, was, now)}. "
                    "Undo that, or choose another --out."
                )
        yield journal


def read_journal(path: Path) -> Journal:
    cure = "Restore it, or choose another --out."
    text = read_text(path, _LARGEST)
    try:
        table = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is not valid JSON. {cure}") from None
    version = table.get("format") if isinstance(table, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path} has format {version}; this mineenv reads {FORMAT}. Upgrade it.")
    try:
        return Journal.model_validate(_from_format_1(table) if version == 1 else table)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its top"
        raise InputError(f"{path} is damaged at {shortened(place, 60)}. {cure}") from None


def stored_score(folder: Path) -> Any:
    """The name of the score of the search in this folder; None if there is no search yet."""
    path = folder / FILE_NAME
    return read_journal(path).settings.get("score") if path.exists() else None


def _from_format_1(table: Any) -> Any:
    """Format 1 knew only skill spread. What is damaged is left for validation to name."""
    with suppress(AttributeError, KeyError, TypeError):
        table["settings"]["score"] = SKILL.name
        for trial in table["trials"].values():
            if score := trial["score"]:
                score |= {"score": score["skill_spread"], "score_ci": score["ci"]}
    return table | {"format": FORMAT}


def _change(key: str, was: Any, now: Any) -> str:
    if isinstance(was, dict) or isinstance(now, dict):
        return f"its setting {key!r}, or the source of a part in it, has changed"
    return f"its {key} was {was} and is now {now}"
