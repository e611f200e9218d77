"""PAFG with an adaptation's hooks in its stages."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm.hooks import Hooks
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.pafg import Pafg

SECONDS_A_GAME = 20.0  # of fuel for hooks; more on boards past 500 cells


def seconds_a_game(rules: mineenv.Rules) -> float:
    return SECONDS_A_GAME * max(1, rules.cells / 500)


class Hooked(Pafg):
    revision = 1
    hooks: Hooks

    def reset_batch(self, rules: mineenv.Rules, streams: mineenv.Streams) -> None:
        super().reset_batch(rules, streams)
        self.uses_flags = "choose_flags" in self.hooks.defined
        self._seconds = np.zeros(len(streams))

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        self._observations, self._games = observations, games
        plans = super().act_batch(observations, games)
        self._refuse_contradiction(games)
        if self.uses_flags and plans.ndim == 2:  # the opening move comes alone, and first
            self._flag_first(observations, games, plans)
        return plans

    def first(self) -> int:
        return super().first() if self.hooks.opening is None else self.hooks.opening

    def clue_counts(self, rules: mineenv.Rules) -> Mapping[int, Iterable[int]] | None:
        return super().clue_counts(rules) if self.hooks.counts is None else self.hooks.counts

    def advanced(self, stuck: np.ndarray) -> np.ndarray:
        """A hook costs far more than the solver's own stages, so it is the last resort."""
        stuck = super().advanced(stuck)
        for hook, apply, how in (
            ("known_cells", self._assume_known_cells, "the rule itself proves"),
            ("read_view", self._read_view, "the clues, read together, prove"),
        ):
            if hook in self.hooks.defined and len(stuck):
                self.reason = f"Advanced: {how} this cell safe."
                views = self._observations[np.searchsorted(self._games, stuck)]
                still = [apply(game, view) for game, view in zip(stuck, views, strict=True)]
                stuck = super().advanced(np.concatenate(still))
        return stuck

    def _assume_known_cells(self, game: int, view: np.ndarray) -> np.ndarray:
        mines = self.solver.proved([game])[1][0]
        return self.solver.assume(game, *self.ask(game, self.hooks.known_cells, view, mines))

    def _read_view(self, game: int, view: np.ndarray) -> np.ndarray:
        mines = self.solver.proved([game])[1][0]
        return self.solver.restrict(game, self.ask(game, self.hooks.read_view, view, mines))

    def guess(self, observations: np.ndarray, stuck: np.ndarray) -> np.ndarray:
        self._refuse_contradiction(stuck)
        self._reads_clues |= "read_view" in self.hooks.defined
        cells = super().guess(observations, stuck)
        if self.uses_flags:
            self._avoid_flags(observations, stuck, cells)
        if "choose_guess" in self.hooks.defined:
            for row, risks in enumerate(self.solver.probabilities(stuck)):
                if cells[row] < 0:
                    continue
                cell = self.ask(stuck[row], self.hooks.choose_guess, observations[row], risks)
                cells[row] = cells[row] if cell is None else cell
                chance = f"{risks.item(cells[row]):.1%} chance of a mine"
                self.reason = f"Guess: the adaptation's choice, with a {chance}."
        return cells

    def _avoid_flags(self, views: np.ndarray, stuck: np.ndarray, cells: np.ndarray) -> None:
        """A flag proves nothing to the solver, but a click on one does nothing."""
        for row, view in enumerate(views):
            if cells[row] < 0 or view.item(cells[row]) != mineenv.HIDDEN:
                risks = self.solver.probabilities(stuck[row : row + 1])[0]
                risks[view != mineenv.HIDDEN] = 1
                cells[row] = risks.argmin() if risks.min() < 1 else -1
                self.reason = (
                    f"Guess: the safest cell with no flag, at a risk of {risks.min():.1%}."
                )

    def _flag_first(self, views: np.ndarray, games: np.ndarray, plans: np.ndarray) -> None:
        """Where the adaptation wants other flags, setting them takes the place of the plan."""
        for row, mines in enumerate(self.solver.proved(games)[1]):
            toggled = self.ask(games[row], self.hooks.choose_flags, views[row], mines)
            # Where mines move a plan has one move, so the hook sees the board after each flag.
            if toggled := toggled[: plans.shape[1]]:
                cells, cols = self.rules.cells, self.rules.cols
                plans[row] = -1
                plans[row, : len(toggled)] = [cells + r * cols + c for r, c in toggled]
                self.moves_are_proved, self.reason = False, "Flag: the adaptation's choice."

    def ask(self, game: int, hook: Callable[..., Any], view: np.ndarray, *more: Any) -> Any:
        """Calls a hook, and charges its time to the game."""
        began, allowed = self.hooks.runner.seconds, seconds_a_game(self.rules)
        answer = hook(view, *more)
        self._seconds[game] += self.hooks.runner.seconds - began
        if self._seconds[game] > allowed:
            raise HookError("over_limit", f"The hooks needed more than {allowed:g} s in one game.")
        return answer

    def _refuse_contradiction(self, games: np.ndarray) -> None:
        # Where a rule may leave counts wrong, a contradiction need not be the hooks' fault.
        if self.rules.mechanic.traits.counts_are_true and self.solver.contradicted[games].any():
            raise HookError("contradictory", "No layout fits the clues as the hooks read them.")
