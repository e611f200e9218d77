"""The solver that agents build on: stages of deduction over a batch of games."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED
from mineenv.game.layout import cell_index
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules, tables_of
from mineenv.jit.cache import compiled_for
from mineenv.solver.clues import (
    batch_of_views,
    count_mask,
    game_slots,
    meanings_from,
    true_meanings,
    warnings_as_mines,
)
from mineenv.solver.count.counting import BUDGET, LayoutCounter, counting_stage, new_counter
from mineenv.solver.count.elimination import elimination_stage, new_matrix
from mineenv.solver.deduce import knowledge
from mineenv.solver.deduce.complete import prove_by_sat
from mineenv.solver.deduce.given import decide_given
from mineenv.solver.deduce.multistep import GroupTable, multistep_stage, new_group_table
from mineenv.solver.deduce.pairs import pair_stage
from mineenv.solver.guess.choose import METHODS, Guesser, choose_guesses, new_guesser
from mineenv.solver.guess.settings import settings_for
from mineenv.support.errors import InputError, whole_number

_PLAN_LENGTH = 24
_NO_RISKS = np.empty((0, 0))
# By stage, whose types never vary: typing its arguments would take longer than a small batch.
_MACHINE_CODE: dict[Any, Any] = {}


class Solver(OwnsArrays):
    """Follows `games` games under one set of rules, numbered from 0, from what a player sees.

    Each stage takes game numbers and returns those of them that are still *stuck*: no hidden cell
    is proved safe. Call the cheapest stage first, and pass each the games that the last one left.

    Where mines move, each `observe` starts from that view alone, and a plan has one move.

    Args:
        counts: for each number shown, the mine counts that it allows; a number left out says
            nothing. By default, what the rules' own clue encoding allows.
        budget: the most partial layouts that counting may hold for one position.
    """

    def __init__(
        self,
        rules: Rules,
        games: int = 1,
        *,
        counts: Mapping[int, Iterable[int]] | None = None,
        budget: int = BUDGET,
    ) -> None:
        self.rules = rules
        self._grid = tables_of(rules).grid
        self._traits = rules.mechanic.traits
        self._size = whole_number("games", games, 1)
        self._budget = whole_number("budget", budget, 1, 1 << 24)
        self._meanings = true_meanings(rules) if counts is None else meanings_from(rules, counts)
        self._known = knowledge.new_knowledge(self._grid, games, keep_reasons=games == 1)
        self._pair_scratch = np.zeros((2, rules.cells + 1), np.uint16)
        self._guessers: dict[int, Guesser] = {}
        self.forget(np.arange(games))

    def forget(self, games: Any) -> None:
        """Starts these games afresh."""
        knowledge.forget_boards(self._grid, self._known, self._slots(games), self.rules.mines)

    def observe(self, observations: np.ndarray, games: Any) -> np.ndarray:
        """Reads one observation for each game, and applies the trivial rules to a fixed point."""
        views = batch_of_views(self.rules, observations, len(games))
        if self._traits.mines_move:
            slots = self._slots(games)
            overruns = self.approximations[slots]
            self.forget(slots)
            self.approximations[slots] = overruns
        if self._traits.warns:
            views = warnings_as_mines(views)
            # A warning clears after a turn, but a mine that cannot move is still there.
            views[self._known.seen[self._slots(games)] == EXPLODED] = EXPLODED
        return self._stage(knowledge.read_views, games, views, self._meanings)

    def restrict(self, game: int, counts: Mapping[Cell, Iterable[int]]) -> np.ndarray:
        """Narrows the counts that some open cells allow, for clues that are read together."""
        masks = np.full(self.rules.cells, knowledge.ANY_COUNT, np.int64)
        for cell, allowed in counts.items():
            masks[cell_index(self.rules, cell, "A clue")] = count_mask(
                allowed, self.rules.max_count
            )
        slots = self._slots([game])
        return slots[: int(knowledge.restrict_clues(self._grid, self._known, slots[0], masks))]

    def assume(self, game: int, safe: Iterable[Cell], mines: Iterable[Cell]) -> np.ndarray:
        """Takes these cells as proved, for a rule that gives more away than its clues."""
        given = [(cell_index(self.rules, cell, "A safe cell"), knowledge.SAFE) for cell in safe]
        given += [(cell_index(self.rules, cell, "A mine"), knowledge.MINE) for cell in mines]
        cells, statuses = np.array(given, np.int64).reshape(-1, 2).T.copy()
        slots = self._slots([game])
        return slots[: int(decide_given(self._grid, self._known, slots[0], cells, statuses))]

    def pairs(self, games: Any, gradient: bool = True) -> np.ndarray:
        """The two-clue rules, to a fixed point: domination and, unless turned off, gradient."""
        return self._stage(pair_stage, games, self._pair_scratch, bool(gradient))

    def multistep(self, games: Any) -> np.ndarray:
        """The two-clue rules and chains through derived groups, until a cell is proved safe."""
        return self._stage(multistep_stage, games, self._pair_scratch, self._group_table, False)

    def eliminate(self, games: Any) -> np.ndarray:
        """Gauss–Jordan elimination on the frontier's equations."""
        return self._stage(elimination_stage, games, self._counter.frontier, self._matrix)

    def count(self, games: Any) -> np.ndarray:
        """Exact counting with the mine total: proves all that can be proved, within the budget."""
        return self._stage(counting_stage, games, self._counter, _NO_RISKS)

    def complete(self, games: Any) -> np.ndarray:
        """All that follows from the clues and the total: `count`, then SAT if that gave up."""
        before = self.approximations.copy()
        stuck = self.count(games)
        still_stuck = self.approximations[stuck] == before[stuck]
        undecided = self._known.solver_state["undecided"][stuck]
        for row in np.flatnonzero(~still_stuck):
            still_stuck[row] = prove_by_sat(self._grid, self._known, int(stuck[row]))
        # Where SAT proved only mines, count again so that `safest` takes them into account.
        has_progressed = self._known.solver_state["undecided"][stuck] < undecided
        self.count(stuck[still_stuck & has_progressed])
        return stuck[still_stuck]

    def safe_cells(self, games: Any) -> np.ndarray:
        """A plan for each game: hidden cells that are proved safe, padded with -1."""
        return self._plans(games, 1 if self._traits.mines_move else _PLAN_LENGTH)

    def _plans(self, games: Any, length: int = _PLAN_LENGTH) -> np.ndarray:
        plans = np.empty((len(games), length), np.int64)
        knowledge.write_plans(self._known, self._slots(games), plans)
        return plans

    def proved(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """The cells known to be safe and to be mines, open ones too: bool (games, rows, cols)."""
        status = self._known.status[self._slots(games)]
        status = status.reshape(-1, self.rules.rows, self.rules.cols)
        return status == knowledge.SAFE, status == knowledge.MINE

    def safest(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """For games that `count` left stuck: the cell least likely to be a mine, and its risk."""
        solver_state = self._known.solver_state[self._slots(games)]
        return solver_state["guess"], solver_state["guess_risk"]

    def look_ahead(self, games: Any, effort: int) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """For games that `count` left stuck: the best-scoring guess, its risk and its method.

        `effort` runs from 1 to 10. Clues must be plain counts.
        """
        if effort not in self._guessers:
            settings = settings_for(whole_number("effort", effort, 1, 10), self.rules.cells)
            if not self.rules.plain_counts:
                raise InputError("Looking ahead needs clues that are plain counts.")
            self._guessers[effort] = new_guesser(self._grid, self.rules.cols, settings)
        slots, guesser = self._slots(games), self._guessers[effort]
        choices, risks = np.empty((2, len(slots)), np.int64), np.empty(len(slots))
        choose_guesses(self._grid, self._known, slots, self._counter, guesser, choices, risks)
        return choices[0], risks, [METHODS[method] for method in choices[1].tolist()]

    def probabilities(self, games: Any) -> np.ndarray:
        """Each cell's chance of a mine, (games, rows, cols); all NaN if no layout fits."""
        risks = np.full((len(games), self.rules.cells), np.nan)
        self._stage(counting_stage, games, self._counter, risks)
        return risks.reshape(-1, self.rules.rows, self.rules.cols)

    @property
    def approximations(self) -> np.ndarray:
        """For each game, how often counting ran past its budget. It stays up to date."""
        return self._known.solver_state["approximations"]

    @property
    def contradicted(self) -> np.ndarray:
        """For each game, whether the clues, as read, were found to fit no layout."""
        return self._known.solver_state["contradiction"] != 0

    @cached_property
    def _counter(self) -> LayoutCounter:
        return new_counter(self._grid, self._budget)

    @cached_property
    def _group_table(self) -> GroupTable:
        return new_group_table(self._grid)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return new_matrix()

    def _slots(self, games: Any) -> np.ndarray:
        return game_slots(games, self._size)

    def _stage(self, stage: Any, games: Any, *extras: Any) -> np.ndarray:
        stuck = np.empty(len(games), np.int64)
        if len(games) == 0:
            return stuck
        arguments = self._grid, self._known, self._slots(games), stuck, *extras
        if stage not in _MACHINE_CODE:
            _MACHINE_CODE[stage] = compiled_for(stage, arguments)
        return stuck[: _MACHINE_CODE[stage](*arguments)]
