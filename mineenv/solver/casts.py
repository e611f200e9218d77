"""NumPy's integer casts, typed as returning `int` for the type checker.

Numba compiles a function once for each mix of argument types, and takes a constant for a type of
its own. Casting at the call keeps it to one copy, and so keeps the first start short.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

int64 = cast(Callable[[Any], int], np.int64)
uint16 = cast(Callable[[Any], int], np.uint16)
uint64 = cast(Callable[[Any], int], np.uint64)  # as an index, it skips the test for a negative one
