"""Looks for a layout that fits what is known, and has a mine on a cell that is really safe.

Cells that the search has not decided are as in the true layout, which fits every clue. So it has
only to mend the clues that its own changes break.
"""

from mineenv.arena.proofs.one_clue import propagate
from mineenv.arena.proofs.state import UNKNOWN, Prover, assign, is_mine, random_below, undo
from mineenv.game.engines.extended.state import as_int
from mineenv.game.engines.state import MINE
from mineenv.jit.decorators import jit_inline_llvm, jit_internal

FOUND, NO_LAYOUT, GAVE_UP = range(3)
FITS, _DEAD_END = -1, -2  # in place of a cell to decide


@jit_inline_llvm
def is_changed(prover: Prover, cell: int) -> bool:
    return prover.value[cell] == 1 - is_mine(prover, cell)


@jit_inline_llvm
def check_clue(prover: Prover, clue: int) -> int:
    """FITS, or a cell that could mend the clue, or else a negative number."""
    table, undecided = prover.table, as_int(_DEAD_END)
    at, first = as_int(table.root[clue]), table.scope_start[clue]
    while at >= 0:
        cell = as_int(table.scope[first + table.nodes[at, 0]])
        value = as_int(prover.value[cell])
        if value == UNKNOWN:
            value, undecided = is_mine(prover, cell), cell if undecided < 0 else undecided
        at = as_int(table.nodes[at, 1 + value])
        prover.counters[0].work += 1
    return FITS if prover.allows[prover.shown[clue], ~at] else undecided


@jit_inline_llvm
def _check_pinned(prover: Prover, pinned: int) -> int:
    grid, mines, undecided = prover.grid, 0, as_int(_DEAD_END)
    for i in range(grid.degree[pinned]):
        cell = as_int(grid.neighbors[pinned, i])
        mines += is_mine(prover, cell) ^ is_changed(prover, cell)
        undecided = cell if prover.value[cell] == UNKNOWN else undecided
    if (mines == 0) == (prover.truth[pinned] % MINE == 0):
        return FITS
    return undecided if mines == 0 else _DEAD_END


@jit_inline_llvm
def _cell_for_total(prover: Prover, has_mine: bool) -> int:
    """A cell to change, so that the total holds again: if possible, one that breaks no clue."""
    table, chosen = prover.table, as_int(_DEAD_END)
    prover.counters[0].work += len(prover.value) // 2
    for cell in range(len(prover.value)):
        if prover.value[cell] != UNKNOWN or prover.is_free[cell]:
            continue
        if is_mine(prover, cell) == has_mine:
            chosen, fits = cell, True
            prover.value[cell] = not has_mine
            for i in range(table.reader_start[cell], table.reader_start[cell + 1]):
                if fits and prover.is_used[table.readers[i]]:
                    fits = check_clue(prover, as_int(table.readers[i])) == FITS
            prover.value[cell] = UNKNOWN
            if fits:
                break
    return chosen


@jit_inline_llvm
def _next_choice(prover: Prover, base: int, uses_total: bool) -> tuple[int, bool]:
    """A cell to decide, FITS or _DEAD_END; and whether to try changing the cell first."""
    table, grid, counters = prover.table, prover.grid, prover.counters[0]
    free_mines, free_safe, added = counters.free_mines, counters.free_safe, 0
    safe, most_safe = counters.known - counters.mines, len(prover.value) - prover.total
    if uses_total and (counters.mines > prover.total or safe > most_safe):
        return as_int(_DEAD_END), False
    for i in range(base, counters.known):
        cell = as_int(prover.trail[i])
        if not is_changed(prover, cell):
            continue
        added += 2 * prover.value[cell] - 1
        free_safe -= prover.is_free[cell]  # only the first can be free
        for j in range(table.reader_start[cell], table.reader_start[cell + 1]):
            clue = as_int(table.readers[j])
            choice = check_clue(prover, clue) if prover.is_used[clue] else FITS
            if choice != FITS:
                return choice, False
        for j in range(grid.reverse_degree[cell]):
            other = as_int(grid.reverse_neighbors[cell, j])
            choice = _check_pinned(prover, other) if prover.is_pinned[other] else FITS
            if choice != FITS:
                return choice, True
    if not uses_total or -free_safe <= added <= free_mines:
        return as_int(FITS), False
    return _cell_for_total(prover, added > 0), True


@jit_internal
def search(prover: Prover, target: int, uses_total: bool, budget: int) -> int:
    """If it is FOUND, the layout's changes are at the end of the trail. The caller undoes them."""
    counters, choices = prover.counters[0], prover.choices
    base, depth = counters.known, 0
    assign(prover, target, as_int(1))
    for _ in range(budget):
        cell, changes = as_int(_DEAD_END), False
        if propagate(prover, False):
            cell, changes = _next_choice(prover, base, uses_total)
        if cell == FITS:
            return FOUND
        if cell >= 0:
            choices[depth, 0], choices[depth, 1] = counters.known, cell
            depth += 1
            value = is_mine(prover, cell) ^ changes
        elif depth:
            depth -= 1
            cell = as_int(choices[depth, 1])
            value = 1 - prover.value[cell]
            undo(prover, as_int(choices[depth, 0]))
        else:
            return NO_LAYOUT
        assign(prover, cell, as_int(value))
    counters.overruns += 1
    return GAVE_UP


@jit_internal
def find_free_cells(prover: Prover) -> None:
    table, grid, counters = prover.table, prover.grid, prover.counters[0]
    counters.free_mines = counters.free_safe = 0
    counters.work += 2 * len(prover.value)
    for cell in range(len(prover.value)):
        is_free = prover.value[cell] == UNKNOWN
        if is_free:
            for i in range(table.reader_start[cell], table.reader_start[cell + 1]):
                is_free &= not prover.is_used[table.readers[i]]
            for i in range(grid.reverse_degree[cell]):
                is_free &= not prover.is_pinned[grid.reverse_neighbors[cell, i]]
        prover.is_free[cell], prover.is_doubtful[cell] = is_free, False
        counters.free_mines += is_free and is_mine(prover, cell) == 1
        counters.free_safe += is_free and is_mine(prover, cell) == 0


@jit_internal
def prove_safe_cells(prover: Prover, budget: int, most_overruns: int) -> None:
    """Decides every cell that the clues and the total prove safe, unless a search gives up."""
    counters = prover.counters[0]
    find_free_cells(prover)
    last_overrun = counters.overruns + most_overruns
    free_result = as_int(FOUND if counters.free_mines else UNKNOWN)  # they are all alike
    for cell in range(len(prover.value)):
        if prover.value[cell] != UNKNOWN or is_mine(prover, cell) or prover.is_doubtful[cell]:
            continue
        result, base = free_result, counters.known
        if result == UNKNOWN or not prover.is_free[cell]:
            result = search(prover, cell, True, budget)
            for i in range(base, counters.known if result == FOUND else base):
                prover.is_doubtful[prover.trail[i]] |= prover.value[prover.trail[i]] == 1
            undo(prover, base)
            free_result = result if prover.is_free[cell] else free_result
        if counters.overruns > last_overrun:
            return
        if result == NO_LAYOUT:
            counters.free_safe -= prover.is_free[cell]
            assign(prover, cell, as_int(0))
            propagate(prover, False)


@jit_internal
def random_bound_cell(prover: Prover, only_safe: bool) -> int:
    """An unknown cell, which a clue reads if there is such a one; -1 if all are known."""
    for may_be_free in range(2):
        found = 0
        for cell in range(len(prover.value)):
            is_wanted = prover.value[cell] == UNKNOWN and (may_be_free or not prover.is_free[cell])
            if is_wanted and not (only_safe and is_mine(prover, cell)):
                prover.choices[found, 0] = cell
                found += 1
        if found:
            return as_int(prover.choices[random_below(prover, found), 0])
    return -1
