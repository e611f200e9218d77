"""The plain engine: a `PlainGame` in each slot, whose results it keeps in the shared arrays."""

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, OTHER_CLUE, PLAYING, STALLED
from mineenv.game.engines.dealing import deal_at_first_click
from mineenv.game.engines.engine import Engine
from mineenv.game.engines.plain.game import PlainGame, makers_of
from mineenv.game.engines.state import MINE
from mineenv.game.rules import Rules
from mineenv.game.seeding import rule_seeds


class PlainEngine(Engine):
    def __init__(self, rules: Rules, size: int, keep_moves: bool, is_capped: bool) -> None:
        super().__init__(rules, size, keep_moves, is_capped)
        self._games: dict[int, PlainGame] = {}
        self._makers = makers_of(rules)

    def begin(self, slots: np.ndarray) -> None:
        seeds = rule_seeds(self.boards.game_state["seed"][slots]).tolist()
        for slot, of_parts in zip(slots.tolist(), seeds, strict=True):
            if slot not in self._games:
                self._games[slot] = PlainGame(self.rules, self._makers)
            self._games[slot].restart(of_parts)
            if self.boards.game_state["dealt"][slot]:
                self._set_up(slot)

    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        state = self.boards.game_state
        going = state["outcome"][slots] == PLAYING
        for slot, plan in zip(slots[going].tolist(), plans[going].tolist(), strict=True):
            self._play_plan(slot, plan, by_player, settle)

    def settle(self, slots: np.ndarray) -> None:
        state = self.boards.game_state[slots]
        for slot in slots[(state["outcome"] == PLAYING) & (state["dealt"] != 0)].tolist():
            self._games[slot].settle()
            self._show(slot, self.boards.visible[slot])
            self._write_state(slot)

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        for slot, index in zip(slots.tolist(), cells.tolist(), strict=True):
            board = self._games[slot].board
            if not self.boards.game_state["dealt"][slot]:
                if (self.boards.visible[slot, index] == FLAG) != flagged:
                    self._flag_before_deal(slot, index)
            elif bool(board.cells[index].is_flagged) != flagged:
                board.toggle_flag(*divmod(index, self.rules.cols))
                self._show(slot, self.boards.visible[slot])
                self._write_state(slot)

    def safe_moves(self, slot: int) -> int:
        return self._games[slot].player.moves

    def clue_text(self, slot: int, cell: int) -> str:
        texts = self._games[slot].other_texts
        is_other = self.boards.visible[slot, cell] == OTHER_CLUE and cell in texts
        return texts[cell] if is_other else super().clue_text(slot, cell)

    def _play_plan(self, slot: int, plan: list[int], by_player: bool, settle: bool) -> None:
        """The slot's state is written once, at the end, since a write costs as much as a click."""
        game, state, view = (
            self._games[slot],
            self.boards.game_state[slot],
            self.boards.visible[slot],
        )
        cells, clicks, is_dealt = self.rules.cells, int(state["clicks"]), bool(state["dealt"])
        moves_left = self.tables.move_cap - clicks if by_player else -1
        played: list[int] = []
        acted = False
        try:
            for action in plan:
                if action < 0 or game.outcome != PLAYING or len(played) == moves_left:
                    break
                if played and action < cells and view[action] >= 0:
                    continue
                is_flag, index = action >= cells, action % cells
                if not (is_dealt or is_flag or view[index] == FLAG):
                    deal_at_first_click(self.tables, self.boards, slot, index)
                    self._set_up(slot)
                    is_dealt = True
                if not is_dealt:  # no part has anything to say yet
                    acted |= is_flag and self._flag_before_deal(slot, index)
                elif game.act(is_flag, index, by_player):
                    if settle:
                        game.settle()
                    self._show(slot, view)
                    acted = True
                played.append(action)
        finally:  # a rule may fail in the middle of a plan
            if acted and is_dealt:
                self._write_state(slot)
            if by_player and played:
                self._count_moves(slot, played, acted)

    def _flag_before_deal(self, slot: int, index: int) -> bool:
        view, limit = self.boards.visible[slot], self.rules.mechanic.flag_limit
        if view[index] == HIDDEN and limit is not None and (view == FLAG).sum() >= limit:
            return False
        view[index] = FLAG if view[index] == HIDDEN else HIDDEN
        return True

    def _set_up(self, slot: int) -> None:
        truth, flags = self.boards.truth[slot], self.boards.visible[slot] == FLAG
        self._games[slot].set_up((truth >= MINE).tolist(), (truth % MINE).tolist(), flags.tolist())

    def _show(self, slot: int, view: np.ndarray) -> None:
        game = self._games[slot]
        for index in game.show_changes(view):
            # From here on the array only tells where the mines are; the board has the counts.
            self.boards.truth[slot, index] = MINE * bool(game.board.cells[index].is_mine)

    def _write_state(self, slot: int) -> None:
        game, state = self._games[slot], self.boards.game_state[slot]
        tally = game.board.tally()
        state["opened"], state["safe"], state["unlisted"] = tally.opened, tally.safe, game.unlisted
        state["lives"], state["outcome"] = max(game.player.health, 0), game.outcome

    def _count_moves(self, slot: int, actions: list[int], did_something: bool) -> None:
        state, moves = self.boards.game_state[slot], self.boards.moves[slot]
        before = int(state["clicks"])
        state["clicks"] = clicks = before + len(actions)
        if len(moves):
            moves[before:clicks] = actions
        if did_something:
            state["acted"] = 1
        if clicks == self.tables.move_cap and state["outcome"] == PLAYING:
            state["outcome"] = STALLED
