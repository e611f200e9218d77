"""Runs a reveal rule written in Python, and checks what it did before the board changes."""

import operator
from types import SimpleNamespace

import numpy as np

from mineenv.errors import RuleError
from mineenv.game.codes import EXPLODED, FLAG
from mineenv.game.compiled.state import MINE
from mineenv.game.parts import Cell, RevealStrategy
from mineenv.game.rules import Rules
from mineenv.plugins.loading import error_with_location


class RuleCell:
    """One cell as a rule sees it. Only `is_revealed` can be set."""

    __slots__ = ("_board", "_index")

    def __init__(self, board: "RuleBoard", index: int) -> None:
        self._board = board
        self._index = index

    @property
    def is_mine(self) -> bool:
        return bool(self._board._truth[self._index] >= MINE)

    @property
    def adjacent_mines(self) -> int:
        return int(self._board._truth[self._index]) % MINE

    @property
    def is_flagged(self) -> bool:
        return bool(self._board._view[self._index] == FLAG)

    @property
    def is_revealed(self) -> bool:
        return self._board._marks.get(self._index, self._board._was_open(self._index))

    @is_revealed.setter
    def is_revealed(self, value: bool) -> None:
        self._board._marks[self._index] = bool(value)


class RuleBoard:
    """The board that `RevealStrategy.reveal` receives."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._truth = self._view = np.zeros(rules.cells, np.int8)
        self._marks: dict[int, bool] = {}
        self.config = SimpleNamespace(rows=rules.rows, cols=rules.cols, mine_count=rules.mines)
        self.grid = tuple(
            tuple(RuleCell(self, r * rules.cols + c) for c in range(rules.cols))
            for r in range(rules.rows)
        )

    def neighbors(self, r: int, c: int) -> list[Cell]:
        return self._rules.neighbors(r, c)

    def in_bounds(self, r: int, c: int) -> bool:
        return 0 <= r < self._rules.rows and 0 <= c < self._rules.cols

    def _was_open(self, index: int) -> bool:
        shown = int(self._view[index])
        return shown >= 0 or shown == EXPLODED


def run_rule(
    rule: RevealStrategy, board: RuleBoard, truth: np.ndarray, view: np.ndarray, clicked: int
) -> np.ndarray:
    """The cells that the rule opens for a click on the safe, hidden cell `clicked`."""
    cols = board.config.cols
    board._truth, board._view, board._marks = truth, view, {}
    culprit = f"Reveal rule {type(rule).__name__}, on a click at {divmod(clicked, cols)},"
    try:
        answer = rule.reveal(board, *divmod(clicked, cols))
        returned = {(operator.index(r), operator.index(c)) for r, c in answer}
    except Exception as error:
        raise RuleError(
            f"{culprit} failed with {error_with_location(error)}. It must mark cells and return them as "
            "(row, col) pairs."
        ) from error
    changed = {i for i, mark in board._marks.items() if mark != board._was_open(i)}
    marked = {divmod(index, cols) for index in changed}
    already_open = {
        c for c in returned if board.in_bounds(*c) and board._was_open(c[0] * cols + c[1])
    }
    faults = {
        "hid the open cell {}. An open cell stays open": {i for i in changed if board._was_open(i)},
        "opened a mine at {}. Skip cells whose is_mine is true": {
            i for i in changed if truth[i] >= MINE
        },
        "opened the flagged cell {}. Skip cells whose is_flagged is true": {
            i for i in changed if view[i] == FLAG
        },
        "left the clicked cell {} hidden. Set its is_revealed": {clicked} - changed,
    }
    for fault, indices in faults.items():
        if indices:
            raise RuleError(f"{culprit} {fault.format(divmod(min(indices), cols))}.")
    if mismatch := (returned - already_open) ^ marked:
        cell = min(mismatch)
        did, omitted = ("marked", "return") if cell in marked else ("returned", "mark")
        raise RuleError(
            f"{culprit} {did} {cell} but did not {omitted} it. Return exactly the cells that it "
            "marks, and check board.in_bounds first."
        )
    return np.array(sorted(changed), np.int64)
