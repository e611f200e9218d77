"""A game in progress, which a person and agents can take in turns."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.bench.checks.watchdog import stopping_endless_calls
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
from mineenv.game.mechanic.mechanic import needs_trust, user_parts
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.support.errors import InputError, RuleError
from mineenv.web.board_view import chord, goal_progress, move_notice

_NOT_OPENED = {
    FLAG: "Nothing opened: that cell is flagged.",
    WARNING: "Nothing opened: that cell warns of a mine.",
}


class Seen(NamedTuple):
    """All that a player knows at one moment."""

    rules: Rules
    view: np.ndarray
    past: list[tuple[np.ndarray, int]] | None = None  # each earlier view and action, if known
    texts: dict[int, str] | None = None  # the clues that have no code, by cell


class LiveGame:
    """Game 0 of a run with this seed. Hold `lock` while using it. A move that fails is not made."""

    def __init__(
        self, rules: Rules, seed: int, mines: np.ndarray | None = None, start: int = NO_MOVE
    ) -> None:
        self.rules, self.seed = rules, seed
        self.lock = threading.Lock()
        self.moves = 0
        self.notice = ""  # what the last move came to, where the board does not show it
        self.record: list[str] = []  # 7 is a click on cell 7, f7 a flag, a7 an agent's action 7
        self.touched = time.monotonic()
        self.last_opened: tuple[Seen, int] | None = None  # what was known before, and the cell
        self._layouts = None if mines is None else [Layout(mines, start)]
        self._past: list[tuple[np.ndarray, int]] = []
        with self._watched():
            self._arena = self._replayed()
        self._is_half_made = False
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

    def seen(self) -> Seen:
        past = None if self.rules.mechanic.puzzle else self._past.copy()  # it begins midway
        return Seen(self.rules, self.view, past, self._texts())

    def _texts(self) -> dict[int, str]:
        texts = self._arena.unlisted_texts(0)
        return {row * self.rules.cols + col: text for (row, col), text in texts.items()}

    def state(self) -> dict[str, Any]:
        """All that the page gets. The mines are in it only once the game is over."""
        marked = int(np.count_nonzero((self._view == FLAG) | (self._view == EXPLODED)))
        status = self._arena.status(0)
        mines = self._arena.layout(0).mines.tolist() if self.is_over else None
        if mines and self.rules.mechanic.puzzle:  # the rest would only clutter its proof
            mines = np.flatnonzero(np.isin(self._view, (FLAG, EXPLODED))).tolist()
        is_won = self.outcome == "won" and not self.rules.mechanic.puzzle  # which flags every mine
        return {
            "cells": self._view.tolist(),
            "texts": self._texts(),
            "outcome": self.outcome,
            "ending": self._ending(),
            "moves": self.moves,
            "record": ".".join(self.record),
            "lives": status.lives,
            "full_lives": self.rules.mechanic.lives,
            "goal": goal_progress(self._arena),
            "notice": self.notice,
            "mines_left": 0 if is_won else self.rules.cells - status.safe - marked,
            "seconds": self._began and (self._ended or time.monotonic()) - self._began,
            "mines": mines,
        }

    def _ending(self) -> str:
        if self.rules.mechanic.puzzle:
            return {"won": "Solved!", "lost": "Not solved."}.get(self.outcome, "")
        status = self._arena.status(0)
        won = "Cleared!" if status.opened == status.safe else "Goal reached!"
        return {"won": won, "lost": "Boom. Game over."}.get(self.outcome, "")

    def play_for_person(self, kind: str, cell: int) -> None:
        """A "click" or a "flag". One that does nothing is left out of the record."""
        moves = self.moves
        if not 0 <= cell < self.rules.cells:
            raise InputError(f"Cell {cell} is off the board. Use 0 to {self.rules.cells - 1}.")
        if self.rules.mechanic.puzzle and (kind != "click" or self._view[cell] != HIDDEN):
            self.notice = "A puzzle takes one click, on a hidden cell. Its flags are fixed."
            return
        with self._all_or_nothing():
            (self.click if kind == "click" else self.toggle_flag)(cell)
        if self.moves > moves:
            self.record.append(f"{'' if kind == 'click' else 'f'}{cell}")

    def add_seconds(self, seconds: float) -> None:
        """For a game that was replayed in less time than it took to play."""
        self._began -= seconds if self._began else 0

    def click(self, cell: int) -> None:
        """Opens a hidden cell, or those that a clue and its flags show to be safe."""
        seen = self.seen()
        for target in self._targets(cell):
            if self._view[target] == HIDDEN and not self.is_over:
                lives = self._arena.status(0).lives
                self._play(target)
                self.last_opened = seen, target  # a chord is one choice, made before any opens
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
            if mines_move and (
                self._view[cell] < 0 or target not in chord(self.rules, self._view, cell)[0]
            ):
                self.notice = "The clue changed, so the rest of its cells were left hidden."
                return
            yield target

    def toggle_flag(self, cell: int) -> None:
        if self._view[cell] in (HIDDEN, FLAG, WARNING) and not self.is_over:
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
        with self._all_or_nothing():
            if self._human_flags[cell] and self._view[cell] == FLAG:
                self._move(self.rules.cells + cell)
            if action == cell:
                self.last_opened = self.seen(), cell
            self._play(action)
        self._human_flags[cell] = False
        self.record.append(f"a{action}")
        return bool((before != self.agents_view()).any())

    def _play(self, action: int) -> None:
        before, lives = self._view, self._arena.status(0).lives
        self._move(action)
        self.notice = move_notice(self.rules, action, before, lives, self._arena.status(0).lives)
        self.moves += 1
        self._began = self._began or time.monotonic()
        self._ended = time.monotonic() if self.is_over else 0.0

    def _move(self, action: int) -> None:
        self._past.append((self.view, action))
        self._arena.move(0, action)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """A rule that fails leaves the engine anywhere, so the earlier moves are played again."""
        if self._is_half_made:
            raise RuleError("A rule failed, and this game cannot be brought back. Start a new one.")
        was, made = vars(self).copy(), len(self._past)
        with self._watched():
            try:
                yield
            except Exception as error:
                vars(self).update(was, _is_half_made=True)
                del self._past[made:]
                with suppress(RuleError):
                    self._arena, self._is_half_made = self._replayed(), False
                if not isinstance(error, RuleError):
                    raise
                cure = "The move was not made. Once the rule is mended, reload the page."
                raise RuleError(f"{error} {cure}") from error

    def _replayed(self) -> Arena:
        arena = Arena(self.rules, is_capped=False)  # a person is not held to the cap on moves
        key = stream_key(self.seed, "board")
        arena.deal(0, key, 0, self._layouts)
        if not arena.is_plain and self.rules.first_click != "given":
            # A trial click loads the engine's compiled code, which the player's would wait for.
            arena.move(0, 0)
            arena.deal(0, key, 0, self._layouts)
        for _, action in self._past:
            arena.move(0, action)
        return arena

    def _watched(self) -> AbstractContextManager[None]:
        """Ends an endless loop in a user's class. The sandbox has a limit of its own."""
        mechanic = self.rules.mechanic
        return (
            stopping_endless_calls(user_parts(mechanic)) if needs_trust(mechanic) else nullcontext()
        )
