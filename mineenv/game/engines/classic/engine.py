"""The compiled engine: every board of a batch moves in one call."""

from typing import Any, ClassVar

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN
from mineenv.game.engines.classic.moves import play_plans
from mineenv.game.engines.engine import Engine
from mineenv.jit.cache import compiled_for

_INT64 = np.dtype(np.int64)


class CompiledEngine(Engine):
    # Working out the types of the arguments takes Numba longer than a move. They never differ
    # for a single move, so the compiled function is kept, and called without that step.
    _play_single: ClassVar[Any] = None

    def begin(self, slots: np.ndarray) -> None:
        """Its arrays are all that it needs."""

    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        arguments = self.tables, self.boards, slots, plans, by_player
        if plans.size != 1 or slots.dtype is not _INT64 or plans.dtype is not _INT64:
            play_plans(*arguments)
            return
        if CompiledEngine._play_single is None:
            CompiledEngine._play_single = compiled_for(play_plans, arguments)
        CompiledEngine._play_single(*arguments)

    def settle(self, slots: np.ndarray) -> None:
        """Its mechanics have nothing left to do."""

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        self.boards.visible[slots, cells] = FLAG if flagged else HIDDEN
