"""The decorators that compile a function with Numba.

Compiled code never allocates: scratch arrays are passed in. That lets it run without Numba's
reference counting, which otherwise costs more than the work itself on tuples of arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from mineenv.compile_cache import CompileCache
from mineenv.compile_events import jit_enabled

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: bool | str) -> Function:
    with jit_enabled():
        decorate = numba.njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)
        compiled = decorate(function)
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
