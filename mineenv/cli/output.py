"""What the commands share: where results go, and the options that several take."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from mineenv.support.errors import InputError, MineenvError
from mineenv.support.files import write_atomically

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TrustCode = Annotated[
    bool, typer.Option("--trust-code", help="Run the user's mechanic that the run folder names.")
]


def group(purpose: str) -> typer.Typer:
    return typer.Typer(
        help=purpose,
        add_completion=False,
        rich_markup_mode=None,  # rich would double the time that --help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )


@contextmanager
def prints_aside() -> Iterator[None]:
    """Sends all output to standard error, even that of a plug-in's C library."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


def save(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
        else:
            write_atomically(path.resolve(), data)
    except (OSError, MineenvError) as error:
        reason = getattr(error.__cause__ or error, "strerror", error)
        raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from None


def wants_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
