"""The engine: any number of boards under one set of rules, each in a slot of its own."""

import copy
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from mineenv.errors import InputError
from mineenv.game.codes import GIVEN, NO_MOVE, PLAYING, USER_RULE
from mineenv.game.compiled.dealing import lay_mines, start_games
from mineenv.game.compiled.moves import open_cells, play_plans
from mineenv.game.compiled.state import MINE, new_boards
from mineenv.game.parts import RevealStrategy
from mineenv.game.rules import Rules, tables_of
from mineenv.game.user_rule import RuleBoard, run_rule


class Engine:
    """Slots, game numbers and plans are int64 arrays; callers check that actions are in range."""

    def __init__(self, rules: Rules, size: int = 1, keep_moves: bool = False) -> None:
        self.rules = rules
        self.tables = tables_of(rules)
        self.boards = new_boards(size, rules.cells, self.tables.move_cap if keep_moves else 0)
        self.safe_cells = rules.cells - rules.mines
        self._rule_board = RuleBoard(rules) if self.tables.flood == USER_RULE else None
        self._rule_of_slot: dict[int, RevealStrategy] = {}
        # Whether Python has work to do between one move and the next.
        self._move_by_move = self._rule_board is not None

    @property
    def views(self) -> np.ndarray:
        """The players' views, int8 (slots, rows, cols). Copy before handing one out."""
        return self.boards.visible.reshape(-1, self.rules.rows, self.rules.cols)

    def mines(self, slot: int) -> np.ndarray:
        return np.flatnonzero(self.boards.truth[slot] >= MINE)

    def playing(self, slots: np.ndarray) -> np.ndarray:
        return slots[self.boards.game_state["outcome"][slots] == PLAYING]

    def start(self, slots: np.ndarray, keys: np.ndarray, games: np.ndarray) -> None:
        """Starts game number `games[i]` of the board stream `keys[i]` in `slots[i]`."""
        start_games(self.tables, self.boards, slots, keys, games)
        if self.tables.first_click == GIVEN or self._move_by_move:
            self._begin(slots)

    def start_fixed(self, slot: int, mines: np.ndarray, start: int = NO_MOVE) -> None:
        """Starts a game on exactly these mines, whatever the first-click rule protects."""
        lay_mines(self.tables, self.boards, slot, mines.astype(np.int64), start)
        if self.tables.first_click == GIVEN and self.boards.game_state["start"][slot] == NO_MOVE:
            raise InputError("This layout has no zero to start from. Use another first-click rule.")
        self._begin(np.array([slot]))

    def play(self, slots: np.ndarray, plans: np.ndarray, by_player: bool = True) -> None:
        """Plays row i of `plans` in `slots[i]`; see `play_plans`."""
        if not self._move_by_move:
            play_plans(self.tables, self.boards, slots, plans, by_player)
            return
        going = np.ones(len(slots), bool)
        for turn, actions in enumerate(plans.T):
            going &= actions >= 0
            if not going.any():
                break
            shown = self.boards.visible[slots, actions % self.rules.cells]
            due = going & ((turn == 0) | (actions >= self.rules.cells) | (shown < 0))
            play_plans(self.tables, self.boards, slots[due], actions[due].reshape(-1, 1), by_player)
            self._finish_move(slots[due], by_player)

    def _begin(self, slots: np.ndarray) -> None:
        if self._rule_board is not None:
            for slot in slots.tolist():  # a rule's own state must not pass from game to game
                self._rule_of_slot[slot] = copy.deepcopy(self.rules.mechanic.reveal)
        starts = self.boards.game_state["start"][slots].astype(np.int64)
        self.play(slots, starts.reshape(-1, 1), by_player=False)

    def _finish_move(self, slots: np.ndarray, by_player: bool) -> None:
        if self._rule_board is None:
            return
        boards = self.boards
        pending = boards.game_state["pending"][slots].tolist()
        boards.game_state["pending"][slots] = NO_MOVE  # a click whose rule fails is not run again
        for slot, clicked in zip(slots.tolist(), pending, strict=True):
            if clicked != NO_MOVE:
                rule = self._rule_of_slot[slot]
                cells = run_rule(
                    rule, self._rule_board, boards.truth[slot], boards.visible[slot], clicked
                )
                open_cells(self.tables, boards, slot, cells)


def cell_index(rules: Rules, cell: Any, what: str) -> int:
    try:
        row, col = map(operator.index, cell)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a (row, col) pair of integers; got {cell!r}.") from None
    if not (0 <= row < rules.rows and 0 <= col < rules.cols):
        raise InputError(
            f"{what} at ({row}, {col}) is off the board. Rows run from 0 to {rules.rows - 1}, "
            f"and columns from 0 to {rules.cols - 1}."
        )
    return row * rules.cols + col


def fixed_layout(rules: Rules, mines: Iterable[Any]) -> np.ndarray:
    """A user's list of (row, col) mines as cell numbers."""
    if not isinstance(mines, Iterable):
        raise InputError(f"mines must be a list of (row, col) pairs; got {mines!r}.")
    cells = [cell_index(rules, mine, "A mine") for mine in mines]
    if len(set(cells)) < len(cells):
        twice = next(cell for i, cell in enumerate(cells) if cell in cells[:i])
        raise InputError(f"The mine at {divmod(twice, rules.cols)} is listed twice. List it once.")
    if len(cells) != rules.mines:
        raise InputError(
            f"The layout has {len(cells)} mines, but board {rules.board.name} has {rules.mines}. "
            f"Use board='{rules.rows}x{rules.cols}/{len(cells)}'."
        )
    return np.array(cells, np.int64)
