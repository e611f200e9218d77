"""Where games are played: the engine, with the parts of a mechanic that need the solver."""

import numpy as np

from mineenv.arena.no_guess import NoGuessDealer
from mineenv.errors import InputError
from mineenv.game.codes import FLAG, HIDDEN, NO_MOVE
from mineenv.game.compiled.dealing import start_games
from mineenv.game.compiled.engine import Engine
from mineenv.game.compiled.moves import play_plans
from mineenv.game.rules import Rules
from mineenv.solver.solver import Solver


class Arena(Engine):
    """The engine as every player meets it, with Turbo and no-guess boards.

    The environments and the runner play only through `start`, `start_fixed` and `play`. Turbo's
    moves follow from the player's, so they are neither counted as clicks nor kept.
    """

    def __init__(self, rules: Rules, size: int = 1, keep_moves: bool = False) -> None:
        super().__init__(rules, size, keep_moves)
        self._dealer = NoGuessDealer(rules) if rules.mechanic.no_guess else None
        self._turbo = Solver(rules, size) if rules.mechanic.turbo else None
        if self._turbo is not None:
            self._move_by_move = True
            self._flagged = np.zeros((size, rules.cells), bool)

    def start(self, slots: np.ndarray, keys: np.ndarray, games: np.ndarray) -> None:
        if self._dealer is None:
            super().start(slots, keys, games)
            return
        boards = self.boards
        start_games(self.tables, boards, slots, keys, games)
        for slot, seed in zip(slots.tolist(), boards.game_state["seed"][slots], strict=True):
            boards.game_state["start"][slot] = self._dealer.deal(boards.truth[slot], seed)
        self._begin(slots)

    def start_fixed(self, slot: int, mines: np.ndarray, start: int = NO_MOVE) -> None:
        super().start_fixed(slot, mines, start)
        start = int(self.boards.game_state["start"][slot])
        if self._dealer is not None and not self._dealer.clears(self.boards.truth[slot], start):
            raise InputError(
                f"This layout needs a guess when started at {divmod(start, self.rules.cols)}, and "
                "a fixed layout is never altered. Give its start cell, or leave out no_guess."
            )

    def _begin(self, slots: np.ndarray) -> None:
        if self._turbo is not None:
            self._turbo.forget(slots)
            self._flagged[slots] = False
        super()._begin(slots)

    def _finish_move(self, slots: np.ndarray, by_player: bool) -> None:
        super()._finish_move(slots, by_player)
        if self._turbo is not None:
            self._open_proved_cells(self._turbo, self.playing(slots))
            self._flag_proved_mines(self._turbo, self.playing(slots))

    def _open_proved_cells(self, solver: Solver, slots: np.ndarray) -> None:
        visible = self.boards.visible
        while len(slots):
            views = visible[slots]
            views[views == FLAG] = HIDDEN
            if len(solver.observe(views, slots)) == len(slots):
                return
            plans = solver.safe_cells(slots)
            if self._rule_board is not None:  # a user's rule runs in Python after every click
                plans = plans[:, :1].copy()
            rows, turns = np.nonzero(plans >= 0)
            visible[slots[rows], plans[rows, turns]] = HIDDEN  # lifts a wrong flag
            play_plans(self.tables, self.boards, slots, plans, False)
            super()._finish_move(slots, by_player=False)
            slots = self.playing(slots[plans[:, 0] >= 0])

    def _flag_proved_mines(self, solver: Solver, slots: np.ndarray) -> None:
        """Each mine is flagged once, so that a player's move to lift the flag is not undone."""
        views, flagged = self.boards.visible[slots], self._flagged[slots]
        mines = solver.proved(slots)[1].reshape(views.shape)
        views[mines & ~flagged & (views == HIDDEN)] = FLAG
        self.boards.visible[slots], self._flagged[slots] = views, mines
