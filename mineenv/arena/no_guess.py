"""Boards that logic alone clears from their start cell, under a clue that follows from the count.

Candidates are drawn uniformly among all pairs of a layout and one of its zeros, and the first that
the solver clears is kept. Nothing is repaired, so the boards kept are uniform too. The solver opens
one proved cell at a time, so the proof holds under any reveal rule.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mineenv.arena.dealer import Dealer
from mineenv.arena.proofs.state import WORK_PER_CALL
from mineenv.game.codes import NO_MOVE
from mineenv.game.engines.dealing import candidate_seed, draw_start_cell, scatter
from mineenv.game.engines.state import MINE
from mineenv.game.rules import Rules
from mineenv.game.tables import Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.clues import true_meanings
from mineenv.solver.count.counting import BUDGET, LayoutCounter, count_layouts, new_counter
from mineenv.solver.count.frontier import decide_certain_cells
from mineenv.solver.deduce.knowledge import (
    COMPLETE,
    DOMINATION,
    GRADIENT,
    LEVELS,
    MULTISTEP,
    SAFE,
    SEEN,
    TRIVIAL,
    Knowledge,
    decide,
    forget,
    known_at,
    new_knowledge,
    propagate,
    restrict,
)
from mineenv.solver.deduce.multistep import GroupTable, follow_chain, new_group_table
from mineenv.solver.deduce.pairs import apply_pair_rules
from mineenv.support.errors import match_name

_ANY_LEVEL = _UNSOLVED = 0


class Workspace(NamedTuple):
    """The solver's working memory, for testing candidate boards."""

    knowledge: Knowledge
    meanings: np.ndarray  # int64: the counts that a cell with each true count seems to allow
    pair_scratch: np.ndarray
    group_table: GroupTable
    counter: LayoutCounter
    work: np.ndarray  # int64 (1,)


@jit_inline_llvm
def _apply_level(tables: Tables, known: Knowledge, workspace: Workspace, level: int) -> None:
    grid, counter = tables.grid, workspace.counter
    workspace.work[0] += len(known.seen)
    if level <= GRADIENT:
        apply_pair_rules(grid, known, workspace.pair_scratch, level == GRADIENT)
    elif level == MULTISTEP:
        workspace.group_table.search[0].work = 0
        follow_chain(grid, known, workspace.group_table)
        workspace.work[0] += workspace.group_table.search[0].work
    elif count_layouts(grid, known, counter):
        result = counter.result[0]
        if not result.exact:
            workspace.work[0] += 4 * counter.budget
        elif result.components:
            workspace.work[0] += 4 * counter.frontier.components[result.components - 1].end_node
        decide_certain_cells(grid, known, counter.frontier, result.interior_risk)


@jit_internal
def _level_needed(
    tables: Tables, workspace: Workspace, truth: np.ndarray, start: int, needs: int
) -> int:
    """The lowest level up to `needs` that clears the board. _ANY_LEVEL skips levels, for speed."""
    grid, known = tables.grid, known_at(workspace.knowledge, 0)
    forget(grid, known, tables.mines)
    decide(grid, known, uint16(start), truth[start] >= MINE, int64(SEEN))
    workspace.work[0] += len(truth) + 4 * tables.mines
    hardest, done, unopened = int64(TRIVIAL), 0, len(truth) - tables.mines
    while True:
        while done < known.solver_state.trail_length:
            cell = known.trail[done]
            done += 1
            if known.status[cell] == SAFE:
                restrict(known, cell, workspace.meanings[truth[cell]])
                propagate(grid, known)
                unopened -= 1
        if unopened == 0:
            return hardest
        level = int64(TRIVIAL)
        while done == known.solver_state.trail_length:
            level += 1
            level += needs == _ANY_LEVEL and level in (DOMINATION, MULTISTEP)
            if level > (needs or COMPLETE):
                return _UNSOLVED
            _apply_level(tables, known, workspace, level)
        hardest = max(hardest, level)


@jit_entry
def _search(
    tables: Tables, workspace: Workspace, truth: np.ndarray, seed: np.uint64, tried: int, needs: int
) -> tuple[int, int]:
    """Deals candidates into `truth` for a while. Returns a start or NO_MOVE, and how many tried."""
    stop = workspace.work[0] + WORK_PER_CALL
    while workspace.work[0] < stop:
        candidate = candidate_seed(seed, tried)
        tried += 1
        start = draw_start_cell(tables, candidate)
        scatter(tables, truth, candidate, start, start != NO_MOVE)
        level = _level_needed(tables, workspace, truth, start, needs)
        if level != _UNSOLVED and needs in (_ANY_LEVEL, level):
            return start, tried
    return NO_MOVE, tried


@jit_entry
def _is_cleared(tables: Tables, workspace: Workspace, truth: np.ndarray, start: int) -> bool:
    return _level_needed(tables, workspace, truth, start, int64(_ANY_LEVEL)) != _UNSOLVED


class CountDealer(Dealer):
    """Deals no-guess boards; with `needs`, those that need that level and no higher."""

    def __init__(self, rules: Rules, effort: float = 1.0, needs: str | None = None) -> None:
        self._needs = None if needs is None else match_name("level", needs, LEVELS)
        self._level = LEVELS[self._needs] if self._needs else _ANY_LEVEL
        super().__init__(rules, effort)

    def clears(self, truth: np.ndarray, seed: np.uint64, start: int) -> bool:
        return _is_cleared(self._tables, self._workspace, truth, start)

    def _search(self, truth: np.ndarray, seed: np.uint64, tried: int) -> tuple[int, int]:
        return _search(self._tables, self._workspace, truth, seed, tried, self._level)

    def _work(self) -> int:
        return int(self._workspace.work[0])

    def _words(self) -> tuple[str, str]:
        if self._needs:
            return f"Boards that need exactly {self._needs}", "Try another level or number of mines"
        return "No-guess boards", "Use fewer mines"

    @cached_property
    def _workspace(self) -> Workspace:
        grid = self._tables.grid
        return Workspace(
            knowledge=new_knowledge(grid, 1, keep_reasons=False),
            meanings=true_meanings(self._rules)[self._tables.shown],
            pair_scratch=np.zeros((2, self._rules.cells + 1), np.uint16),
            group_table=new_group_table(grid),
            counter=new_counter(grid, BUDGET),
            work=np.zeros(1, np.int64),
        )
