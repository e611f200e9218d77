"""A run's manifest: what was played, by what, and with which versions. See docs/guides/runs.md."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from mineenv.storage.exam_item import ExamItem
from mineenv.storage.identity import Identity
from mineenv.support.errors import InputError
from mineenv.support.files import read_text
from mineenv.support.notices import series_name
from mineenv.support.version import __version__

FORMAT = 3
FILE_NAME = "manifest.json"
KINDS = ("board", "mechanic", "agent")
_FOR_READERS = ("note", "usage", "log")  # keys of `prepared` that cannot change a game


class StoredSeries(BaseModel):
    board: str
    mechanic: str
    agent: str
    rows: int = Field(ge=1, le=255)
    cols: int = Field(ge=1, le=255)
    mines: int = Field(ge=0)
    games: int = Field(ge=0)  # asked for; the shards say how many were played
    first_click: str | None = None  # its mechanic's own, if that is not the run's
    mechanic_spec: str
    mechanic_description: str
    users_rules: bool  # whether a user's code is part of the mechanic
    ends_early: bool = False  # whether its goal can end a game before the board is clear
    unread_by_pafg: list[str] | None = None  # what pafg ignores here; None in an older run
    agent_spec: str
    agent_description: str = ""
    # A built-in agent's role or else "other", and "" for a user's agent. None in an older run.
    agent_role: str | None = None
    agent_ignores: list[str] | None = None  # what it makes no use of under these rules
    sweep: dict[str, int | float | str] = {}  # the swept values that this series depends on
    templates: tuple[str, str, str] | None = None  # the labels with each {NAME} left unfilled
    exam: ExamItem | None = None
    unrepeatable: bool = False  # whether a game went another way when it was played again
    prepared: dict[str, Any] | None = None
    unsupported_reason: str = Field(default="", alias="unable")  # why it cannot play these rules
    stopped: str = ""  # why it was stopped early
    rule_error: str = ""  # how its mechanic failed, which stopped every agent under it
    identity: Identity | None = None  # None in a run of format 1 or 2
    # The identities of format 1, and then those of format 2. See `old_runs/`.
    agent_identity: dict[str, Any]
    mechanic_identity: str
    agent_parts: dict[str, str] | None = None
    mechanic_parts: dict[str, str] | None = None

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.board, self.mechanic, self.agent

    @property
    def name(self) -> str:
        return series_name(self.labels)

    def swept(self, kind: str) -> tuple[str, dict[str, int | float | str]]:
        """The template of its board, mechanic or agent, and the values that fill that one."""
        template = (self.templates or self.labels)[KINDS.index(kind)]
        return template, {k: v for k, v in self.sweep.items() if f"{{{k}}}" in template}

    @property
    def repeat_warning(self) -> str:
        of_rules = "; a rule must depend on the board alone" if self.users_rules else ""
        return (
            f"{self.name} played one game in two ways, so its seed does not repeat these results. "
            f"Take all randomness from self.rng, and clear each game's state in reset{of_rules}."
        )

    @property
    def size(self) -> str:
        return f"{self.rows}x{self.cols}/{self.mines}"

    @property
    def safe_cells(self) -> int:
        """As dealt. A rule may change their number during a game."""
        return self.rows * self.cols - self.mines


class Invocation(BaseModel):
    command: str
    started: str
    versions: dict[str, str]


class Manifest(BaseModel):
    kind: Literal["mineenv run"] = "mineenv run"
    format: int = FORMAT
    seed: int = Field(ge=0)
    first_click: str
    timeout: float | None = None
    layouts: str | None = None  # a digest of the fixed layouts, which the run folder holds
    replicates: str | None = None  # the sweep whose values are repeats of one agent
    invocations: list[Invocation] = []
    series: list[StoredSeries] = []

    @property
    def exam_version(self) -> int | None:
        """None for a run that is no exam."""
        return next((each.exam.version for each in self.series if each.exam), None)

    @property
    def had_old_sandbox(self) -> bool:
        """That of formats 1 and 2, which ran a subset of Python."""
        return any("pydantic-monty" in each.versions for each in self.invocations)

    @property
    def own_boards(self) -> bool:
        """Whether each mechanic was played on a board of its own, and not on all the boards."""
        pairs = {(each.mechanic, each.board) for each in self.series}
        mechanics, boards = ({pair[i] for pair in pairs} for i in (0, 1))
        is_swept = any(each.swept("board")[1] for each in self.series)
        return len(pairs) == len(mechanics) and len(boards) > 1 and not is_swept

    @property
    def own_first_clicks(self) -> bool:
        return any(each.first_click for each in self.series)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def prepared_digest(prepared: dict[str, Any] | None) -> str:
    return digest({key: v for key, v in (prepared or {}).items() if key not in _FOR_READERS})


def versions() -> dict[str, str]:
    libraries = {
        name: version(name)
        for name in ("numpy", "numba", "gymnasium", "pyarrow", "componentize-py", "wasmtime")
    }
    return {"mineenv": __version__, "python": platform.python_version(), **libraries}


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE_NAME
    if not path.is_file():
        fault = f"has no {FILE_NAME}" if folder.is_dir() else "is no folder"
        raise InputError(f"{folder} {fault}. Give a folder that `mineenv run` made.")
    cure = "Restore it from a copy, or play the run again from its experiment.toml."
    try:
        table = json.loads(read_text(path, limit=1 << 28))
        stated = table.get("format") if isinstance(table, dict) else None
        if isinstance(stated, int) and stated > FORMAT:
            raise InputError(
                f"{folder} has run format {stated}, and this mineenv reads up to {FORMAT}. "
                "Upgrade mineenv."
            )
        manifest = Manifest.model_validate(table)
        if not (manifest.invocations and manifest.series):
            raise InputError(f"{path} is damaged: it lists no command or no series. {cure}")
        return manifest
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is damaged at line {error.lineno}. {cure}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its top"
        raise InputError(f"{path} is damaged at {where}: {first['msg']}. {cure}") from None
