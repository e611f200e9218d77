"""Finds a rule that raises, cannot be repeated or cannot be won, by playing it."""

import math
import time
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.bench.checks.watchdog import stopping_endless_calls
from mineenv.game.codes import FLAG, HIDDEN, OUTCOMES, PLAYING, WARNING, WON
from mineenv.game.mechanic.mechanic import parse_mechanic, user_parts
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.support.errors import InputError, RuleError
from mineenv.support.notices import tell
from mineenv.text.board import board_text

_BOARDS = ("beginner", "intermediate", "7x13/8", "1x9/1")
_STRIP = _BOARDS[-1]
# How the player of each game behaves. The first list tries a rule out, and the second tries to win.
_TRIALS = ("flags at random", "hits mines") * 4
_ATTEMPTS = ("opens first", "flags first", "waits") * 3


class _Position(NamedTuple):
    view: np.ndarray
    mines: np.ndarray
    texts: dict[tuple[int, int], str]  # of the clues that have no code
    facts: tuple[Any, ...]  # all that must be the same when the game is played again


class _Game(NamedTuple):
    moves: list[int]
    positions: list[_Position]  # one before each move, and one at the end
    outcome: int


def check_mechanic(mechanic: Any) -> None:
    """Raises AssertionError, with the position, if a rule fails, varies or cannot be won.

    It plays on boards of several shapes, or on the board that the mechanic's file names. A sound
    mechanic need not fit a single row, nor have no-guess layouts on every board. Such boards are
    left out, with a notice.
    """
    parsed = parse_mechanic(mechanic)
    notes = parsed.file
    refusals, failures, won = {}, {}, []
    with stopping_endless_calls(user_parts(parsed)):
        for board in [notes.board] if notes.board else _BOARDS:
            rules = None
            try:
                rules = Rules(board, parsed, notes.first_click or "safe")
                Arena(rules)
            except InputError as error:
                if rules is None and board != _STRIP:
                    raise
                refusals[board] = error
                continue
            except RuleError as error:
                raise AssertionError(f"On board {board}: {error}") from error
            if failure := _check_on(rules):
                failures[board] = failure
            else:
                won.append(board)
    played = [board for board in [*won, *failures] if board != _STRIP or notes.board]
    if not played:
        raise next(iter(refusals.values()))
    # One lucky flood can clear a small board, so the default board is the one that decides.
    if (deciding := "intermediate" if "intermediate" in played else played[0]) in failures:
        raise AssertionError(failures[deciding])
    for board, refusal in refusals.items():
        tell(f"Board {board} was not checked, since the mechanic cannot be played on it: {refusal}")
    for board in failures:
        tell(f"On board {board}, a player who sees the mines won no game.")


def check_rules(rules: Rules, seconds: float) -> None:
    """As `check_mechanic` checks a file with this board. No game starts after `seconds`."""
    with stopping_endless_calls(user_parts(rules.mechanic)):
        if failure := _check_on(rules, time.monotonic() + seconds):
            raise AssertionError(failure)


def try_out(rules: Rules, most_moves: int) -> None:
    """Plays the start of a few games, and lets a rule's RuleError through."""
    arena = Arena(rules)
    for number, style in enumerate(_TRIALS[:4]):
        rng = np.random.default_rng(number)
        arena.deal(0, stream_key(0, "practice-board"), number)
        while (status := arena.status(0)).outcome == PLAYING and status.clicks < most_moves:
            arena.move(0, _choose(rules, _position(arena), style, rng))


def _check_on(rules: Rules, deadline: float = math.inf) -> str:
    """Returns why no game was won, or nothing if one was."""
    arena, games = Arena(rules), list[_Game]()
    for number, style in enumerate([*_TRIALS, *_ATTEMPTS]):
        if number >= len(_TRIALS) and any(game.outcome == WON for game in games):
            break
        games.append(_play(arena, number, style, deadline))
    # New rules and another order show up any state that passes from one game to the next.
    arena = Arena(Rules(rules.board, rules.mechanic, rules.first_click))
    for number, game in reversed(list(enumerate(games))):
        again = _play(arena, number, game.moves, deadline)
        for turn, (one, other) in enumerate(zip_longest(game.positions, again.positions)):
            if one.facts != other.facts:
                raise AssertionError(
                    f"On board {rules.board.name}, {rules.mechanic.name} answered the same clicks "
                    "in two ways. Take all randomness from self._rng or self._seed, and share no "
                    f"state between games.\nAfter move {turn}, the first time:\n"
                    f"{_drawn(rules, one, game.moves[:turn])}The second time:\n"
                    f"{_drawn(rules, other, game.moves[:turn])}"
                )
    if any(game.outcome == WON for game in games):
        return ""
    last = games[len(_TRIALS)]
    return (
        f"On board {rules.board.name}, {rules.mechanic.name} cannot be won by a player who sees "
        f"the mines and opens cells, flags mines or waits: it won none of {len(games)} games. "
        f"Check the goal and the behaviour.\nThis game ended as {OUTCOMES[last.outcome]}, after "
        f"{len(last.moves)} moves:\n{_drawn(rules, last.positions[-1], last.moves)}"
    )


def _play(arena: Arena, number: int, player: str | list[int], deadline: float) -> _Game:
    """`player` is a style, or the moves to play again."""
    rules, rng = arena.rules, np.random.default_rng(number)
    if time.monotonic() > deadline:
        raise AssertionError(f"{rules.mechanic.name} is too slow to check. Make it quicker.")
    moves, positions = list[int](), list[_Position]()
    try:
        arena.deal(0, stream_key(0, "practice-board"), number)
        positions.append(_position(arena))
        while arena.status(0).outcome == PLAYING:  # the arena ends an endless game as stalled
            if isinstance(player, str):
                is_answer = rules.mechanic.puzzle and player in _ATTEMPTS  # luck wins no puzzle
                move = _choose(rules, positions[-1], player, rng)
                moves.append(int(arena.answers(0).argmax()) if is_answer else move)
            elif len(moves) < len(player):
                moves.append(player[len(moves)])
            else:
                break
            arena.move(0, moves[-1])
            positions.append(_position(arena))
    except RuleError as error:
        before = positions[-1] if positions else _position(arena)
        if not len(before.mines):  # the move that failed was the one that dealt them
            before = before._replace(mines=arena.layout(0).mines)
        raise AssertionError(
            f"On board {rules.board.name}: {error}\nThe position before move {len(moves) or 1}, "
            f"with * for a hidden mine:\n{_drawn(rules, before, moves)}"
        ) from error
    return _Game(moves, positions, arena.status(0).outcome)


def _position(arena: Arena) -> _Position:
    view, mines = arena.observe(0), arena.layout(0).mines
    texts = arena.unlisted_texts(0)
    return _Position(view, mines, texts, (view.tobytes(), mines.tobytes(), texts, arena.status(0)))


def _choose(rules: Rules, position: _Position, style: str, rng: np.random.Generator) -> int:
    """The action of a player who sees the mines."""
    view = position.view.ravel()
    is_mine = np.zeros(rules.cells, bool)
    is_mine[position.mines] = True
    hidden, flagged, limit = view == HIDDEN, view == FLAG, rules.mechanic.flag_limit
    flaggable = (hidden | (view == WARNING)) & (limit is None or flagged.sum() < limit)
    # Each choice is some cells, and whether to change the flag on one of them or to open it.
    opening = [(hidden & ~is_mine, False), (flagged & ~is_mine, True)]
    flagging = [(flagged & ~is_mine, True), (flaggable & is_mine, True)]
    waiting = [(flagged, True), (flaggable, True)]
    if not len(position.mines):
        choices = opening
    elif style == "opens first":  # zeros first, for a goal that counts clicks
        is_zero = np.array(rules._counts_around(position.mines.tolist())) == 0
        choices = [(hidden & ~is_mine & is_zero, False), *opening, *flagging]
    elif style == "flags first":
        choices = [*flagging, *opening]
    elif style == "waits":
        choices = [*waiting, *opening]
    elif style == "hits mines" and rng.random() < 0.2:
        choices = [(hidden & is_mine, False), *opening]
    elif rng.random() < 0.15:
        choices = [(flaggable, True), *opening]
    else:
        choices = [*opening, *flagging]
    for cells, is_flag in [*choices, *waiting]:
        if cells.any():
            return int(rng.choice(np.flatnonzero(cells))) + rules.cells * is_flag
    return int(np.argmax(~is_mine))  # nothing is left to do, so the game stalls


def _drawn(rules: Rules, position: _Position, moves: list[int]) -> str:
    """With the cell of the last of the moves in brackets."""
    last = [divmod(move % rules.cells, rules.cols) for move in moves[-1:]]
    mines = [divmod(mine, rules.cols) for mine in position.mines.tolist()]
    return board_text(position.view, last, mines, rules=rules, texts=position.texts)
