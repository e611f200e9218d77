"""A game in progress, which a person and agents can take in turns."""

import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import (
    EXPLODED,
    FLAG,
    HIDDEN,
    NO_MOVE,
    OUTCOMES,
    PLAYING,
    WARNING,
)
from mineenv.game.layout import Layout
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.support.errors import InputError
from mineenv.web.board_view import chord, goal_progress, move_notice

_NOT_OPENED = {
    FLAG: "Nothing opened: that cell is flagged.",
    WARNING: "Nothing opened: that cell warns of a mine.",
}


class LiveGame:
    """Game 0 of a run with this seed. Hold `lock` while using it."""

    def __init__(
        self, rules: Rules, seed: int, mines: np.ndarray | None = None, start: int = NO_MOVE
    ) -> None:
        self.rules, self.seed = rules, seed
        self.lock = threading.Lock()
        self.moves = 0
        self.notice = ""  # what the last move came to, where the board does not show it
        self.record: list[str] = []  # 7 is a click on cell 7, f7 a flag, a7 an agent's action 7
        self.touched = time.monotonic()
        self.last_opened: tuple[np.ndarray, int] | None = None  # the view before, and the cell
        self._arena = Arena(rules, is_capped=False)  # a person is not held to the cap on moves
        key, layouts = stream_key(seed, "board"), None if mines is None else [Layout(mines, start)]
        self._arena.deal(0, key, 0, layouts)
        if not (self._arena.is_plain or rules.mechanic.no_guess):  # which has made its first click
            # A trial click loads the engine's compiled code, which the player's would wait for.
            self._arena.move(0, 0)
            self._arena.deal(0, key, 0, layouts)
        self._human_flags = np.zeros(rules.cells, bool)  # the person's own flags
        self._began = self._ended = 0.0

    @property
    def view(self) -> np.ndarray:
        return self._arena.observe(0)

    @property
    def _view(self) -> np.ndarray:
        return self.view.ravel()

    @property
    def outcome(self) -> str:
        return OUTCOMES[self._arena.status(0).outcome]

    @property
    def is_over(self) -> bool:
        return bool(self._arena.status(0).outcome != PLAYING)

    def state(self) -> dict[str, Any]:
        """All that the page gets. The mines are in it only once the game is over."""
        marked = int(np.count_nonzero((self._view == FLAG) | (self._view == EXPLODED)))
        texts, cols = self._arena.unlisted_texts(0), self.rules.cols
        status = self._arena.status(0)
        is_won = self.outcome == "won"  # the page then flags every mine
        return {
            "cells": self._view.tolist(),
            "texts": {row * cols + col: text for (row, col), text in texts.items()},
            "outcome": self.outcome,
            "cleared": is_won and status.opened == status.safe,
            "moves": self.moves,
            "record": ".".join(self.record),
            "lives": status.lives,
            "full_lives": self.rules.mechanic.lives,
            "goal": goal_progress(self._arena),
            "notice": self.notice,
            "mines_left": 0 if is_won else self.rules.cells - status.safe - marked,
            "seconds": self._began and (self._ended or time.monotonic()) - self._began,
            "mines": self._arena.layout(0).mines.tolist() if self.is_over else None,
        }

    def play_for_person(self, kind: str, cell: int) -> None:
        """A "click" or a "flag". One that does nothing is left out of the record."""
        moves = self.moves
        (self.click if kind == "click" else self.toggle_flag)(cell)
        if self.moves > moves:
            self.record.append(f"{'' if kind == 'click' else 'f'}{cell}")

    def add_seconds(self, seconds: float) -> None:
        """For a game that was replayed in less time than it took to play."""
        self._began -= seconds if self._began else 0

    def click(self, cell: int) -> None:
        """Opens a hidden cell, or the other neighbours of a clue that its flags satisfy."""
        seen = self.view
        for target in self._targets(self._checked(cell)):
            if self._view[target] == HIDDEN and not self.is_over:
                lives = self._arena.status(0).lives
                self._play(target)
                self.last_opened = (
                    seen,
                    target,
                )  # a chord is one choice, made before any of it opens
                if self._arena.status(0).lives < lives:
                    break  # one slip costs one life

    def _targets(self, cell: int) -> Iterator[int]:
        """The cells that a click opens, one by one. Leaves a notice if there are none."""
        if self._view[cell] < 0:
            self.notice = _NOT_OPENED.get(self._view[cell], "")
            yield cell
            return
        targets, self.notice = chord(self.rules, self._view, cell)
        mines_move = self.rules.mechanic.traits.mines_move
        for target in targets:
            if self._view[target] != HIDDEN or self.is_over:
                continue
            # Each cell is a move of its own, after which a mine may have come in.
            if mines_move and not (
                self._view[cell] >= 0 and chord(self.rules, self._view, cell)[0]
            ):
                self.notice = "The clue changed, so the rest of its cells were left hidden."
                return
            yield target

    def toggle_flag(self, cell: int) -> None:
        if self._view[self._checked(cell)] in (HIDDEN, FLAG, WARNING) and not self.is_over:
            self._play(self.rules.cells + cell)
            self._human_flags[cell] = self._view[cell] == FLAG

    def agents_view(self) -> np.ndarray:
        """Without the person's flags, which may be wrong."""
        is_opinion = self._human_flags & (self._view == FLAG)
        return np.where(is_opinion, np.int8(HIDDEN), self._view).reshape(self.rules.rows, -1)

    def play_for_agent(self, action: int) -> bool:
        """Returns whether the action did anything to the board that the agent saw."""
        cell = action % self.rules.cells
        before = self.agents_view()
        if self._human_flags[cell] and self._view[cell] == FLAG:
            self._arena.move(0, self.rules.cells + cell)
        self._human_flags[cell] = False
        self._play(action)
        self.record.append(f"a{action}")
        return bool((before != self.agents_view()).any())

    def _play(self, action: int) -> None:
        if action < self.rules.cells:
            self.last_opened = self.view, action
        before, lives = self._view, self._arena.status(0).lives
        self._arena.move(0, action)
        self.notice = move_notice(self.rules, action, before, lives, self._arena.status(0).lives)
        self.moves += 1
        self._began = self._began or time.monotonic()
        self._ended = time.monotonic() if self.is_over else 0.0

    def _checked(self, cell: int) -> int:
        if not 0 <= cell < self.rules.cells:
            raise InputError(f"Cell {cell} is off the board. Use 0 to {self.rules.cells - 1}.")
        return cell
