"""One game in plain Python: what a move does, and what the player then sees.

Its public methods take and give JSON data, so that it plays the same in the sandbox as outside.
"""

from array import array
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, LOST, OTHER_CLUE, PLAYING, WARNING, WON
from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain.cells import Cell, Shape
from mineenv.game.plain.guard import ask_clues, ask_goal, run_behavior, run_reveal


class Setup(NamedTuple):
    """What a game needs to know of its rules, beside their shape and parts."""

    shown: list[int]  # the code of each count
    codes: dict[str, int]  # the code of each text
    has_built_in_reveal: bool
    is_static: bool
    ends_when_clear: bool
    clues_follow_mines: bool  # known to be a function of the mines alone


class Report(NamedTuple):
    """How a game stands, and what has changed since its last report."""

    played: list[int]  # the actions of the plan that count as moves
    acted: bool
    outcome: int
    health: int
    safe: int
    opened: int
    safe_moves: int
    unlisted: int
    first: int  # the first cell of a stretch that holds all changes to the view
    view: str  # that stretch, as bytes in hexadecimal
    flipped: list[int]  # the cells that gained or lost a mine
    texts: list[tuple[int, str]]  # of the cells whose code is OTHER_CLUE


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
    """It starts from dealt mines. `parts` are its own reveal rule, clues, behaviour and goal."""

    def __init__(
        self,
        shape: Shape,
        setup: Setup,
        explain: Callable[[BaseException], str],
        parts: Sequence[Any],
        mines: Sequence[int],
        flags: Sequence[int],
        opened: Sequence[int] = (),
        warned: Sequence[int] = (),
        spare_lives: int = 0,
    ) -> None:
        self._setup, self._places = setup, shape.places
        self._board = board = PlainBoard(shape, mines, flags, opened, explain)
        board.reveal_rule, self._clues, self._behavior, self._goal = parts
        board.warnings = {shape.places[index] for index in warned}
        self._player = Player(board.config.starting_health + spare_lives, board.config.mine_damage)
        self._game = SimpleNamespace(board=board, config=board.config, player=self._player)
        self._outcome, self._unlisted = PLAYING, 0
        self._action: dict[str, Any] | None = None
        self._is_players_move = False
        self._view = array("b", [HIDDEN]) * len(shape.places)
        self._warnings_shown: set[Cell] = set()
        self._mines_shown = self._mines_reported = board._mines
        self._redrawn: list[int] = []
        self._texts: dict[int, str] = {}
        self._played: list[int] = []
        self._acted = False

    def play(self, plan: list[int], by_player: bool, settle: bool, most: int) -> Any:
        """Plays up to `most` moves. After the first, clicks on open cells are skipped."""
        cells, size, played = self._board.cells, len(self._places), self._played
        settle &= not (is_plain := self._setup.is_static and self._setup.ends_when_clear)
        # A clue that is not a count may keep notes, so it is asked after each move.
        shows_each = not self._clues.is_function_of_count
        for action in plan:
            if self._outcome != PLAYING or len(played) == most:
                break
            if action >= size:
                has_acted = self._act(True, action - size, by_player, is_plain)
            elif played and cells[action].is_revealed and not cells[action].is_mine:
                continue
            else:
                has_acted = self._act(False, action, by_player, is_plain)
            if has_acted:
                self._acted = True
                if settle:
                    self._settle()
                if shows_each:
                    self._show_changes()
            played.append(action)
        return self.report(show=not shows_each)

    def settle(self) -> Any:
        self._settle()
        return self.report()

    def set_flags(self, indices: list[int], flagged: bool) -> Any:
        """That is no move."""
        for index in indices:
            if bool(self._board.cells[index].is_flagged) != flagged:
                self._board.toggle_flag(*self._places[index])
                self._show_changes()
        return self.report(show=False)

    def report(self, show: bool = True) -> Any:
        """A `Report`, as a plain tuple, which is quicker to make."""
        board, player = self._board, self._player
        if show:
            self._show_changes()
        played, acted, redrawn, texts = self._played, self._acted, self._redrawn, self._texts
        self._played, self._acted, self._redrawn, self._texts = [], False, [], {}
        mines, was = board._mines, self._mines_reported
        self._mines_reported, tally = mines, board._tally
        first, end = (min(redrawn), max(redrawn) + 1) if redrawn else (0, 0)
        return (
            played,
            acted,
            self._outcome,
            int(player.health),
            tally[0],
            tally[1],
            player.moves,
            self._unlisted,
            first,
            self._view[first:end].tobytes().hex(),
            [] if mines is was else sorted(mines ^ was),
            [*texts.items()],
        )

    def move_unseen(self, index: int, is_flag: bool) -> tuple[bool, int, int]:
        """A move that asks no clue. Gives whether it did anything, the outcome and the health."""
        if has_acted := self._outcome == PLAYING and self._act(is_flag, index, True, False):
            self._settle()
        return has_acted, self._outcome, int(self._player.health)

    def mark(self, opened: list[bool], flags: list[bool]) -> None:
        """Changes which cells are open and flagged, which is no move."""
        for cell, is_open, has_flag in zip(self._board.cells, opened, flags, strict=True):
            if cell.is_revealed != is_open or cell.is_flagged != has_flag:
                cell.is_revealed, cell.is_flagged = is_open, has_flag
        self._board.keep_changes()

    def changed_cells(self) -> list[list[int]]:
        """The number and state of each cell that has changed. It takes the place of reports."""
        cells, changed = self._board.cells, self._board._changed
        self._board._changed = set()
        return [
            [i, bool(c.is_mine), bool(c.is_revealed), bool(c.is_flagged), int(c.adjacent_mines)]
            for i in changed
            for c in [cells[i]]
        ]

    def clue_codes(self, cells: list[int]) -> list[int]:
        """Asks what these open safe cells show now."""
        texts = ask_clues(self._clues, self._board, [self._places[index] for index in cells])
        return [self._setup.codes.get(text, OTHER_CLUE) for text in texts]

    def _act(self, is_flag: bool, index: int, by_player: bool, is_plain: bool) -> bool:
        """Clicks or flags a cell, and returns whether that did anything."""
        board, player = self._board, self._player
        cell, place = board.cells[index], self._places[index]
        hit_mine, opened = False, []
        if is_flag:
            if not board.toggle_flag(*place):
                return False
            board.keep_changes()
        elif cell.is_revealed or cell.is_flagged or (board.warnings and place in board.warnings):
            return False
        elif cell.is_mine:
            hit_mine = cell.is_revealed = True
            player.take_damage()
            board.keep_changes()
        elif not self._setup.has_built_in_reveal:
            opened = run_reveal(board.reveal_rule, board, place, True)
        elif cell.adjacent_mines:  # only a zero starts a built-in flood
            board.open_alone(index)
            opened = [place]
        else:
            opened = board.reveal_rule.reveal(board, *place)
            board.keep_changes(True)
        player.moves += by_player and not hit_mine
        player.cells_revealed += len(opened)
        if self._action is not None:
            self._action["newly_revealed"] += opened
        elif not is_plain:  # or no part would read it
            self._is_players_move = by_player
            self._action = {
                "action": "flag" if is_flag else "reveal",
                "coords": place,
                "hit_mine": hit_mine,
                "newly_revealed": opened,
            }
        if player.health <= 0:
            self._outcome = LOST
        elif self._setup.ends_when_clear and board._tally[0] == board._tally[1]:
            self._outcome = WON
        return True

    def _settle(self) -> None:
        """Ends the move: asks the goal, lets the behaviour act, and asks the goal again."""
        action, self._action, setup = self._action, None, self._setup
        if action is None or self._outcome != PLAYING:
            return
        if not setup.ends_when_clear:  # the move itself has looked for a clear board
            self._outcome = ask_goal(self._goal, self._game, action)
        if self._outcome == PLAYING and self._is_players_move and not setup.is_static:
            # The behaviour gets a copy, so that it can add opened cells and change nothing else.
            run_behavior(self._behavior, self._game, action.copy())
            if self._player.health <= 0:
                self._outcome = LOST
            elif not setup.ends_when_clear:
                self._outcome = ask_goal(self._goal, self._game, action)
            elif self._board._tally[0] == self._board._tally[1]:
                self._outcome = WON

    def _show_changes(self) -> None:
        """Brings the player's view up to date."""
        board, view, shown = self._board, self._view, self._setup.shown
        if board._before:
            board.keep_changes()
        cells, warnings, by_count = board.cells, board.warnings, self._clues.is_function_of_count
        stale, board._changed = board._changed, set()
        if not by_count:
            stale |= self._clues_to_ask_again(stale)
        if warnings or self._warnings_shown:
            stale.update(r * board._shape.cols + c for r, c in warnings ^ self._warnings_shown)
            self._warnings_shown = set(warnings)
        asked, most = [], len(shown) if by_count else 0
        for index in stale:
            cell = cells[index]
            if not cell.is_revealed:
                is_warned = warnings and self._places[index] in warnings
                code = FLAG if cell.is_flagged else WARNING if is_warned else HIDDEN
            elif cell.is_mine:
                code = EXPLODED
            elif 0 <= cell.adjacent_mines < most:
                code = shown[cell.adjacent_mines]
            else:
                asked.append(index)
                continue
            view[index] = code
        self._redrawn += stale
        if asked:
            self._show_clues(sorted(asked))

    def _clues_to_ask_again(self, changed: set[int]) -> set[int]:
        clues, mines, was = self._clues, self._board._mines, self._mines_shown
        self._mines_shown, follows_mines = mines, self._setup.clues_follow_mines
        moved = set() if mines is was else mines ^ was
        if not moved and (follows_mines or not clues.changes_once_shown):
            return set()
        if not clues.is_local:
            return {index for index, code in enumerate(self._view) if code >= 0}
        inputs = moved if follows_mines or clues.reads_only_mines else changed
        return {reader for index in inputs for reader in self._board._shape.counted_by[index]}

    def _show_clues(self, cells: list[int]) -> None:
        codes, view = self._setup.codes, self._view
        texts = ask_clues(self._clues, self._board, [self._places[index] for index in cells])
        for index, text in zip(cells, texts, strict=True):
            if (code := codes.get(text)) is None:
                self._unlisted += view[index] != OTHER_CLUE
                code, self._texts[index] = OTHER_CLUE, text
            view[index] = code
