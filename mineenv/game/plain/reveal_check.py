"""Runs a reveal rule, and refuses what no such rule may do."""

import operator

from mineenv.errors import RuleError
from mineenv.game.parts.base import Cell
from mineenv.game.parts.reveal import RevealStrategy
from mineenv.game.plain.board import BoardCell, CellState, PlainBoard
from mineenv.plugins.loading import error_with_location


def run_reveal(rule: RevealStrategy, board: PlainBoard, clicked: Cell) -> None:
    """After a RuleError the board is as it was."""
    cause = None
    try:
        returned = {(operator.index(r), operator.index(c)) for r, c in rule.reveal(board, *clicked)}
    except Exception as error:
        cause = error
        fault = (
            f"failed with {error_with_location(error)}. It must mark cells and return them as "
            "(row, col) pairs"
        )
    else:
        fault = _fault(board, clicked, returned)
    if fault:
        board.undo_move()
        culprit = f"Reveal rule {type(rule).__name__}, on a click at {clicked},"
        raise RuleError(f"{culprit} {fault}.") from cause


def _fault(board: PlainBoard, clicked: Cell, returned: set[Cell]) -> str:
    marked = set()
    for index, was in sorted(board.before.items()):
        place, cell = divmod(index, board.config.cols), board.cells[index]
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


def _forbidden_change(was: CellState, cell: BoardCell) -> str:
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
