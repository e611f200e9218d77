"""A board as text."""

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


def board_text(
    view: np.ndarray,
    highlight: Iterable[Cell] = (),
    mines: Iterable[Cell] = (),
    *,
    color: bool = False,
    rules: Rules | None = None,
    texts: Mapping[Cell, str] | None = None,
) -> str:
    """The int8 (rows, cols) view with row and column numbers, each line ending in a newline.

    `#` is hidden, `.` a zero or a blank, `F` a flag, `X` an exploded mine and `!` a warning. Those
    of `mines` that are hidden show as `*`, and cells in `highlight` stand in brackets. `color` adds
    ANSI colours. `rules` and `texts` are as for `faces_of`.
    """
    faces = faces_of(view, mines, rules, texts)
    marked = {(row, col) for row, col in highlight}
    rows, cols = view.shape
    width = max(len(str(cols - 1)), *(len(_word(face)) for line in faces for face in line))
    indent = ""
    if is_hexagonal(rules):
        width += width % 2  # so that half a cell is a whole number of spaces
        indent = " " * (width // 2 + 1)
    margin = len(str(rows - 1))
    lines = [" " * margin + " " + "".join(f" {col:>{width}} " for col in range(cols))]
    for row, line in enumerate(faces):
        cells = (_cell(face, width, (row, col) in marked, color) for col, face in enumerate(line))
        lines.append(f"{row:>{margin}} {indent * (row % 2)}" + "".join(cells))
    return "".join(line.rstrip() + "\n" for line in lines)


def _word(face: Face) -> str:
    """A clue that could be taken for another kind of cell stands in quotes."""
    code, text = face
    if code < 0:
        return _SYMBOLS[code]
    if text in (".", *_SYMBOLS.values()) or " " in text or not text.isprintable():
        return repr(text)
    return text or "."


def _cell(face: Face, width: int, marked: bool, color: bool) -> str:
    code, text = face[0], _word(face).rjust(width)
    if color:
        style = _CLUE_STYLES[(code - 1) % len(_CLUE_STYLES)] if face[1] else _STYLES.get(code, "90")
        text = f"\x1b[{style}m{text}\x1b[0m"
    return f"[{text}]" if marked else f" {text} "
