"""The arena, through which every game is played."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from mineenv.arena.dealing import no_guess_dealer
from mineenv.arena.puzzle_engine import PuzzleEngine
from mineenv.arena.turbo import Turbo
from mineenv.game.codes import GIVEN, NO_MOVE, OTHER_CLUE, PLAYING, RESIGNED
from mineenv.game.engines.classic.engine import CompiledEngine
from mineenv.game.engines.engine import Engine
from mineenv.game.engines.extended.engine import ExtendedEngine
from mineenv.game.engines.extended.known import is_classic, is_compiled
from mineenv.game.engines.plain.engine import PlainEngine
from mineenv.game.layout import Layout
from mineenv.game.mechanic.mechanic import opens_around_start
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of
from mineenv.game.seeding import draws
from mineenv.support.errors import InputError

Slots = int | np.ndarray  # one slot, or an int64 array of them


class Status(NamedTuple):
    """How games stand: numbers for one slot, and arrays for several."""

    opened: Any  # safe cells
    outcome: Any
    lives: Any
    acted: Any  # whether a move has changed the board
    clicks: Any
    dealt: Any  # whether the mines are placed
    safe: Any  # the safe cells on the board, which a rule may change
    unlisted: Any  # how often a cell came to show a text that has no code

    @property
    def progress(self) -> Any:
        return self.opened / (self.safe + (self.safe == 0))


class Arena(OwnsArrays):
    """Holds `size` games under one set of rules, each in a numbered slot. It hands out only copies.

    Args:
        keep_moves: whether `moves` will be asked for.
        is_capped: whether a game that takes too many moves ends as stalled.
        plain: use the plain engine even where the compiled one knows the mechanic.
    """

    def __init__(
        self,
        rules: Rules,
        size: int = 1,
        *,
        keep_moves: bool = False,
        is_capped: bool = True,
        plain: bool = False,
    ) -> None:
        self.rules, self.size = rules, size
        self.safe_cells = rules.cells - rules.mines
        engine = _engine_for(rules, plain)
        self._engine = engine(rules, size, keep_moves, is_capped)
        self.is_plain = isinstance(self._engine, PlainEngine)
        self._dealer = no_guess_dealer(rules) if rules.mechanic.no_guess else None
        self._turbo = Turbo(self._engine, size) if rules.mechanic.turbo else None
        self._play = (self._turbo or self._engine).play
        self._one_slot, self._one_plan = np.zeros(1, np.int64), np.zeros((1, 1), np.int64)

    def deal(
        self, slots: Slots, keys: Any, games: Any, layouts: Sequence[Layout] | None = None
    ) -> None:
        """Starts game number `games[i]` of the board stream `keys[i]` in `slots[i]`.

        One key may serve all slots. With `layouts`, the games are played on exactly those mines.
        """
        if isinstance(slots, int):
            slots, games = np.array([slots]), np.array([games])
        if not isinstance(keys, np.ndarray):
            keys = np.full(len(slots), keys, np.uint64)
        engine = self._engine
        if layouts is not None:
            for slot, seed, layout in zip(slots.tolist(), draws(keys, games), layouts, strict=True):
                self._lay(slot, seed, layout)
        else:
            engine.deal(slots, keys, games)
            if self._dealer is not None:
                state, truth = engine.boards.game_state, engine.boards.truth
                for slot in slots.tolist():
                    state["start"][slot] = self._dealer.deal(truth[slot], state["seed"][slot])
        (self._turbo or engine).begin(slots)
        if layouts is not None or engine.tables.first_click == GIVEN:
            starts = engine.boards.game_state["start"][slots].astype(np.int64)
            self._play(slots, self._opening(starts), False)

    def move(self, slots: Slots, plans: Any) -> None:
        """Plays one action in one slot, or row i of the int64 array `plans` in `slots[i]`.

        A plan ends at NO_MOVE, and skips the cells that it has opened. The caller checks that
        actions are in range. A move in a game that is over does nothing.
        """
        if isinstance(slots, int):
            self._one_slot[0] = slots
            self._one_plan[0, 0] = plans
            slots, plans = self._one_slot, self._one_plan
        self._play(slots, plans, True)

    def resign(self, slots: Slots) -> None:
        self._engine.boards.game_state["outcome"][self.playing(np.atleast_1d(slots))] = RESIGNED

    def observe(self, slots: Slots) -> np.ndarray:
        """What the player sees: int8 (rows, cols) for one slot, and (n, rows, cols) for several."""
        visible, rules = self._engine.boards.visible, self.rules
        if isinstance(slots, int):
            return visible[slots].reshape(rules.rows, rules.cols).copy()
        return visible.take(slots, axis=0).reshape(-1, rules.rows, rules.cols)

    def answers(self, slots: Slots) -> np.ndarray:
        """The cells that win a puzzle, which no player may see: bool, shaped as by `observe`."""
        if not isinstance(self._engine, PuzzleEngine):
            raise InputError("Only a puzzle has answers. Add puzzle=K to the mechanic.")
        shape = (*np.shape(slots), self.rules.rows, self.rules.cols)
        return self._engine.answers.take(slots, axis=0).reshape(shape)

    def clue_text(self, slot: int, cell: int) -> str | None:
        """What the player reads in a cell; None unless it shows a clue."""
        shows_clue = self._engine.boards.visible[slot, cell] >= 0
        return self._engine.clue_text(slot, cell) if shows_clue else None

    def unlisted_texts(self, slot: int) -> dict[tuple[int, int], str]:
        """By row and column, the clues on show that have no code of their own."""
        cells = np.flatnonzero(self._engine.boards.visible[slot] == OTHER_CLUE).tolist()
        return {divmod(cell, self.rules.cols): self._engine.clue_text(slot, cell) for cell in cells}

    def status(self, slots: Slots) -> Status:
        state = self._engine.boards.game_state
        if isinstance(slots, int):
            return tuple.__new__(
                Status, state.item(slots)[:_STATUS_FIELDS]
            )  # twice `_make`'s speed
        return Status._make(map(state.take(slots).__getitem__, Status._fields))

    def safe_moves(self, slot: int) -> int:
        """The player's safe clicks and flag changes, where the goal is to survive some."""
        return self._engine.safe_moves(slot)

    def playing(self, slots: np.ndarray) -> np.ndarray:
        """Those of the slots whose game is not over."""
        return slots[self._engine.boards.game_state["outcome"][slots] == PLAYING]

    def layout(self, slot: int) -> Layout:
        """Where the mines are now, which no player may see. There are none until the deal."""
        return Layout(self._engine.mines(slot), int(self._engine.boards.game_state["start"][slot]))

    def moves(self, slots: np.ndarray) -> np.ndarray:
        """The players' moves in these slots, end to end; `Status.clicks` tells where each ends."""
        clicks = self._engine.boards.game_state["clicks"][slots]
        kept = self._engine.boards.moves[slots, : clicks.max()]
        return kept[np.arange(kept.shape[1]) < clicks[:, None]]

    def _opening(self, starts: np.ndarray) -> np.ndarray:
        """The plans that are played for the players."""
        if not opens_around_start(self.rules.mechanic):
            return starts.reshape(-1, 1)
        grid = tables_of(self.rules).grid
        is_real = np.arange(grid.neighbors.shape[1]) < grid.degree[starts, None]
        return np.column_stack(
            [starts, np.where(is_real, grid.neighbors[starts], np.int64(NO_MOVE))]
        )

    def _lay(self, slot: int, seed: np.uint64, layout: Layout) -> None:
        """Under `given`, the game's seed picks the start of a layout that names none."""
        self._engine.lay(slot, seed, layout)
        start = self.layout(slot).start
        if self._engine.tables.first_click == GIVEN and start == NO_MOVE:
            raise InputError("This layout has no zero to start from. Use another first-click rule.")
        if self._dealer and self._engine.boards.truth[slot, start] != 0:
            raise InputError(
                f"A no-guess game starts at a zero, and {divmod(start, self.rules.cols)} is none. "
                "Give another start cell, or leave out no_guess."
            )
        if self._dealer and not self._dealer.clears(self._engine.boards.truth[slot], seed, start):
            raise InputError(
                f"This layout needs a guess when started at {divmod(start, self.rules.cols)}, and "
                "a fixed layout is never altered. Give its start cell, or leave out no_guess."
            )

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo[id(self._engine.tables)] = self._engine.tables  # never changed, and may be large
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin


def _engine_for(rules: Rules, plain: bool) -> type[Engine]:
    if rules.mechanic.puzzle:
        return PuzzleEngine
    if plain:
        return PlainEngine
    if is_classic(rules.mechanic):
        return CompiledEngine
    return ExtendedEngine if is_compiled(rules) else PlainEngine


# The engine's record of a game starts with the same fields.
_STATUS_FIELDS = len(Status._fields)
