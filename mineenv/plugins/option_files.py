"""The files and folders that options name, such as weights: what they hold, and if it changes."""

import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from mineenv.plugins.content import content_of, file_digest
from mineenv.plugins.sources import is_built_in
from mineenv.plugins.specs import parameters

FILES_OF = "the files of option "


def option_files(cls: type, options: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files that each option names, be it given or left at its default."""
    defaults = {name: parameter.default for name, parameter in parameters(cls).items()}
    kinds = os.PathLike if is_built_in(cls) else os.PathLike | str
    found = {
        name: [file for path in _paths(value, kinds) for file in _files(path)]
        for name, value in (defaults | dict(options)).items()
        if name not in getattr(cls, "neutral_options", ())
    }
    return {name: files for name, files in found.items() if files}


def code_files(cls: type, options: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files that an agent says that it runs outside Python, such as an executable."""
    named = cls.files_to_run(options) if hasattr(cls, "files_to_run") else {}
    return {name: list(_files(path)) for name, path in named.items()}


def file_contents(cls: type, options: Mapping[str, Any]) -> dict[str, str]:
    named = option_files(cls, options) | code_files(cls, options)
    return {FILES_OF + name: content_of(files) for name, files in named.items()}


def _paths(value: Any, kinds: Any, depth: int = 4) -> Iterator[Path]:
    if isinstance(value, kinds):
        with suppress(OSError, RuntimeError):  # most text is no path
            if (path := Path(value).expanduser()).exists():
                yield path
    elif depth:
        if is_dataclass(value) and not inspect.isclass(value):
            value = getattr(value, "__dict__", {})
        items = value.values() if isinstance(value, Mapping) else value
        for item in items if isinstance(value, Mapping | list | tuple) else ():
            yield from _paths(item, kinds, depth - 1)


def _files(path: Path) -> Iterator[Path]:
    """A folder that holds the working folder is no input, and nor is a run or a hidden file."""
    if path.is_file() and os.access(path, os.R_OK):
        yield path.absolute()
    elif path.is_dir() and not Path.cwd().is_relative_to(path.resolve()):
        for folder, folders, files in os.walk(path):
            is_run = "experiment.toml" in files and "games" in folders
            folders[:] = sorted(
                name for name in folders if not (is_run or name.startswith((".", "__pycache__")))
            )
            for name in () if is_run else sorted(files):
                if not name.startswith("."):
                    yield from _files(Path(folder, name))


class FileWatch:
    """Notices when one of some files is rewritten. One that only grows is taken for a log.

    Any write to `code` counts, even if it was undone: a process may have started from it.
    """

    def __init__(self, files: Iterable[Path], code: Iterable[Path] = ()) -> None:
        self._code = {file: _last_write(file) for file in code}
        self._began = {file: (file.stat().st_size, file_digest(file)) for file in files}
        self._stamps = {file: _stamp(file) for file in self._began}

    def rewritten(self) -> Path | None:
        for file, last_write in self._code.items():
            if _last_write(file) != last_write:
                return file
        for file, (size, digest) in self._began.items():
            if (stamp := _stamp(file)) != self._stamps[file]:
                if size and (stamp is None or _digest_of_start(file, size) != digest):
                    return file
                self._stamps[file] = stamp
        return None


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _last_write(file: Path) -> tuple[int, ...] | None:
    """Without the time of a change of status, which a new link or permission moves too."""
    stamp = _stamp(file)
    return stamp and stamp[:2]


def _digest_of_start(file: Path, size: int) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as opened:
        while block := opened.read(min(size, 1 << 20)):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()[:16]
