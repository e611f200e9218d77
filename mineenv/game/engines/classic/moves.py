"""What a move does: reveal, flood and flag."""

import numpy as np

from mineenv.game import codes
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, PLAYING, STALLED, WON
from mineenv.game.engines.dealing import deal_around
from mineenv.game.engines.state import MINE, Boards, OneBoard, board_at
from mineenv.game.tables import USUAL_WIDTH, Grid, Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.jit.prefetch import prefetch


@jit_inline_llvm
def flood(tables: Tables, board: OneBoard, clicked: int) -> int:
    """Opens the clicked cell and its flood into `board.queue`, and returns how many opened."""
    grid, truth, view, queue = tables.grid, board.truth, board.visible, board.queue
    queue[0] = clicked
    view[clicked] = tables.shown[truth[clicked]]
    if truth[clicked] != 0 or tables.flood == codes.SINGLE:
        return 1
    one_color = tables.flood == codes.CHECKERBOARD or tables.flood == codes.LATTICE
    color = tables.color[clicked]
    head, tail, ring_end, met_number = 0, 1, 1, False
    while head < tail:
        if tables.flood == codes.RIPPLE and head == ring_end:
            if met_number:
                break
            ring_end = tail
        cell = queue[head]
        head += 1
        if truth[cell] != 0 or (one_color and tables.color[cell] != color):
            continue
        for i in range(grid.degree[cell]):
            other = grid.neighbors[cell, i]
            count, was = np.uint8(truth[other]), view[other]
            opens = was == HIDDEN
            if tables.flood == codes.LATTICE:
                opens &= (count != 0) | (tables.color[other] == color)
            # Both writes are made either way, since a branch here would often mispredict.
            view[other] = was + opens * (tables.shown[count] - was)
            queue[np.uint32(tail)] = other
            tail += opens
            met_number |= opens & (count != 0)
    return tail


@jit_inline_llvm
def _usual_flood(tables: Tables, board: OneBoard, clicked: int) -> int:
    """A vanilla `flood` from a zero that queues only zeros, which saves a branch for each cell."""
    neighbors, truth, view, queue = tables.grid.neighbors, board.truth, board.visible, board.queue
    queue[0], view[clicked] = clicked, tables.shown[0]
    head, tail, opened = np.uint32(0), np.uint32(1), 1
    while head < tail:
        cell = queue[head]
        head = np.uint32(head + 1)
        for i in range(USUAL_WIDTH):
            other = neighbors[cell, i]
            count, was = np.uint8(truth[other]), view[other]
            opens = was == HIDDEN
            view[other] = was + opens * (tables.shown[count] - was)
            queue[tail] = other
            tail = np.uint32(tail + (opens & (count == 0)))
            opened += opens
    return opened


@jit_inline_llvm
def rank_of(grid: Grid, truth: np.ndarray, view: np.ndarray, cell: int) -> int:
    """The rank of a cell's count among its open neighbours' counts; with none open, the count."""
    counts_around = 0
    for i in range(grid.degree[cell]):
        other = grid.neighbors[cell, i]
        if view[other] >= 0:
            counts_around |= 1 << truth[other]
    rank = 1
    for lower in range(truth[cell]):
        rank += (counts_around >> lower) & 1
    return rank if counts_around else truth[cell]


@jit_internal
def _rerank(grid: Grid, truth: np.ndarray, view: np.ndarray, opened: np.ndarray) -> None:
    for cell in opened:
        view[cell] = rank_of(grid, truth, view, cell)
        for i in range(grid.reverse_degree[cell]):
            neighbor = grid.reverse_neighbors[cell, i]
            if view[neighbor] >= 0:
                view[neighbor] = rank_of(grid, truth, view, neighbor)


@jit_inline_llvm
def _count_opened(tables: Tables, board: OneBoard, opened: int) -> None:
    if tables.ranked:
        _rerank(tables.grid, board.truth, board.visible, board.queue[:opened])
    board.game_state.opened += opened
    if board.game_state.opened == len(board.visible) - tables.mines:
        board.game_state.outcome = WON


@jit_inline_llvm
def _apply(tables: Tables, board: OneBoard, action: int) -> bool:
    """Returns whether the action changed the board."""
    view, game_state = board.visible, board.game_state
    if action >= len(view):
        cell = action - len(view)
        if view[cell] != HIDDEN and view[cell] != FLAG:
            return False
        view[cell] = FLAG if view[cell] == HIDDEN else HIDDEN
        return True
    if view[action] != HIDDEN:
        return False
    if not game_state.dealt:
        deal_around(tables, board, action)
    is_usual = tables.flood == codes.VANILLA and not tables.ranked
    is_usual &= tables.grid.neighbors.shape[1] == USUAL_WIDTH
    if board.truth[action] >= MINE:
        view[action] = EXPLODED
        game_state.lives -= 1
        if game_state.lives == 0:
            game_state.outcome = LOST
    elif is_usual and board.truth[action] == 0:
        _count_opened(tables, board, _usual_flood(tables, board, action))
    else:
        _count_opened(tables, board, flood(tables, board, action))
    return True


@jit_entry
def play_plans(
    tables: Tables, boards: Boards, slots: np.ndarray, plans: np.ndarray, by_player: bool
) -> None:
    """Plays row i of `plans` on board `slots[i]`. Only the player's moves are counted and kept.

    A plan ends at NO_MOVE. After its first move, a click on a cell that is by then open is skipped.
    """
    for row in range(len(slots)):
        if row + 2 < len(slots) and plans.shape[1] > 1:  # one move touches too little to gain
            later = board_at(boards, slots[row + 2])
            prefetch(later.visible)
            prefetch(later.truth)
            prefetch(later.moves[later.game_state.clicks :][: plans.shape[1]])
        board = board_at(boards, slots[row])
        game_state = board.game_state
        for turn in range(plans.shape[1]):
            action = plans[row, turn]
            if action < 0 or game_state.outcome != PLAYING:
                break
            if turn > 0 and action < len(board.visible) and board.visible[action] >= 0:
                continue
            changed = _apply(tables, board, action)
            if by_player:
                if len(board.moves):
                    board.moves[game_state.clicks] = action
                game_state.acted |= changed
                game_state.clicks += 1
                if game_state.clicks == tables.move_cap and game_state.outcome == PLAYING:
                    game_state.outcome = STALLED
