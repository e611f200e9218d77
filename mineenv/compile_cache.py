"""Keeps compiled functions on disk, in place of Numba's own cache.

Numba checks only the file that holds a cached function, so it misses an edit to a callee or a
constant in another file. Here the folder is named after all sources that compiled code is made
from. It does not depend on where they are installed, so copies of one release can share it.
"""

import hashlib
import os
import pickle
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from mineenv.errors import MineenvError
from mineenv.files import write_atomically
from mineenv.notices import tell

_PACKAGE = Path(__file__).parent
_BESIDE_SOURCE = _PACKAGE / "__pycache__"
# Compiled code reads constants and named tuples from these, though they compile nothing themselves.
_DEFINITIONS = ("game/codes.py", "game/tables.py", "solver/casts.py", "solver/guess/settings.py")
_CHECKSUM_BYTES = 32


def stamped_sources(package: Path) -> list[Path]:
    files = (file for top in ("game", "solver", "arena") for file in (package / top).rglob("*.py"))
    compiled = [file for file in files if b"from mineenv.jit import" in file.read_bytes()]
    return sorted([package / "jit.py", *(package / name for name in _DEFINITIONS), *compiled])


def source_stamp(package: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, stamped_sources(package)))).hexdigest()[:16]


def compiled_for(function: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The machine code for arguments of exactly these types. It checks none of them."""
    return function.compile(tuple(map(numba.typeof, arguments)))


class CompileCache(NullCache):
    """One file for each signature, which starts with a checksum. A damaged file is a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        for folder in _folders():
            with suppress(OSError):
                data = (folder / self._file_name(sig, target_context)).read_bytes()
                checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
                if hashlib.sha256(body).digest() == checksum:
                    return CompileResult._rebuild(target_context, *pickle.loads(body))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        body = dumps(cres._reduce())
        for folder in _folders():
            with suppress(OSError, MineenvError):
                _make_folder(folder)
                path = folder / self._file_name(sig, cres.target_context)
                return write_atomically(path, hashlib.sha256(body).digest() + body)
        _tell_uncached()

    def _file_name(self, sig: Any, target_context: Any) -> str:
        machine = target_context.codegen().magic_tuple()
        key = repr((str(sig), machine, numba.__version__, sys.implementation.cache_tag))
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


@cache
def _folders() -> list[Path]:
    """Each is read, and the first that can be is written."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    parents = [Path(chosen)] if chosen else []
    name = f"numba-{source_stamp(_PACKAGE)}"
    return [parent / name for parent in [*parents, _BESIDE_SOURCE, user_cache_path("mineenv")]]


def _make_folder(folder: Path) -> None:
    if folder.parent == _BESIDE_SOURCE:  # the other places may serve other installations too
        for stale in set(_BESIDE_SOURCE.glob("numba-*")) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)


@cache
def _tell_uncached() -> None:
    tell(
        f"Cannot write to {_folders()[0].parent}, so each start will compile again. "
        "Free some space, or set NUMBA_CACHE_DIR to another folder."
    )
