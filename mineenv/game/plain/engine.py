"""The plain engine: a `PlainGame` in each slot, whose results it keeps in the shared arrays."""

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, PLAYING, STALLED
from mineenv.game.compiled.dealing import deal_at_first_click
from mineenv.game.engine import Engine
from mineenv.game.plain.game import PlainGame
from mineenv.game.rules import Rules


class PlainEngine(Engine):
    def __init__(self, rules: Rules, size: int, keep_moves: bool) -> None:
        super().__init__(rules, size, keep_moves)
        self._games: dict[int, PlainGame] = {}

    def begin(self, slots: np.ndarray) -> None:
        for slot in slots.tolist():
            if slot not in self._games:
                self._games[slot] = PlainGame(self.rules)
            self._games[slot].restart()
            if self.boards.game_state["dealt"][slot]:
                self._games[slot].set_up(self.boards.truth[slot], self.boards.visible[slot])

    def play(self, slots: np.ndarray, plans: np.ndarray, by_player: bool) -> None:
        cells = self.rules.cells
        for slot, plan in zip(slots.tolist(), plans.tolist(), strict=True):
            state, view = self.boards.game_state[slot], self.boards.visible[slot]
            for turn, action in enumerate(plan):
                if action < 0 or state["outcome"] != PLAYING:
                    break
                if turn > 0 and action < cells and view[action] >= 0:
                    continue
                did_something = self._apply(slot, action)
                if by_player:
                    self._count_move(slot, action, did_something)

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        for slot, index in zip(slots.tolist(), cells.tolist(), strict=True):
            self._games[slot].board.cells[index].is_flagged = flagged
            self._games[slot].show_changes(self.boards.visible[slot])

    def _apply(self, slot: int, action: int) -> bool:
        game, state, view = (
            self._games[slot],
            self.boards.game_state[slot],
            self.boards.visible[slot],
        )
        is_flag, index = divmod(action, self.rules.cells)
        if not state["dealt"]:  # there are no mines yet, so no part has anything to say
            if is_flag:
                view[index] = FLAG if view[index] == HIDDEN else HIDDEN
            if is_flag or view[index] == FLAG:
                return bool(is_flag)
            deal_at_first_click(self.tables, self.boards, slot, index)
            game.set_up(self.boards.truth[slot], view)
        did_something = game.toggle_flag(index) if is_flag else game.open(index)
        game.show_changes(view)
        state["opened"], state["lives"], state["outcome"] = game.opened, game.lives, game.outcome
        return did_something

    def _count_move(self, slot: int, action: int, did_something: bool) -> None:
        state, moves = self.boards.game_state[slot], self.boards.moves[slot]
        clicks = int(state["clicks"])
        if len(moves):
            moves[clicks] = action
        if did_something:
            state["acted"] = 1
        state["clicks"] = clicks + 1
        if clicks + 1 == self.tables.move_cap and state["outcome"] == PLAYING:
            state["outcome"] = STALLED
