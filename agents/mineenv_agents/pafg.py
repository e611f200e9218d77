"""PAFG: the Primary, Advanced, First and Guess stages of Liu et al. (2022)."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

import mineenv
from mineenv_agents.reasons import chance_of_mine


class Pafg(mineenv.BatchAgent):
    """The fixed symbolic solver of Liu et al. (2022): deduces all it can, then guesses safest.

    It follows any neighbourhood, but uses clues only when they are plain counts.
    `read_zeros=false` ignores open zeros, as the baseline published with RuleSweeper does.
    """

    revision = 1
    role = "fixed"
    introduction = (
        "A fixed solver, with no learning and no language model. It opens every cell that it "
        "can prove safe, and otherwise the one least likely to be a mine (Liu et al., 2022)."
    )
    solver: mineenv.Solver
    #: Whether the last moves that it chose were all proved safe: no opening move, and no guess.
    moves_are_proved = False
    guesses = True
    _reads_clues = True

    def __init__(
        self, opening: Literal["inset", "corner", "centre"] = "inset", read_zeros: bool = True
    ) -> None:
        self.opening, self.read_zeros = opening, read_zeros
        self._capacity = 0

    def announce(self, rules: mineenv.Rules, games: int) -> str:
        if rules.mechanic.goal.needs_flags and not rules.mechanic.turbo:
            return "This goal needs flags, and this agent places none."
        return ""

    @classmethod
    def ignores(cls, rules: mineenv.Rules) -> list[str]:
        unused = {
            "the clues": not rules.plain_counts,
            "how mines move": rules.mechanic.traits.mines_move,
            "the goal": not (rules.mechanic.traits.ends_when_clear or rules.mechanic.puzzle),
        }
        named = [part for part, is_unused in unused.items() if is_unused]
        # Any part that a user wrote may give away more than its clues do.
        return named or (["what a user's rule gives away"] if rules.mechanic.source() else [])

    def reset_batch(self, rules: mineenv.Rules, streams: mineenv.Streams) -> None:
        if len(streams) > self._capacity or rules is not self.solver.rules:
            self._capacity = len(streams)
            counts = self.clue_counts(rules)
            self.solver = mineenv.Solver(rules, self._capacity, counts=counts)
            self._reads_clues = counts is None or bool(counts)
        super().reset_batch(rules, streams)
        self.solver.forget(np.arange(len(streams)))
        self.approximations = self.solver.approximations[: len(streams)]
        self._has_moved = False

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        is_first, self._has_moved = not self._has_moved, True
        if is_first and (observations == mineenv.HIDDEN).all():
            self.moves_are_proved = False
            self.reason = "First: the opening move."
            return np.full(len(games), self.first())
        stuck = self.primary(observations, games)
        stuck = self.advanced(stuck)
        self.moves_are_proved = not len(stuck)
        plans = self.solver.safe_cells(games)
        traits = self.rules.mechanic.traits
        if len(stuck) and not (traits.counts_are_true and traits.ends_when_clear):
            stuck = self._guess_blind(observations, games, stuck, plans)
        if len(stuck):
            rows = np.searchsorted(games, stuck)
            plans[rows, 0] = self.guess(observations[rows], stuck)
        return plans

    def _guess_blind(
        self, observations: np.ndarray, games: np.ndarray, stuck: np.ndarray, plans: np.ndarray
    ) -> np.ndarray:
        """Plans for the games in which the solver has no cell to offer, and returns the others.

        Either a rule has left clues that fit no layout, or only mines are left and the goal is
        still not met. Only the second is a reason to resign.
        """
        rows = np.searchsorted(games, stuck)
        hidden = observations[rows] == mineenv.HIDDEN
        unproved = hidden & ~self.solver.proved(stuck)[1]
        has_unproved = unproved.any(axis=(1, 2))
        is_misled = self.solver.contradicted[stuck]
        if self.rules.mechanic.traits.ends_when_clear:
            is_misled |= ~has_unproved  # the game goes on, so some cell is safe
        if self.guesses and is_misled.any():
            allowed = np.where(has_unproved[:, None, None], unproved, hidden)[is_misled]
            plans[rows[is_misled], 0] = self.streams.choose(stuck[is_misled], allowed)
            self.reason = "Guess: no layout fits the clues, so this cell is chosen at random."
        elif not has_unproved.all():
            self.reason = "No safe cell is left to open."
        return stuck[has_unproved & ~is_misled]

    def first(self) -> int:
        rows, cols = self.rules.rows, self.rules.cols
        row, col = {
            "inset": (min(2, rows - 1), min(2, cols - 1)),
            "corner": (0, 0),
            "centre": (rows // 2, cols // 2),
        }[self.opening]
        return row * cols + col

    def primary(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        """The two trivial rules, to a fixed point. Returns the games that have no safe cell."""
        self.reason = "Primary: one clue, with what is proved so far, makes this cell safe."
        return self.solver.observe(observations, games)

    def advanced(self, stuck: np.ndarray) -> np.ndarray:
        for stage, how in (
            (self.solver.pairs, "comparing clues, two at a time, proves"),
            (self.solver.eliminate, "elimination on the clues' equations proves"),
            (self.solver.count, "counting the layouts that fit proves"),
        ):
            if len(stuck):
                self.reason = f"Advanced: {how} this cell safe."
                stuck = stage(stuck)
        return stuck

    def guess(self, observations: np.ndarray, stuck: np.ndarray) -> np.ndarray:
        cells, risks = self.solver.safest(stuck)
        self.reason = f"Guess: the safest cell, with {chance_of_mine(risks[0])}."
        if not self._reads_clues:
            self.reason = "Guess: this agent cannot read these clues, so it chooses blindly."
        return cells

    def clue_counts(self, rules: mineenv.Rules) -> Mapping[int, Iterable[int]] | None:
        """The counts that each number shown allows. A number left out says nothing."""
        if not rules.plain_counts:
            return {}
        return {n: [n] for n in range(0 if self.read_zeros else 1, rules.max_count + 1)}
