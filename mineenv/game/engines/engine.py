"""What the two engines share: their arrays, and the dealing of mines."""

from abc import ABC, abstractmethod

import numpy as np

from mineenv.game.engines.dealing import lay_mines, start_games
from mineenv.game.engines.state import MINE, new_boards
from mineenv.game.layout import Layout
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of


class Engine(OwnsArrays, ABC):
    """Any number of boards under one set of rules, each in a slot of its own.

    Slots, game numbers and plans are int64 arrays. Callers check that actions are in range.
    """

    def __init__(self, rules: Rules, size: int, keep_moves: bool, is_capped: bool) -> None:
        self.rules = rules
        self.tables = tables_of(rules)
        self.boards = new_boards(size, rules.cells, self.tables.move_cap if keep_moves else 0)
        if not is_capped:
            self.tables = self.tables._replace(move_cap=-1)

    def deal(self, slots: np.ndarray, keys: np.ndarray, games: np.ndarray) -> None:
        """Sets up game number `games[i]` of the board stream `keys[i]` in `slots[i]`."""
        start_games(self.tables, self.boards, slots, keys, games)

    def lay(self, slot: int, seed: np.uint64, layout: Layout) -> None:
        """Sets up a game on exactly these mines, whatever the first-click rule protects."""
        mines = layout.mines.astype(np.int64)
        lay_mines(self.tables, self.boards, slot, seed, mines, layout.start)

    def mines(self, slot: int) -> np.ndarray:
        is_dealt = self.boards.game_state["dealt"][slot]
        return np.flatnonzero((self.boards.truth[slot] >= MINE) & bool(is_dealt))

    def clue_text(self, slot: int, cell: int) -> str:
        """What a cell that shows a clue reads."""
        return self.rules.symbols[self.boards.visible[slot, cell]]

    @abstractmethod
    def begin(self, slots: np.ndarray) -> None:
        """Makes the games that were just set up ready for their first move."""

    @abstractmethod
    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        """Plays row i of `plans` in `slots[i]`. Only the player's moves are counted and kept.

        A plan ends at NO_MOVE. After its first move, a click on a cell that is open is skipped.
        Clicks that are not the player's never make the behaviour act.

        Without `settle`, the move stays open for more such clicks, until `settle` is called.
        Meanwhile only a lost last life, or a clear board under the default goal, ends the game.
        """

    def safe_moves(self, slot: int) -> int:
        """The player's safe clicks and flag changes. An engine with no such goal keeps no count."""
        raise NotImplementedError

    @abstractmethod
    def settle(self, slots: np.ndarray) -> None:
        """Ends each slot's open move, if it has one: the goal is asked and the behaviour acts."""

    @abstractmethod
    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        """Flags or unflags the unopened cell `cells[i]` in `slots[i]`. That is not a move.

        A flag past the limit on flags is not placed.
        """
