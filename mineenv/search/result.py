"""Writes what a search found: mechanic files, an experiment that scores them again, and a report.

Each file ends with a checksum of its name and contents. Only a file that still matches its checksum
is replaced or removed, so whatever a user has edited, copied or added is safe.
"""

import hashlib
from pathlib import Path

import tomli_w

from mineenv.game.mechanic.mechanic_file import mechanic_file_bytes
from mineenv.search.records import Candidate, SearchResult
from mineenv.search.result_page import as_html
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.files import write_atomically
from mineenv.support.notices import tell

ELITES, EXPERIMENT, REPORT = "elites", "experiment.toml", "report.html"


def write_result(result: SearchResult, folder: Path) -> list[Path]:
    """Returns the mechanic file of each elite."""
    names = [f"{ELITES}/{elite.candidate.label}.toml" for elite in result.elites]
    paths = [folder / name for name in names]
    files = {
        path: _mechanic_file(elite.candidate)
        for path, elite in zip(paths, result.elites, strict=True)
    }
    if names:  # an experiment that lists no mechanic could not be played
        files[folder / EXPERIMENT] = _experiment_file(result, names)
    files[folder / REPORT] = as_html(result, paths, folder / EXPERIMENT).encode()
    try:
        _replace_files(folder, files)
    except OSError as error:
        raise MineenvError(
            f"Cannot write {error.filename}: {error.strerror}. Mend that, and run the search again."
        ) from None
    return paths


def _replace_files(folder: Path, files: dict[Path, bytes]) -> None:
    for path in files:
        if path.exists() and not _is_untouched(path):
            raise InputError(
                f"{path} is not as a search wrote it, so it is not replaced. Rename it, and run "
                "the same command again; the search's games are kept."
            )
    (folder / ELITES).mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        write_atomically(path, data + _checksum_line(path, data))
    for path in sorted({*(folder / ELITES).glob("*.toml"), folder / EXPERIMENT} - files.keys()):
        if _is_untouched(path):
            path.unlink()
        elif path.stem.isdecimal():
            tell(f"{path} is not among this search's elites. It is kept, since it was edited.")


def _checksum_line(path: Path, data: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode(errors="replace") + b"\0" + data).hexdigest()[:16]
    words = f"mineenv search may replace this file until it is edited or renamed. {digest}"
    return (f"\n<!-- {words} -->\n" if path.suffix == ".html" else f"\n# {words}\n").encode()


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    stored = path.read_bytes().replace(b"\r\n", b"\n")  # as Git may check it out on Windows
    data = stored[: -len(_checksum_line(path, b""))]
    return stored == data + _checksum_line(path, data)


def _mechanic_file(candidate: Candidate) -> bytes:
    table = {"board": candidate.board, "first_click": candidate.rules().first_click}
    if table["first_click"] == "given":  # which a no-guess mechanic sets by itself
        del table["first_click"]
    for key, value in candidate.mechanic.items():
        if isinstance(value, dict):
            value = {name: each for name, each in value.items() if each}
            value = value["name"] if value.keys() == {"name"} else value
        table[key] = value
    return mechanic_file_bytes(table)


def _experiment_file(result: SearchResult, names: list[str]) -> bytes:
    table = {
        "format": 1,
        "games": result.final_games,
        "seed": result.final_seed,
        "agents": list(result.scoring.agents.values()),
        "mechanics": names,
    }
    note = (
        "# Plays the games of the report again: mineenv run experiment.toml\n"
        "# Add --seed N for other games. Each mechanic plays on its own board.\n"
    )
    return (note + tomli_w.dumps(table)).encode()
