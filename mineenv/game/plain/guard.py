"""Runs a part on a `PlainBoard`, and refuses what no part of its kind may do.

After a RuleError the board is as it was before that part ran.
"""

import operator
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NoReturn

from mineenv.game.codes import LOST, PLAYING, WON
from mineenv.game.plain.cells import BoardCell, Cell, CellState, state_of
from mineenv.support.errors import RuleError

LONGEST_CLUE = 32
_MOST_HEALTH = 10**9
_OUTCOMES = {"won": WON, "lost": LOST}


class _Fault(Exception):
    """What a part did wrong, as the rest of a sentence that starts with its name."""


def run_reveal(rule: Any, board: Any, clicked: Cell, keep: bool) -> list[Cell]:
    """Returns the cells that opened, in the rule's own order. `keep` keeps the changes."""
    try:
        cells, places = rule.reveal(board, *clicked), board._shape.places
        if type(cells) is not list and cells is not None:
            cells = list(cells)  # a generator marks cells as it goes
        marked = [places[index] for index in board._before]
        # Most rules return cells as they mark them.
        if not (is_plain := cells == marked and clicked in marked and board.has_only_opened()):
            marked = (_marked if rule.is_lenient else _returned)(rule, board, clicked, cells)
    except (Exception, SystemExit) as error:
        advice = ". It must mark cells and return them as (row, col) pairs"
        _fail(board, f"Reveal rule {rule.class_name()}, on a click at {clicked},", error, advice)
    if keep:
        board.keep_changes(is_plain)
    return marked


def run_behavior(rule: Any, game: Any, action: dict[str, Any]) -> None:
    board, place = game.board, action["coords"]
    try:
        board._failure = None
        rule.on_post_action(board, game, action)
        if board._failure:  # the behaviour caught a failure of the reveal rule
            raise RuleError(board._failure)
        if board._before:
            _check_changes(board, rule.moves_mines)
        if board.warnings:
            _check_warnings(board, rule.moves_mines)
        health = game.player.health
        if (
            not (type(health) is int or isinstance(health, Integral))
            or abs(int(health)) > _MOST_HEALTH
        ):
            raise _Fault(f"set health to {health!r:.40}. Keep it a small whole number")
    except (Exception, SystemExit) as error:
        _fail(board, f"Behaviour {rule.class_name()}, after a move at {place},", error)
    if board._before:
        board.keep_changes()


def ask_goal(goal: Any, game: Any, action: dict[str, Any]) -> int:
    board = game.board
    try:
        answer = goal.evaluate(board, game, action)
        if board._before:
            _check_unchanged(board)
        if answer is None:
            return PLAYING
        if not (isinstance(answer, str) and answer in _OUTCOMES):
            raise _Fault(f'returned {answer!r:.40}. Return "won", "lost" or None')
        return _OUTCOMES[answer]
    except (Exception, SystemExit) as error:
        _fail(board, f"Goal {goal.class_name()}, after a move at {action.get('coords')},", error)


def ask_clues(clues: Any, board: Any, cells: Sequence[Cell]) -> list[str]:
    board.keep_changes()
    try:
        answers = clues.clues_at(board, cells)
        _check_unchanged(board)
        texts = []
        for cell, answer in zip(cells, answers, strict=True):
            try:
                texts.append(checked_clue(answer))
            except ValueError as error:
                raise _Fault(f"failed at {cell}: {error}") from None
        return texts
    except (Exception, SystemExit) as error:
        _fail(board, f"Clue {clues.class_name()}", error)


def checked_clue(clue: Any) -> str:
    if type(clue) is int or (not isinstance(clue, str | bool) and isinstance(clue, Integral)):
        clue = str(clue)
    if isinstance(clue, str) and len(clue) <= LONGEST_CLUE and clue.isprintable():
        return clue
    raise ValueError(
        f"{clue!r:.40} is no clue. Give a whole number, or one line of up to {LONGEST_CLUE} "
        "characters"
    )


def _fail(board: Any, culprit: str, error: BaseException, advice: str = "") -> NoReturn:
    board.undo_changes()
    if isinstance(error, RuleError):  # it names the part already
        raise error
    is_ours = isinstance(error, _Fault)
    fault = str(error) if is_ours else f"failed with {board._explain(error)}{advice}"
    board._failure = f"{culprit} {fault}."
    raise RuleError(board._failure) from (None if is_ours else error)


def _marked(rule: Any, board: Any, clicked: Cell, cells: Any) -> list[Cell]:
    """What a lenient rule returns only orders the cells that it marked."""
    _check_changes(board, rule.moves_mines)
    marked = {
        board._shape.places[index]: None
        for index, (_, was_revealed, _, _) in sorted(board._before.items())
        if board.cells[index].is_revealed and not was_revealed
    }
    pairs = [tuple(cell) for cell in cells or () if isinstance(cell, tuple | list)]
    return list({cell: None for cell in pairs if cell in marked} | marked)


def _returned(rule: Any, board: Any, clicked: Cell, cells: Any) -> list[Cell]:
    returned = {(operator.index(r), operator.index(c)): None for r, c in cells}
    marked = set()
    for index, was in sorted(board._before.items()):
        place, cell = board._shape.places[index], board.cells[index]
        if fault := _forbidden_change(was, cell):
            raise _Fault(fault.format(place))
        if cell.is_revealed and not was[1]:
            marked.add(place)
    if clicked not in marked:
        raise _Fault(f"left the clicked cell {clicked} hidden. Set its is_revealed")
    already_open = {
        (r, c)
        for r, c in returned.keys() - marked
        if board.in_bounds(r, c) and board.grid[r][c].is_revealed
    }
    if mismatch := (returned.keys() - already_open) ^ marked:
        place = min(mismatch)
        did, omitted = ("marked", "return") if place in marked else ("returned", "mark")
        raise _Fault(
            f"{did} {place} but did not {omitted} it. Return exactly the cells that it marks, and "
            "check board.in_bounds first"
        )
    return [cell for cell in returned if cell in marked]


def _forbidden_change(was: CellState, cell: BoardCell) -> str:
    was_mine, was_revealed, was_flagged, count = was
    if (cell.is_mine, cell.is_flagged, cell.adjacent_mines) != (was_mine, was_flagged, count):
        return "changed is_mine, is_flagged or adjacent_mines at {}. Set is_revealed alone"
    if was_revealed:
        return "" if cell.is_revealed else "hid the open cell {}. An open cell stays open"
    if cell.is_revealed and cell.is_mine:
        return "opened a mine at {}. Skip cells whose is_mine is true"
    if cell.is_revealed and cell.is_flagged:
        return "opened the flagged cell {}. Skip cells whose is_flagged is true"
    return ""


def _check_unchanged(board: Any) -> None:
    for index, was in board._before.items():
        if was != state_of(board.cells[index]):
            place = board._shape.places[index]
            raise _Fault(f"changed the cell {place}. Only a behaviour may change the board")
    board._before.clear()


def _check_changes(board: Any, may_move_mines: bool) -> None:
    for index, (was_mine, was_revealed, _, old_count) in board._before.items():
        cell = board.cells[index]
        count = cell.adjacent_mines
        is_alike = bool(cell.is_mine) == bool(was_mine) and count == old_count
        if type(count) is not int and not isinstance(count, Integral):
            fault = f"set adjacent_mines to {count!r:.40}", "Keep it a whole number"
        elif not (may_move_mines or (is_alike and (cell.is_revealed or not was_revealed))):
            fault = "changed a mine or a count, or hid a cell,", "Set its moves_mines to True"
        else:
            continue
        raise _Fault(f"{fault[0]} at {board._shape.places[index]}. {fault[1]}")


def _check_warnings(board: Any, may_move_mines: bool) -> None:
    """Where mines stay, proofs take a warning for a mine."""
    board.warnings = {(operator.index(r), operator.index(c)) for r, c in board.warnings}
    for r, c in board.warnings:
        if not board.in_bounds(r, c):
            raise _Fault(f"put a warning at {(r, c)}, off the board. Check board.in_bounds first")
        if not (may_move_mines or board.grid[r][c].is_mine):
            raise _Fault(f"put a warning on the safe cell {(r, c)}. Set its moves_mines to True")
