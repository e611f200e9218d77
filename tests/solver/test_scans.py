"""The scans of 64 cells at a time agree with NumPy, whatever the length of the board."""

import numpy as np
import pytest

from mineenv.jit.decorators import jit_entry
from mineenv.solver.scans import SPAN, cells_changed, cells_matching


@jit_entry
def scan(values, others, start):
    return cells_matching(values, start, 6, 4), cells_changed(values, others, start)


@pytest.mark.parametrize("kind", [np.int8, np.int32])
def test_each_bit_answers_for_its_own_cell(kind):
    rng = np.random.default_rng(0)
    for length in (1, 63, 64, 65, 127, 128, 200):
        values, others = rng.integers(-4, 6, (2, length)).astype(kind)
        for start in range(0, length, SPAN):
            expected = values & 6 == 4, values != others
            for word, wanted in zip(scan(values, others, start), expected, strict=True):
                bits = [i for i in range(SPAN) if word >> i & 1]
                assert bits == np.flatnonzero(wanted[start : start + SPAN]).tolist()
