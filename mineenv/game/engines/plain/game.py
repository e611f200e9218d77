"""One game in plain Python: what a move does, and what the player then sees."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, OTHER_CLUE, PLAYING, WARNING, WON
from mineenv.game.engines.plain.board import PlainBoard
from mineenv.game.engines.plain.guard import ask_clues, ask_goal, run_behavior
from mineenv.game.mechanic.mechanic import is_built_in, is_default
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.parts.options import PartMaker
from mineenv.game.rules import Rules, alphabet, tables_of
from mineenv.game.seeding import SEEDED_SLOTS


class Player:
    """What a part knows of the player."""

    def __init__(self, health: int, damage: int) -> None:
        self.health, self._damage = health, damage
        self.moves = self.cells_revealed = self.mines_hit = 0

    def take_damage(self) -> None:
        self.health = max(self.health - self._damage, 0)
        self.mines_hit += 1

    def is_alive(self) -> bool:
        return self.health > 0

    def metrics(self) -> dict[str, int]:
        return {
            "moves": self.moves,
            "cells_revealed": self.cells_revealed,
            "mines_hit": self.mines_hit,
            "health_remaining": self.health,
        }


class PlainGame:
    """It is used for one game after another, since building the board is slow.

    A move is `act`, then `settle`, then `show_changes`.
    """

    def __init__(self, rules: Rules, makers: dict[str, PartMaker] | None = None) -> None:
        self._rules, self.board = rules, PlainBoard(rules)
        mechanic = rules.mechanic
        self._makers = makers or makers_of(rules)
        self._shown: list[int] = tables_of(rules).shown.tolist()
        self._is_static = is_default(mechanic, "behavior")
        self._ends_when_clear = mechanic.traits.ends_when_clear
        # RuleSweeper's rules expect a mine's own count to start at 0. A user's reveal rule under
        # static mines has always been shown the true one.
        is_users = not (is_built_in(mechanic, "reveal") or mechanic.reveal.is_lenient)
        self._counts_under_mines = is_users and self._is_static

    def restart(self, seeds: Sequence[int]) -> None:
        """`seeds` has one for each of SEEDED_SLOTS."""
        mechanic = self._rules.mechanic
        parts = {k: self._makers[k].for_game(s) for k, s in zip(SEEDED_SLOTS, seeds, strict=True)}
        self._clues, self._behavior, self._goal = parts["clues"], parts["behavior"], parts["goal"]
        self.board.restart()
        self.board.reveal_rule = parts["reveal"]
        self.player = Player(mechanic.lives, mechanic.damage)
        self._game = SimpleNamespace(board=self.board, config=self.board.config, player=self.player)
        self.outcome, self.unlisted = PLAYING, 0
        #: The text of each cell whose code is OTHER_CLUE.
        self.other_texts: dict[int, str] = {}
        self._action: dict[str, Any] | None = None
        self._is_players_move = False
        self._warnings_shown: set[Cell] = set()

    def set_up(self, mines: Sequence[bool], counts: Sequence[int], flags: Sequence[bool]) -> None:
        """Takes the mines as they were dealt, and the flags that were placed before that."""
        if not self._counts_under_mines:
            counts = [0 if is_mine else n for is_mine, n in zip(mines, counts, strict=True)]
        self.board.fill(mines, flags, counts)

    def act(self, is_flag: bool, index: int, by_player: bool) -> bool:
        """Clicks or flags a cell, and returns whether that did anything."""
        board, player = self.board, self.player
        cell, place = board.cells[index], divmod(index, self._rules.cols)
        hit_mine, opened = False, []
        if is_flag:
            if not board.toggle_flag(*place):
                return False
        elif cell.is_revealed or cell.is_flagged or place in board.warnings:
            return False
        elif hit_mine := bool(cell.is_mine):
            cell.is_revealed = True
            player.take_damage()
        else:
            opened = board.reveal(*place)
        board.keep_changes()
        player.moves += by_player and not hit_mine
        player.cells_revealed += len(opened)
        if self._action is None:
            kind = "flag" if is_flag else "reveal"
            self._action = {"action": kind, "coords": place, "hit_mine": hit_mine}
            self._action["newly_revealed"], self._is_players_move = [], by_player
        self._action["newly_revealed"] += opened
        if not player.is_alive():
            self.outcome = LOST
        elif self._ends_when_clear and board.is_solved():
            self.outcome = WON
        return True

    def settle(self) -> None:
        """Ends the move: asks the goal, lets the behaviour act, and asks the goal again."""
        action, self._action = self._action, None
        if action is None or self.outcome != PLAYING or (self._is_static and self._ends_when_clear):
            return
        self.outcome = ask_goal(self._goal, self._game, action)
        if self.outcome == PLAYING and self._is_players_move and not self._is_static:
            # The behaviour gets a copy, so that it can add opened cells and change nothing else.
            run_behavior(self._behavior, self._game, dict(action))
            is_alive = self.player.is_alive()
            self.outcome = ask_goal(self._goal, self._game, action) if is_alive else LOST

    def show_changes(self, view: np.ndarray) -> list[int]:
        """Brings the player's view up to date, and returns the cells that gained or lost a mine."""
        board, cols = self.board, self._rules.cols
        board.keep_changes()
        cells, shown, by_count = board.cells, self._shown, self._clues.is_function_of_count
        changed, board.changed = board.changed, {}
        moved = [i for i, was in changed.items() if was.is_mine != cells[i].is_mine]
        stale = set(changed)
        if board.warnings or self._warnings_shown:
            stale.update(r * cols + c for r, c in board.warnings ^ self._warnings_shown)
            self._warnings_shown = set(board.warnings)
        if not by_count and (moved or self._clues.changes_once_shown):
            inputs = moved if self._clues.reads_only_mines else list(changed)
            stale.update(self._cells_that_read(inputs, view))
        asked = []
        for index in sorted(stale):
            cell = cells[index]
            if not cell.is_revealed:
                is_warned = board.warnings and divmod(index, cols) in board.warnings
                view[index] = FLAG if cell.is_flagged else WARNING if is_warned else HIDDEN
            elif cell.is_mine:
                view[index] = EXPLODED
            elif by_count and 0 <= cell.adjacent_mines < len(shown):
                view[index] = shown[cell.adjacent_mines]
            else:
                asked.append(index)
        if asked:
            self._show_clues(asked, view)
        return moved

    def clue_codes(self, cells: list[int]) -> list[int]:
        """Asks what these open safe cells show now."""
        texts = ask_clues(self._clues, self.board, [divmod(i, self._rules.cols) for i in cells])
        return [*map(alphabet(self._rules).code, texts)]

    def _cells_that_read(self, changed: list[int], view: np.ndarray) -> list[int]:
        """The cells whose clues may depend on these."""
        if not self._clues.is_local:
            return np.flatnonzero(view >= 0).tolist()
        grid = tables_of(self._rules).grid
        return [
            n for i in changed for n in grid.reverse_neighbors[i, : grid.reverse_degree[i]].tolist()
        ]

    def _show_clues(self, cells: list[int], view: np.ndarray) -> None:
        codes, cols = alphabet(self._rules).codes, self._rules.cols
        texts = ask_clues(self._clues, self.board, [divmod(index, cols) for index in cells])
        for index, text in zip(cells, texts, strict=True):
            if text not in codes:
                self.unlisted += bool(view[index] != OTHER_CLUE)
                self.other_texts[index] = text
            view[index] = codes.get(text, OTHER_CLUE)


def makers_of(rules: Rules) -> dict[str, PartMaker]:
    return {key: PartMaker(getattr(rules.mechanic, key)) for key in SEEDED_SLOTS}
