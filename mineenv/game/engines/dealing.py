"""Places the mines.

A game's seed draws cells one after another, and the mines are the first distinct ones outside the
protected zone. So every agent and reveal rule meets the same layout, apart from the mines that a
first click pushes away.
"""

import numpy as np

from mineenv.game.codes import ANY, GIVEN, HIDDEN, NO_MOVE, PLAYING, ZERO
from mineenv.game.engines.state import MINE, Boards, OneBoard, board_at
from mineenv.game.seeding import draw, draw_below
from mineenv.game.tables import Grid, Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal

_ATTEMPTS_BEFORE_PLANTING = 32
# Positions in a game's random stream, far past those that are used to place mines.
_START_WORD = 1 << 40
_RETRY_WORD = 2 << 40
_CANDIDATE_WORD = 3 << 40


@jit_inline_llvm
def candidate_seed(game_seed: np.uint64, tried: int) -> np.uint64:
    """For a dealer that tries one layout after another."""
    return draw(game_seed, _CANDIDATE_WORD + tried)


@jit_inline_llvm
def _add_mine(grid: Grid, truth: np.ndarray, cell: int) -> None:
    truth[cell] += MINE
    for i in range(grid.reverse_degree[cell]):
        truth[grid.reverse_neighbors[cell, i]] += 1


@jit_internal
def scatter(tables: Tables, truth: np.ndarray, seed: np.uint64, spared: int, zone: bool) -> None:
    """Lays the mines anywhere but on `spared` (unless NO_MOVE) and, with `zone`, around it."""
    grid = tables.grid
    truth[:] = 0
    around = np.int64(grid.degree[spared]) if zone else 0
    # The spared cells are marked as mines for now, so that no real mine is drawn on them.
    for i in range(around):
        truth[grid.neighbors[spared, i]] += MINE
    placed = word = 0
    while placed < tables.mines:
        cell = draw_below(seed, word, len(truth))
        word += 1
        if truth[cell] < MINE and cell != spared:
            _add_mine(grid, truth, cell)
            placed += 1
    for i in range(around):
        truth[grid.neighbors[spared, i]] -= MINE


@jit_inline_llvm
def deal_around(tables: Tables, board: OneBoard, first: int) -> None:
    spared = NO_MOVE if tables.first_click == ANY else first
    scatter(tables, board.truth, board.game_state.seed, spared, tables.first_click == ZERO)
    board.game_state.dealt = 1


@jit_entry
def deal_at_first_click(tables: Tables, boards: Boards, slot: int, first: int) -> None:
    deal_around(tables, board_at(boards, slot), first)


@jit_internal
def _random_zero(truth: np.ndarray, seed: np.uint64) -> int:
    zeros = 0
    for cell in range(len(truth)):
        zeros += truth[cell] == 0
    skip = draw_below(seed, _START_WORD, zeros)
    for cell in range(len(truth)):
        skip -= truth[cell] == 0
        if skip < 0:
            return cell
    return NO_MOVE


@jit_internal
def draw_start_cell(tables: Tables, seed: np.uint64) -> int:
    """A cell drawn in proportion to the number of layouts that make it a zero."""
    weights = tables.cumulative_zero_weight
    point = (draw(seed, _START_WORD + 1) >> np.uint64(11)) * 2.0**-53 * weights[-1]
    cell = 0
    while weights[cell] <= point:
        cell += 1
    return cell


@jit_internal
def _deal_given(tables: Tables, truth: np.ndarray, game_seed: np.uint64) -> int:
    """Deals uniformly among the layouts that have a zero, and returns a random zero.

    Where zeros are too rare to wait for, one is planted, and the layout is kept with a chance of
    one over its number of zeros. That gives the same distribution.
    """
    seed = game_seed
    attempt = 0
    while True:
        planted = draw_start_cell(tables, seed) if attempt >= _ATTEMPTS_BEFORE_PLANTING else NO_MOVE
        scatter(tables, truth, seed, planted, planted != NO_MOVE)
        start = _random_zero(truth, seed)
        if start != NO_MOVE and (planted == NO_MOVE or start == planted):
            return start
        attempt += 1
        seed = draw(game_seed, _RETRY_WORD + attempt)


@jit_inline_llvm
def _clear(tables: Tables, board: OneBoard, seed: np.uint64) -> None:
    board.visible[:] = HIDDEN
    game_state = board.game_state
    game_state.opened = game_state.acted = game_state.clicks = game_state.dealt = 0
    game_state.safe, game_state.unlisted = len(board.visible) - tables.mines, 0
    game_state.start = NO_MOVE
    game_state.outcome = PLAYING
    game_state.lives = tables.lives
    game_state.seed = seed


@jit_entry
def start_games(
    tables: Tables, boards: Boards, slots: np.ndarray, keys: np.ndarray, games: np.ndarray
) -> None:
    """Starts game number `games[i]` of the stream `keys[i]` in each slot."""
    for i in range(len(slots)):
        board = board_at(boards, slots[i])
        _clear(tables, board, draw(keys[i], games[i]))
        if tables.first_click == GIVEN:
            board.game_state.start = _deal_given(tables, board.truth, board.game_state.seed)
            board.game_state.dealt = 1


@jit_entry
def lay_mines(
    tables: Tables, boards: Boards, slot: int, seed: np.uint64, mines: np.ndarray, start: int
) -> None:
    """Starts a game on a fixed layout. Under `given`, a missing start is a random zero."""
    board = board_at(boards, slot)
    _clear(tables, board, seed)
    board.truth[:] = 0
    for cell in mines:
        _add_mine(tables.grid, board.truth, cell)
    if start == NO_MOVE and tables.first_click == GIVEN:
        start = _random_zero(board.truth, board.game_state.seed)
    board.game_state.start = start
    board.game_state.dealt = 1
