"""Minesweeper files that we do not read, so that a refusal can say what would help."""

from pathlib import PurePath

from mineenv.support.errors import InputError

_VIDEOS = (".avf", ".rawvf", ".mvf", ".rmv", ".evf")


def check_format_is_read(name: str) -> None:
    suffix = PurePath(name).suffix.lower()
    if suffix in (*_VIDEOS, ".board"):
        kind = "a recording of a game" if suffix in _VIDEOS else "another program's board"
        raise InputError(
            f"{name} is {kind}, and mineenv reads no {suffix} file. In the program that made it, "
            "save the board as .mbf or the position as .mine, or paste the grid into "
            "`mineenv explain`."
        )
