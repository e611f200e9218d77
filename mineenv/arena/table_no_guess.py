"""No-guess boards under a clue that does not follow from the count.

The start and its neighbours are open, and all else is proved from the clues and the total, so the
proof holds under any reveal rule. A game's first candidates are uniform. Dense boards would
almost never pass, so later ones are repaired: mines are moved about where the proof got stuck.
"""

import numpy as np

from mineenv.arena.dealer import ProvingDealer
from mineenv.arena.proofs.one_clue import propagate
from mineenv.arena.proofs.search import find_free_cells, prove_safe_cells, random_bound_cell
from mineenv.arena.proofs.state import (
    CLOSED,
    WORK_PER_CALL,
    Prover,
    assign,
    forget,
    is_mine,
    random_below,
    show,
    true_clue,
    use_seeds,
)
from mineenv.game.codes import NO_MOVE
from mineenv.game.engines.dealing import candidate_seed, draw_start_cell, scatter
from mineenv.game.engines.extended.state import as_int
from mineenv.game.engines.state import MINE
from mineenv.game.tables import Tables
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal

UNIFORM_CANDIDATES = 8
_BUDGET = 100  # of steps in one search
_PATIENCE = 200  # moves in a row that gain nothing, before another candidate is drawn


@jit_internal
def _solve(prover: Prover, budget: int) -> int:
    """Opens all that can be proved, and returns how many safe cells are left."""
    counters, done = prover.counters[0], 0
    while True:
        while done < counters.known:
            cell = as_int(prover.trail[done])
            done += 1
            if prover.value[cell] == 0 and prover.shown[cell] == CLOSED:
                show(prover, cell, true_clue(prover, cell))
            if done == counters.known:
                propagate(prover, False)
        left = len(prover.value) - prover.total - (counters.known - counters.mines)
        if left:
            prove_safe_cells(prover, budget, len(prover.value))
        if done == counters.known:
            return left


@jit_internal
def _solve_from(prover: Prover, start: int, budget: int) -> int:
    forget(prover)
    assign(prover, start, as_int(0))
    for i in range(prover.grid.degree[start]):
        assign(prover, as_int(prover.grid.neighbors[start, i]), as_int(0))
    return _solve(prover, budget)


@jit_inline_llvm
def _swap(prover: Prover, first: int, second: int) -> None:
    grid = prover.grid
    for cell in (first, second):
        change = 1 - 2 * is_mine(prover, cell)
        prover.truth[cell] += change * MINE
        for i in range(grid.reverse_degree[cell]):
            prover.truth[grid.reverse_neighbors[cell, i]] += change


@jit_inline_llvm
def _partner(prover: Prover, cell: int, start: int) -> int:
    """A cell to swap with, or -1. Most are near, so that mines do not pile up in one corner."""
    table = prover.table
    other = random_below(prover, len(prover.value))
    readers = as_int(table.reader_start[cell + 1] - table.reader_start[cell])
    if readers and random_below(prover, as_int(4)):
        clue = table.readers[table.reader_start[cell] + random_below(prover, readers)]
        width = as_int(table.scope_start[clue + 1] - table.scope_start[clue])
        other = as_int(table.scope[table.scope_start[clue] + random_below(prover, width)])
    is_allowed = other != start and is_mine(prover, other) != is_mine(prover, cell)
    for i in range(prover.grid.degree[start]):
        is_allowed &= other != prover.grid.neighbors[start, i]
    return other if is_allowed else -1


@jit_internal
def _know(prover: Prover, cells: np.ndarray, length: int) -> None:
    """Starts afresh with the first of these cells known."""
    forget(prover)
    for i in range(length):
        assign(prover, as_int(cells[i]), is_mine(prover, as_int(cells[i])))


@jit_internal
def _repair(prover: Prover, start: int, left: int) -> int:
    """Keeps each swap that leaves no more cells unproved, and returns how many are left."""
    counters, kept, idle = prover.counters[0], prover.options[0], 0
    opening = 1 + as_int(prover.grid.degree[start])
    while left and idle < _PATIENCE:
        idle += 1
        cell, other = random_bound_cell(prover, False), -1
        for _ in range(8):
            other = _partner(prover, cell, start) if other < 0 else other
        if other < 0:
            continue
        _swap(prover, cell, other)
        # What was known before the first clue that changed still holds.
        length = valid = counters.known
        for i in range(length - 1, -1, -1):
            known = kept[i] = as_int(prover.trail[i])
            if known == other:
                valid = i
            elif prover.value[known] == 0 and prover.shown[known] != true_clue(prover, known):
                valid = i + 1
        _know(prover, kept, max(valid, opening))
        now = _solve(prover, as_int(_BUDGET))
        if now <= left:
            idle, left = 0 if now < left else idle, now
        else:
            _swap(prover, cell, other)
            _know(prover, kept, length)
            for i in range(length):
                if prover.value[kept[i]] == 0:
                    show(prover, as_int(kept[i]), true_clue(prover, as_int(kept[i])))
            find_free_cells(prover)
    return left


@jit_entry
def _search(tables: Tables, prover: Prover, seed: np.uint64, tried: int) -> tuple[int, int]:
    counters = prover.counters[0]
    stop = counters.work + WORK_PER_CALL
    while counters.work < stop:
        use_seeds(prover, seed, candidate_seed(seed, tried))
        start = draw_start_cell(tables, counters.candidate)
        scatter(tables, prover.truth, counters.candidate, start, True)
        left = _solve_from(prover, start, as_int(_BUDGET))
        if left and tried >= UNIFORM_CANDIDATES:
            left = _repair(prover, start, left)
        tried += 1
        if not left:
            return start, tried
    return NO_MOVE, tried


@jit_entry
def _is_cleared(prover: Prover, seed: np.uint64, start: int) -> bool:
    use_seeds(prover, seed, seed)
    return _solve_from(prover, start, as_int(1000 * _BUDGET)) == 0


class TableDealer(ProvingDealer):
    def clears(self, truth: np.ndarray, seed: np.uint64, start: int) -> bool:
        self._workspace.truth[:] = truth
        return _is_cleared(self._workspace, seed, start)

    def _search(self, truth: np.ndarray, seed: np.uint64, tried: int) -> tuple[int, int]:
        found = _search(self._tables, self._workspace, seed, tried)
        truth[:] = self._workspace.truth
        return found

    def _words(self) -> tuple[str, str]:
        return "No-guess boards", "Use fewer mines, or a clue that tells more"
