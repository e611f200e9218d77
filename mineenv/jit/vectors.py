"""Compares 64 values at once, and gives the answers as the bits of a word.

LLVM makes a few vector instructions of this on any processor. From a plain loop it makes dozens.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64


def _span_of(context: Any, builder: Any, kind: Any, given: Any, start: Any, lane: Any) -> Any:
    """An array's values from `start` on, or a number repeated."""
    vector = ir.VectorType(lane, LANES)
    if isinstance(kind, types.Array):
        first = builder.gep(context.make_array(kind)(context, builder, given).data, [start])
        return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)
    number = builder.trunc(context.cast(builder, given, kind, types.int64), lane)
    one = builder.insert_element(vector(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))


@intrinsic  # type: ignore[untyped-decorator]
def equal_in_span(typing_context: Any, values: Any, start: Any, mask: Any, wanted: Any) -> Any:
    """Bit i is set if `values[start + i] & mask` is `wanted`, a number or an array like `values`.

    The arrays are contiguous, and hold LANES small integers from `start` on.
    """
    if values.layout != "C" or getattr(wanted, "layout", "C") != "C":
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lane = context.get_data_type(values.dtype)
        found, masks, sought = (
            _span_of(context, builder, signature.args[i], arguments[i], arguments[1], lane)
            for i in (0, 2, 3)
        )
        are_equal = builder.icmp_unsigned("==", builder.and_(found, masks), sought)
        return builder.bitcast(are_equal, ir.IntType(LANES))

    return types.uint64(values, types.int64, types.int64, wanted), emit
