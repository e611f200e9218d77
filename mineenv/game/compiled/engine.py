"""The compiled engine: every board of a batch moves in one call."""

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.compiled.moves import play_plans
from mineenv.game.engine import Engine


class CompiledEngine(Engine):
    def begin(self, slots: np.ndarray) -> None:
        """Its arrays are all that it needs."""

    def play(self, slots: np.ndarray, plans: np.ndarray, by_player: bool) -> None:
        play_plans(self.tables, self.boards, slots, plans, by_player)

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        self.boards.visible[slots, cells] = FLAG if flagged else HIDDEN
