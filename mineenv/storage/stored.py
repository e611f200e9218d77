"""Reads a run folder. Nothing in it is ever imported or run."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from mineenv.storage.identity import COMPARED, game_digests
from mineenv.storage.manifest import Manifest, StoredSeries, read_manifest
from mineenv.storage.old_runs.roles import fill_in_roles
from mineenv.storage.shard import FIXED_GAMES, FIXED_SEED, read_table
from mineenv.support.errors import InputError
from mineenv.support.files import user_path

GAMES, LAYOUTS = "games", "layouts"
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
    """`shards` holds each series' games from 0 up to the first that is missing, and `files` all.

    When a run is cut short, the games past a gap are those that ended soonest, so no result may
    count them until the gap is filled.
    """

    def __init__(self, folder: str | PathLike[str], manifest: Manifest | None = None) -> None:
        self.folder = user_path(folder)
        # Listed first: a run that is going on names a series before it stores a game of it.
        found = sorted(self._list_shards(), key=lambda s: (s.games.start, -s.games.stop))
        self.manifest = manifest or read_manifest(self.folder)
        fill_in_roles(self.manifest)
        self.files: list[list[ShardFile]] = [[] for _ in self.manifest.series]
        for shard in found:
            known = self.files[shard.series] if shard.series < len(self.files) else None
            if known is None or (known and shard.games.start < known[-1].games.stop):
                raise InputError(f"{shard.path} does not belong to this run. Move it away.")
            known.append(shard)
        self.shards = [list(_before_gap(files)) for files in self.files]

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


def _before_gap(files: list[ShardFile]) -> Iterator[ShardFile]:
    next_game = 0
    for file in files:
        if file.games.start != next_game:
            return
        yield file
        next_game = file.games.stop


def name_apart(runs: Sequence[StoredRun]) -> None:
    """Names each run by the shortest end of its path that no other has, such as `mon/run`."""
    paths = [run.folder.resolve().parts for run in runs]
    for run, path in zip(runs, paths, strict=True):
        others, length = set(paths) - {path}, 1
        while any(other[-length:] == path[-length:] for other in others):
            length += 1
        run.name = PurePath(*path[-length:]).as_posix()


class Source(NamedTuple):
    """One series of a stored run."""

    run: StoredRun
    place: int

    @property
    def series(self) -> StoredSeries:
        return self.run.manifest.series[self.place]

    def fixed_moves(self) -> list[str]:
        """A digest of each of the first games of the fixed seed, as far as they are known."""
        if self.run.manifest.seed != FIXED_SEED:
            return self.series.identity.moves if self.series.identity else []
        digests: list[str] = []
        for shard in self.run.shards[self.place]:
            if (wanted := FIXED_GAMES - len(digests)) > 0:
                table = self.run.read(shard, COMPARED)
                digests += game_digests(table.slice(0, wanted))
        return digests
