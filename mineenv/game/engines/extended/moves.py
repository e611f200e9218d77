"""What a move does: the click or flag acts, the goal is asked, and the behaviour has its turn."""

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, PLAYING, STALLED, WARNING, WON
from mineenv.game.engines.classic.moves import flood
from mineenv.game.engines.dealing import deal_around
from mineenv.game.engines.extended.behaviors import drift, explode, set_off_chain, warn
from mineenv.game.engines.extended.clues import redraw, redraw_readers
from mineenv.game.engines.extended.state import (
    BY_COUNT,
    CHAIN_REACTION,
    CLEAR,
    DRIFTING,
    FLAG_ALL,
    FLAGS,
    RANKED,
    SURVIVE,
    TELEGRAPHED,
    GameArrays,
    Parts,
    RuleArrays,
    as_int,
    game_at,
)
from mineenv.game.engines.state import MINE, Boards, OneBoard, board_at
from mineenv.game.tables import Grid, Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal


@jit_inline_llvm
def _is_won(parts: Parts, game: GameArrays) -> bool:
    if parts.goal == SURVIVE:
        return game.rule_state.moves >= parts.goal_target
    if parts.goal != FLAG_ALL:
        return game.game_state.opened >= parts.goal_target
    for cell in range(len(game.visible)):
        seen = game.visible[cell]
        if (seen == FLAG) != (game.truth[cell] >= MINE and seen != EXPLODED):
            return False
    return True


@jit_internal
def _toggle_flag(grid: Grid, parts: Parts, game: GameArrays, cell: int) -> bool:
    """Returns whether the flag changed: not on an open cell, nor past the limit on flags."""
    view, rule_state = game.visible, game.rule_state
    if view[cell] == FLAG:
        view[cell] = WARNING if parts.behavior == TELEGRAPHED and game.warned[cell] else HIDDEN
        rule_state.flags -= 1
    elif (view[cell] == HIDDEN or view[cell] == WARNING) and rule_state.flags < parts.flag_limit:
        view[cell] = FLAG
        rule_state.flags += 1
    else:
        return False
    if parts.clues == FLAGS:
        redraw_readers(grid, parts, game, cell)
    return True


@jit_inline_llvm
def _open(tables: Tables, parts: Parts, board: OneBoard, game: GameArrays, clicked: int) -> None:
    opened = flood(tables, board, clicked)
    game.game_state.opened += opened
    for i in range(0 if parts.clues == BY_COUNT else opened):
        cell = as_int(board.queue[i])
        redraw(tables.grid, parts, game, cell)
        if parts.clues == RANKED:
            redraw_readers(tables.grid, parts, game, cell)


@jit_inline_llvm
def _act(
    tables: Tables, parts: Parts, board: OneBoard, game: GameArrays, action: int, by_player: bool
) -> bool:
    """Returns whether the action changed the board. If so, a move is open, once mines are dealt."""
    game_state, rule_state, hit_mine = game.game_state, game.rule_state, False
    if action >= len(game.visible):
        if not _toggle_flag(tables.grid, parts, game, action - len(game.visible)):
            return False
        if not game_state.dealt:
            return True
    elif game.visible[action] != HIDDEN:
        return False
    else:
        if not game_state.dealt:
            deal_around(tables, board, action)
        hit_mine = game.truth[action] >= MINE
        if hit_mine:
            explode(parts, game, action)
        else:
            _open(tables, parts, board, game, action)
    rule_state.moves += by_player and not hit_mine
    if not rule_state.is_open:
        rule_state.is_open, rule_state.by_player = 1, by_player
        rule_state.cell, rule_state.hit_mine = action % len(game.visible), hit_mine
    if parts.goal == CLEAR and game_state.opened == game_state.safe:
        game_state.outcome = WON
    return True


@jit_internal
def _settle(tables: Tables, parts: Parts, game: GameArrays) -> None:
    game_state, rule_state = game.game_state, game.rule_state
    if not rule_state.is_open or game_state.outcome != PLAYING:
        return
    rule_state.is_open = 0
    if rule_state.by_player and not _is_won(parts, game):
        if parts.behavior == DRIFTING:
            drift(tables, parts, game)
        elif parts.behavior == TELEGRAPHED:
            warn(parts, game)
        elif parts.behavior == CHAIN_REACTION and rule_state.hit_mine:
            set_off_chain(tables.grid, parts, game)
        rule_state.turn += 1
    if game_state.outcome == PLAYING and _is_won(parts, game):
        game_state.outcome = WON


@jit_entry
def play_plans(
    tables: Tables,
    parts: Parts,
    boards: Boards,
    arrays: RuleArrays,
    slots: np.ndarray,
    plans: np.ndarray,
    by_player: bool,
    settle: bool,
) -> None:
    """See `Engine.play`."""
    for row in range(len(slots)):
        board, game = board_at(boards, slots[row]), game_at(boards, arrays, slots[row])
        game_state = board.game_state
        for turn in range(plans.shape[1]):
            action = plans[row, turn]
            if action < 0 or game_state.outcome != PLAYING:
                break
            if turn > 0 and action < len(board.visible) and board.visible[action] >= 0:
                continue
            changed = _act(tables, parts, board, game, action, by_player)
            if changed and settle:
                _settle(tables, parts, game)
            if by_player:
                if len(board.moves):
                    board.moves[game_state.clicks] = action
                game_state.acted |= changed
                game_state.clicks += 1
                if game_state.clicks == tables.move_cap and game_state.outcome == PLAYING:
                    game_state.outcome = STALLED


@jit_entry
def settle_moves(
    tables: Tables, parts: Parts, boards: Boards, arrays: RuleArrays, slots: np.ndarray
) -> None:
    for slot in slots:
        _settle(tables, parts, game_at(boards, arrays, slot))


@jit_entry
def set_flags(
    grid: Grid,
    parts: Parts,
    boards: Boards,
    arrays: RuleArrays,
    slots: np.ndarray,
    cells: np.ndarray,
    flagged: bool,
) -> None:
    for i in range(len(slots)):
        game = game_at(boards, arrays, slots[i])
        if (game.visible[cells[i]] == FLAG) != flagged:
            _toggle_flag(grid, parts, game, cells[i])
