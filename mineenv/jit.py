"""Numba decorators with a cache that cannot go stale.

Numba checks only the file that holds a cached function, so it misses an edit to a callee or a
constant in another file. Here the cache folder is named after all sources that can be compiled.

Compiled code never allocates: scratch arrays are passed in. That lets it run without Numba's
reference counting, which otherwise costs more than the work itself on tuples of arrays.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from platformdirs import user_cache_path

from mineenv.notices import tell_compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


def source_stamp(package: Path) -> str:
    sources = [package / "jit.py", *package.glob("game/*.py"), *package.glob("solver/*.py")]
    digest = hashlib.sha256()
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _cache_folder() -> str:
    name = f"numba-{source_stamp(_PACKAGE)}"
    beside_source = _PACKAGE / "__pycache__"
    chosen = [Path(os.environ["NUMBA_CACHE_DIR"])] if os.environ.get("NUMBA_CACHE_DIR") else []
    for parent in [*chosen, beside_source, user_cache_path("mineenv")]:
        try:
            (parent / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / name).close()
        except OSError:
            continue
        if parent == beside_source:  # the other places may serve other installations too
            for stale in set(parent.glob("numba-*")) - {parent / name}:
                shutil.rmtree(stale, ignore_errors=True)
        return str(parent / name)
    return tempfile.mkdtemp(prefix="mineenv-")


def _compile(function: Function, **options: bool | str) -> Function:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder()
    try:
        return numba.njit(
            cache=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options
        )(function)
    finally:
        numba.config.CACHE_DIR = users_folder


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    return _compile(function, nogil=True)


def routine(function: Function) -> Function:
    """A compiled function that only compiled code may call: it has no Python entry."""
    return _compile(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A routine so small and hot that passing its arguments would cost more than its work."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


def expanded(function: Function) -> Function:
    """A routine pasted into its callers, which may then return slices of arrays, and records."""
    return _compile(function, no_cpython_wrapper=True, inline="always")


class _CompileNotice(event.Listener):
    """Explains the wait of a first start. A worker replaces `tell`, so that its parent speaks."""

    def __init__(self) -> None:
        self.tell: Callable[[], None] = tell_compiling

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("mineenv."):
            self.tell()

    def on_end(self, ended: Any) -> None:
        pass


compile_notice = _CompileNotice()
event.register("numba:compile", compile_notice)
