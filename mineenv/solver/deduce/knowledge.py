"""What is known of each board, kept up to date move by move, and the two trivial rules.

A clue is a *set* of allowed counts, held as a bit mask: bit n is set if n mines around the cell
agree with what it shows. A plain 3 is one bit, "odd" is every other bit, and no clue is all bits.
"""

from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, NO_MOVE
from mineenv.game.tables import Grid
from mineenv.jit import jit_entry, jit_inline_llvm, jit_inline_numba, jit_internal
from mineenv.solver.casts import int64, uint16

UNDECIDED, SAFE, MINE = range(3)
ANY_COUNT = -1
ALL_PAIR_RULES = 3  # the bits of `untried_pair_rules`

# Why a cell was decided: the rule, and in higher bits up to two clues. See `pack_reason`.
SEEN, TRIVIAL, DOMINATION, GRADIENT, MULTISTEP, COMPLETE = range(6)
LEVELS = {
    "trivial": TRIVIAL,
    "domination": DOMINATION,
    "gradient": GRADIENT,
    "multistep": MULTISTEP,
    "complete": COMPLETE,
}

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
    unknown: np.ndarray  # uint8: undecided neighbours
    mines: np.ndarray  # uint8: neighbours known to be mines
    untried_pair_rules: np.ndarray  # uint8: the pair rules not tried since the clue last changed
    allowed: np.ndarray  # int64: the counts that the clue allows
    trail: np.ndarray  # uint16: the cells proved, in order
    reason: np.ndarray  # int64; (boards, 0) if reasons are not kept
    solver_state: Any  # SOLVER_STATE (boards,)
    stack: np.ndarray  # uint16, shared by all boards: clues to which a trivial rule applies


def new_knowledge(grid: Grid, boards: int, keep_reasons: bool) -> Knowledge:
    cells, widest = grid.reverse_neighbors.shape
    shape = (boards, cells)
    return Knowledge(
        seen=np.empty(shape, np.int8),
        status=np.empty(shape, np.int8),
        unknown=np.empty(shape, np.uint8),
        mines=np.empty(shape, np.uint8),
        untried_pair_rules=np.empty(shape, np.uint8),
        allowed=np.empty(shape, np.int64),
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
        k.unknown[slot],
        k.mines[slot],
        k.untried_pair_rules[slot],
        k.allowed[slot],
        k.trail[slot],
        k.reason[slot],
        k.solver_state[slot],
        k.stack,
    )


@jit_inline_llvm
def pack_reason(rule: int, clue: int, other_clue: int) -> int:
    return int64(rule) | int64(clue) << 8 | int64(other_clue) << 32


@jit_inline_llvm
def remaining(known: Knowledge, clue: int) -> int:
    """The set of counts that the clue allows among its undecided neighbours."""
    fits = (2 << int64(known.unknown[clue])) - 1
    return (known.allowed[clue] >> int64(known.mines[clue])) & fits


@jit_inline_llvm
def _is_forcing(known: Knowledge, clue: int) -> bool:
    """Whether the clue's undecided neighbours are all safe or all mines, or it cannot be met."""
    counts, unknown = remaining(known, clue), int64(known.unknown[clue])
    return (counts == 0) | ((unknown > 0) & ((counts == 1) | (counts == 1 << unknown)))


@jit_inline_llvm
def decide(grid: Grid, known: Knowledge, cell: int, is_mine: bool, reason: int) -> None:
    """Records an undecided cell as safe or a mine. Follow it with `propagate`."""
    solver_state = known.solver_state
    known.status[cell] = SAFE + is_mine
    known.trail[solver_state.trail_length] = cell
    solver_state.trail_length += 1
    solver_state.undecided -= 1
    solver_state.mines_left -= is_mine
    if len(known.reason):
        known.reason[cell] = reason
    top = np.uint32(solver_state.stacked)
    for i in range(grid.reverse_degree[cell]):
        clue = grid.reverse_neighbors[cell, i]
        known.unknown[clue] -= 1
        known.mines[clue] += is_mine
        known.untried_pair_rules[clue] = ALL_PAIR_RULES
        known.stack[top] = clue  # kept only if `top` moves: a branch here would often mispredict
        top = np.uint32(top + _is_forcing(known, clue))
    solver_state.stacked = top


@jit_inline_llvm
def restrict(known: Knowledge, clue: int, counts: int) -> None:
    """Narrows the counts that a clue allows. Follow it with `propagate`."""
    known.allowed[clue] &= counts
    known.untried_pair_rules[clue] = ALL_PAIR_RULES
    known.stack[known.solver_state.stacked] = clue
    known.solver_state.stacked += _is_forcing(known, clue)


@jit_internal
def propagate(grid: Grid, known: Knowledge) -> None:
    """The trivial rules, to a fixed point: a clue that needs no more mines, or needs them all."""
    solver_state = known.solver_state
    while solver_state.stacked > 0:
        solver_state.stacked -= 1
        clue = known.stack[solver_state.stacked]
        counts = remaining(known, clue)
        if counts == 0:
            solver_state.contradiction = 1
        elif known.unknown[clue] > 0:
            for i in range(grid.degree[clue]):
                cell = grid.neighbors[clue, i]
                if known.status[cell] == UNDECIDED:
                    decide(grid, known, cell, counts != 1, int64(clue) << 8 | TRIVIAL)


@jit_internal
def forget(grid: Grid, known: Knowledge, mines: int) -> None:
    for cell in range(len(known.seen)):
        known.unknown[cell] = grid.degree[cell]
    known.seen[:] = HIDDEN
    known.status[:] = UNDECIDED
    known.mines[:] = 0
    known.untried_pair_rules[:] = 0
    known.allowed[:] = ANY_COUNT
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
    return (known.status[cell] == SAFE) & (known.seen[cell] == HIDDEN)


@jit_inline_llvm
def is_stuck(known: Knowledge) -> bool:
    """Whether no hidden cell is proved safe."""
    done = known.solver_state.trail_done
    while done < known.solver_state.trail_length and not is_safe_and_hidden(
        known, known.trail[done]
    ):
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
        known, view = known_at(knowledge, slots[row]), views[row]
        # Most of a view is as it was, so eight cells are compared at a time.
        whole = len(view) - len(view) % 8
        now, before = view[:whole].view(np.uint64), known.seen[:whole].view(np.uint64)
        for word in range(len(now) + 1):
            if word == len(now) or now[word] != before[word]:
                for cell in range(8 * word, min(8 * word + 8, len(view))):
                    if view[cell] != known.seen[cell]:
                        _read(grid, known, meanings, uint16(cell), view[cell])
        propagate(grid, known)
        stuck[found] = slots[row]
        found += is_stuck(known)
    return found


@jit_entry
def restrict_clues(grid: Grid, knowledge: Knowledge, slot: int, counts: np.ndarray) -> bool:
    """Narrows every clue of one board, and returns whether the board is still stuck."""
    known = known_at(knowledge, slot)
    for cell in range(len(counts)):
        if known.allowed[cell] & ~counts[cell]:
            restrict(known, uint16(cell), counts[cell])
    propagate(grid, known)
    return is_stuck(known)


@jit_entry
def write_plans(knowledge: Knowledge, slots: np.ndarray, plans: np.ndarray) -> None:
    """Fills each row of `plans` with cells that are proved safe and hidden, then NO_MOVE."""
    plans[:] = NO_MOVE
    for row in range(len(slots)):
        known = known_at(knowledge, slots[row])
        length = 0
        for i in range(known.solver_state.trail_done, known.solver_state.trail_length):
            if is_safe_and_hidden(known, known.trail[i]):
                plans[row, length] = known.trail[i]
                length += 1
                if length == plans.shape[1]:
                    break
