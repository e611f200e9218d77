"""The option `judge`: the chance of a mine in the cell that a step opened, and in the safest."""

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import NO_MOVE, PLAYING
from mineenv.game.pickling import OwnsArrays
from mineenv.solver.explain.judge import Judge, Verdict
from mineenv.solver.explain.limits import limits_of
from mineenv.support.errors import InputError


class Risks(OwnsArrays):
    """For each slot's last move. Both are 0 where nothing was opened, as after a reset or a flag.

    NaN would be the natural blank, but Gymnasium's checker takes it for a difference between runs.
    """

    def __init__(self, arena: Arena) -> None:
        rules = arena.rules
        if why_not := limits_of(rules).no_grades:
            raise InputError(
                f"Moves under {rules.mechanic.name} cannot be judged: {why_not}. "
                "Leave out judge=True."
            )
        self._arena, self._judge = arena, Judge(rules, arena.size)
        self.chosen, self.lowest = np.zeros(arena.size), np.zeros(arena.size)

    def forget(self, slots: np.ndarray, fixed_mines: bool) -> None:
        self._judge.forget(slots, fixed_mines)
        self.chosen[slots] = self.lowest[slots] = 0

    def weigh(self, actions: np.ndarray) -> None:
        """Call it before the moves are made, with an action or NO_MOVE for each slot."""
        arena = self._arena
        status = arena.status(np.arange(arena.size))
        slots = np.flatnonzero((actions != NO_MOVE) & (status.outcome == PLAYING))
        self.chosen[:] = self.lowest[:] = 0
        if len(slots):
            protected = (status.dealt[slots] == 0) & (arena.rules.first_click != "any")
            found = self._judge.judge_many(arena.observe(slots), slots, actions[slots], protected)
            opens = ~np.isin(found.verdicts, (Verdict.FLAG.value, Verdict.DEAD_CLICK.value))
            self.chosen[slots[opens]] = found.risks[opens]
            self.lowest[slots[opens]] = found.lowest_risks[opens]
