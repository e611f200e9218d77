"""Runs the compiled stages of weighted counting under one model, on a batch of games."""

from functools import cached_property, partial

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, LATTICE, SINGLE, VANILLA
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of
from mineenv.solver.model.certain import has_known_moves
from mineenv.solver.model.tables import COMPARED, RuleModel
from mineenv.solver.weighted.by_sat import decide_by_sat
from mineenv.solver.weighted.evidence import (
    UNKNOWN,
    Evidence,
    Implications,
    new_evidence,
    read_views,
)
from mineenv.solver.weighted.factors import Factor, new_factor
from mineenv.solver.weighted.floods import SHAPE_NODES, read_shape
from mineenv.solver.weighted.order import Order, new_order
from mineenv.solver.weighted.propagate import propagate
from mineenv.solver.weighted.sweep import Sweep, new_sweep
from mineenv.solver.weighted.weigh import Limits, weigh

BUDGET = 2000
_SCRATCH = ("_factor", "_order", "_sweep")  # large, and made again on demand
_BEAM_SHARE = 10  # a sweep that is past its budget goes on with a tenth of it


def budget_to_explain(rules: Rules) -> int:
    """A puzzle is one position, and its clues may lie all over the board."""
    return 12 * BUDGET if rules.mechanic.puzzle else BUDGET


class WeightedCounter(OwnsArrays):
    """It checks no input. Each stage returns the games in which no hidden cell is safe.

    Args:
        floods: whether to read floods, which is sound only if it sees every flag.
        start: whether to take the start for a zero, where the rules promise that.
    """

    def __init__(
        self,
        rules: Rules,
        model: RuleModel,
        games: int,
        budget: int = BUDGET,
        *,
        floods: bool = True,
        start: bool = True,
    ) -> None:
        tables, mechanic, clues = tables_of(rules), rules.mechanic, model.clues
        self.clues, self._grid, self._budget = clues, tables.grid, budget
        # A puzzle is a position whose earlier moves are not known.
        is_whole_game = not mechanic.puzzle
        flood = model.flood if floods and is_whole_game else SINGLE
        flood = SINGLE if clues.tell_zero and flood != LATTICE else flood
        # A layout of the user's may have its given start on a number. A no-guess board never does.
        starts_at_zero = rules.first_click == "zero" or bool(mechanic.no_guess)
        self._implied = Implications(
            flood,
            has_known_moves(rules),
            starts_at_zero and start and is_whole_game,
            not mechanic.turbo,
            bool(model.mines_move),
            bool(model.flags_pin),
            tables.color,
        )
        self.reads_clicks = flood not in (SINGLE, VANILLA) and not clues.tell_zero
        self._limits = Limits(rules.mines, bool(model.total_holds), -(-budget // _BEAM_SHARE))
        readings = rules.max_count + 1 if clues.kind == COMPARED else 0
        shape_nodes = 0 if flood == SINGLE or clues.tell_zero else SHAPE_NODES
        self.evidence = new_evidence(games, rules.cells, readings, shape_nodes)
        self._changed = np.zeros(rules.cells, np.int64)
        self._chances = np.zeros((rules.cells + 1, 2))

    def forget(self, slots: np.ndarray) -> None:
        evidence = self.evidence
        evidence.game[slots], evidence.seen[slots] = np.zeros((), evidence.game.dtype), HIDDEN
        for each in (evidence.status, evidence.unsettled, evidence.flood, evidence.opened):
            each[slots] = 0

    def read(self, slots: np.ndarray, views: np.ndarray, clicks: np.ndarray) -> None:
        """`clicks` is corrected in place: see `read_views`."""
        has_shape, implied = np.empty(len(slots), np.bool_), self._implied
        seen = slots, views, clicks, self._changed
        missed = self.evidence.game["missed_a_flood"]
        had_missed = missed[slots]
        read_views(self._grid, self.clues, implied, self.evidence, *seen, has_shape)
        if implied.flood == VANILLA and not implied.one_click_a_move:
            # Turbo's flags come with the flood. One that is on a proved mine has hidden nothing.
            self.propagate(fresh := slots[missed[slots] & ~had_missed])
            is_flag = self.evidence.seen[fresh] == FLAG
            missed[fresh] = (is_flag & (self.evidence.status[fresh] == UNKNOWN)).any(axis=1)
        for row in np.flatnonzero(has_shape).tolist():
            one, known = slots[row : row + 1], self._row(slots[row])
            self.propagate(one)
            read_shape(self._grid, implied, known, int(clicks[row]), partial(self.propagate, one))

    def propagate(self, slots: np.ndarray) -> np.ndarray:
        is_stuck = np.empty(len(slots), np.bool_)
        propagate(self._grid, self.clues, self.evidence, slots, self._factor, is_stuck)
        return slots[is_stuck]

    def weigh(self, slots: np.ndarray, with_total: bool = True) -> np.ndarray:
        """The games must have been propagated."""
        is_stuck = np.empty(len(slots), np.bool_)
        if len(slots):
            limits = self._limits if with_total else self._limits._replace(total_holds=False)
            scratch = self._factor, self._order, self._sweep, limits, self._chances
            weigh(self._grid, self.clues, self.evidence, slots, *scratch, is_stuck)
        return slots[is_stuck]

    def search(self, slots: np.ndarray) -> np.ndarray:
        """As `weigh`, and then by SAT where that was approximate and left no cell safe."""
        games = self.evidence.game
        before = games["approximations"].copy()
        stuck = self.weigh(slots)
        # Rough odds that have proved a cell safe need not be used, so they do not count.
        rough = np.setdiff1d(slots[games["approximations"][slots] > before[slots]], stuck)
        games["approximations"][rough], games["has_risks"][rough] = before[rough], False
        is_stuck = np.ones(len(stuck), bool)
        for row in np.flatnonzero(games["approximations"][stuck] > before[stuck]).tolist():
            one, known = stuck[row : row + 1], self._row(stuck[row])
            if decide_by_sat(self._grid, self.clues, known, self._factor.pool, self._limits.mines):
                games["approximations"][one], games["has_risks"][one] = before[one], False
                is_stuck[row] = len(self.weigh(self.propagate(one))) > 0
        return stuck[is_stuck]

    def _row(self, slot: int) -> Evidence:
        return Evidence(*(each[slot] for each in self.evidence))

    @cached_property
    def _factor(self) -> Factor:
        nodes = max(len(self.clues.table.nodes), self.evidence.shapes.shape[1])
        return new_factor(len(self._changed), nodes)

    @cached_property
    def _order(self) -> Order:
        return new_order(len(self._changed))

    @cached_property
    def _sweep(self) -> Sweep:
        return new_sweep(len(self._changed), self._budget)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key not in _SCRATCH}
