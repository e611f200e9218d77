"""Makes the folder of a run or a search, and lets one process at a time write to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from mineenv.support.errors import InputError
from mineenv.support.notices import tell

_LOCK = ".lock"


def new_folder(parent: Path) -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    for number in count(1):
        folder = parent / (stamp if number == 1 else f"{stamp}_{number}")
        with suppress(FileExistsError):
            make_folder(folder, exist_ok=False)
            break
    return folder


@contextmanager
def locked_folder(folder: Path, record: str) -> Iterator[None]:
    """Locks a folder that is empty or has the file `record`. One that stays unused is removed."""
    make_folder(folder, exist_ok=True)
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        others = [path for path in folder.iterdir() if not path.name.startswith(".")]
        if others and not (folder / record).exists():
            raise InputError(f"{folder} holds other files. Choose a new or empty --out.")
        _acquire(lock, folder)
    except Timeout:
        raise InputError(
            f"Another process is writing to {folder}. Wait, or choose another --out."
        ) from None
    except OSError as error:
        raise _unwritable(folder, error) from None
    try:
        yield
    finally:
        is_unused = not (folder / record).exists()
        lock.release()
        if is_unused:
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                folder.rmdir()


def _acquire(lock: BaseFileLock, folder: Path) -> None:
    try:
        lock.acquire(blocking=False)
    except (OSError, NotImplementedError):  # Timeout is an OSError
        if _has_locks(folder):
            raise
        tell(f"{folder} cannot be locked. Let no other run write to it at the same time.")


def _has_locks(folder: Path) -> bool:
    """Some shares have none, which can look like a lock that is held. Nobody holds a new file's."""
    probe = folder / f"{_LOCK}-{os.urandom(4).hex()}"
    probe.touch()
    try:
        with FileLock(probe, timeout=0):
            return True
    except (OSError, NotImplementedError):
        return False
    finally:
        probe.unlink(missing_ok=True)


def make_folder(folder: Path, exist_ok: bool) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=exist_ok)
    except OSError as error:
        if exist_ok or not folder.is_dir():
            raise _unwritable(folder, error) from None
        raise


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.")


def files_in(path: Path) -> Iterator[Path]:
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
                    yield from files_in(Path(folder, name))
