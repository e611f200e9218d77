"""Positions as text: `.mine` files, and plain grids as people type them. See docs/files.md."""

import re
import unicodedata

import numpy as np

from mineenv.errors import InputError
from mineenv.game.board import make_board
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN

_HEADER = re.compile(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})")
_NO_CONTENT = re.compile(r"|```\w*|SEP=.?")  # blank, a Markdown fence, or a spreadsheet's hint
_EMPTY_FIELD = re.compile(r"(^|[,;\t]) *[,;\t]|(?<!\])[,;]$")
_DIGITS = {str(n): n for n in range(9)}
_MINE_SYMBOLS = _DIGITS | dict.fromkeys("H?M", HIDDEN) | {"F": FLAG}
_GRID_SYMBOLS = (
    {str(n): n for n in range(EXPLODED, 128)}
    | dict.fromkeys("H?#", HIDDEN)
    | dict.fromkeys("FM*!", FLAG)
)
_BLANKS = "._-"  # hidden to some people, and an open zero to others

Line = tuple[int, str]
Row = tuple[int, list[str]]


def parse_position(text: str, name: str, mines: int | None = None) -> tuple[np.ndarray, int]:
    """The view and the mine total. `name` is what an error calls the text."""
    plain = unicodedata.normalize("NFKC", text).upper().split("\n")
    stripped = enumerate(map(str.strip, plain), 1)
    lines = [(number, line) for number, line in stripped if not _NO_CONTENT.fullmatch(line)]
    try:
        if not lines:
            raise InputError("it is empty. Give a .mine position or a grid.")
        if header := _HEADER.fullmatch(lines[0][1]):
            cols, rows, total = map(int, header.groups())
            if mines not in (None, total):
                raise InputError(f"it says {total} mines, not {mines}. Leave --mines out.")
            make_board(rows, cols, total)
            return _mine_rows(lines, rows, cols), total
        view = _plain_grid(lines)
        if mines is None:
            raise InputError("a plain grid does not say how many mines it has. Add --mines N.")
        make_board(len(view), view.shape[1], mines)
        return view, mines
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def mine_text(view: np.ndarray, mines: int) -> str:
    """A view as a `.mine` file, which has no mark for an exploded mine but a flag."""
    if view.max() > 8:
        raise InputError("A .mine file holds clues up to 8, and this position has a higher one.")
    symbols = {HIDDEN: "H", FLAG: "F", EXPLODED: "F"}
    rows = ("".join(symbols.get(value, str(value)) for value in row) for row in view.tolist())
    return "\n".join([f"{view.shape[1]}x{len(view)}x{mines}", *rows]) + "\n"


def _mine_rows(lines: list[Line], rows: int, cols: int) -> np.ndarray:
    body = [(number, list("".join(line.split()))) for number, line in lines[1 : rows + 1]]
    view = _decode(body, cols, _MINE_SYMBOLS, "0 to 8, H and F")
    if len(body) < rows:
        raise InputError(
            f"it ends at line {lines[-1][0]}, after {len(body)} of its {rows} rows. Add the rest; "
            "the first line is WIDTHxHEIGHTxMINES."
        )
    return view


def _plain_grid(lines: list[Line]) -> np.ndarray:
    rows = [(number, re.findall(r"[^\s,;|\[\]\"']+", line)) for number, line in lines]
    rows = [row for row in rows if row[1]]
    for number, line in lines:
        if rows and rows[0][0] <= number <= rows[-1][0] and _EMPTY_FIELD.search(line):
            raise InputError(f"line {number} has an empty cell. Write 0 for a zero, # for hidden.")
    if all(len(words) == 1 for _, words in rows) and not _is_one_column(rows):
        rows = [(number, list(words[0])) for number, words in rows]
    if not rows:
        raise InputError("it holds no cell. Give a .mine position or a grid.")
    if _has_coordinates(rows):  # as the environment and `explain` print a board
        rows = [(number, words[1:]) for number, words in rows[1:]]
        symbols = _GRID_SYMBOLS | {".": 0, "X": EXPLODED}
    else:
        symbols = _GRID_SYMBOLS | _doubtful_symbols(rows)
    return _decode(rows, len(rows[0][1]), symbols, "digits, # or H for hidden and F for a flag")


def _is_one_column(rows: list[Row]) -> bool:
    return len(rows) > 1 and all(re.fullmatch(r"-?\d", words[0]) for _, words in rows)


def _has_coordinates(rows: list[Row]) -> bool:
    top, body = rows[0][1], rows[1:]
    return (
        bool(body)
        and top == [str(col) for col in range(len(body[0][1]) - 1)]
        and all(words[0] == str(row) for row, (_, words) in enumerate(body))
    )


def _doubtful_symbols(rows: list[Row]) -> dict[str, int]:
    """Reads `.`, `_`, `-` and `X` by what else the grid uses, and refuses to guess."""
    used = {word for _, words in rows for word in words}
    has_hidden = any(_GRID_SYMBOLS.get(word) == HIDDEN for word in used)
    has_zero = "0" in used
    meanings = {}
    for symbol in (symbol for symbol in "X" + _BLANKS if symbol in used):
        is_clear = not has_hidden or (symbol != "X" and not has_zero)
        if not is_clear or (not has_hidden and symbol != "X" and len(used & set(_BLANKS)) > 1):
            line = next(number for number, words in rows if symbol in words)
            raise InputError(
                f"line {line}: {symbol!r} could mean more than one thing here. Write 0 for an "
                "open zero, # for hidden and F for a flag."
            )
        meanings[symbol] = 0 if has_hidden else HIDDEN
        has_zero, has_hidden = has_zero or has_hidden, True
    return meanings


def _decode(rows: list[Row], cols: int, symbols: dict[str, int], allowed: str) -> np.ndarray:
    for number, words in rows:
        if unknown := [word for word in words if word not in symbols]:
            raise InputError(f"line {number} has {unknown[0][:20]!r}. Use {allowed}.")
        if len(words) != cols:
            raise InputError(
                f"line {number} has {len(words)} cells, not {cols}. Make every row that long."
            )
    return np.array([[symbols[word] for word in words] for _, words in rows], np.int8)
