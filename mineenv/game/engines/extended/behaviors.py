"""What the mines do after a move. Each draws the same numbers as its class in `parts`.

Drifting handles every mine on every move, and what it finds is as good as random. So its lists are
built without branches: an entry is always written, and the length grows only if it is wanted.
"""

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, WARNING
from mineenv.game.engines.extended.clues import redraw
from mineenv.game.engines.extended.state import (
    BEHAVIOR_WORD,
    BY_COUNT,
    GameArrays,
    Parts,
    as_int,
    fraction,
)
from mineenv.game.engines.state import MINE
from mineenv.game.seeding import draw
from mineenv.game.tables import Grid, Tables
from mineenv.jit.decorators import jit_inline_llvm, jit_internal


@jit_inline_llvm
def explode(parts: Parts, game: GameArrays, cell: int) -> None:
    game.visible[cell] = EXPLODED
    game.game_state.lives = max(game.game_state.lives - parts.damage, 0)
    if game.game_state.lives == 0:
        game.game_state.outcome = LOST


@jit_inline_llvm
def _list_mines(game: GameArrays) -> int:
    """Puts the mines in `game.cells`, in reading order, and returns their number."""
    found = np.uint64(0)  # unsigned, so that Numba does not test for an index from the end
    for cell in range(len(game.truth)):
        game.cells[found] = cell
        found += np.uint64(game.truth[cell] >= MINE)
    return as_int(found)


@jit_inline_llvm
def _change_counts(tables: Tables, game: GameArrays, mine: int, change: int) -> None:
    """Adds a mine or takes one away. Open cells around it show their new counts."""
    grid, truth, view = tables.grid, game.truth, game.visible
    truth[mine] += change * MINE
    for i in range(grid.reverse_degree[mine]):
        other = grid.reverse_neighbors[mine, i]
        count, seen = truth[other] + change, view[other]
        truth[other] = count
        is_closed = seen >> 7  # all ones or all zeros
        view[other] = (seen & is_closed) | (tables.shown[count & (MINE - 1)] & ~is_closed)


@jit_internal
def drift(tables: Tables, parts: Parts, game: GameArrays) -> None:
    grid, truth, view, mines = tables.grid, game.truth, game.visible, game.cells
    seed, first = draw(game.game_state.seed, BEHAVIOR_WORD), game.rule_state.turn * len(view)
    movers = np.uint64(0)
    for i in range(_list_mines(game)):
        mine = mines[movers] = mines[i]
        wants_to = fraction(seed, 2 * (first + mine)) < parts.behavior_share
        movers += np.uint64(wants_to & (view[mine] != FLAG))
    has_moved = False
    for i in range(as_int(movers)):
        mine, free = mines[i], np.uint64(0)
        for j in range(grid.degree[mine]):
            other = game.around[free] = grid.neighbors[mine, j]
            free += np.uint64((view[other] == HIDDEN) & (truth[other] < MINE))
        if free:
            target = game.around[int(fraction(seed, 2 * (first + mine) + 1) * as_int(free))]
            _change_counts(tables, game, mine, -1)
            _change_counts(tables, game, target, 1)
            if view[mine] == EXPLODED:
                view[mine] = tables.shown[truth[mine]]
                game.game_state.opened += 1
            has_moved = True
    if has_moved and parts.clues != BY_COUNT:
        game.rule_state.is_mapped = 0
        for cell in range(len(view)):
            redraw(grid, parts, game, cell)


@jit_internal
def set_off_chain(grid: Grid, parts: Parts, game: GameArrays) -> None:
    queue, head, tail = game.cells, 0, 1
    queue[0] = game.rule_state.cell
    while head < tail:
        cell = queue[head]
        head += 1
        for i in range(grid.degree[cell]):
            other = grid.neighbors[cell, i]
            if game.truth[other] >= MINE and game.visible[other] == HIDDEN:
                explode(parts, game, other)
                if game.game_state.outcome == LOST:
                    return
                queue[tail] = other
                tail += 1


@jit_internal
def warn(parts: Parts, game: GameArrays) -> None:
    view, mines, hidden = game.visible, game.cells, 0
    seed, first = draw(game.game_state.seed, BEHAVIOR_WORD), game.rule_state.turn * len(view)
    for i in range(_list_mines(game)):
        mine = mines[hidden] = mines[i]
        game.warned[mine] = False
        hidden += view[mine] == HIDDEN or view[mine] == WARNING
    wanted = int(parts.behavior_share * hidden + 0.5)
    for passed in range(hidden):
        mine = mines[passed]
        is_chosen = fraction(seed, first + mine) * (hidden - passed) < wanted
        game.warned[mine] = is_chosen
        view[mine] = WARNING if is_chosen else HIDDEN
        wanted -= is_chosen
