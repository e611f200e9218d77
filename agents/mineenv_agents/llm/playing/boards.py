"""The ways to write a board for a model, each with the words that explain it."""

import json
from collections.abc import Callable
from typing import Literal, NamedTuple

BoardFormat = Literal["grid", "coordinates", "json"]
Words = list[list[str]]  # what each cell shows, row by row


class Format(NamedTuple):
    write: Callable[[Words, bool], str]  # the second argument says whether cells are hexagons
    legend: str
    hexagons: str = "Odd rows lie half a cell to the right. "


def _grid(words: Words, is_hexagonal: bool) -> str:
    lines = [["", *map(str, range(len(words[0])))]]
    lines += [[str(row), *line] for row, line in enumerate(words)]
    width, indent = max(len(word) for line in lines for word in line), ""
    if is_hexagonal:
        width += 1 - width % 2  # so that half a cell is a whole number of spaces
        indent = " " * ((width + 1) // 2)
    return "\n".join(
        f"{label:>{width}} {indent * (row % 2 if label else 0)}"
        + " ".join(word.rjust(width) for word in line)
        for row, (label, *line) in enumerate(lines, -1)
    )


def _coordinates(words: Words, is_hexagonal: bool) -> str:
    return "\n".join(
        f"({row},{col}): {word}" for row, line in enumerate(words) for col, word in enumerate(line)
    )


def _json(words: Words, is_hexagonal: bool) -> str:
    rows = ",\n".join(json.dumps(line, ensure_ascii=False) for line in words)
    return f'{{"board": [\n{rows}\n]}}'


FORMATS = {
    "grid": Format(
        _grid,
        "The top line numbers the columns, and each other line starts with its row number.",
        "Odd rows are drawn half a cell to the right. ",
    ),
    "coordinates": Format(
        _coordinates, "Each line gives the row and column of a cell, and then what it shows."
    ),
    "json": Format(_json, "The board is JSON, and is indexed by row and then by column."),
}
