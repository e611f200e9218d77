"""One game in plain Python: what a move does, and what the player then sees."""

import copy

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, PLAYING, WON
from mineenv.game.compiled.state import MINE
from mineenv.game.plain.board import PlainBoard, restore
from mineenv.game.plain.reveal_check import run_reveal
from mineenv.game.rules import Rules, tables_of


class PlainGame:
    """It is used for one game after another, since building the board is slow."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self.board = rules, PlainBoard(rules)
        self._shown: list[int] = tables_of(rules).shown.tolist()

    def restart(self) -> None:
        mechanic = self._rules.mechanic
        # A rule's own state must not pass from game to game.
        self._reveal = copy.deepcopy(mechanic.reveal)
        self.lives, self.opened = mechanic.lives, 0

    def set_up(self, truth: np.ndarray, view: np.ndarray) -> None:
        """Takes the mines as they were dealt, and the flags that were placed before that."""
        for cell, value, shown in zip(self.board.cells, truth.tolist(), view.tolist(), strict=True):
            restore(cell, value >= MINE, False, shown == FLAG, value % MINE)
        self.board.before.clear()

    @property
    def outcome(self) -> int:
        if self.lives <= 0:
            return LOST
        return WON if self.opened == self._rules.cells - self._rules.mines else PLAYING

    def open(self, index: int) -> bool:
        """Returns whether the click did anything."""
        cell = self.board.cells[index]
        if cell.is_revealed or cell.is_flagged:
            return False
        if cell.is_mine:
            cell.is_revealed = True
            self.lives -= 1
        else:
            run_reveal(self._reveal, self.board, divmod(index, self._rules.cols))
        return True

    def toggle_flag(self, index: int) -> bool:
        cell = self.board.cells[index]
        if not cell.is_revealed:
            cell.is_flagged = not cell.is_flagged
        return not cell.is_revealed

    def show_changes(self, view: np.ndarray) -> None:
        """Counts the cells that a move opened, and brings the player's view up to date."""
        board, stale = self.board, set(self.board.before)
        for index, was in board.before.items():
            cell = board.cells[index]
            self.opened += bool(cell.is_revealed and not cell.is_mine and not was.is_revealed)
        if self._rules.mechanic.clues.changes_once_shown:
            grid = tables_of(self._rules).grid
            for index in board.before:
                stale.update(grid.reverse_neighbors[index, : grid.reverse_degree[index]].tolist())
        board.before.clear()
        for index in stale:
            view[index] = self._code(index)

    def _code(self, index: int) -> int:
        cell, clues = self.board.cells[index], self._rules.mechanic.clues
        if not cell.is_revealed:
            return FLAG if cell.is_flagged else HIDDEN
        if cell.is_mine:
            return EXPLODED
        if clues.is_function_of_count:
            return self._shown[cell.adjacent_mines]
        return clues.clue_at(self.board, *divmod(index, self._rules.cols))
