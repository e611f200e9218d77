"""Positions as text: `.mine` files, and plain grids as people type them."""

import re
import unicodedata
from collections.abc import Container

import numpy as np

from mineenv.game.board import make_board
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.files.grid_symbols import DOUBTFUL, SYMBOLS, doubtful_symbols
from mineenv.game.files.grid_text import Line, Row, split_grid
from mineenv.support.errors import InputError

_HEADER = re.compile(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})")
_NO_CONTENT = re.compile(r"|```\w*|SEP=.?")  # blank, a Markdown fence, or a spreadsheet's hint
_DECORATION = re.compile(r"\x1b\[[\d;]*m|[\ufe0f\u20e3\u200b]")  # colours, and emoji digits' frames
_MECHANIC = re.compile(r"^[ \t#]*mechanic[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)
_DIGITS = {str(n): n for n in range(9)}
_MINE_SYMBOLS = _DIGITS | dict.fromkeys("H?M", HIDDEN) | {"F": FLAG}


def parse_position(text: str, name: str, mines: int | None = None) -> tuple[np.ndarray, int]:
    """The view and the mine total. `name` is what an error calls the text."""
    plain = (
        unicodedata.normalize("NFKC", _DECORATION.sub("", text))
        .replace("−", "-")
        .upper()
        .split("\n")
    )
    # A tab at either end of a spreadsheet's row stands beside an empty cell.
    stripped = enumerate((line.strip(" ") for line in plain), 1)
    lines = [(n, line) for n, line in stripped if not _NO_CONTENT.fullmatch(line.strip())]
    try:
        if not lines:
            raise InputError("it is empty. Give a .mine position or a grid.")
        if header := _HEADER.fullmatch(lines[0][1].strip()):
            cols, rows, total = map(int, header.groups())
            if mines not in (None, total):
                raise InputError(f"it says {total} mines, not {mines}. Leave --mines out.")
            make_board(rows, cols, total)
            return _mine_rows(lines, rows, cols), total
        if mines is None:
            raise InputError("a plain grid does not say how many mines it has. Add --mines N.")
        view = _plain_grid(lines, mines)
        make_board(len(view), view.shape[1], mines)
        return view, mines
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def is_position(text: str) -> bool:
    """Whether it starts as a `.mine` file does."""
    return bool(_HEADER.fullmatch(text.strip().partition("\n")[0].strip()))


def saved_mechanic(text: str) -> str:
    """What the comment `mechanic: NAME` says. See `saved_mechanic.py` for what a name may be."""
    names = {name.strip() for name in _MECHANIC.findall(text)}
    if len(names) > 1:
        raise InputError("The position names more than one mechanic. Keep one of those lines.")
    return names.pop() if names else "vanilla"


def mine_text(view: np.ndarray, mines: int, mechanic: str = "vanilla") -> str:
    """A view as a `.mine` file, which has no mark for an exploded mine but a flag."""
    if view.max() > 8:
        raise InputError("A .mine file holds clues up to 8, and this position has a higher one.")
    symbols = {HIDDEN: "H", FLAG: "F", EXPLODED: "F"}
    rows = ("".join(symbols.get(value, str(value)) for value in row) for row in view.tolist())
    comments = [] if mechanic == "vanilla" else [f"mechanic: {mechanic}"]
    return "\n".join([f"{view.shape[1]}x{len(view)}x{mines}", *rows, *comments]) + "\n"


def _mine_rows(lines: list[Line], rows: int, cols: int) -> np.ndarray:
    body = [(number, list("".join(line.split()))) for number, line in lines[1 : rows + 1]]
    _check_rows(body, cols, _MINE_SYMBOLS, "0 to 8, H and F")
    if len(body) < rows:
        raise InputError(
            f"it ends at line {lines[-1][0]}, after {len(body)} of its {rows} rows. Add the rest; "
            "the first line is WIDTHxHEIGHTxMINES."
        )
    return _decode(body, _MINE_SYMBOLS)


def _plain_grid(lines: list[Line], mines: int) -> np.ndarray:
    rows, is_labelled = split_grid(lines)
    allowed = "digits, # or H for hidden and F for a flag"
    _check_rows(rows, len(rows[0][1]), SYMBOLS.keys() | DOUBTFUL, allowed)
    return _decode(rows, SYMBOLS | doubtful_symbols(rows, is_labelled, mines))


def _check_rows(rows: list[Row], cols: int, symbols: Container[str], allowed: str) -> None:
    for number, words in rows:
        if unknown := [word for word in words if word not in symbols]:
            raise InputError(f"line {number} has {unknown[0][:20]!r}. Use {allowed}.")
        if len(words) != cols:
            raise InputError(
                f"line {number} has {len(words)} cells, not {cols}. Make every row that long."
            )


def _decode(rows: list[Row], symbols: dict[str, int]) -> np.ndarray:
    return np.array([[symbols[word] for word in words] for _, words in rows], np.int8)
