"""Turns a RuleSweeper archive into mechanic files and an experiment."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tomli_w

from mineenv.agent.roles import agent_for
from mineenv.bench.checks.rules import try_out
from mineenv.game.files.archive_file import Archive
from mineenv.game.mechanic.mechanic import mechanic_of_table
from mineenv.game.mechanic.mechanic_file import mechanic_file_bytes
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError, RuleError
from mineenv.support.files import user_path

EXPERIMENT = "experiment.toml"
_TRIAL_MOVES = 25


class Imported(NamedTuple):
    name: str  # of its file
    data: bytes | None
    reason: str = ""  # why it is skipped, if it has no data


def imported_entries(path: Path) -> Iterator[Imported]:
    """Each entry in turn. Its rules play a few moves first, to show that they work."""
    archive = Archive(path)
    for number in range(len(archive.entries)):
        name = f"{number:03}.toml"
        try:
            table = archive.table(number)
            rules = Rules(table["board"], mechanic_of_table(table), table["first_click"])
            if any(isinstance(value, dict) for value in table.values()):  # it has source
                try_out(rules, _TRIAL_MOVES)
            yield Imported(name, mechanic_file_bytes(table))
        except (InputError, RuleError) as error:
            yield Imported(name, None, str(error))


def experiment_bytes(names: list[str]) -> bytes:
    agents = [agent_for("luck"), agent_for("fixed")]
    table = {"format": 1, "games": 100, "agents": agents, "mechanics": names}
    note = "# Each mechanic plays on its own board, under its own first-click rule.\n"
    return (note + tomli_w.dumps(table)).encode()


def check_nothing_is_lost(folder: Path, files: dict[str, bytes]) -> None:
    """The same import may be made again, but no file that differs is replaced."""
    for name, data in files.items():
        path = user_path(folder) / name
        try:
            differs = path.exists() and not (path.is_file() and path.read_bytes() == data)
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Choose another --out."
            ) from None
        if differs:
            raise InputError(f"{path} exists, and differs. Remove it, or choose another --out.")
