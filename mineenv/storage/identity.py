"""What a run stores of who played, and how two such records are told apart."""

import sys
import zlib
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel, field_serializer

from mineenv.plugins.sources import IN_SCRIPT

UNSTEADY = ("timeout", "error")  # outcomes that can depend on the machine


class Signature(BaseModel):
    """An agent or a mechanic, as far as it is known without running it."""

    settings: dict[str, str]
    code: dict[str, str] = {}  # a digest of each file, and of each definition that has no file

    @property
    def files(self) -> list[str]:
        """By content alone, since a file may be renamed."""
        return sorted(v for name, v in self.code.items() if not name.startswith(IN_SCRIPT))


class Identity(BaseModel):
    agent: Signature
    mechanic: Signature
    files: dict[str, str] = {}  # a digest of each of the user's files that was read and not written
    values: dict[str, str] = {}  # the data in the modules that the user's program imported
    scratch: list[str] = []  # the definitions and values that changed as it played, as a memo does
    moves: list[str] = []  # a digest of each fixed game, if the run's seed is another
    paid: bool = False  # whether a game may cost money, so that none is played for a check
    python: str = "{}.{}".format(*sys.version_info)

    @field_serializer("files")
    def _as_utf8(self, files: dict[str, str]) -> dict[str, str]:
        return {path.encode(errors="replace").decode(): held for path, held in files.items()}


def signature_change(kind: str, old: Identity, new: Identity) -> str:
    """What differs in the "agent" or the "mechanic", in words that follow its name."""
    before, now = getattr(old, kind), getattr(new, kind)
    for key in sorted(before.settings | now.settings):
        if (was := before.settings.get(key, "unset")) != (to := now.settings.get(key, "unset")):
            return f"it has changed in its {key}, from {was} to {to}"
    ignored = {*old.scratch, *new.scratch}
    names = [name for name in before.code | now.code if before.code.get(name) != now.code.get(name)]
    edited = [name for name in names if not name.startswith(IN_SCRIPT)]
    if before.files == now.files:
        # Definitions are known by their bytecode, which each Python writes in its own way.
        is_comparable = old.python == new.python or old.paid or new.paid
        shared = before.code.keys() & now.code.keys() - ignored if is_comparable else ()
        edited = [name for name in names if name.startswith(IN_SCRIPT) and name in shared]
    return f"its source has changed: see {', '.join(edited[:5])}" if edited else ""


def file_change(old: dict[str, str], new: dict[str, str], same_name: bool = False) -> str:
    """Each must have read something that the other did not, since some files are seldom read."""
    gone, come = _names_only_in(old, new), _names_only_in(new, old)
    if both := gone & come:
        return f"the file {min(both)} has changed"
    return (
        f"it read {min(gone)} and now reads {min(come)}" if gone and come and not same_name else ""
    )


def _names_only_in(files: dict[str, str], others: dict[str, str]) -> set[str]:
    known = set(others.values())
    return {PurePath(path).name for path, digest in files.items() if digest not in known}


def value_change(old: Identity, new: Identity) -> str:
    """For when no moves can tell. A value may also be a time or a device, which changes nothing."""
    names = old.values.keys() & new.values.keys() - {*old.scratch, *new.scratch}
    changed = [name for name in names if old.values[name] != new.values[name]]
    return f"the value of {min(changed)} has changed" if changed else ""


def game_digests(table: Any) -> list[str]:
    """One for each game of a shard's table; empty for a game that proves nothing."""
    return [
        "" if game["outcome"] in UNSTEADY else f"{zlib.crc32(repr(game).encode()) & 0xFFFFFF:x}"
        for game in table.select(["outcome", "opened", "moves"]).to_pylist()
    ]


def first_unlike(one: list[str], other: list[str]) -> int | None:
    pairs = enumerate(zip(one, other, strict=False))
    return next((game for game, (a, b) in pairs if a and b and a != b), None)
