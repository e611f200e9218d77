"""The exact endgame: lists the layouts of a region, and finds the guess that wins most of them.

A region has at most 64 cells, so a layout is one word. A position is the set of layouts that still
fit, and its value is how many of them perfect play wins. The search keeps its own stack, as
Numba's cache cannot hold a recursive function.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.seeding import draw
from mineenv.game.tables import MAX_NEIGHBORS, Grid
from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.deduce.knowledge import Knowledge, has_clue, remaining, unknown_in
from mineenv.solver.deduce.pairs import most

REGION_CELLS = 64
_MINED = MAX_NEIGHBORS + 1  # stands for a mine in `shows`, and sorts after every count
_UNKNOWN = -1

FRAME = np.dtype(
    [
        ("key", np.int64),
        ("first", np.int32),  # its layouts are order[first:end]
        ("end", np.int32),
        ("moves", np.int32),
        ("move", np.int32),  # the one being tried
        ("next", np.int32),  # where the next group of layouts that show the same number starts
        ("stop", np.int32),  # where the layouts with a mine under the move start
        ("won", np.int32),  # by this move so far
        ("best", np.int32),
        ("best_move", np.int32),
    ],
    align=True,
)
MEMO = np.dtype([("key", np.int64), ("wins", np.int64)])


class Endgame(NamedTuple):
    cells: np.ndarray  # uint16 (64,): the region
    layouts: np.ndarray  # int64 (limit, 2 + planes): the mines, a hash, and the counts bit by bit
    shows: np.ndarray  # uint8 (limit, 64): the number that each cell shows in each layout
    order: np.ndarray  # int32 (2, limit): layouts grouped by position, and room to sort them
    frames: Any  # FRAME (66,)
    moves: np.ndarray  # int64 (66, 64): for each frame, mined layouts * 64 + cell, best first
    histogram: np.ndarray  # int32 (64,): scratch space for counting layouts by cell or number
    memo: Any  # MEMO
    memo_mask: np.ndarray  # int64 (1,): a small search uses, and so must clear, only a part
    placed: np.ndarray  # uint8 (2, cells): for each clue, the mines and the cells assigned so far


def new_endgame(grid: Grid, limit: int) -> Endgame:
    cells, widest = grid.neighbors.shape
    return Endgame(
        cells=np.zeros(REGION_CELLS, np.uint16),
        layouts=np.zeros((limit, 2 + widest.bit_length()), np.int64),
        shows=np.zeros((limit, REGION_CELLS), np.uint8),
        order=np.zeros((2, limit), np.int32),
        frames=np.zeros(REGION_CELLS + 2, FRAME),
        moves=np.zeros((REGION_CELLS + 2, REGION_CELLS), np.int64),
        histogram=np.zeros(REGION_CELLS, np.int32),
        memo=np.zeros(32 << limit.bit_length(), MEMO),
        memo_mask=np.zeros(1, np.int64),
        placed=np.zeros((2, cells), np.uint8),
    )


@jit_inline_llvm
def _assign(
    grid: Grid, known: Knowledge, endgame: Endgame, cell: int, mine: int, step: int
) -> bool:
    """Assigns a cell (`step` 1) or takes that back (-1). Returns whether its clues can be met."""
    fits = True
    for i in range(grid.reverse_degree[cell]):
        clue = grid.reverse_neighbors[cell, i]
        endgame.placed[0, clue] += step * mine
        endgame.placed[1, clue] += step
        if has_clue(known.tally[clue]):
            room = unknown_in(known.tally[clue]) - int64(endgame.placed[1, clue])
            fits &= (remaining(known, clue) >> int64(endgame.placed[0, clue])) & (
                (2 << room) - 1
            ) != 0
    return fits


@jit_inline_llvm
def _record(endgame: Endgame, size: int, number: int, mines: int) -> None:
    row = endgame.layouts[number]
    row[:] = 0
    row[0], row[1] = mines, int64(draw(np.uint64(0), number))
    endgame.order[0, number] = number
    for i in range(size):
        count = int64(endgame.placed[0, endgame.cells[i]])
        endgame.shows[number, i] = _MINED if (mines >> i) & 1 else count
        for plane in range(len(row) - 2):
            row[2 + plane] |= ((count >> plane) & 1) << i


@jit_internal
def list_layouts(
    grid: Grid, known: Knowledge, endgame: Endgame, size: int, mines: int, work: int
) -> int:
    """Lists the ways to put `mines` mines in the region. Returns 0 if they are too many."""
    endgame.placed[:] = 0
    found = depth = chosen = used = mine = 0
    for _ in range(work):
        fits = _assign(grid, known, endgame, endgame.cells[depth], mine, 1)
        chosen, used, depth = chosen | mine << depth, used + mine, depth + 1
        fits &= used <= mines <= used + size - depth
        if fits and depth < size:
            mine = 0
            continue
        if fits:
            if found == len(endgame.layouts):
                return 0
            _record(endgame, size, found, chosen)
            found += 1
        mine = 1
        while mine:  # back to the last cell that has yet to be tried as a mine
            if depth == 0:
                return found
            depth -= 1
            mine = (chosen >> depth) & 1
            _assign(grid, known, endgame, endgame.cells[depth], mine, -1)
            chosen, used = chosen & ~(1 << depth), used - mine
        mine = 1
    return 0


@jit_inline_llvm
def _informative_cells(endgame: Endgame, first: int, end: int) -> tuple[int, int]:
    """The cells that can show more than one number, and the cells that can be mines."""
    informative = mined = 0
    for plane in range(2, endgame.layouts.shape[1]):
        ones = zeros = 0
        for i in range(first, end):
            row = endgame.layouts[endgame.order[0, i]]
            ones, zeros = ones | (row[plane] & ~row[0]), zeros | ~(row[plane] | row[0])
            mined |= row[0]
        informative |= ones & zeros
    return informative, mined


@jit_internal
def _enter(endgame: Endgame, depth: int, first: int, end: int) -> int:
    """The value of a position if it is known at once. Otherwise sets up its frame."""
    key = 0
    for i in range(first, end):
        key += endgame.layouts[endgame.order[0, i], 1]
    slot = endgame.memo[key & endgame.memo_mask[0]]
    if slot.key == key:
        return slot.wins
    informative, mined = _informative_cells(endgame, first, end)
    if informative == 0:  # no cell can tell the layouts apart, so only one of them can be won
        return 1
    frame, moves = endgame.frames[depth], endgame.moves[depth]
    frame.key, frame.first, frame.end, frame.move, frame.best = key, first, end, -1, 0
    frame.next = frame.stop = frame.won = 0
    if informative & ~mined:  # a safe cell that tells layouts apart is never a mistake
        frame.moves, moves[0] = 1, trailing_zeros(informative & ~mined)
        return 2 if end - first == 2 else _UNKNOWN
    endgame.histogram[:] = 0
    for i in range(first, end):
        mines = endgame.layouts[endgame.order[0, i], 0] & informative
        while mines:
            endgame.histogram[trailing_zeros(mines)] += 1
            mines &= mines - 1
    frame.moves = 0
    while informative:
        cell = trailing_zeros(informative)
        move = endgame.histogram[cell] * REGION_CELLS + cell
        informative &= informative - 1
        at = frame.moves
        while at and moves[at - 1] > move:
            moves[at] = moves[at - 1]
            at -= 1
        moves[at] = move
        frame.moves += 1
    return _UNKNOWN


@jit_inline_llvm
def _group_by_number(endgame: Endgame, first: int, end: int, cell: int) -> None:
    starts, order, spare = endgame.histogram, endgame.order[0], endgame.order[1]
    starts[: _MINED + 1] = 0
    for i in range(first, end):
        spare[i] = order[i]
        starts[endgame.shows[order[i], cell]] += 1
    at = first
    for number in range(_MINED + 1):
        starts[number], at = at, at + starts[number]
    for i in range(first, end):
        number = endgame.shows[spare[i], cell]
        order[starts[number]] = spare[i]
        starts[number] += 1


@jit_inline_llvm
def _try_first(endgame: Endgame, hint: int) -> None:
    moves = endgame.moves[0]
    for at in range(endgame.frames[0].moves - 1, 0, -1):
        if endgame.cells[moves[at] % REGION_CELLS] == hint:
            moves[at - 1], moves[at] = moves[at], moves[at - 1]


@jit_internal
def best_move(endgame: Endgame, layouts: int, hint: int, work: int) -> tuple[int, float]:
    """The best cell and its chance of clearing the region; the chance is -1 if work ran out.

    `hint` is searched first, so the cell is never worse than it.
    """
    root, depth = endgame.frames[0], 0
    endgame.memo_mask[0] = min(len(endgame.memo), 32 << most(layouts)) - 1
    for i in range(endgame.memo_mask[0] + 1):
        endgame.memo[i].key = 0
    wins = _enter(endgame, int64(0), int64(0), layouts)
    if wins != _UNKNOWN:
        return hint, wins / layouts
    _try_first(endgame, hint)
    while work > 0:
        frame = endgame.frames[depth]
        if frame.next < frame.stop and frame.won + frame.stop - frame.next > frame.best:
            cell, first = endgame.moves[depth, frame.move] % REGION_CELLS, int64(frame.next)
            number, end = endgame.shows[endgame.order[0, first], cell], first + 1
            while end < frame.stop and endgame.shows[endgame.order[0, end], cell] == number:
                end += 1
            frame.next = end
            work -= end - first
            wins = 1 if end - first == 1 else _enter(endgame, depth + 1, first, end)
            if wins == _UNKNOWN:
                depth += 1
            else:
                frame.won += wins
            continue
        if frame.won > frame.best:
            frame.best, frame.best_move = frame.won, frame.move
        frame.move += 1
        move = endgame.moves[depth, min(frame.move, frame.moves - 1)]
        stop = frame.end - move // REGION_CELLS
        if frame.move < frame.moves and stop - frame.first > frame.best:
            _group_by_number(endgame, frame.first, frame.end, move % REGION_CELLS)
            frame.next, frame.stop, frame.won = frame.first, stop, 0
            work -= frame.end - frame.first
        elif depth == 0:
            break
        else:
            slot = endgame.memo[frame.key & endgame.memo_mask[0]]
            slot.key, slot.wins = frame.key, frame.best
            depth -= 1
            endgame.frames[depth].won += frame.best
    cell = (
        int64(endgame.cells[endgame.moves[0, root.best_move] % REGION_CELLS]) if root.best else hint
    )
    return cell, root.best / layouts if work > 0 else -1.0
