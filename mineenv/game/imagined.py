"""The forward model: the rules, played on a layout that is made up."""

import operator
import random
from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, OUTCOMES, PLAYING, WARNING
from mineenv.game.engines.plain.game import PlainGame
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.game.seeding import SEEDED_SLOTS
from mineenv.support.errors import InputError, whole_number


class OpenGame(PlainGame):
    """A game that starts from any position, and hides nothing. Masks have an entry a cell."""

    def start(
        self,
        mines: np.ndarray,
        opened: np.ndarray,
        flags: np.ndarray,
        seed: int,
        spare_lives: int = 0,
    ) -> None:
        rng = random.Random(f"mineenv/imagined/{seed}")
        self.restart([rng.getrandbits(64) for _ in SEEDED_SLOTS])
        self.player.health += spare_lives
        counts = self._rules._counts_around(np.flatnonzero(mines).tolist())
        self.set_up(mines.tolist(), counts, flags.tolist())
        for index in np.flatnonzero(opened).tolist():
            self.board.cells[index].is_revealed = True
        self.board.keep_changes()

    @property
    def health(self) -> int:
        return self.player.health

    def state(self) -> tuple[np.ndarray, ...]:
        """The mines, the open cells, the flags on hidden cells, and the counts."""
        cells = self.board.cells
        rows = [(c.is_mine, c.is_revealed, c.is_flagged, c.adjacent_mines) for c in cells]
        mines, opened, flags, counts = np.array(rows, int).T
        return mines != 0, opened != 0, (flags != 0) & (opened == 0), counts

    def mark(self, opened: np.ndarray, flags: np.ndarray) -> None:
        """Changes which cells are open and flagged, which is no move."""
        marks = zip(self.board.cells, opened.tolist(), flags.tolist(), strict=True)
        for cell, is_open, has_flag in marks:
            cell.is_revealed, cell.is_flagged = is_open, has_flag
        self.board.keep_changes()

    def move(self, index: int, is_flag: bool = False) -> bool:
        """Returns whether the move did anything."""
        if self.outcome != PLAYING or not self.act(is_flag, index, True):
            return False
        self.settle()
        self.board.keep_changes()
        return True


class ImaginedGame:
    """What `Rules.imagine` returns. Its moves are single ones: Turbo adds no openings."""

    def __init__(self, rules: Rules, mines: Any, view: Any = None, seed: int = 0) -> None:
        self._rules, self._game = rules, OpenGame(rules)
        is_mine, seen = self._mask(mines), self._checked_view(view)
        for wrong, fault in (
            (is_mine & (seen >= 0), "is open in the view. Leave it out of the mines"),
            (~is_mine & (seen <= EXPLODED), "shows a mine in the view. Add it to the mines"),
        ):
            if wrong.any():
                raise InputError(f"Cell {divmod(int(wrong.argmax()), rules.cols)} {fault}.")
        opened = (seen >= 0) | (seen == EXPLODED)
        self._game.start(is_mine, opened, seen == FLAG, whole_number("The seed", seed, 0))
        warned = np.flatnonzero(seen == WARNING).tolist()
        self._game.board.warnings = {divmod(index, rules.cols) for index in warned}
        self._view = np.where(seen == FLAG, FLAG, HIDDEN).astype(np.int8)
        self._game.show_changes(self._view)

    @property
    def observation(self) -> np.ndarray:
        """What a player would see. The clues come from the imagined mines."""
        return self._view.reshape(self._rules.rows, self._rules.cols).copy()

    @property
    def mines(self) -> list[Cell]:
        """Where the mines are now, in reading order."""
        return self._game.board.mines()

    @property
    def outcome(self) -> str:
        """One of "playing", "won" and "lost"."""
        return OUTCOMES[self._game.outcome]

    @property
    def lives(self) -> int:
        """The lives left. An imagined game starts with all of them."""
        return max(int(self._game.player.health), 0)

    def open(self, row: int, col: int) -> np.ndarray:
        """Clicks a cell, and returns the observation. No click is protected, not even the first."""
        return self._move((row, col), False)

    def flag(self, row: int, col: int) -> np.ndarray:
        """Places or removes a flag, and returns the observation."""
        return self._move((row, col), True)

    def _move(self, cell: Cell, is_flag: bool) -> np.ndarray:
        if self._game.outcome != PLAYING:
            raise InputError(f"This imagined game is {self.outcome}. Imagine another.")
        if self._game.move(self._index(cell), is_flag):
            self._game.show_changes(self._view)
        return self.observation

    def _index(self, cell: Any) -> int:
        rows, cols = self._rules.rows, self._rules.cols
        try:
            row, col = map(operator.index, cell)
        except (TypeError, ValueError):
            raise InputError(
                f"{cell!r:.40} is no cell. Give a row and a column, as whole numbers."
            ) from None
        if not (0 <= row < rows and 0 <= col < cols):
            raise InputError(f"Cell ({row}, {col}) is off the {rows}x{cols} board.")
        return row * cols + col

    def _mask(self, mines: Any) -> np.ndarray:
        shape = self._rules.rows, self._rules.cols
        try:
            listed = list(mines)
            given = np.array(listed)
        except (TypeError, ValueError):
            given = np.array(None)
        if given.dtype == bool and given.shape == shape:
            return given.ravel()
        if given.dtype == bool or not (given.shape == (0,) or given.shape[1:] == (2,)):
            raise InputError(
                f"Give the mines as (row, col) pairs, or a {shape[0]}x{shape[1]} grid of booleans."
            )
        times = np.bincount(np.array([*map(self._index, listed)], int), minlength=self._rules.cells)
        if times.max() > 1:
            twice = divmod(int(times.argmax()), shape[1])
            raise InputError(f"The mine at {twice} is listed twice. List each once.")
        return times > 0

    def _checked_view(self, view: Any) -> np.ndarray:
        shape = self._rules.rows, self._rules.cols
        try:
            seen = np.full(shape, HIDDEN) if view is None else np.array(view, float)
        except (TypeError, ValueError):
            seen = np.empty(0)
        if seen.shape != shape or not np.isin(seen, range(WARNING, 128)).all():
            raise InputError(
                f"The view must be an observation: a {shape[0]}x{shape[1]} grid of whole numbers "
                "from -4 to 127."
            )
        return seen.ravel()
