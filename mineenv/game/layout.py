"""A layout: where the mines are. Cells are numbered row * cols + col."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import NO_MOVE
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError


class Layout(NamedTuple):
    mines: np.ndarray
    start: int = NO_MOVE  # the cell that is clicked for the player


def cell_index(rules: Rules, cell: Any, what: str) -> int:
    try:
        row, col = map(operator.index, cell)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a (row, col) pair of integers; got {cell!r}.") from None
    if not (0 <= row < rules.rows and 0 <= col < rules.cols):
        raise InputError(
            f"{what} at ({row}, {col}) is off the board. Rows run from 0 to {rules.rows - 1}, "
            f"and columns from 0 to {rules.cols - 1}."
        )
    return row * rules.cols + col


def fixed_layout(rules: Rules, mines: Iterable[Any]) -> np.ndarray:
    """A user's list of (row, col) mines as cell numbers."""
    if not isinstance(mines, Iterable):
        raise InputError(f"mines must be a list of (row, col) pairs; got {mines!r}.")
    cells = [cell_index(rules, mine, "A mine") for mine in mines]
    if len(set(cells)) < len(cells):
        twice = next(cell for i, cell in enumerate(cells) if cell in cells[:i])
        raise InputError(f"The mine at {divmod(twice, rules.cols)} is listed twice. List it once.")
    if len(cells) != rules.mines:
        raise InputError(
            f"The layout has {len(cells)} mines, but board {rules.board.name} has {rules.mines}. "
            f"Use board='{rules.rows}x{rules.cols}/{len(cells)}'."
        )
    return np.array(cells, np.int64)
