"""The decorators that compile a function with Numba.

Compiled code never allocates: scratch arrays are passed in. That lets it run without Numba's
reference counting, which otherwise costs more than the work itself on tuples of arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

from mineenv.compile_cache import CompileCache
from mineenv.notices import tell_compiling

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: bool | str) -> Function:
    compiled = numba.njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)(
        function
    )
    compiled._cache = CompileCache(function)
    return compiled


def jit_entry(function: Function) -> Function:
    """A compiled function that Python calls."""
    return _compile(function, nogil=True)


def jit_internal(function: Function) -> Function:
    """A compiled function that only compiled code may call: it has no Python entry."""
    return _compile(function, no_cpython_wrapper=True)


def jit_inline_llvm(function: Function) -> Function:
    """An internal function so small and hot that a call would cost more than its work."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)


def jit_inline_numba(function: Function) -> Function:
    """An internal function pasted into its callers, so that it may return slices and records."""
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
