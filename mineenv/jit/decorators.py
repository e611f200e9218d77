"""The decorators that compile a function with Numba.

Compiled code never allocates: scratch arrays are passed in. That lets it run without Numba's
reference counting, which otherwise costs more than the work itself on tuples of arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from mineenv.jit.cache import CompileCache
from mineenv.jit.pipeline import OptimiseOnce

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Compiled(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], **options: bool | str) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=OptimiseOnce)
        self._cache = CompileCache(function)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile the function again for each constant that a caller passes."""
        keywords = {name: _without_value(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(_without_value, args)), keywords)

    def compile(self, sig: Any) -> Any:
        if sig in self.overloads:
            return self.overloads[sig].entry_point
        with global_compiler_lock, self._cache.one_process_at_a_time(sig, self.targetctx):
            return super().compile(sig)


def _without_value(kind: Any) -> Any:
    is_constant = isinstance(kind, types.IntegerLiteral | types.BooleanLiteral)
    return kind.literal_type if is_constant else kind


def jit_entry(function: Function) -> Function:
    """A compiled function that Python calls."""
    return _Compiled(function, nogil=True)


def jit_internal(function: Function) -> Function:
    """A compiled function that only compiled code may call: it has no Python entry."""
    return _Compiled(function, no_cpython_wrapper=True)


def jit_inline_llvm(function: Function) -> Function:
    """An internal function so small and hot that a call would cost more than its work."""
    return _Compiled(function, no_cpython_wrapper=True, forceinline=True)


def jit_inline_numba(function: Function) -> Function:
    """An internal function pasted into its callers, so that it may return slices and records."""
    return _Compiled(function, no_cpython_wrapper=True, inline="always")
