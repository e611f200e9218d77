"""Keeps compiled functions on disk, in place of Numba's own cache.

Numba checks only the file that holds a cached function, so it misses an edit to a callee or a
constant in another file. Here each entry is named after all sources that its code can be made
from. It does not depend on where they are installed, so copies of one release can share it.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from mineenv.jit.events import compile_notice
from mineenv.support.errors import MineenvError
from mineenv.support.files import write_atomically
from mineenv.support.notices import tell

_PACKAGE = Path(__file__).parents[1]
_BESIDE_SOURCE = _PACKAGE / "__pycache__"
# Compiled code reads constants and named tuples from these, though they compile nothing themselves.
_DEFINITIONS = ("game/codes.py", "game/tables.py", "solver/casts.py", "solver/guess/settings.py")
_COMPILER = ("jit/decorators.py", "jit/pipeline.py", "jit/vectors.py")
_CHECKSUM_BYTES = 32
_LONGEST_WAIT = 60  # seconds; the process that holds a lock may have been suspended
_IMPORT = re.compile(r"^from mineenv\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


def stamped_sources(package: Path, source: Path) -> list[Path]:
    """The source, the compiled modules that it imports, theirs in turn, and the definitions."""
    found, pending = {source}, [source]
    while pending:
        imported = _compiled_imports(package, pending.pop()) - found
        found |= imported
        pending += imported
    return sorted({*(package / name for name in _COMPILER + _DEFINITIONS), *found}, key=str)


@cache
def _compiled_imports(package: Path, source: Path) -> set[Path]:
    files = []
    for module, names in _IMPORT.findall(_text(source).decode()):
        place = module.replace(".", "/")
        inside = re.findall(r"\w+", names) if (package / place).is_dir() else []
        files += [package / f"{place}.py", *(package / place / f"{name}.py" for name in inside)]
    # A file named tables.py defines the arrays and constants that compiled code reads.
    return {f for f in files if f.name == "tables.py" or b"\n@jit_" in _text(f)}


@cache
def source_stamp(package: Path, source: Path) -> str:
    return hashlib.sha256(b"".join(map(_text, stamped_sources(package, source)))).hexdigest()[:16]


@cache
def _text(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def compiled_for(function: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The machine code for arguments of exactly these types. It checks none of them."""
    return function.compile(tuple(map(numba.typeof, arguments)))


def is_cached(function: Any) -> bool:
    """Whether the function has been compiled from today's sources, for any arguments."""
    return function._cache.has_entries()


class CompileCache(NullCache):
    """One file for each signature, which starts with a checksum. A damaged file is a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Read now, so that an edit made while this process runs cannot mislabel its code.
        self._stamp = source_stamp(_PACKAGE, Path(function.__code__.co_filename))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for folder in _folders():
            with suppress(OSError):
                data = (folder / self._file_name(sig, target_context)).read_bytes()
                checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
                if hashlib.sha256(body).digest() == checksum:
                    if b"NRT_" in body:  # Numba's runtime is slow to set up, and rarely called
                        target_context.refresh()
                    return CompileResult._rebuild(target_context, *pickle.loads(body))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        body = dumps(cres._reduce())
        for folder in _folders():
            with suppress(OSError, MineenvError):
                self._make_room(folder)
                path = folder / self._file_name(sig, cres.target_context)
                return write_atomically(path, hashlib.sha256(body).digest() + body)
        _tell_uncached()

    def has_entries(self) -> bool:
        with suppress(OSError):
            return any(any(folder.glob(f"{self._name}-{self._stamp}-*")) for folder in _folders())
        return False

    @contextmanager
    def one_process_at_a_time(self, sig: Any, target_context: Any) -> Iterator[None]:
        """Waits for a process that is compiling the same entry, which frees a core for other work.

        This only saves time, so where no lock can be had each process compiles for itself.
        """
        name = self._file_name(sig, target_context)
        with ExitStack() as held:
            if not any(os.access(folder / name, os.R_OK) for folder in _folders()):
                _lock_or_wait(self._name, held)
            yield

    def _file_name(self, sig: Any, target_context: Any) -> str:
        machine = target_context.codegen().magic_tuple()
        key = repr((str(sig), machine, numba.__version__, sys.implementation.cache_tag))
        return f"{self._name}-{self._stamp}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def _make_room(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if folder.parent == _BESIDE_SOURCE:  # the other places may serve other installations too
            for entry in folder.glob(f"{self._name}-*"):
                if self._stamp not in entry.name:
                    entry.unlink(missing_ok=True)


def _lock_or_wait(name: str, held: ExitStack) -> None:
    from filelock import FileLock, Timeout

    for folder in _folders():
        with suppress(OSError, NotImplementedError):
            lock = FileLock(folder.with_name("compiling") / name)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                compile_notice.tell()
                # Let go at once, so that the waiting processes do not queue if nothing was saved.
                with suppress(Timeout), lock.acquire(timeout=_LONGEST_WAIT):
                    pass
            return


@cache
def _folders() -> list[Path]:
    """Each is read, and the first that can be is written."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    parents = [Path(chosen)] if chosen else []
    return [
        parent / "compiled" for parent in [*parents, _BESIDE_SOURCE, user_cache_path("mineenv")]
    ]


@cache
def _tell_uncached() -> None:
    tell(
        f"Cannot write to {_folders()[0].parent}, so each start will compile again. "
        "Free some space, or set NUMBA_CACHE_DIR to another folder."
    )
