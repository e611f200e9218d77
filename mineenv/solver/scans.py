"""Finds cells 64 at a time, as the bits of a word.

A scan of the board that tests each cell in turn costs several times as much, and the solver makes
dozens in a game. The last span of a board is read from further back, so as to end with the board.
"""

import numpy as np

from mineenv.jit.decorators import jit_inline_llvm
from mineenv.jit.vectors import LANES, equal_in_span
from mineenv.solver.casts import int64

SPAN = LANES


@jit_inline_llvm
def cells_matching(values: np.ndarray, start: int, mask: int, value: int) -> int:
    """Bit i is set if `values[start + i] & mask` is `value`."""
    bits, first = 0, min(start, len(values) - SPAN)
    if first >= 0:
        return int64(equal_in_span(values, first, mask, value) >> np.uint64(start - first))
    for cell in range(len(values)):
        bits |= int64(values[cell] & mask == value) << cell
    return bits


@jit_inline_llvm
def cells_equal(values: np.ndarray, start: int, value: int) -> int:
    """Bit i is set if `values[start + i]` is `value`."""
    return cells_matching(values, start, int64(-1), value)


@jit_inline_llvm
def cells_changed(now: np.ndarray, before: np.ndarray, start: int) -> int:
    """Bit i is set if the two differ at `start + i`."""
    bits, first = 0, min(start, len(now) - SPAN)
    if first >= 0:
        return int64(~equal_in_span(now, first, -1, before) >> np.uint64(start - first))
    for cell in range(len(now)):
        bits |= int64(now[cell] != before[cell]) << cell
    return bits
