"""What a run stores of who played, and how two such records are told apart."""

import sys
import zlib
from collections.abc import Collection
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel, field_serializer

from mineenv.plugins.sources import IN_SCRIPT

COMPARED = ["outcome", "opened", "moves"]  # the columns that tell two games apart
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
    at_start: list[str] | None = None  # the names of those read before any game, if that is sure
    outputs: list[
        str
    ] = []  # the names of the files that it wrote, or "*" if they are many or unseen
    values: dict[str, str] = {}  # digests of the data that it can reach, for when no moves can tell
    scratch: list[str] = []  # the definitions and values that changed as it played, as a memo does
    moves: list[str] = []  # a digest of each fixed game, if the run's seed is another
    paid: bool = False  # whether a game may cost money, so that none is played for a check
    python: str = "{}.{}".format(*sys.version_info)

    @field_serializer("at_start", "outputs", "scratch")
    def _names_as_utf8(self, names: list[str] | None) -> list[str] | None:
        return names and list(map(_utf8, names))

    @field_serializer("files", "values")
    def _as_utf8(self, files: dict[str, str]) -> dict[str, str]:
        return {_utf8(path): held for path, held in files.items()}


def _utf8(name: str) -> str:
    return name.encode(errors="replace").decode()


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


def file_change(old: dict[str, str], new: dict[str, str], outputs: Collection[str] = ("*",)) -> str:
    """A file of one name has changed, or one that is no output has taken another's place.

    Each must have read something that the other did not, since some files are seldom read.
    """
    before, now = ({(PurePath(path).name, held) for path, held in f.items()} for f in (old, new))
    if both := {name for name, _ in before - now} & {name for name, _ in now - before}:
        return f"the file {min(both)} has changed"
    gone, come = (
        {name for name, held in own if held not in other.values() and name not in outputs}
        for own, other in ((before, new), (now, old))
    )
    is_replaced = gone and come and "*" not in outputs
    return f"it read {min(gone)} and now reads {min(come)}" if is_replaced else ""


def value_change(old: Identity, new: Identity) -> str:
    """For when no moves can tell. A value may also be a time or a device, which changes nothing."""
    names = old.values.keys() & new.values.keys() - {*old.scratch, *new.scratch}
    if changed := [name for name in names if old.values[name] != new.values[name]]:
        return f"{min(changed)} has changed"
    outputs = {*old.outputs, *new.outputs}
    if old.at_start is None or new.at_start is None or "*" in outputs:
        return ""
    changed = sorted(({*old.at_start} ^ {*new.at_start}) - outputs)
    return f"it reads {changed[0]} in only one of them" if changed else ""


def game_digests(table: Any) -> list[str]:
    """One for each game of a shard's table; empty for a game that proves nothing."""
    return [
        "" if game["outcome"] in UNSTEADY else f"{zlib.crc32(repr(game).encode()) & 0xFFFFFF:x}"
        for game in table.select(COMPARED).to_pylist()
    ]


def first_unlike(one: list[str], other: list[str]) -> int | None:
    pairs = enumerate(zip(one, other, strict=False))
    return next((game for game, (a, b) in pairs if a and b and a != b), None)
