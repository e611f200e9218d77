"""Lines for the user on standard error, which never tear a progress bar."""

import sys
from functools import cache


def tell(message: str) -> None:
    from tqdm import tqdm

    tqdm.write(message, file=sys.stderr)
    sys.stderr.flush()


@cache
def tell_compiling() -> None:
    tell("Compiling the engine and solver for this machine. This happens once.")
