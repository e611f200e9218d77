"""What a move does: reveal, flood and flag."""

import numpy as np

from mineenv.game import codes
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, PLAYING, STALLED, WON
from mineenv.game.dealing import deal_around
from mineenv.game.state import MINE, Boards, OneBoard, board_at
from mineenv.game.tables import Grid, Tables
from mineenv.jit import inlined, kernel, routine


@inlined
def _flood(tables: Tables, board: OneBoard, clicked: int) -> int:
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
        if head == ring_end:
            if met_number and tables.flood == codes.RIPPLE:
                break
            ring_end = tail
        cell = queue[head]
        head += 1
        if truth[cell] != 0 or (one_color and tables.color[cell] != color):
            continue
        for i in range(grid.degree[cell]):
            other = grid.neighbors[cell, i]
            if view[other] != HIDDEN:
                continue
            count = truth[other]
            if tables.flood == codes.LATTICE and count == 0 and tables.color[other] != color:
                continue
            view[other] = tables.shown[count]
            queue[tail] = other
            tail += 1
            met_number |= count != 0
    return tail


@inlined
def _rank(grid: Grid, truth: np.ndarray, view: np.ndarray, cell: int) -> int:
    counts_around = 0
    for i in range(grid.degree[cell]):
        other = grid.neighbors[cell, i]
        if view[other] >= 0:
            counts_around |= 1 << truth[other]
    rank = 1
    for lower in range(truth[cell]):
        rank += (counts_around >> lower) & 1
    return rank if counts_around else truth[cell]


@routine
def _rerank(grid: Grid, truth: np.ndarray, view: np.ndarray, opened: np.ndarray) -> None:
    for cell in opened:
        view[cell] = _rank(grid, truth, view, cell)
        for i in range(grid.watcher_count[cell]):
            watcher = grid.watchers[cell, i]
            if view[watcher] >= 0:
                view[watcher] = _rank(grid, truth, view, watcher)


@inlined
def _credit(tables: Tables, board: OneBoard, opened: int) -> None:
    if tables.ranked:
        _rerank(tables.grid, board.truth, board.visible, board.queue[:opened])
    board.tally.opened += opened
    if board.tally.opened == len(board.visible) - tables.mines:
        board.tally.outcome = WON


@inlined
def _apply(tables: Tables, board: OneBoard, action: int) -> bool:
    """Returns whether the action changed the board."""
    view, tally = board.visible, board.tally
    if action >= len(view):
        cell = action - len(view)
        if view[cell] != HIDDEN and view[cell] != FLAG:
            return False
        view[cell] = FLAG if view[cell] == HIDDEN else HIDDEN
        return True
    if view[action] != HIDDEN:
        return False
    if not tally.dealt:
        deal_around(tables, board, action)
    if board.truth[action] >= MINE:
        view[action] = EXPLODED
        tally.lives -= 1
        if tally.lives == 0:
            tally.outcome = LOST
    elif tables.flood == codes.USER_RULE:
        tally.pending = action
    else:
        _credit(tables, board, _flood(tables, board, action))
    return True


@kernel
def play_plans(
    tables: Tables, boards: Boards, slots: np.ndarray, plans: np.ndarray, by_player: bool
) -> None:
    """Plays row i of `plans` on board `slots[i]`. Only the player's moves are counted and kept.

    A plan ends at NO_MOVE. After its first move, a click on a cell that is by then open is skipped.
    """
    for row in range(len(slots)):
        board = board_at(boards, slots[row])
        tally = board.tally
        for turn in range(plans.shape[1]):
            action = plans[row, turn]
            if action < 0 or tally.outcome != PLAYING:
                break
            if turn > 0 and action < len(board.visible) and board.visible[action] >= 0:
                continue
            changed = _apply(tables, board, action)
            if by_player:
                if len(board.moves):
                    board.moves[tally.clicks] = action
                tally.acted |= changed
                tally.clicks += 1
                if tally.clicks == tables.move_cap and tally.outcome == PLAYING:
                    tally.outcome = STALLED


@kernel
def open_cells(tables: Tables, boards: Boards, slot: int, cells: np.ndarray) -> None:
    """Finishes a pending click with the cells that a user's reveal rule chose."""
    board = board_at(boards, slot)
    for i in range(len(cells)):
        board.queue[i] = cells[i]
        board.visible[cells[i]] = tables.shown[board.truth[cells[i]]]
    _credit(tables, board, len(cells))
