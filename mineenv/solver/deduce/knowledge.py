"""What is known of each board, kept up to date move by move, and the two trivial rules.

A clue is a *set* of allowed counts, held as a bit mask: bit n is set if n mines around the cell
agree with what it shows. A plain 3 is one bit, "odd" is every other bit, and no clue is all bits.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, NO_MOVE
from mineenv.game.tables import USUAL_WIDTH, Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_inline_numba, jit_internal
from mineenv.jit.prefetch import prefetch
from mineenv.solver.casts import int64, uint16
from mineenv.solver.scans import SPAN, cells_changed, cells_matching

UNDECIDED, SAFE, MINE = range(3)
ANY_COUNT = -1

# A cell's *tally* packs four counters and five flags into one word. Deciding a cell is the
# solver's commonest step, and this way it costs one addition for each clue around.
_UNKNOWN, _MINES, _MINE_ALARM, _SAFE_ALARM = 0, 6, 12, 19  # the lowest bit of each counter
_COUNTER, _ALARM = 63, 127  # masks for the first two, and for the last two
# An alarm counts the neighbours proved to be mines, or safe. It is set so that it reaches _RINGS
# when the clue has all that it allows. Until one rings, no trivial rule can apply.
_RINGS = 64
_EITHER_RINGS = _RINGS << _MINE_ALARM | _RINGS << _SAFE_ALARM
_AFTER_SAFE = (1 << _SAFE_ALARM) - (1 << _UNKNOWN)
_AFTER_MINE = (1 << _MINE_ALARM) + (1 << _MINES) - (1 << _UNKNOWN)
_HAS_CLUE, _IS_EXACT = 1 << 26, 1 << 27  # an exact clue allows just one count
_SILENT = _COUNTER  # a tally that a row's padding can change without ringing
# The rules that have not been tried on the clue since it last changed.
UNTRIED_DOMINATION, UNTRIED_GRADIENT, UNTRIED_ELIMINATION = 1 << 28, 1 << 29, 1 << 30
_ALL_UNTRIED = UNTRIED_DOMINATION | UNTRIED_GRADIENT | UNTRIED_ELIMINATION

# Why a cell was decided: the rule, and in higher bits up to two clues. See `pack_reason`.
SEEN, TRIVIAL, DOMINATION, GRADIENT, MULTISTEP, COMPLETE = range(6)
LEVELS = {
    "trivial": TRIVIAL,
    "domination": DOMINATION,
    "gradient": GRADIENT,
    "multistep": MULTISTEP,
    "complete": COMPLETE,
}

_PEEK = 8  # stacked clues that `propagate` looks at together

SOLVER_STATE = np.dtype(
    [
        ("undecided", np.int32),
        ("mines_left", np.int32),
        ("trail_length", np.int32),
        ("trail_done", np.int32),  # every safe cell before this point of the trail is open
        ("stacked", np.int32),  # the height of `Knowledge.stack`
        ("contradiction", np.int32),
        ("approximations", np.int32),
        ("guess", np.int32),  # the safest cell, once counting has left the board stuck
        ("guess_risk", np.float64),
    ],
    align=True,
)


class Knowledge(NamedTuple):
    """Arrays are (boards, cells), or (cells,) as `known_at` gives them, unless noted."""

    seen: np.ndarray  # int8: the view last read
    status: np.ndarray  # int8: UNDECIDED, SAFE or MINE
    tally: np.ndarray  # int32: what is known of the neighbours
    loose: np.ndarray  # int64: the counts that a clue allows, unless it is exact. See `allowed`.
    trail: np.ndarray  # uint16: the cells proved, in order
    reason: np.ndarray  # int64; (boards, 0) if reasons are not kept
    solver_state: Any  # SOLVER_STATE (boards,)
    stack: np.ndarray  # uint16, shared by all boards: clues to which a trivial rule may apply


def new_knowledge(grid: Grid, boards: int, keep_reasons: bool) -> Knowledge:
    cells, widest = grid.reverse_neighbors.shape
    shape = (boards, cells)
    return Knowledge(
        seen=np.empty(shape, np.int8),
        status=np.empty(shape, np.int8),
        tally=np.empty(shape, np.int32),
        loose=np.empty(shape, np.int64),
        trail=np.empty(shape, np.uint16),
        reason=np.zeros((boards, cells if keep_reasons else 0), np.int64),
        solver_state=np.zeros(boards, SOLVER_STATE),
        stack=np.empty(cells * (widest + 1) + 1, np.uint16),
    )


@jit_inline_numba
def known_at(k: Knowledge, slot: int) -> Knowledge:
    return Knowledge(
        k.seen[slot],
        k.status[slot],
        k.tally[slot],
        k.loose[slot],
        k.trail[slot],
        k.reason[slot],
        k.solver_state[slot],
        k.stack,
    )


@jit_inline_llvm
def prefetch_next(knowledge: Knowledge, slots: np.ndarray, row: int) -> None:
    """For a stage that is about to work on `slots[row]`."""
    if row + 1 < len(slots):
        prefetch(knowledge.status[slots[row + 1]])
        prefetch(knowledge.tally[slots[row + 1]])
        prefetch(knowledge.seen[slots[row + 1]])


@jit_inline_llvm
def pack_reason(rule: int, clue: int, other_clue: int) -> int:
    return int64(rule) | int64(clue) << 8 | int64(other_clue) << 32


@jit_inline_llvm
def unknown_in(tally: int) -> int:
    """How many of the neighbours are undecided."""
    return tally & _COUNTER


@jit_inline_llvm
def mines_in(tally: int) -> int:
    """How many of the neighbours are known to be mines."""
    return tally >> _MINES & _COUNTER


@jit_inline_llvm
def has_clue(tally: int) -> bool:
    return tally & _HAS_CLUE != 0


@jit_inline_llvm
def is_live(tally: int) -> bool:
    """Whether the cell has a clue, and undecided neighbours for it to speak of."""
    return has_clue(tally) & (unknown_in(tally) > 0)


@jit_inline_llvm
def allowed(known: Knowledge, clue: int) -> int:
    """The set of counts that the clue allows.

    An exact clue is read from its alarm, so that the large `loose` need not be in the cache.
    """
    tally = known.tally[clue]
    if tally & _IS_EXACT:
        return 1 << (mines_in(tally) + _RINGS - (tally >> _MINE_ALARM & _ALARM))
    return known.loose[clue] if has_clue(tally) else ANY_COUNT


@jit_inline_llvm
def remaining(known: Knowledge, clue: int) -> int:
    """The set of counts that the clue allows among its undecided neighbours."""
    tally = known.tally[clue]
    return (allowed(known, clue) >> mines_in(tally)) & ((2 << unknown_in(tally)) - 1)


@jit_inline_llvm
def live_clues(known: Knowledge, start: int, flags: int) -> int:
    """A bit for each live clue of the span at `start` that has these flags."""
    wanted = _HAS_CLUE | flags
    finished = cells_matching(known.tally, start, int64(_COUNTER), int64(0))
    return cells_matching(known.tally, start, wanted, wanted) & ~finished


@jit_inline_llvm
def _undecided_among(grid: Grid, known: Knowledge, clue: int, count: int) -> int:
    cells = 0
    for i in range(count):
        cell = grid.neighbors[clue, np.uint64(count - 1 - i)]
        cells = 2 * cells + (known.status[cell] == UNDECIDED)
    return cells


@jit_inline_llvm
def undecided_around(grid: Grid, known: Knowledge, clue: int) -> int:
    """Bit i is set if neighbour i is undecided. A branch for each would often mispredict."""
    if grid.neighbors.shape[1] == USUAL_WIDTH:
        return _undecided_among(grid, known, clue, USUAL_WIDTH) & ((1 << grid.degree[clue]) - 1)
    return _undecided_among(grid, known, clue, int64(grid.degree[clue]))


@jit_inline_llvm
def _update_clues(grid: Grid, known: Knowledge, cell: int, change: int, count: int) -> None:
    """Updates the tallies around a cell, and stacks the clues to which a rule may now apply."""
    top = np.uint64(known.solver_state.stacked)
    for i in range(count):
        clue = grid.reverse_neighbors[cell, i]
        tally = (known.tally[clue] + change) | _ALL_UNTRIED
        known.tally[clue] = tally
        known.stack[top] = clue  # kept only if `top` moves: a branch here would often mispredict
        top += np.uint64(tally & _EITHER_RINGS != 0)
    known.solver_state.stacked = top


@jit_inline_llvm
def decide(grid: Grid, known: Knowledge, cell: int, is_mine: bool, reason: int) -> None:
    """Records an undecided cell as safe or a mine. Follow it with `propagate`."""
    solver_state = known.solver_state
    known.status[cell] = SAFE + is_mine
    known.trail[np.uint32(solver_state.trail_length)] = cell
    solver_state.trail_length += 1
    solver_state.undecided -= 1
    solver_state.mines_left -= is_mine
    if len(known.reason):
        known.reason[cell] = reason
    change = _AFTER_MINE if is_mine else _AFTER_SAFE
    if grid.reverse_neighbors.shape[1] == USUAL_WIDTH:
        own, known.tally[cell] = known.tally[cell], _SILENT
        _update_clues(grid, known, cell, change, USUAL_WIDTH)
        known.tally[cell] = own
    else:
        _update_clues(grid, known, cell, change, int64(grid.reverse_degree[cell]))


@jit_inline_llvm
def restrict(known: Knowledge, clue: int, counts: int) -> None:
    """Narrows the counts that a clue allows. Follow it with `propagate`."""
    counts &= allowed(known, clue)
    if counts == ANY_COUNT:
        return
    unknown, mines = unknown_in(known.tally[clue]), mines_in(known.tally[clue])
    tally = unknown << _UNKNOWN | mines << _MINES | _HAS_CLUE | _ALL_UNTRIED
    if counts != 0 and counts & (counts - 1) == 0:
        more_mines = trailing_zeros(counts) - mines
        more_safe = unknown - more_mines
        tally |= (_RINGS - more_mines) << _MINE_ALARM | (_RINGS - more_safe) << _SAFE_ALARM
        tally |= _IS_EXACT
        is_met = (unknown == 0) & (more_mines == 0)
    else:
        known.loose[clue] = counts
        tally |= _EITHER_RINGS  # so that `propagate` looks at it after every change
        is_met = False
    known.tally[clue] = tally
    known.stack[np.uint32(known.solver_state.stacked)] = clue
    known.solver_state.stacked += (tally & _EITHER_RINGS != 0) & (not is_met)


@jit_inline_llvm
def _is_settled(tally: int) -> bool:
    """Whether an exact clue has just the mines, and just the safe cells, that it asks for."""
    alarms = _ALARM << _MINE_ALARM | _ALARM << _SAFE_ALARM
    return tally & (_IS_EXACT | alarms) == _IS_EXACT | _EITHER_RINGS


@jit_internal
def propagate(grid: Grid, known: Knowledge) -> None:
    """The trivial rules, to a fixed point: a clue that needs no more mines, or needs them all."""
    solver_state = known.solver_state
    while solver_state.stacked > 0:
        # Most stacked clues have been settled since. A branch for each would often mispredict.
        top, waiting = int64(solver_state.stacked), 0
        for i in range(_PEEK):
            clue = known.stack[np.uint64(max(top - _PEEK + i, 0))]
            waiting = 2 * waiting + (not _is_settled(known.tally[clue]))
        if waiting == 0:
            solver_state.stacked = max(top - _PEEK, 0)
            continue
        top -= 1 + trailing_zeros(waiting)
        solver_state.stacked, clue = top, known.stack[np.uint64(top)]
        counts, unknown = remaining(known, clue), unknown_in(known.tally[clue])
        if counts == 0:
            solver_state.contradiction = 1
        elif (unknown > 0) & ((counts == 1) | (counts == 1 << unknown)):
            cells = undecided_around(grid, known, clue)
            while cells:
                cell = grid.neighbors[clue, trailing_zeros(cells)]
                cells &= cells - 1
                decide(grid, known, cell, counts != 1, int64(clue) << 8 | TRIVIAL)


@jit_internal
def forget(grid: Grid, known: Knowledge, mines: int) -> None:
    for cell in range(len(known.seen)):
        known.tally[cell] = grid.degree[cell]
    known.seen[:] = HIDDEN
    known.status[:] = UNDECIDED
    solver_state = known.solver_state
    solver_state.undecided = len(known.seen)
    solver_state.mines_left = mines
    solver_state.trail_length = solver_state.trail_done = solver_state.stacked = 0
    solver_state.contradiction = solver_state.approximations = 0


@jit_inline_llvm
def _read(grid: Grid, known: Knowledge, meanings: np.ndarray, cell: int, shown: int) -> None:
    if (shown == HIDDEN) | (shown == FLAG):  # a flag may be wrong, so it proves nothing
        if known.seen[cell] != HIDDEN and known.seen[cell] != FLAG:
            known.solver_state.contradiction = 1
        known.solver_state.trail_done = 0
    else:
        if known.status[cell] == UNDECIDED:
            decide(grid, known, cell, shown == EXPLODED, int64(SEEN))
        elif known.status[cell] != SAFE + (shown == EXPLODED):
            known.solver_state.contradiction = 1
        if shown >= 0:
            restrict(known, cell, meanings[shown])
    known.seen[cell] = shown


@jit_inline_llvm
def is_safe_and_hidden(known: Knowledge, cell: int) -> bool:
    # One comparison, since two would compile to two branches.
    return 256 * known.status[cell] + known.seen[cell] == 256 * SAFE + HIDDEN


@jit_inline_llvm
def is_stuck(known: Knowledge) -> bool:
    """Whether no hidden cell is proved safe."""
    done = known.solver_state.trail_done
    for cell in known.trail[done : known.solver_state.trail_length]:
        if is_safe_and_hidden(known, cell):
            break
        done += 1
    known.solver_state.trail_done = done
    return done == known.solver_state.trail_length


@jit_entry
def forget_boards(grid: Grid, knowledge: Knowledge, slots: np.ndarray, mines: int) -> None:
    for slot in slots:
        forget(grid, known_at(knowledge, slot), mines)


@jit_entry
def read_views(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    stuck: np.ndarray,
    views: np.ndarray,
    meanings: np.ndarray,
) -> int:
    """Reads what changed in each view and applies the trivial rules.

    Like every stage, it lists the slots that have no safe move in `stuck`, and returns how many.
    """
    found = 0
    for row in range(len(slots)):
        prefetch_next(knowledge, slots, row)
        known, view = known_at(knowledge, slots[row]), views[row]
        for start in range(0, len(view), SPAN):
            changed = cells_changed(view, known.seen, start)
            while changed:
                cell = uint16(start + trailing_zeros(changed))
                changed &= changed - 1
                _read(grid, known, meanings, cell, view[cell])
        propagate(grid, known)
        stuck[found] = slots[row]
        found += is_stuck(known)
    return found


@jit_entry
def restrict_clues(grid: Grid, knowledge: Knowledge, slot: int, counts: np.ndarray) -> bool:
    """Narrows every clue of one board, and returns whether the board is still stuck."""
    known = known_at(knowledge, slot)
    for cell in range(len(counts)):
        if allowed(known, uint16(cell)) & ~counts[cell]:
            restrict(known, uint16(cell), counts[cell])
    propagate(grid, known)
    return is_stuck(known)


@jit_entry
def write_remaining(knowledge: Knowledge, slot: int, counts: np.ndarray) -> None:
    """Fills `counts` with `remaining` for one board's live clues, and ANY_COUNT elsewhere."""
    known = known_at(knowledge, slot)
    for cell in range(len(counts)):
        counts[cell] = remaining(known, cell) if is_live(known.tally[cell]) else ANY_COUNT


@jit_entry
def write_plans(knowledge: Knowledge, slots: np.ndarray, plans: np.ndarray) -> None:
    """Fills each row of `plans` with cells that are proved safe and hidden, then NO_MOVE."""
    for row in range(len(slots)):
        if row + 2 < len(slots):
            later = known_at(knowledge, slots[row + 2])
            prefetch(later.trail[later.solver_state.trail_done : later.solver_state.trail_length])
            prefetch(later.status)
            prefetch(later.seen)
        known, plan = known_at(knowledge, slots[row]), plans[row]
        length = 0
        for cell in known.trail[known.solver_state.trail_done : known.solver_state.trail_length]:
            plan[length] = cell  # kept only if `length` moves
            length += is_safe_and_hidden(known, cell)
            if length == len(plan):
                break
        for place in range(len(plan)):
            plan[place] = plan[place] if place < length else NO_MOVE
