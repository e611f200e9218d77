"""The ways to write a board for a model, each with the words that explain it."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mineenv.game.rules import Rules
from mineenv.render.faces import faces_of
from mineenv.text.board import board_text, cell_word


class BoardFormat(NamedTuple):
    write: Callable[[np.ndarray, Rules], str]
    legend: str


def _grid(view: np.ndarray, rules: Rules) -> str:
    return board_text(view, rules=rules, compact=True).rstrip()


def _coordinates(view: np.ndarray, rules: Rules) -> str:
    return "\n".join(
        f"({row},{col}): {word}"
        for row, line in enumerate(_words(view, rules))
        for col, word in enumerate(line)
    )


def _json(view: np.ndarray, rules: Rules) -> str:
    rows = ",\n".join(json.dumps(line, ensure_ascii=False) for line in _words(view, rules))
    return f'{{"board": [\n{rows}\n]}}'


def _words(view: np.ndarray, rules: Rules) -> list[list[str]]:
    return [[cell_word(face) for face in line] for line in faces_of(view, (), rules, None)]


BOARD_FORMATS = {
    "grid": BoardFormat(
        _grid, "The top line numbers the columns, and each other line starts with its row number."
    ),
    "coordinates": BoardFormat(
        _coordinates, "Each line gives the row and column of a cell, and then what it shows."
    ),
    "json": BoardFormat(_json, "The board is JSON, and is indexed by row and then by column."),
}
