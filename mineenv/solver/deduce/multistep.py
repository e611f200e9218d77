"""Chains of reasoning through *groups*: sets of cells that hold at least or at most so many mines.

Each clue starts as a group. Taking one group away from another that it overlaps bounds the mines
in what is left, which is a new group. Groups are derived breadth first, so that chains are short,
until one is all safe or all mines. Every group lies within one clue, its *home*.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.deduce.knowledge import (
    MULTISTEP,
    Knowledge,
    decide,
    is_live,
    is_stuck,
    known_at,
    pack_reason,
    propagate,
    remaining,
    undecided_around,
)
from mineenv.solver.deduce.pairs import apply_pair_rules, fewest, most

NO_GROUP = -1
GROUPS_PER_CLUE = 32  # a limit, since wide neighbourhoods have too many subsets

GROUP = np.dtype(
    [
        ("cells", np.int64),  # a bit for each of its home's neighbours
        ("home", np.int32),
        ("size", np.int32),
        ("least", np.int32),
        ("most", np.int32),
        ("whole", np.int32),  # the group is `whole` less `part`; NO_GROUP for a clue itself
        ("part", np.int32),
        ("older", np.int32),  # the previous group with the same home
    ],
    align=True,
)
# For each clue: its latest group, its number of groups, and the last group compared with them.
HOME = np.dtype([("newest", np.int32), ("group_count", np.int32), ("last_compared", np.int32)])
# `decisive` is the first group found to be all safe or all mines.
SEARCH = np.dtype([("groups", np.int64), ("decisive", np.int64), ("work", np.int64)])


class GroupTable(NamedTuple):
    """Working memory for the groups of one position."""

    groups: Any  # GROUP
    homes: Any  # HOME (cells,)
    search: Any  # SEARCH (1,)


def new_group_table(grid: Grid) -> GroupTable:
    cells = len(grid.degree)
    groups = np.empty(cells * (GROUPS_PER_CLUE + 1), GROUP)
    return GroupTable(groups, np.empty(cells, HOME), np.zeros(1, SEARCH))


@jit_inline_llvm
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@jit_inline_llvm
def _shared_cells(grid: Grid, clue: int, home: int, cells: int) -> int:
    """Those of a group's cells that another clue counts, in that clue's bits."""
    seen = i = 0
    while cells:
        cell = grid.neighbors[home, trailing_zeros(cells)]
        cells &= cells - 1
        while i < grid.degree[clue] and grid.neighbors[clue, i] < cell:
            i += 1
        if i < grid.degree[clue] and grid.neighbors[clue, i] == cell:
            seen |= 1 << i
    return seen


@jit_internal
def _add(
    table: GroupTable, home: int, cells: int, least: int, most: int, whole: int, part: int
) -> None:
    """Keeps a group, unless it says nothing new."""
    search, place, size = table.search[0], table.homes[home], _count_bits(cells)
    least, most = max(least, 0), min(most, size)
    is_decisive = most <= 0 or least >= size
    if search.decisive != NO_GROUP or (place.group_count >= GROUPS_PER_CLUE and not is_decisive):
        return
    known_least, known_most = 0, size
    older = place.newest
    while older != NO_GROUP:
        other = table.groups[older]
        if other.cells == cells:
            known_least, known_most = max(known_least, other.least), min(known_most, other.most)
        older = other.older
    if least > known_least or most < known_most:
        group = table.groups[search.groups]
        group.cells, group.home, group.size = cells, home, size
        group.least, group.most, group.whole, group.part = least, most, whole, part
        group.older, place.newest = place.newest, search.groups
        place.group_count += 1
        search.decisive = search.groups if is_decisive else NO_GROUP
        search.groups += 1


@jit_inline_llvm
def _subtract(table: GroupTable, whole: int, part: int, shared: int) -> None:
    """`shared` is the cells of both groups, in the bits of the whole's home."""
    outer, inner, size = table.groups[whole], table.groups[part], _count_bits(shared)
    least, most = max(inner.least - (inner.size - size), 0), min(inner.most, size)
    if shared != outer.cells and (least > 0 or most < size):
        rest = outer.cells & ~shared
        _add(table, int64(outer.home), rest, outer.least - most, outer.most - least, whole, part)


@jit_inline_llvm
def _compare(grid: Grid, table: GroupTable, number: int, clue: int) -> None:
    """Subtracts a group and each earlier group of one clue from each other."""
    group = table.groups[number]
    here = _shared_cells(grid, clue, int64(group.home), group.cells)
    older = int64(table.homes[clue].newest)
    table.search[0].work += table.homes[clue].group_count
    while older != NO_GROUP:
        shared = table.groups[older].cells & here
        if shared and older < number:
            _subtract(table, older, number, shared)
            _subtract(table, number, older, _shared_cells(grid, int64(group.home), clue, shared))
        older = int64(table.groups[older].older)


@jit_inline_llvm
def _start_from_clues(grid: Grid, known: Knowledge, table: GroupTable) -> None:
    table.search[0].groups, table.search[0].decisive = 0, NO_GROUP
    for clue in range(len(known.seen)):
        place = table.homes[clue]
        place.newest, place.group_count, place.last_compared = NO_GROUP, 0, NO_GROUP
        if is_live(known.tally[clue]):
            cells = undecided_around(grid, known, clue)
            counts, none = remaining(known, clue), int64(NO_GROUP)
            _add(table, clue, cells, fewest(counts), most(counts), none, none)


@jit_internal
def follow_chain(grid: Grid, known: Knowledge, table: GroupTable) -> bool:
    """Makes one deduction, if there is one. Its groups stay in `table`, to explain it."""
    if known.solver_state.contradiction:
        return False
    _start_from_clues(grid, known, table)
    search, number = table.search[0], int64(0)
    while number < search.groups and search.decisive == NO_GROUP:
        home, cells = table.groups[number].home, table.groups[number].cells
        while cells:
            cell = grid.neighbors[home, trailing_zeros(cells)]
            cells &= cells - 1
            for i in range(grid.reverse_degree[cell]):
                place = table.homes[grid.reverse_neighbors[cell, i]]
                if place.group_count and place.last_compared != number:
                    place.last_compared = number
                    _compare(grid, table, number, int64(grid.reverse_neighbors[cell, i]))
        number += 1
    if search.decisive == NO_GROUP:
        return False
    group = table.groups[search.decisive]
    reason = pack_reason(MULTISTEP, group.home, 0)
    for i in range(grid.degree[group.home]):
        if group.cells >> i & 1:
            decide(grid, known, grid.neighbors[group.home, i], group.most > 0, reason)
    propagate(grid, known)
    return True


@jit_entry
def multistep_stage(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    stuck: np.ndarray,
    scratch: np.ndarray,
    table: GroupTable,
    once: bool,
) -> int:
    """Follows chains until a cell is proved safe. With `once`, follows exactly one if it can."""
    found = 0
    for slot in slots:
        known = known_at(knowledge, slot)
        going = True
        while going:
            apply_pair_rules(grid, known, scratch, going)
            going = (once or is_stuck(known)) and follow_chain(grid, known, table) and not once
        stuck[found] = slot
        found += is_stuck(known)
    return found
