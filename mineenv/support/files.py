"""Reading files as people save them, and writing files that are never half there."""

import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from mineenv.support.errors import (
    MAX_DEPTH,
    InputError,
    MineenvError,
    check_size,
    too_deep,
    too_many_digits,
)

UNFINISHED = ".unfinished"
TEXT_LIMIT = 1 << 20
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}", re.M)


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. As in a shell, a `~name` that is no user's stays as it is."""
    if "\0" in str(path):
        raise InputError(f"The path {str(path)!r} holds a null character. Take it out.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with user_path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return within_limit(data, str(path), limit)


def within_limit(data: bytes, name: str, limit: int) -> bytes:
    if len(data) > limit:
        raise InputError(f"{name} is larger than {limit:,} bytes. Check that it is the right file.")
    return data


def read_text(path: Path, limit: int = TEXT_LIMIT) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def read_toml(path: Path) -> dict[str, Any]:
    """The one reader for every TOML format."""
    text = read_text(path)
    if _DEEP_KEY.search(text):  # the parser's time and memory grow with the square of a key's dots
        raise too_deep(str(path))
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix it and retry.") from None
    except RecursionError:
        raise too_deep(str(path)) from None
    except ValueError:
        raise too_many_digits(str(path)) from None
    check_size(str(path), table)
    return table


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with any kind of line ending made a newline."""
    try:
        text = data.decode(json.detect_encoding(data))  # it serves any text, not only JSON
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 at byte {error.start}. Save it as UTF-8.") from None
    return re.sub(r"\r*\n|\r", "\n", text)


def write_atomically(path: Path, data: bytes, durable: bool = False) -> None:
    """`durable` also waits for the disk, for a file whose loss could not be mended."""
    with written_atomically(path, durable) as file:
        file.write(data)


@contextmanager
def written_when_done(path: Path) -> Iterator[BinaryIO]:
    """For long work. Until it ends the file has no name, so a killed process leaves nothing."""
    with _writing(path), tempfile.TemporaryFile(dir=path.parent) as unnamed:
        yield unnamed
        unnamed.seek(0)
        with written_atomically(path) as file:
            shutil.copyfileobj(unnamed, file)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MineenvError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def written_atomically(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}{UNFINISHED}")
    try:
        with _writing(path):
            with draft.open("wb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):  # it may never have been made, and that error is the one to show
            draft.unlink()
