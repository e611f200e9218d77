"""PAFG with an adaptation's hooks in its stages."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm.hooks import Hooks
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.pafg import Pafg

SECONDS_A_GAME = 20.0  # of hooks; more on boards past 500 cells


class Hooked(Pafg):
    revision = 1
    hooks: Hooks

    def reset_batch(self, rules: mineenv.Rules, streams: mineenv.Streams) -> None:
        super().reset_batch(rules, streams)
        self._seconds = np.zeros(len(streams))

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        self._observations, self._games = observations, games
        plans = super().act_batch(observations, games)
        self._refuse_contradiction(games)
        return plans

    def first(self) -> int:
        return super().first() if self.hooks.opening is None else self.hooks.opening

    def clue_counts(self, rules: mineenv.Rules) -> Mapping[int, Iterable[int]] | None:
        return super().clue_counts(rules) if self.hooks.counts is None else self.hooks.counts

    def advanced(self, stuck: np.ndarray) -> np.ndarray:
        """A hook costs far more than the solver's own stages, so it is the last resort."""
        stuck = super().advanced(stuck)
        if "read_view" not in self.hooks.defined or not len(stuck):
            return stuck
        self.reason = "Advanced: the clues, read together, prove this cell safe."
        views = self._observations[np.searchsorted(self._games, stuck)]
        still = [
            self.solver.restrict(game, self._timed(game, self.hooks.read_view, view, mines))
            for game, view, mines in zip(stuck, views, self.solver.proved(stuck)[1], strict=True)
        ]
        return super().advanced(np.concatenate(still))

    def guess(self, observations: np.ndarray, stuck: np.ndarray) -> np.ndarray:
        self._refuse_contradiction(stuck)
        cells = super().guess(observations, stuck)
        if "choose_guess" in self.hooks.defined:
            for row, risks in enumerate(self.solver.probabilities(stuck)):
                cell = self._timed(stuck[row], self.hooks.choose_guess, observations[row], risks)
                cells[row] = cells[row] if cell is None else cell
                chance = f"{risks.item(cells[row]):.1%} chance of a mine"
                self.reason = f"Guess: the adaptation's choice, with a {chance}."
        return cells

    def _timed(self, game: int, hook: Callable[..., Any], *arguments: Any) -> Any:
        began, allowed = self.hooks.seconds, SECONDS_A_GAME * max(1, self.rules.cells / 500)
        answer = hook(*arguments)
        self._seconds[game] += self.hooks.seconds - began
        if self._seconds[game] > allowed:
            raise HookError("over_limit", f"The hooks needed more than {allowed:g} s in one game.")
        return answer

    def _refuse_contradiction(self, games: np.ndarray) -> None:
        # Where a rule may leave counts wrong, a contradiction need not be the hooks' fault.
        if self.rules.mechanic.traits.counts_are_true and self.solver.contradicted[games].any():
            raise HookError("contradictory", "No layout fits the clues as the hooks read them.")
