"""Reads a run folder. Nothing in it is ever imported or run."""

import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mineenv.errors import InputError
from mineenv.files import user_path
from mineenv.storage.manifest import Manifest, read_manifest
from mineenv.storage.shard import read_table

if TYPE_CHECKING:
    import pandas as pd

GAMES, LAYOUTS = "games", "layouts"
COLUMNS = ("board", "mechanic", "agent", "game", "outcome", "progress", "clicks", "approximations")
DETAILS = ("seconds", "moves", "transcript", "usage")
_SHARD_NAME = re.compile(r"(\d+)-(\d+)-(\d+)-([0-9a-f]{8})\.parquet")


class ShardFile(NamedTuple):
    series: int
    games: range
    checksum: int
    path: Path

    def contents(self) -> bytes | None:
        """None if the file is damaged."""
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from None
        return data if data and zlib.crc32(data) == self.checksum else None


def shard_file(folder: Path, series: int, games: range, data: bytes) -> ShardFile:
    checksum = zlib.crc32(data)
    name = f"{series:03}-{games.start:011}-{games.stop:011}-{checksum:08x}.parquet"
    return ShardFile(series, games, checksum, folder / GAMES / name)


class StoredRun:
    def __init__(self, folder: str | PathLike[str], manifest: Manifest | None = None) -> None:
        self.folder = user_path(folder)
        # Listed first: a run that is going on names a series before it stores a game of it.
        found = sorted(self._list_shards(), key=lambda s: (s.games.start, -s.games.stop))
        self.manifest = manifest or read_manifest(self.folder)
        self.shards: list[list[ShardFile]] = [[] for _ in self.manifest.series]
        for shard in found:
            known = self.shards[shard.series] if shard.series < len(self.shards) else None
            if known is None or (known and shard.games.start < known[-1].games.stop):
                raise InputError(f"{shard.path} does not belong to this run. Move it away.")
            known.append(shard)

    @cached_property
    def name(self) -> str:
        """A report that holds two runs of one name lengthens it."""
        return self.folder.resolve().name

    def played(self, series: int) -> int:
        return sum(len(shard.games) for shard in self.shards[series])

    def tables(self, series: int, columns: Sequence[str]) -> Iterator[tuple[range, Any]]:
        """The games of one series in order, as an Arrow table for each shard."""
        for shard in self.shards[series]:
            yield shard.games, self.read(shard, columns)

    def read(self, shard: ShardFile, columns: Sequence[str]) -> Any:
        data = shard.contents()
        if data is None:
            raise InputError(
                f"{shard.path} is damaged. Repeat the run's command with --out {self.folder} "
                "to play its games again."
            )
        return read_table(data, columns)

    def _list_shards(self) -> Iterator[ShardFile]:
        for path in (self.folder / GAMES).glob("*.parquet"):
            if found := _SHARD_NAME.fullmatch(path.name):
                games = range(int(found[2]), int(found[3]))
                yield ShardFile(int(found[1]), games, int(found[4], 16), path)


def load(run: str | PathLike[str], *, details: bool = False) -> "pd.DataFrame":
    """A stored run as a DataFrame with a row for each game. A partial run gives a warning.

    `details` adds each game's `seconds`, `moves`, `transcript` and `usage`.
    """
    stored = StoredRun(run)
    played = sum(map(stored.played, range(len(stored.shards))))
    if played < (asked := sum(series.games for series in stored.manifest.series)):
        warnings.warn(f"{run} is partial: it holds {played:,} of {asked:,} games.", stacklevel=2)
    return games_frame(stored, details)


def games_frame(stored: StoredRun, details: bool) -> "pd.DataFrame":
    import pandas as pd
    import pyarrow as pa

    columns = [*COLUMNS, "detail", *(DETAILS if details else ())]
    tables = [table for i in range(len(stored.shards)) for _, table in stored.tables(i, columns)]
    if not tables:
        return pd.DataFrame(columns=[*columns, "seed", "first_click"])
    whole = pa.concat_tables(tables)
    for name in ("board", "mechanic", "agent", "outcome"):  # as text, which compares and groups
        whole = whole.set_column(columns.index(name), name, whole[name].cast(pa.string()))
    return whole.to_pandas().assign(
        seed=stored.manifest.seed, first_click=stored.manifest.first_click
    )
