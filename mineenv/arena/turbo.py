"""Turbo: after each move, the trivial rules open and flag all that they prove.

Its moves follow from the player's, so they are neither counted as clicks nor kept.
"""

import numpy as np

from mineenv.arena.proofs.one_clue import propagate, read_view
from mineenv.arena.proofs.state import UNKNOWN, Prover, new_prover
from mineenv.game.codes import FLAG, HIDDEN, NO_MOVE, PLAYING, WARNING
from mineenv.game.engines.engine import Engine
from mineenv.game.mechanic.mechanic import is_built_in
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules
from mineenv.jit.decorators import jit_entry
from mineenv.solver.solver import Solver


class _TableSolver(OwnsArrays):
    """What Turbo uses of `Solver`, for a clue that says nothing of the count."""

    def __init__(self, rules: Rules, size: int) -> None:
        self._prover = new_prover(rules)
        self._values = np.empty((size, rules.cells), np.int8)
        self._to_open = np.empty((size, rules.cells), bool)

    def forget(self, slots: np.ndarray) -> None:
        self._values[slots] = UNKNOWN

    def observe(self, views: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Returns the slots in which nothing can be opened."""
        _prove_each(self._prover, views, slots, self._values)
        self._to_open[slots] = (self._values[slots] == 0) & (views == HIDDEN)
        return slots[~self._to_open[slots].any(axis=1)]

    def _plans(self, slots: np.ndarray) -> np.ndarray:
        to_open = self._to_open[slots]
        first = np.argsort(~to_open, axis=1, kind="stable")[:, : to_open.sum(axis=1).max()]
        return np.where(np.take_along_axis(to_open, first, axis=1), first, NO_MOVE)

    def proved(self, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._values[slots] == 0, self._values[slots] == 1


@jit_entry
def _prove_each(prover: Prover, views: np.ndarray, slots: np.ndarray, values: np.ndarray) -> None:
    for row in range(len(slots)):
        read_view(prover, views[row])
        fits = propagate(prover, False)
        for cell in range(views.shape[1]):
            values[slots[row], cell] = prover.value[cell] if fits else UNKNOWN


def _solver_for(rules: Rules, size: int) -> Solver | _TableSolver:
    """A clue that lists what each count may show is read by those, even if it has a table."""
    clues = rules.mechanic.clues
    reads_counts = clues.is_function_of_count or clues.clues_for_count(0)
    return Solver(rules, size) if reads_counts else _TableSolver(rules, size)


class Turbo(OwnsArrays):
    """Stands in front of an engine, and has its `begin` and `play`."""

    def __init__(self, engine: Engine, size: int) -> None:
        rules = engine.rules
        self._engine, self._solver = engine, _solver_for(rules, size)
        self._flagged = np.zeros((size, rules.cells), bool)
        # What a user's rule opens may depend on the order of clicks, so each is read back.
        self._clicks_at_once = None if is_built_in(rules.mechanic, "reveal") else 1

    def begin(self, slots: np.ndarray) -> None:
        self._solver.forget(slots)
        self._flagged[slots] = False
        self._engine.begin(slots)

    def play(self, slots: np.ndarray, plans: np.ndarray, by_player: bool) -> None:
        engine, cells = self._engine, self._engine.rules.cells
        going = np.ones(len(slots), bool)
        for turn, actions in enumerate(plans.T):
            going &= actions >= 0
            if not going.any():
                break
            shown = engine.boards.visible[slots, actions % cells]
            due = going & ((turn == 0) | (actions >= cells) | (shown < 0))
            engine.play(slots[due], actions[due].reshape(-1, 1), by_player, settle=False)
            self._open_proved_cells(self._playing(slots[due]))
            self._flag_proved_mines(self._playing(slots[due]))
            engine.settle(slots[due])

    def _open_proved_cells(self, slots: np.ndarray) -> None:
        engine, solver = self._engine, self._solver
        # Each round opens a cell. Only a rule that hides cells again could need more rounds.
        for _ in range(engine.rules.cells + 1):
            if not len(slots):
                return
            views = engine.boards.visible[slots]
            views[(views == FLAG) | (views == WARNING)] = HIDDEN
            if len(solver.observe(views, slots)) == len(slots):
                return
            # No behaviour acts until the move is settled, so whole plans are safe under any.
            plans = np.ascontiguousarray(solver._plans(slots)[:, : self._clicks_at_once])
            rows, turns = np.nonzero(plans >= 0)
            engine.set_flags(slots[rows], plans[rows, turns], False)  # lifts a wrong flag
            engine.play(slots, plans, False, settle=False)
            # A rule may leave a clicked cell hidden, and would then be asked for ever.
            has_opened = engine.boards.visible[slots, plans[:, 0]] != HIDDEN
            has_opened &= engine.boards.visible[slots, plans[:, 0]] != WARNING
            slots = self._playing(slots[(plans[:, 0] >= 0) & has_opened])

    def _flag_proved_mines(self, slots: np.ndarray) -> None:
        """Each mine is flagged once, so that a player's move to lift the flag is not undone."""
        views = self._engine.boards.visible[slots]
        mines = self._solver.proved(slots)[1].reshape(views.shape)
        is_new = mines & ~self._flagged[slots] & ((views == HIDDEN) | (views == WARNING))
        rows, cells = np.divmod(np.flatnonzero(is_new), views.shape[1])
        self._engine.set_flags(slots[rows], cells, True)
        self._flagged[slots] = mines

    def _playing(self, slots: np.ndarray) -> np.ndarray:
        return slots[self._engine.boards.game_state["outcome"][slots] == PLAYING]
