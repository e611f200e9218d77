"""A board as text: the one printer, for terminals, reports and models."""

from collections.abc import Iterable, Mapping

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, WARNING
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.render.faces import SHOWN_MINE, Face, faces_of, is_hexagonal

_SYMBOLS = {HIDDEN: "#", FLAG: "F", EXPLODED: "X", WARNING: "!", SHOWN_MINE: "*"}
# ANSI colour codes that read on light and dark terminals alike.
_STYLES = {
    HIDDEN: "90",
    FLAG: "1;33",
    EXPLODED: "1;97;41",
    WARNING: "1;30;43",
    SHOWN_MINE: "1;31",
}
_CLUE_STYLES = ("1;94", "1;32", "1;91", "1;35", "1;33", "1;36", "1", "1")
_ZERO_STYLE = "2"


def board_text(
    view: np.ndarray,
    highlight: Iterable[Cell] = (),
    mines: Iterable[Cell] = (),
    *,
    color: bool = False,
    rules: Rules | None = None,
    texts: Mapping[Cell, str] | None = None,
    window: tuple[range, range] | None = None,
    compact: bool = False,
) -> str:
    """The int8 (rows, cols) view with row and column numbers, each line ending in a newline.

    `#` is hidden, `F` a flag, `X` an exploded mine, `!` a warning and `.` a clue with no text.
    Those of `mines` that are hidden show as `*`, and cells in `highlight` stand in brackets.

    Args:
        rules: gives the clues their texts, and hexagons their offset.
        texts: the clues that have no code.
        window: the rows and the columns to print, if not all.
        compact: leaves no room for brackets, which saves a model tokens.
    """
    faces = faces_of(view, mines, rules, texts)
    rows, cols = window or (range(view.shape[0]), range(view.shape[1]))
    words = {face: cell_word(face) for face in set().union(*faces)}
    width = max(len(str(cols[-1])), *map(len, words.values()))
    gap, indent = "" if compact else " ", ""
    if is_hexagonal(rules):
        width += (width + len(gap) + 1) % 2  # so that half a cell is a whole number of spaces
        indent = " " * ((width + len(gap) + 1) // 2)
    words = {face: word.rjust(width) for face, word in words.items()}
    if color:
        words = {face: f"\x1b[{_style(face)}m{word}\x1b[0m" for face, word in words.items()}
    padded = {face: f" {word}{gap}" for face, word in words.items()}
    cells = [[padded[face] for face in line] for line in faces]
    for row, col in highlight:
        cells[row][col] = f"[{words[faces[row][col]]}]"
    margin = len(str(rows[-1]))
    lines = [" " * margin + gap + "".join(f" {col:>{width}}{gap}" for col in cols)]
    lines += [
        f"{row:>{margin}}{gap}{indent * (row % 2)}" + "".join(cells[row][cols.start : cols.stop])
        for row in rows
    ]
    return "".join(line.rstrip() + "\n" for line in lines)


def cell_word(face: Face) -> str:
    """A clue that could be taken for another kind of cell, or for two, stands in quotes."""
    code, text = face
    if code < 0:
        return _SYMBOLS[code]
    if text in (".", *_SYMBOLS.values()) or " " in text or not text.isprintable():
        return repr(text)
    return text or "."


def _style(face: Face) -> str:
    code, text = face
    if code < 0:
        return _STYLES[code]
    return _ZERO_STYLE if text in ("", "0") else _CLUE_STYLES[(code - 1) % len(_CLUE_STYLES)]
