"""A board as text."""

from collections.abc import Iterable

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN

_MINE = -4  # a hidden mine that the caller wants shown
_SYMBOLS = {HIDDEN: "#", FLAG: "F", EXPLODED: "X", _MINE: "*", 0: "."}
# ANSI colour codes that read on light and dark terminals alike.
_STYLES = {HIDDEN: "90", FLAG: "1;33", EXPLODED: "1;97;41", _MINE: "1;31", 0: "90"}
_CLUE_STYLES = ("1;94", "1;32", "1;91", "1;35", "1;33", "1;36", "1", "1")


def board_text(
    view: np.ndarray,
    highlight: Iterable[tuple[int, int]] = (),
    mines: Iterable[tuple[int, int]] = (),
    *,
    color: bool = False,
) -> str:
    """The int8 (rows, cols) view with row and column numbers, each line ending in a newline.

    `#` is hidden, `.` a zero, `F` a flag and `X` an exploded mine. Those of `mines` that are hidden
    show as `*`, and cells in `highlight` stand in brackets. `color` adds ANSI colours.
    """
    shown = view.tolist()
    for row, col in mines:
        if shown[row][col] == HIDDEN:
            shown[row][col] = _MINE
    marked = {(row, col) for row, col in highlight}
    rows, cols = view.shape
    width = len(str(max(cols - 1, int(view.max()))))
    margin = len(str(rows - 1))
    lines = [" " * margin + " " + "".join(f" {col:>{width}} " for col in range(cols))]
    for row, values in enumerate(shown):
        cells = (_cell(v, width, (row, col) in marked, color) for col, v in enumerate(values))
        lines.append(f"{row:>{margin}} " + "".join(cells))
    return "".join(line.rstrip() + "\n" for line in lines)


def _cell(value: int, width: int, marked: bool, color: bool) -> str:
    text = _SYMBOLS.get(value, str(value)).rjust(width)
    if color:
        style = _STYLES.get(value) or _CLUE_STYLES[(value - 1) % len(_CLUE_STYLES)]
        text = f"\x1b[{style}m{text}\x1b[0m"
    return f"[{text}]" if marked else f" {text} "
