"""What each cell shows when a board is drawn, as text or as a picture."""

from collections.abc import Iterable, Mapping

import numpy as np

from mineenv.game.codes import HIDDEN, WARNING
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules

SHOWN_MINE = -128  # a hidden mine that the caller wants shown; no observation holds it

Face = tuple[int, str]  # a cell's code and its clue's text


def faces_of(
    view: np.ndarray, mines: Iterable[Cell], rules: Rules | None, texts: Mapping[Cell, str] | None
) -> list[list[Face]]:
    """Without `rules`, each clue is its number. `texts` has the clues that have no code."""
    symbols, codes = () if rules is None else rules.symbols, view.tolist()
    for row, col in mines:
        if codes[row][col] in (HIDDEN, WARNING):
            codes[row][col] = SHOWN_MINE
    face = {code: (code, _text(code, symbols)) for code in set().union(*codes)}
    faces = [[face[code] for code in line] for line in codes]
    for (row, col), text in (texts or {}).items():
        faces[row][col] = (codes[row][col], text)
    return faces


def is_hexagonal(rules: Rules | None) -> bool:
    return rules is not None and rules.mechanic.neighborhood.is_hexagonal


def _text(code: int, symbols: tuple[str, ...]) -> str:
    return "" if code < 0 else symbols[code] if code < len(symbols) else str(code)
