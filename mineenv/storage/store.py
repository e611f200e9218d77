"""Writes a run folder, and never over a finished game."""

import json
import re
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.storage.folders import make_folder
from mineenv.storage.layouts import INDEX, Layouts, write_layouts
from mineenv.storage.manifest import FILE_NAME, Invocation, Manifest, read_manifest, versions
from mineenv.storage.resume import check_continues, share_sweeps, take_new_revisions
from mineenv.storage.shard import Shard
from mineenv.storage.stored import GAMES, LAYOUTS, StoredRun, shard_file
from mineenv.support.files import UNFINISHED, write_atomically
from mineenv.support.notices import tell

PREPARED = "prepared"


class Store:
    """Use it only while the folder is locked: see `locked_folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.revised: list[int] = []  # the series that an earlier revision of their agent played

    def merge_manifest(
        self, asked: Manifest, mechanics: Mapping[str, Mechanic], command: str, games_given: bool
    ) -> list[int]:
        """Joins what is asked to what is stored, and returns each asked series' index."""
        self.manifest = asked.model_copy(update={"series": []})
        if (self.folder / FILE_NAME).exists():
            self.manifest = read_manifest(self.folder)
            self.revised = take_new_revisions(self.manifest, asked)
            check_continues(self.folder, self.manifest, asked, mechanics, games_given)
            self.manifest.format = asked.format
            self.manifest.replicates = asked.replicates or self.manifest.replicates
            share_sweeps(self.folder, self.manifest.series + asked.series)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.manifest.invocations.append(
            Invocation(command=command, started=now, versions=versions())
        )
        indexes = {series.labels: index for index, series in enumerate(self.manifest.series)}
        for series in asked.series:
            if series.labels in indexes:
                stored = self.manifest.series[indexes[series.labels]]
                stored.games, stored.agent_spec = max(stored.games, series.games), series.agent_spec
                stored.agent_description = series.agent_description
                stored.agent_role, stored.agent_ignores = series.agent_role, series.agent_ignores
                stored.unread_by_pafg = series.unread_by_pafg
                stored.identity = stored.identity or series.identity
            else:
                indexes[series.labels] = len(self.manifest.series)
                self.manifest.series.append(series)
        return [indexes[series.labels] for series in asked.series]

    def save_manifest(self) -> None:
        text = self.manifest.model_dump_json(indent=1, by_alias=True) + "\n"
        write_atomically(self.folder / FILE_NAME, text.encode(), durable=True)

    def save(self, experiment_text: str) -> None:
        """Writes the manifest, and the text of the experiment file that repeats the run."""
        self.save_manifest()
        make_folder(self.folder / GAMES, exist_ok=True)
        write_atomically(self.folder / "experiment.toml", experiment_text.encode())
        for index, series in enumerate(self.manifest.series):
            if series.prepared is not None:  # a file of its own, to hand to a later run
                name = re.sub(r"\W+", "-", f"{index:03} {series.board} {series.mechanic}")[:100]
                make_folder(self.folder / PREPARED, exist_ok=True)
                text = json.dumps(series.prepared, indent=1) + "\n"
                write_atomically(self.folder / PREPARED / f"{name}.json", text.encode())

    def keep_layouts(self, layouts: Layouts) -> None:
        """A copy lets the run be replayed and repeated wherever it goes."""
        if not (self.folder / LAYOUTS / INDEX).exists():
            make_folder(self.folder / LAYOUTS, exist_ok=True)
            write_layouts(self.folder / LAYOUTS, layouts.board, layouts.games)

    def add(self, series_index: int, shard: Shard) -> None:
        write_atomically(
            shard_file(self.folder, series_index, shard.games, shard.data).path, shard.data
        )

    def clean_up_and_read(self) -> StoredRun:
        """What is stored, once half-written files are gone and damaged ones are set aside."""
        for folder in (self.folder, self.folder / GAMES):
            for draft in folder.glob(f".*{UNFINISHED}"):
                draft.unlink()
        for shards in StoredRun(self.folder, self.manifest).files:
            for shard in shards:
                if shard.contents() is None:
                    make_folder(self.folder / "damaged", exist_ok=True)
                    shutil.move(shard.path, self.folder / "damaged" / shard.path.name)
                    tell(f"{shard.path} is damaged: its {len(shard.games):,} games are due again.")
        return StoredRun(self.folder, self.manifest)
