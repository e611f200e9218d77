"""Finds cells 64 at a time, as the bits of a word.

These loops have no branch, so they compile to vector instructions. A scan of the board that tests
each cell in turn costs several times as much, and the solver makes dozens in a game.
"""

import numpy as np

from mineenv.jit.decorators import jit_inline_llvm
from mineenv.solver.casts import int64

SPAN = 64


@jit_inline_llvm
def cells_equal(values: np.ndarray, start: int, value: int) -> int:
    """Bit i is set if `values[start + i]` is `value`."""
    bits = 0
    for i in range(min(SPAN, len(values) - start)):
        bits |= int64(values[np.uint64(start + i)] == value) << i
    return bits


@jit_inline_llvm
def cells_changed(now: np.ndarray, before: np.ndarray, start: int) -> int:
    """Bit i is set if the two differ at `start + i`."""
    bits = 0
    for i in range(min(SPAN, len(now) - start)):
        cell = np.uint64(start + i)
        bits |= int64(now[cell] != before[cell]) << i
    return bits
