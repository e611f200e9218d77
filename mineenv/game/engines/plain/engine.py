"""The plain engine: a plain game in each slot, whose reports it keeps in the shared arrays."""

from functools import cached_property
from typing import Any

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, OTHER_CLUE, PLAYING, STALLED
from mineenv.game.engines.dealing import deal_at_first_click
from mineenv.game.engines.engine import Engine
from mineenv.game.engines.state import MINE
from mineenv.game.rules import Rules
from mineenv.game.seeding import rule_seeds

_FIELDS = ("outcome", "lives", "safe", "opened", "unlisted", "acted", "clicks")


class PlainEngine(Engine):
    """A slot's game is made when its mines are dealt. Until then no part has anything to say."""

    def __init__(self, rules: Rules, size: int, keep_moves: bool, is_capped: bool) -> None:
        super().__init__(rules, size, keep_moves, is_capped)
        self._plain = rules._plain_games
        self._games: list[Any] = [None] * size
        self._seeds: list[Any] = [None] * size
        self._safe_moves = [0] * size
        self._texts: list[dict[int, str]] = [{} for _ in range(size)]

    def begin(self, slots: np.ndarray) -> None:
        state = self.boards.game_state[slots]
        each = slots.tolist(), rule_seeds(state["seed"]).tolist(), state["dealt"].tolist()
        for slot, seeds, is_dealt in zip(*each, strict=True):
            self._games[slot], self._seeds[slot] = None, seeds
            self._safe_moves[slot], self._texts[slot] = 0, {}
            if is_dealt:
                self._start(slot)

    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        outcomes, clicks, cap = self._memory[0], self._memory[6], self.tables.move_cap
        ends = np.logical_and.accumulate(plans >= 0, axis=1).sum(1).tolist()
        due, arguments = [], []
        for slot, row, end in zip(slots.tolist(), plans, ends, strict=True):
            if not end or outcomes[slot] != PLAYING:
                continue
            plan = row[:end].tolist()
            if self._games[slot] is None:
                plan = self._play_until_dealt(slot, plan, by_player)
            if plan and outcomes[slot] == PLAYING:
                most = cap - clicks[slot] if by_player and cap >= 0 else -1
                due.append(slot)
                arguments.append((plan, by_player, settle, most))
        self._run("play", due, arguments, by_player)

    def settle(self, slots: np.ndarray) -> None:
        due = [slot for slot in slots.tolist() if self._games[slot]]
        due = [slot for slot in due if self._memory[0][slot] == PLAYING]
        self._run("settle", due, [()] * len(due))

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        due: dict[int, list[int]] = {}
        for slot, index in zip(slots.tolist(), cells.tolist(), strict=True):
            if (self.boards.visible[slot, index] == FLAG) == flagged:
                continue
            if self._games[slot]:
                due.setdefault(slot, []).append(index)
            else:
                self._flag_before_deal(slot, index)
        self._run("set_flags", [*due], [(indices, flagged) for indices in due.values()])

    def safe_moves(self, slot: int) -> int:
        return self._safe_moves[slot]

    def clue_text(self, slot: int, cell: int) -> str:
        is_other = self.boards.visible[slot, cell] == OTHER_CLUE and cell in self._texts[slot]
        return self._texts[slot][cell] if is_other else super().clue_text(slot, cell)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_memory"}

    @cached_property
    def _memory(self) -> list[Any]:
        """_FIELDS, the views and the moves. One item of these is far quicker than an array's."""
        boards = self.boards
        fields = [boards.game_state[name].data for name in _FIELDS]
        return [*fields, boards.visible.data.cast("B"), boards.moves.data]

    def _start(self, slot: int) -> None:
        mines = (self.boards.truth[slot] >= MINE).nonzero()[0].tolist()
        flags = (self.boards.visible[slot] == FLAG).nonzero()[0].tolist()
        self._games[slot] = self._plain.start(self._seeds[slot], mines, flags)

    def _play_until_dealt(self, slot: int, plan: list[int], by_player: bool) -> list[int]:
        """Returns the rest of the plan, from the click that deals the mines."""
        cells = self.rules.cells
        for turn, action in enumerate(plan):
            if self._memory[0][slot] != PLAYING:
                break
            if action < cells and self.boards.visible[slot, action] != FLAG:
                deal_at_first_click(self.tables, self.boards, slot, action)
                self._start(slot)
                return plan[turn:]
            has_acted = action >= cells and self._flag_before_deal(slot, action - cells)
            if by_player:
                self._count_moves(slot, [action], has_acted)
        return []

    def _flag_before_deal(self, slot: int, index: int) -> bool:
        view, limit = self.boards.visible[slot], self.rules.mechanic.flag_limit
        if view[index] == HIDDEN and limit is not None and (view == FLAG).sum() >= limit:
            return False
        view[index] = FLAG if view[index] == HIDDEN else HIDDEN
        return True

    def _run(self, method: str, slots: list[int], arguments: Any, by_player: bool = False) -> None:
        outcomes, lives, safes, openeds, unlisteds, _, _, views, _ = self._memory
        games, size = [self._games[slot] for slot in slots], self.rules.cells
        for number, report in self._plain.reports(method, games, arguments):
            slot = slots[number]
            played, acted, outcomes[slot], health, safes[slot], openeds[slot] = report[:6]
            self._safe_moves[slot], unlisteds[slot], first, view, flipped, texts = report[6:]
            lives[slot] = max(health, 0)
            first += slot * size
            views[first : first + len(view) // 2] = bytes.fromhex(view)
            if flipped:  # from here on the array only tells where the mines are
                self.boards.truth[slot, flipped] = MINE * (self.boards.truth[slot, flipped] < MINE)
            if texts:
                self._texts[slot].update(texts)
            if by_player:
                self._count_moves(slot, played, acted)
        if self._plain.sandbox and slots:
            shown = np.count_nonzero(self.boards.visible[slots] >= 0)
            safe = np.count_nonzero(self.boards.truth[slots] < MINE)
            if (shown, safe) != (sum(openeds[s] for s in slots), sum(safes[s] for s in slots)):
                self._plain.refuse()

    def _count_moves(self, slot: int, actions: list[int], did_something: bool) -> None:
        outcomes, _, _, _, _, acted, clicks, _, moves = self._memory
        if moves.shape[1]:
            for click, action in enumerate(actions, clicks[slot]):
                moves[slot, click] = action
        clicks[slot] += len(actions)
        acted[slot] |= did_something
        if clicks[slot] == self.tables.move_cap and outcomes[slot] == PLAYING:
            outcomes[slot] = STALLED
