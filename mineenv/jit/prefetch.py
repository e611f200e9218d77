"""Asks the processor to load memory ahead of its use.

A batch is larger than the processor's nearest caches, so each board would begin its turn by
waiting for its arrays. A kernel asks for the next board's while it works on this one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mineenv.jit.decorators import jit_inline_llvm

_LINE_BYTES = 64
_MOST_BYTES = 2048  # a turn touches little of a larger board


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(typing_context: Any, address: Any) -> Any:
    """Only a hint: it changes nothing, and no address can make it fail."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number, pointer = cgutils.int32_t, cgutils.voidptr_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, into_every_cache, as_data = number(0), number(3), number(1)
        place = builder.inttoptr(arguments[0], pointer)
        builder.call(hint, [place, to_read, into_every_cache, as_data])

    return types.void(types.uintp), emit


@jit_inline_llvm
def prefetch(row: np.ndarray) -> None:
    """The start of a contiguous array."""
    for offset in range(0, min(row.nbytes, _MOST_BYTES), _LINE_BYTES):
        _prefetch_line(row.ctypes.data + np.uintp(offset))
