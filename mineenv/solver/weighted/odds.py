"""The odds of a mine under any rules, for a batch of games."""

from functools import cached_property
from typing import Any

import numpy as np

from mineenv.game.codes import HIDDEN
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of
from mineenv.solver.clues import batch_of_views, game_slots
from mineenv.solver.model.probe import model_of
from mineenv.solver.model.tables import CLICKED, COMPARED, FLAG_MINES, NEAREST, OPEN, PASS_TURNS
from mineenv.solver.weighted.evidence import (
    MINE,
    SAFE,
    UNKNOWN,
    Implications,
    new_evidence,
    read_views,
)
from mineenv.solver.weighted.factors import new_factor
from mineenv.solver.weighted.order import Order, new_order
from mineenv.solver.weighted.solve import Limits, propagate, weigh
from mineenv.solver.weighted.sweep import Sweep, new_sweep
from mineenv.support.errors import InputError, whole_number

BUDGET = 2000
_BEAM_SHARE = 10  # a sweep that is past its budget goes on with a tenth of it
_GOALS = {OPEN: "open", FLAG_MINES: "flag", PASS_TURNS: "pass"}


class Odds(OwnsArrays):
    """Follows `games` games, numbered from 0, under rules that it learns by probing them.

    It sees only what a player sees. Where mines move, each view is read alone, but for the proved
    mines that flags have pinned.

    Args:
        budget: the most states that a sweep may hold at one cell. Past it, odds are approximate.
        one_clue: apply one clue at a time and no more. Undecided cells then share one chance.

    Attributes:
        exact: whether its model holds all that a view says of the mines.
        ignores: what the model leaves out, in sentences.
        goal: what wins: to "open" cells, to "flag" the mines, or to "pass" turns.
        mines_move, flags_pin: whether mines were seen to move, and whether a flag holds one still.
        mines_mask: whether one mine beside a clue keeps it from telling of any other cell.
        clues_change: whether a clue tells more with each cell that opens, so every view counts.
        reads_clicks: whether knowing the cell that was clicked says more than the view does.
    """

    def __init__(
        self, rules: Rules, games: int = 1, *, budget: int = BUDGET, one_clue: bool = False
    ) -> None:
        self.rules, self._one_clue = rules, one_clue
        self._size = whole_number("games", games, 1)
        self._budget = whole_number("budget", budget, 1, 1 << 16)
        model = model_of(rules)
        self.exact, self.ignores, self.goal = model.is_exact, model.ignores, _GOALS[model.goal]
        self.mines_move, self.flags_pin = bool(model.mines_move), bool(model.flags_pin)
        self._rays = () if model.mines_move else model.mine_if_hidden
        self.reads_clicks = bool(self._rays) or (
            model.zero_floods == CLICKED and not rules.plain_counts
        )
        nearest = model.clues.shows[rules.rows // 2 * rules.cols + rules.cols // 2, :2]
        self.mines_mask = bool(model.clues.kind == NEAREST and nearest[0] == nearest[-1])
        self.clues_change = model.clues.kind == COMPARED
        self._decoder = model.decoder
        self._grid, self._clues = tables_of(rules).grid, model.clues
        starts_at_zero = rules.first_click in ("zero", "given")
        self._implied = Implications(
            int(model.zero_floods), starts_at_zero, self.mines_move, self.flags_pin
        )
        beam = -(-self._budget // _BEAM_SHARE)
        self._limits = Limits(rules.mines, bool(model.total_holds), beam)
        readings = rules.max_count + 1 if model.clues.kind == COMPARED else 0
        self._evidence = new_evidence(self._size, rules.cells, readings)
        self._factor = new_factor(rules.cells)
        self.forget(np.arange(self._size))

    def forget(self, games: Any) -> None:
        """Starts these games afresh."""
        slots, evidence = game_slots(games, self._size), self._evidence
        evidence.games[slots] = np.zeros((), evidence.games.dtype)
        evidence.cells[slots] = np.zeros((), evidence.cells.dtype)
        evidence.cells["seen"][slots] = HIDDEN

    def observe(self, observations: np.ndarray, games: Any, clicked: Any = None) -> np.ndarray:
        """Reads one view for each game. Returns the games in which no hidden cell is proved safe.

        `clicked` may give, for each game, a cell that was clicked since its last view, or -1.
        """
        slots = game_slots(games, self._size)
        views = batch_of_views(self.rules, observations, len(slots))
        clicks = np.full(len(slots), -1) if clicked is None else np.array(clicked, np.int64)
        if clicks.shape != slots.shape or not ((clicks >= -1) & (clicks < self.rules.cells)).all():
            raise InputError(
                f"Give one clicked cell for each game, from 0 to {self.rules.cells - 1}, or -1."
            )
        if self._decoder is not None:
            views = self._decoder.decode(views)
        read_views(self._grid, self._implied, self._evidence, slots, views, clicks)
        if self._rays:
            self._follow_rays(slots, views, clicks)
        is_stuck = np.empty(len(slots), np.bool_)
        propagate(self._grid, self._clues, self._evidence, slots, self._factor, is_stuck)
        return slots[is_stuck] if self._one_clue else self._weigh(slots[is_stuck])

    def proved(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """The cells known to be safe and to be mines, open ones too: bool (games, rows, cols).

        While some hidden cell is safe, it may leave others unproved until `probabilities` is asked.
        """
        status = self._evidence.cells["status"][game_slots(games, self._size)]
        status = status.reshape(-1, self.rules.rows, self.rules.cols)
        return status == SAFE, status == MINE

    def probabilities(self, games: Any) -> np.ndarray:
        """Each cell's chance of a mine, (games, rows, cols). Only a proof gives 0 or 1.

        In a game that is `contradicted` they are a best effort, with some clues in doubt.
        """
        slots = game_slots(games, self._size)
        if self._one_clue:
            status = self._evidence.cells["status"][slots]
            unknown, mines = status == UNKNOWN, status == MINE
            density = (self.rules.mines - mines.sum(1)) / np.maximum(unknown.sum(1), 1)
            self._evidence.risks[slots] = np.where(
                unknown, density.clip(0.01, 0.99)[:, None], mines
            )
        else:
            self._weigh(slots[~self._evidence.games["has_risks"][slots]])
        return self._evidence.risks[slots].reshape(-1, self.rules.rows, self.rules.cols)

    @property
    def approximations(self) -> np.ndarray:
        """For each game, how many of its odds were approximate. It stays up to date."""
        return self._evidence.games["approximations"]

    @property
    def contradicted(self) -> np.ndarray:
        """For each game, whether the clues, as read, were found to fit no layout."""
        return self._evidence.games["contradicted"].copy()

    @cached_property
    def _order(self) -> Order:
        return new_order(self.rules.cells)

    @cached_property
    def _sweep(self) -> Sweep:
        return new_sweep(self.rules.cells, self._budget)

    def _weigh(self, slots: np.ndarray) -> np.ndarray:
        is_stuck = np.empty(len(slots), np.bool_)
        if len(slots):
            scratch = self._factor, self._order, self._sweep
            chances = np.zeros((self.rules.cells + 1, 2))
            game = self._grid, self._clues, self._evidence, slots
            weigh(*game, *scratch, self._limits, chances, is_stuck)
        return slots[is_stuck]

    def _follow_rays(self, slots: np.ndarray, views: np.ndarray, clicks: np.ndarray) -> None:
        """Marks the mines at which a reveal is known to have stopped."""
        rows, cols, cells = self.rules.rows, self.rules.cols, self._evidence.cells
        for slot, view, click in zip(slots.tolist(), views, clicks.tolist(), strict=True):
            if click < 0 or view[click] < 0:
                continue
            is_new = cells["opened"][slot] == self._evidence.games["views"][slot]
            for down, right in self._rays:
                row, col = divmod(click, cols)
                # A reveal may also stop at a cell that was open already, or had a flag.
                while 0 <= row < rows and 0 <= col < cols and is_new[row * cols + col]:
                    row, col = row + down, col + right
                if 0 <= row < rows and 0 <= col < cols:
                    cell = cells[slot, row * cols + col]
                    if cell["status"] == UNKNOWN and not cell["was_flagged"]:
                        cell["status"] = MINE
