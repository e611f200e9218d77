"""Lines for the user on standard error, which never tear a progress bar."""

import re
import sys
from functools import cache


def printable(text: str) -> str:
    """Text from a file or a model must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def tell(message: str) -> None:
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(printable(message), file=sys.stderr)
    else:  # redrawing the bar would only clutter a log
        print(printable(message), file=sys.stderr)
    sys.stderr.flush()


@cache
def tell_compiling() -> None:
    tell("Compiling for this machine, which takes a little while. The result is kept.")
