"""How hard a position is: the lowest level of the ladder that proves any cell safe."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.rules import Rules
from mineenv.solver.explain.limits import needs_model
from mineenv.solver.solver import Solver


class LevelFinder:
    """Follows `games` games. Each game's views must come in order, though some may be left out."""

    def __init__(self, rules: Rules, games: int) -> None:
        # A mine that a deep rule has proved would make later positions look easy. So only the
        # trivial rules remember, and the others start from the view each time.
        self._trivial, self._deeper = Solver(rules, games), Solver(rules, games)
        deeper = self._deeper
        self._stages: list[Callable[[np.ndarray], np.ndarray]] = [
            partial(deeper.pairs, gradient=False),
            deeper.pairs,
            deeper.multistep,
        ]
        if needs_model(rules):
            self._stages.append(deeper.count)

    def levels(self, views: np.ndarray, games: np.ndarray) -> np.ndarray:
        """Places in LEVELS, for views that are known to hold a safe cell. `games` must ascend."""
        levels = np.zeros(len(games), np.int8)
        views = np.where(views == FLAG, np.int8(HIDDEN), views)  # a flag may cover the safe cell
        stuck = self._trivial.observe(views, games)
        if len(stuck):
            rows = np.searchsorted(games, stuck)
            levels[rows] += 1
            self._deeper.forget(stuck)
            self._deeper.observe(views[rows], stuck)
            for stage in self._stages:
                stuck = stage(stuck)
                levels[np.searchsorted(games, stuck)] += 1
        return levels
