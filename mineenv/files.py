"""Reading files as people save them, and writing files that are never half there."""

import json
import os
import re
from pathlib import Path

from mineenv.errors import InputError, MineenvError

UNFINISHED = ".unfinished"
TEXT_LIMIT = 1 << 20


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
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


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with any kind of line ending made a newline."""
    try:
        text = data.decode(json.detect_encoding(data))  # it serves any text, not only JSON
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 at byte {error.start}. Save it as UTF-8.") from None
    return re.sub(r"\r*\n|\r", "\n", text)


def write_atomically(path: Path, data: bytes, durable: bool = False) -> None:
    """`durable` also waits for the disk, for a file whose loss could not be mended."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}{UNFINISHED}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise MineenvError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
