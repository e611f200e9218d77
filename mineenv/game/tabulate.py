"""Asks a mechanic's neighbourhood and clues once, and keeps their answers as tables."""

import math
import operator
from collections import Counter
from collections.abc import Sized
from functools import lru_cache

import numpy as np

from mineenv.game import codes
from mineenv.game.board import Board
from mineenv.game.codes import FIRST_CLICKS, SINGLE
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.parts import reveal
from mineenv.game.mechanic.parts.clues import ClueEncoding, Clues, Ranked
from mineenv.game.mechanic.parts.neighborhoods import NEIGHBORHOODS, Neighborhood
from mineenv.game.mechanic.parts.options import options_of, working_copy
from mineenv.game.tables import MAX_NEIGHBORS, MOVES_PER_CELL, Grid, Tables
from mineenv.plugins.loading import error_with_location
from mineenv.support.errors import InputError, RuleError

FLOODS: dict[type, int] = {
    reveal.Vanilla: codes.VANILLA,
    reveal.Checkerboard: codes.CHECKERBOARD,
    reveal.Lattice: codes.LATTICE,
    reveal.Ripple: codes.RIPPLE,
    reveal.Single: codes.SINGLE,
}


def ranks_clues(mechanic: Mechanic) -> bool:
    return type(mechanic.clues) is Ranked and not options_of(mechanic.clues)


def build_tables(board: Board, mechanic: Mechanic, first_click: str) -> Tables:
    grid = build_grid(working_copy(mechanic.neighborhood), board.rows, board.cols, mechanic.wrap)
    cells = np.arange(board.rows * board.cols)
    return Tables(
        grid=grid,
        shown=_shown_table(working_copy(mechanic.clues), int(grid.degree.max())),
        color=((cells // board.cols + cells % board.cols) % 2).astype(np.uint8),
        cumulative_zero_weight=_cumulative_zero_weight(grid.degree, board.mines),
        mines=board.mines,
        flood=FLOODS.get(type(mechanic.reveal), SINGLE),
        first_click=FIRST_CLICKS.index(first_click),
        ranked=ranks_clues(mechanic),
        lives=mechanic.lives,
        move_cap=MOVES_PER_CELL * len(cells),
    )


def build_grid(neighborhood: Neighborhood, rows: int, cols: int, wrap: bool) -> Grid:
    if wrap and neighborhood.is_hexagonal and rows % 2:
        raise InputError(f"Hexagons do not join up across {rows} rows. Use an even number.")
    cls: type = type(neighborhood)
    if cls in NEIGHBORHOODS.values() and not options_of(neighborhood):
        return _built_in_grid(cls, rows, cols, wrap)
    return _grid(neighborhood, rows, cols, wrap)


@lru_cache(maxsize=16)
def _built_in_grid(cls: type, rows: int, cols: int, wrap: bool) -> Grid:
    return _grid(cls(), rows, cols, wrap)


def _grid(neighborhood: Neighborhood, rows: int, cols: int, wrap: bool) -> Grid:
    name, offsets = neighborhood.class_name(), neighborhood.offsets
    by_offsets = type(neighborhood).neighbors is Neighborhood.neighbors
    if by_offsets and not (callable(offsets) or (isinstance(offsets, Sized) and len(offsets))):
        raise InputError(f"{name} has no list of offsets. Set its offsets or define neighbors().")
    neighbors: list[list[int]] = []
    reverse_neighbors: list[list[int]] = [[] for _ in range(rows * cols)]
    for cell in range(rows * cols):
        try:
            around = [
                operator.index(r % rows * cols + c % cols)
                for r, c in neighborhood.neighbors(*divmod(cell, cols), rows, cols)
                if wrap or (0 <= r < rows and 0 <= c < cols)
            ]
        except RuleError:
            raise
        except Exception as error:
            raise InputError(
                f"Neighbourhood {name} must give (row, col) pairs, but: "
                f"{error_with_location(error)}."
            ) from error
        if wrap and len({cell, *around}) <= len(around):
            raise InputError(
                f"With wrap, neighbourhood {name} reaches a cell twice on a {rows}x{cols} board. "
                "Use a larger board, or leave out wrap."
            )
        if cell in around or len(around) > MAX_NEIGHBORS:
            raise InputError(
                f"Neighbourhood {name} gives cell {divmod(cell, cols)} {len(around)} neighbours. "
                f"A cell may have up to {MAX_NEIGHBORS}, and may not be its own."
            )
        if len(set(around)) < len(around):
            twice = Counter(around).most_common(1)[0][0]
            raise InputError(
                f"Neighbourhood {name} lists {divmod(twice, cols)} twice for cell "
                f"{divmod(cell, cols)} on a {rows}x{cols} board, but a mine can count only once. "
                "List each neighbour once."
            )
        neighbors.append(sorted(around))
        for other in around:
            reverse_neighbors[other].append(cell)
    if max(map(len, reverse_neighbors)) > MAX_NEIGHBORS:
        raise InputError(f"In {name}, a cell may be a neighbour of at most {MAX_NEIGHBORS} cells.")
    return Grid(*_padded(neighbors), *_padded(reverse_neighbors))


def _padded(lists: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    width = max(1, *map(len, lists))
    table = np.array([row + [i] * (width - len(row)) for i, row in enumerate(lists)], np.uint16)
    return table, np.array([len(row) for row in lists], np.uint8)


def _shown_table(clues: Clues, most: int) -> np.ndarray:
    """For clues that do not follow from the count, the counts themselves."""
    if not isinstance(clues, ClueEncoding):
        return np.arange(most + 1, dtype=np.int8)
    rule = f"{clues.class_name()}.encode must return a whole number from 0 to 127"
    try:
        shown = [operator.index(clues.encode(count)) for count in range(most + 1)]
    except RuleError:
        raise
    except Exception as error:
        raise InputError(f"{rule}, but: {error_with_location(error)}.") from error
    for count, value in enumerate(shown):
        if not 0 <= value <= 127:
            raise InputError(f"{rule}, but it gave {value} for a count of {count}.")
    return np.array(shown, np.int8)


def _cumulative_zero_weight(degree: np.ndarray, mines: int) -> np.ndarray:
    """Worked out in integers, so that a seed gives the same layout on every platform."""
    cells = len(degree)
    ways = {
        int(d): math.perm(cells - mines, int(d) + 1) * 2**900 // math.perm(cells, int(d) + 1)
        for d in np.unique(degree)
    }
    most = max(ways.values()) or 1
    return np.cumsum([ways[d] / most for d in degree.tolist()])
