"""Board sizes: the presets and `ROWSxCOLS/MINES`."""

import re
from dataclasses import dataclass, field

from mineenv.errors import InputError, match_name, whole_number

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
    size = re.fullmatch(r"\s*(-?\d{1,18})\s*[xX×]\s*(-?\d{1,18})\s*/\s*(-?\d{1,18})\s*", str(spec))
    if size:
        return make_board(*map(int, size.groups()))
    try:
        name = match_name("board", spec, PRESETS)
    except InputError as error:
        raise InputError(f"{error} Or write ROWSxCOLS/MINES, as in 16x30/99.") from None
    return Board(*PRESETS[name], name)
