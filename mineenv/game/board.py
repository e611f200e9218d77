"""Board sizes: the presets, `ROWSxCOLS/MINES` and `ROWSxCOLS/DENSITY%`."""

import math
import re
from dataclasses import dataclass, field
from fractions import Fraction

from mineenv.support.errors import InputError, match_name, whole_number

MAX_SIDE = 255
PRESETS = {
    "classic": (8, 8, 10),
    "beginner": (9, 9, 10),
    "intermediate": (16, 16, 40),
    "expert": (16, 30, 99),
}


@dataclass(frozen=True)
class Board:
    rows: int
    cols: int
    mines: int
    name: str = field(compare=False)


def make_board(rows: int, cols: int, mines: int) -> Board:
    name = f"{rows}x{cols}/{mines}"
    whole_number(f"The rows of board {name}", rows, 1, MAX_SIDE)
    whole_number(f"The columns of board {name}", cols, 1, MAX_SIDE)
    whole_number(f"The mines of board {name}", mines, 0, rows * cols - 1)
    return Board(rows, cols, mines, name)


def parse_board(spec: str | Board) -> Board:
    if isinstance(spec, Board):
        return spec
    sides = r"\s*(-?\d{1,18})\s*[xX×]\s*(-?\d{1,18})\s*/\s*"
    if size := re.fullmatch(sides + r"(-?\d{1,18})\s*", str(spec)):
        return make_board(*map(int, size.groups()))
    if size := re.fullmatch(sides + r"(\d{1,18}(?:\.\d{1,18})?)\s*%\s*", str(spec)):
        rows, cols = int(size[1]), int(size[2])
        # The nearest whole number of mines, with a half rounded up.
        return make_board(
            rows, cols, math.floor(rows * cols * Fraction(size[3]) / 100 + Fraction(1, 2))
        )
    try:
        name = match_name("board", spec, PRESETS)
    except InputError as error:
        raise InputError(
            f"{error} Or write ROWSxCOLS/MINES, as in 16x30/99 or 16x30/20%."
        ) from None
    return Board(*PRESETS[name], name)
