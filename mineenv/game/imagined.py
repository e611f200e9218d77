"""The forward model: the rules, played on a layout that is made up."""

import operator
import random
from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, OUTCOMES, PLAYING, WARNING
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.plain.game import Report
from mineenv.game.plain_games import PlainGames
from mineenv.game.seeding import SEEDED_SLOTS
from mineenv.support.errors import InputError, whole_number


def _start(plain: PlainGames, seed: int, *masks: np.ndarray, spare_lives: int = 0) -> Any:
    """The masks are those of the mines, the flags, the open cells and the warnings."""
    rng = random.Random(f"mineenv/imagined/{seed}")
    cells = [mask.nonzero()[0].tolist() for mask in masks]
    return plain.start([rng.getrandbits(64) for _ in SEEDED_SLOTS], *cells, int(spare_lives))


class OpenGame:
    """A game that starts from any position, and hides nothing. Masks have an entry a cell."""

    def __init__(self, rules: Any) -> None:
        self._rules, self._plain = rules, rules._plain_games

    def start(
        self,
        mines: np.ndarray,
        opened: np.ndarray,
        flags: np.ndarray,
        seed: int,
        spare_lives: int = 0,
    ) -> None:
        masks = mines, flags, opened, np.zeros(0)
        self._game = _start(self._plain, seed, *masks, spare_lives=spare_lives)
        self.outcome, self.health = PLAYING, self._rules.mechanic.lives + spare_lives
        self._dealt = mines.copy()
        self._state: np.ndarray | None = None

    def state(self) -> tuple[np.ndarray, ...]:
        """The mines, the open cells, the flags on hidden cells, and the counts."""
        if self._state is None:
            self._state = np.zeros((4, self._plain.size), np.int64)
            counts = self._rules._counts_around(self._dealt.nonzero()[0].tolist())
            self._state[0], self._state[3] = self._dealt, np.where(self._dealt, 0, counts)
        changes = self._plain.call(self._game, "changed_cells", kind=self._checked_changes)
        if len(changes):
            columns = np.asarray(changes, np.int64).T
            self._state[:, columns[0]] = columns[1:]
        mines, opened, flags = self._state[:3] != 0
        return mines, opened, flags & ~opened, self._state[3].copy()

    def mark(self, opened: np.ndarray, flags: np.ndarray) -> None:
        """Changes which cells are open and flagged, which is no move."""
        self._plain.call(self._game, "mark", opened.tolist(), flags.tolist())

    def move(self, index: int, is_flag: bool = False) -> bool:
        """Returns whether the move did anything."""
        move = int(index), bool(is_flag)
        answer = self._plain.call(self._game, "move_unseen", *move, kind=_checked_move)
        has_acted, self.outcome, self.health = answer
        return bool(has_acted)

    def clue_codes(self, cells: list[int]) -> list[int]:
        """Asks what these open safe cells show now."""

        def checked(codes: Any) -> list[int]:
            known = range(len(self._rules.symbols))
            return [known[known.index(code)] for code, _ in zip(codes, cells, strict=True)]

        return self._plain.call(self._game, "clue_codes", cells, kind=checked)

    def _checked_changes(self, changes: Any) -> np.ndarray:
        table = np.array(changes, np.int32).reshape(-1, 5)
        table[:, 0] = np.arange(self._plain.size)[table[:, 0]]
        return table


def _checked_move(answer: Any) -> tuple[int, ...]:
    has_acted, outcome, health = map(operator.index, answer)
    return has_acted, range(len(OUTCOMES))[outcome], health


class ImaginedGame:
    """What `Rules.imagine` returns. Its moves are single ones: Turbo adds no openings."""

    def __init__(self, rules: Any, mines: Any, view: Any = None, seed: int = 0) -> None:
        self._rules, self._plain = rules, rules._plain_games
        is_mine, seen = self._mask(mines), self._checked_view(view)
        for wrong, fault in (
            (is_mine & (seen >= 0), "is open in the view. Leave it out of the mines"),
            (~is_mine & (seen <= EXPLODED), "shows a mine in the view. Add it to the mines"),
        ):
            if wrong.any():
                raise InputError(f"Cell {divmod(int(wrong.argmax()), rules.cols)} {fault}.")
        opened = (seen >= 0) | (seen == EXPLODED)
        masks = is_mine, seen == FLAG, opened, seen == WARNING
        self._game = _start(self._plain, whole_number("The seed", seed, 0), *masks)
        self._is_mine, self._view = is_mine, np.full(rules.cells, HIDDEN, np.int8)
        self._run("report")

    @property
    def observation(self) -> np.ndarray:
        """What a player would see. The clues come from the imagined mines."""
        return self._view.reshape(self._rules.rows, self._rules.cols).copy()

    @property
    def mines(self) -> list[Cell]:
        """Where the mines are now, in reading order."""
        return [divmod(index, self._rules.cols) for index in self._is_mine.nonzero()[0].tolist()]

    @property
    def outcome(self) -> str:
        """One of "playing", "won" and "lost"."""
        return OUTCOMES[self._report.outcome]

    @property
    def lives(self) -> int:
        """The lives left. An imagined game starts with all of them."""
        return max(self._report.health, 0)

    def open(self, row: int, col: int) -> np.ndarray:
        """Clicks a cell, and returns the observation. No click is protected, not even the first."""
        return self._move((row, col), False)

    def flag(self, row: int, col: int) -> np.ndarray:
        """Places or removes a flag, and returns the observation."""
        return self._move((row, col), True)

    def _move(self, cell: Cell, is_flag: bool) -> np.ndarray:
        if self._report.outcome != PLAYING:
            raise InputError(f"This imagined game is {self.outcome}. Imagine another.")
        self._run("play", [self._index(cell) + is_flag * self._rules.cells], True, True, 1)
        return self.observation

    def _run(self, method: str, *arguments: Any) -> None:
        ((_, report),) = self._plain.reports(method, [self._game], [arguments])
        self._report: Report = Report(*report)
        codes = np.frombuffer(bytes.fromhex(self._report.view), np.int8)
        self._view[self._report.first :][: len(codes)] = codes
        self._is_mine[self._report.flipped] ^= True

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
