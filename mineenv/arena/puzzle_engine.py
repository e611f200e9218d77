"""The engine of puzzles, where a game is one click in a dealt position."""

import numpy as np

from mineenv.arena.puzzles import PuzzleDealer
from mineenv.game.codes import HIDDEN, LOST, NO_MOVE, PLAYING, STALLED, WON
from mineenv.game.engines.engine import Engine
from mineenv.game.engines.state import MINE, Boards, board_at
from mineenv.game.layout import Layout
from mineenv.game.rules import Rules
from mineenv.jit.decorators import jit_entry
from mineenv.support.errors import InputError


class PuzzleEngine(Engine):
    """A won puzzle counts as a cleared board and any other as untouched, so progress is 1 or 0."""

    def __init__(self, rules: Rules, size: int, keep_moves: bool, is_capped: bool) -> None:
        super().__init__(rules, size, keep_moves, is_capped)
        self._dealer = PuzzleDealer(rules)
        self.answers = np.zeros((size, rules.cells), bool)
        self._faces = np.zeros((size, rules.cells), np.int8)

    def deal(self, slots: np.ndarray, keys: np.ndarray, games: np.ndarray) -> None:
        super().deal(slots, keys, games)
        boards = self.boards
        boards.game_state["start"][slots] = NO_MOVE
        for slot, seed in zip(slots.tolist(), boards.game_state["seed"][slots], strict=True):
            self._dealer.deal(boards.truth[slot], seed)
            boards.visible[slot], self.answers[slot], self._faces[slot] = self._dealer.puzzle

    def lay(self, slot: int, seed: np.uint64, layout: Layout) -> None:
        raise InputError("A puzzle is dealt from a seed. Leave out puzzle, or the fixed mines.")

    def begin(self, slots: np.ndarray) -> None:
        """The deal is the whole position."""

    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        if by_player:
            _play_plans(self.boards, self.answers, self._faces, self.tables.move_cap, slots, plans)

    def settle(self, slots: np.ndarray) -> None:
        """No move is left open."""

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        """A puzzle's flags are fixed."""


@jit_entry
def _play_plans(
    boards: Boards,
    answers: np.ndarray,
    faces: np.ndarray,
    move_cap: int,
    slots: np.ndarray,
    plans: np.ndarray,
) -> None:
    for row in range(len(slots)):
        slot = slots[row]
        board = board_at(boards, slot)
        view, game_state = board.visible, board.game_state
        for turn in range(plans.shape[1]):
            action = plans[row, turn]
            if action < 0 or game_state.outcome != PLAYING:
                break
            if turn > 0 and action < len(view) and view[action] >= 0:
                continue
            if len(board.moves):
                board.moves[game_state.clicks] = action
            game_state.clicks += 1
            if action < len(view) and view[action] == HIDDEN:
                view[action], game_state.acted = faces[slot, action], 1
                game_state.outcome = WON if answers[slot, action] else LOST
                game_state.opened = game_state.safe if answers[slot, action] else 0
                if board.truth[action] >= MINE:
                    game_state.lives = 0
            elif game_state.clicks == move_cap:
                game_state.outcome = STALLED
