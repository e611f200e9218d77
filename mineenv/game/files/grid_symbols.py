"""What the symbols of a pasted grid mean. Tools disagree, so some are read by the rest of it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.files.grid_text import Row
from mineenv.support.errors import InputError

SYMBOLS = (
    {str(n): n for n in range(EXPLODED, 128)}
    | dict.fromkeys("H?#■█▓▒", HIDDEN)
    | dict.fromkeys("FM*!⚑🚩", FLAG)
)
_COVERS = {"X", "NONE", "NULL", "NAN", "□", "⬜", "⬛", "🟦"}  # hidden, or else a mine or a zero
_BLANKS = {".", "_", "-", "·"}  # hidden to some people, and an open zero to others
DOUBTFUL = _COVERS | _BLANKS


def doubtful_symbols(rows: list[Row], is_labelled: bool, mines: int) -> dict[str, int]:
    """The meaning of each doubtful symbol in the grid. It refuses to guess."""
    grid = np.array([words for _, words in rows])
    used = set(grid.ravel().tolist())
    hidden = {word for word in used if SYMBOLS.get(word) == HIDDEN}

    def doubt(symbol: str) -> InputError:
        line = next(number for number, words in rows if symbol in words)
        return InputError(
            f"line {line}: {symbol!r} could mean more than one thing here. Write 0 for an "
            "open zero, # for hidden and F for a flag."
        )

    if is_labelled and _is_our_rendering(grid, used, mines):
        return {".": 0, "X": EXPLODED}
    if not hidden and (grid == "*").sum() > mines:
        hidden.add("*")
    for symbol in sorted(used & _COVERS):
        if hidden:
            raise doubt(symbol)
        hidden.add(symbol)
    meanings = dict.fromkeys(hidden, HIDDEN)
    for symbol in sorted(used & _BLANKS):
        beside = _beside(grid, symbol)
        is_beside_unopened = any((SYMBOLS | meanings).get(word, 0) < 0 for word in beside)
        can_be_zero = "0" not in used and not is_beside_unopened
        if hidden:  # some tools keep ? for the hidden cells that touch a clue
            can_be_hidden = hidden == {"?"} and "0" in used and "0" not in beside
        else:
            can_be_hidden = True
            can_be_zero = can_be_zero and "*" in used  # then * would be the hidden cell
        if can_be_zero == can_be_hidden or len(used & _BLANKS) > 1:
            raise doubt(symbol)
        meanings[symbol] = 0 if can_be_zero else HIDDEN
    return meanings


def _is_our_rendering(grid: np.ndarray, used: set[str], mines: int) -> bool:
    """As `board_text` prints it, with a zero as `0`, or as `.` in what older versions printed."""
    if {"0", "."} <= used or not all(map(str.isdigit, used - set("#.FX*"))):
        return False
    return "#" in used or bool(np.isin(grid, list("FX*")).sum() == mines)


def _beside(grid: np.ndarray, symbol: str) -> set[str]:
    is_near = sliding_window_view(np.pad(grid == symbol, 1), (3, 3)).any(axis=(2, 3))
    return set(grid[is_near].tolist()) - {symbol}
