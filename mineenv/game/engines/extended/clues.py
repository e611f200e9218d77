"""What an open cell shows, for the clues that do not follow from its count."""

import numpy as np

from mineenv.game.codes import FLAG
from mineenv.game.engines.classic.moves import rank_of
from mineenv.game.engines.extended.state import (
    BY_TABLE,
    CLUES_WORD,
    DISTANCE,
    FLAGS,
    LIAR,
    NOISY,
    RANKED,
    GameArrays,
    Parts,
    as_int,
    fraction,
)
from mineenv.game.engines.state import MINE
from mineenv.game.seeding import draw
from mineenv.game.tables import ClueTable, Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

# An entry of `nearest` is distance * _STEP + mine, so the least is the nearest mine, and on a tie
# the first in reading order.
_STEP = 1 << 16
_NO_MINE = 1 << 30
_FARTHEST_SHOWN = 9


@jit_inline_llvm
def _offset(parts: Parts, start: int, end: int) -> tuple[int, int]:
    """The rows and columns from one cell to another, the shorter way where edges join."""
    rows, cols = parts.rows, parts.cols
    down, across = end // cols - start // cols, end % cols - start % cols
    if parts.wrap:
        down = (down + rows // 2) % rows - rows // 2
        across = (across + cols // 2) % cols - cols // 2
    return down, across


@jit_internal
def map_nearest_mines(parts: Parts, game: GameArrays) -> None:
    """Spreads outward from all mines at once, a king's move at a time."""
    nearest, queue, rows, cols = game.nearest, game.cells, parts.rows, parts.cols
    head = tail = 0
    for cell in range(len(nearest)):
        nearest[cell] = _NO_MINE
        if game.truth[cell] >= MINE:
            nearest[cell] = queue[tail] = cell
            tail += 1
    while head < tail:
        cell = as_int(queue[head])
        head += 1
        for step in range(9):
            row, col = cell // cols + step // 3 - 1, cell % cols + step % 3 - 1
            if not (0 <= row < rows and 0 <= col < cols):
                if not parts.wrap:
                    continue
                row, col = row % rows, col % cols
            other = row * cols + col
            if nearest[other] == _NO_MINE:
                queue[tail] = other
                tail += 1
            nearest[other] = min(nearest[other], nearest[cell] + _STEP)
    game.rule_state.is_mapped = 1


@jit_inline_llvm
def leaf_of(table: ClueTable, truth: np.ndarray, cell: int) -> int:
    """The number of the text that a safe cell shows."""
    at, first = as_int(table.root[cell]), table.scope_start[cell]
    while at >= 0:
        node = np.uint64(at)  # unsigned, so that Numba does not test for an index from the end
        other = np.uint64(table.scope[np.uint64(first + table.nodes[node, 0])])
        at = as_int(table.nodes[node, np.uint64(1 + (truth[other] >= MINE))])
    return ~at


@jit_inline_llvm
def _clue(grid: Grid, parts: Parts, game: GameArrays, cell: int) -> int:
    count, found = as_int(game.truth[cell]), 0
    if parts.clues == BY_TABLE:
        if count == 0 and parts.zero_codes[cell] >= 0:
            return parts.zero_codes[cell]
        return parts.table.code[leaf_of(parts.table, game.truth, cell)]
    if parts.clues == RANKED:
        return rank_of(grid, game.truth, game.visible, cell)
    if parts.clues == FLAGS:
        for i in range(grid.degree[cell]):
            found += game.visible[grid.neighbors[cell, i]] == FLAG
        return found
    if parts.clues == NOISY or parts.clues == LIAR:
        drawn = fraction(draw(game.game_state.seed, CLUES_WORD), cell)
        count += 1 if drawn < parts.clue_chance / 2 else -1 if drawn < parts.clue_chance else 0
        return abs(count) if parts.clues == LIAR else max(count, 0)
    if not game.rule_state.is_mapped:
        map_nearest_mines(parts, game)
    nearest = game.nearest[cell]
    if parts.clues == DISTANCE:
        return min(nearest // _STEP, _FARTHEST_SHOWN)
    down, across = _offset(parts, cell, cell if nearest == _NO_MINE else nearest % _STEP)
    return parts.arrows[1 + (down > 0) - (down < 0), 1 + (across > 0) - (across < 0)]


@jit_internal
def redraw(grid: Grid, parts: Parts, game: GameArrays, cell: int) -> None:
    """Brings a cell's clue up to date, if it shows one."""
    if game.visible[cell] >= 0:
        game.visible[cell] = _clue(grid, parts, game, cell)


@jit_internal
def redraw_readers(grid: Grid, parts: Parts, game: GameArrays, cell: int) -> None:
    """Redraws the cells that have this one for a neighbour."""
    for i in range(grid.reverse_degree[cell]):
        redraw(grid, parts, game, as_int(grid.reverse_neighbors[cell, i]))
