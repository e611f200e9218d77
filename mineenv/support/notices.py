"""Lines for the user on standard error, which never tear a progress bar."""

import re
import shlex
import sys
from collections.abc import Iterable
from functools import cache


def printable(text: str) -> str:
    """Text from a file or a model must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def series_name(labels: tuple[str, str, str]) -> str:
    board, mechanic, agent = labels
    return f"{agent} on {board} {mechanic}"


def shell_command(words: Iterable[object], platform: str = sys.platform) -> str:
    """A command to paste into this platform's shell."""
    if platform != "win32":
        return shlex.join(map(str, words))
    return " ".join(_windows_word(str(word)) for word in words)


def _windows_word(word: str) -> str:
    """`subprocess.list2cmdline` would leave bare what only a shell reads, such as & and commas."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # Backslashes escape only before a quote. A doubled quote keeps cmd inside the quoted text.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def tell(message: str) -> None:
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(printable(message), file=sys.stderr)
    else:  # redrawing the bar would only clutter a log
        print(printable(message), file=sys.stderr)
    sys.stderr.flush()


@cache
def tell_compiling() -> None:
    tell("Compiling for this machine, which takes a little while.")
