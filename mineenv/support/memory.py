"""Settings for the memory of our own processes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Arrow's own allocator holds on to some 40 MB a process. The user's environment overrides this.
LEAN_ENVIRONMENT = {"ARROW_DEFAULT_MEMORY_POOL": "system"}


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For imports and compiling, where the collector spends a tenth of the time and finds little.

    Never for users' code, whose garbage may be large.
    """
    usual = gc.get_threshold()
    gc.set_threshold(200_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
