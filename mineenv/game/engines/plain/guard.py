"""Runs a part, and refuses what no part of its kind may do.

After a RuleError the board is as it was before that part ran.
"""

import operator
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

from mineenv.game.codes import LOST, PLAYING, WON
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.parts.behaviors import MineBehavior
from mineenv.game.mechanic.parts.clues import Clues
from mineenv.game.mechanic.parts.goals import WinCondition
from mineenv.game.mechanic.parts.reveal import RevealStrategy
from mineenv.plugins.loading import error_with_location
from mineenv.support.errors import RuleError

if TYPE_CHECKING:
    from mineenv.game.engines.plain.board import BoardCell, CellState, PlainBoard

LONGEST_CLUE = 32
_OUTCOMES = {None: PLAYING, "won": WON, "lost": LOST}


class _Fault(Exception):
    """What a part did wrong, as the rest of a sentence that starts with its name."""


def run_reveal(rule: RevealStrategy, board: "PlainBoard", clicked: Cell) -> list[Cell]:
    """Returns the cells that opened, in the rule's own order."""

    def run() -> list[Cell]:
        cells = rule.reveal(board, *clicked)
        if rule.is_lenient:
            _check_changes(board, rule.moves_mines)
            marked = {
                divmod(index, board.rules.cols): None
                for index, was in board.before.items()
                if board.cells[index].is_revealed and not was.is_revealed
            }
            pairs = [tuple(cell) for cell in cells or () if isinstance(cell, tuple | list)]
            return list({cell: None for cell in pairs if cell in marked} | marked)
        returned = {(operator.index(r), operator.index(c)): None for r, c in cells}
        cols = board.rules.cols
        is_as_marked = returned.keys() == {divmod(index, cols) for index in board.before}
        if is_as_marked and clicked in returned and board.has_only_opened():
            return list(returned)
        if fault := _fault(board, clicked, set(returned)):
            raise _Fault(fault)
        return [(r, c) for r, c in returned if r * cols + c in board.before]

    advice = ". It must mark cells and return them as (row, col) pairs"
    return _guarded(
        run, board, lambda: f"Reveal rule {rule.class_name()}, on a click at {clicked},", advice
    )


def run_behavior(rule: MineBehavior, game: Any, action: dict[str, Any]) -> None:
    def run() -> None:
        rule.on_post_action(game.board, game, action)
        _check_changes(game.board, rule.moves_mines)
        if not isinstance(game.player.health, Integral) or abs(int(game.player.health)) > 10**9:
            raise _Fault(f"set health to {game.player.health!r:.40}. Keep it a small whole number")

    _guarded(
        run,
        game.board,
        lambda: f"Behaviour {rule.class_name()}, after a move at {action['coords']},",
    )


def ask_goal(goal: WinCondition, game: Any, action: dict[str, Any]) -> int:
    def run() -> int:
        answer = goal.evaluate(game.board, game, action)
        _check_unchanged(game.board)
        if not (answer is None or (isinstance(answer, str) and answer in _OUTCOMES)):
            raise _Fault(f'returned {answer!r:.40}. Return "won", "lost" or None')
        return _OUTCOMES[answer]

    return _guarded(
        run, game.board, lambda: f"Goal {goal.class_name()}, after a move at {action['coords']},"
    )


def ask_clues(clues: Clues, board: "PlainBoard", cells: Sequence[Cell]) -> list[str]:
    def run() -> list[str]:
        answers = clues.clues_at(board, cells)
        _check_unchanged(board)
        texts = []
        for cell, answer in zip(cells, answers, strict=True):
            try:
                texts.append(checked_clue(answer))
            except ValueError as error:
                raise _Fault(f"failed at {cell}: {error}") from None
        return texts

    return _guarded(run, board, lambda: f"Clue {clues.class_name()}")


def checked_clue(clue: Any) -> str:
    if not isinstance(clue, str | bool) and (type(clue) is int or isinstance(clue, Integral)):
        clue = str(clue)
    if isinstance(clue, str) and len(clue) <= LONGEST_CLUE and clue.isprintable():
        return clue
    raise ValueError(
        f"{clue!r:.40} is no clue. Give a whole number, or one line of up to {LONGEST_CLUE} "
        "characters"
    )


def _guarded(
    run: Callable[[], Any], board: "PlainBoard", culprit: Callable[[], str], advice: str = ""
) -> Any:
    board.keep_changes()
    try:
        return run()
    except (Exception, SystemExit) as error:
        board.undo_changes()
        if isinstance(error, RuleError):  # it names the part already
            raise
        is_ours = isinstance(error, _Fault)
        fault = str(error) if is_ours else f"failed with {error_with_location(error)}{advice}"
        raise RuleError(f"{culprit()} {fault}.") from (None if is_ours else error)


def _check_unchanged(board: "PlainBoard") -> None:
    for index, was in board.before.items():
        cell = board.cells[index]
        if was != (cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines):
            place = divmod(index, board.rules.cols)
            raise _Fault(f"changed the cell {place}. Only a behaviour may change the board")


def _check_changes(board: "PlainBoard", may_move_mines: bool) -> None:
    for index, was in board.before.items():
        cell = board.cells[index]
        count = cell.adjacent_mines
        is_alike = bool(cell.is_mine) == bool(was.is_mine) and count == was.adjacent_mines
        if type(count) is not int and not isinstance(count, Integral):
            fault = f"set adjacent_mines to {count!r:.40}", "Keep it a whole number"
        elif not (may_move_mines or (is_alike and (cell.is_revealed or not was.is_revealed))):
            fault = "changed a mine or a count, or hid a cell,", "Set its moves_mines to True"
        else:
            continue
        raise _Fault(f"{fault[0]} at {divmod(index, board.rules.cols)}. {fault[1]}")


def _fault(board: "PlainBoard", clicked: Cell, returned: set[Cell]) -> str:
    marked = set()
    for index, was in sorted(board.before.items()):
        place, cell = divmod(index, board.rules.cols), board.cells[index]
        if fault := _forbidden_change(was, cell):
            return fault.format(place)
        if cell.is_revealed and not was.is_revealed:
            marked.add(place)
    if clicked not in marked:
        return f"left the clicked cell {clicked} hidden. Set its is_revealed"
    already_open = {
        (r, c)
        for r, c in returned - marked
        if board.in_bounds(r, c) and board.grid[r][c].is_revealed
    }
    if mismatch := (returned - already_open) ^ marked:
        place = min(mismatch)
        did, omitted = ("marked", "return") if place in marked else ("returned", "mark")
        return (
            f"{did} {place} but did not {omitted} it. Return exactly the cells that it marks, and "
            "check board.in_bounds first"
        )
    return ""


def _forbidden_change(was: "CellState", cell: "BoardCell") -> str:
    kept = cell.is_mine, cell.is_flagged, cell.adjacent_mines
    if kept != (was.is_mine, was.is_flagged, was.adjacent_mines):
        return "changed is_mine, is_flagged or adjacent_mines at {}. Set is_revealed alone"
    if was.is_revealed:
        return "" if cell.is_revealed else "hid the open cell {}. An open cell stays open"
    if cell.is_revealed and cell.is_mine:
        return "opened a mine at {}. Skip cells whose is_mine is true"
    if cell.is_revealed and cell.is_flagged:
        return "opened the flagged cell {}. Skip cells whose is_flagged is true"
    return ""
