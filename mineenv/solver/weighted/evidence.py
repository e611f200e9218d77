"""What a player has seen of each game, and what that has proved."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mineenv.game.codes import (
    CHECKERBOARD,
    EXPLODED,
    FLAG,
    HIDDEN,
    LATTICE,
    RIPPLE,
    SINGLE,
    VANILLA,
)
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_inline_numba, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.model.tables import COMPARED, COUNT, ClueArrays
from mineenv.solver.scans import SPAN, cells_changed

UNKNOWN, SAFE, MINE = range(3)
#: What a flood showed at an open cell: that it is a zero, or is none; that the neighbours whose
#: bits are in `detail` are zeros; or that the diagram of `shapes` from node `detail` holds.
NOTHING, ZERO, NONZERO, ZEROS_AROUND, SHAPE = range(5)
CLUE_BIT, FLOOD_BIT = 1, 2  # an open cell's two factors

GAME = np.dtype(
    [
        ("approximations", np.int64),
        ("views", np.int32),
        ("shape_nodes", np.int32),
        ("has_begun", np.bool_),  # some cell was open in an earlier view
        ("contradicted", np.bool_),
        ("missed_a_flood", np.bool_),  # some flood showed more than was read
        ("has_risks", np.bool_),  # whether `risks` is that of the last view
    ],
    align=True,
)


class Evidence(NamedTuple):
    """Each array has a row for each game, and most a column for each cell."""

    game: Any  # GAME
    seen: np.ndarray  # int8
    status: np.ndarray  # int8
    is_due: np.ndarray  # int8: 1 if the cell's factors may force more than when last applied
    unsettled: np.ndarray  # int8: the bits of its factors that may still have unknown cells
    flood: np.ndarray  # int8
    detail: np.ndarray  # int64
    opened: np.ndarray  # int32: the number of the view that first showed it open
    risks: np.ndarray  # float64
    shapes: np.ndarray  # int32 (games, nodes, 3): a cell, and the next node if safe and if a mine
    readings: np.ndarray  # int8 (games, cells, k): the code shown with k open neighbours, or -1
    read_in: np.ndarray  # int32, alike: the number of that view


class Implications(NamedTuple):
    """The parts of the rule model that bear on reading a view."""

    flood: int  # SINGLE if nothing is read from floods
    knows_flood: bool  # False if it only stands in for a rule that samples found like it
    starts_at_zero: bool
    one_click_a_move: bool
    mines_move: bool
    flags_pin: bool
    color: np.ndarray  # uint8 (cells,)


def new_evidence(games: int, cells: int, readings: int, shape_nodes: int) -> Evidence:
    return Evidence(
        np.zeros(games, GAME),
        np.full((games, cells), HIDDEN, np.int8),
        np.zeros((games, cells), np.int8),
        np.zeros((games, cells), np.int8),
        np.zeros((games, cells), np.int8),
        np.zeros((games, cells), np.int8),
        np.zeros((games, cells), np.int64),
        np.zeros((games, cells), np.int32),
        np.zeros((games, cells)),
        np.zeros((games, shape_nodes, 3), np.int32),
        np.zeros((games, cells, readings), np.int8),
        np.zeros((games, cells, readings), np.int32),
    )


@jit_inline_numba
def evidence_of(evidence: Evidence, slot: int) -> Evidence:
    """One game's rows."""
    return Evidence(
        evidence.game[slot],
        evidence.seen[slot],
        evidence.status[slot],
        evidence.is_due[slot],
        evidence.unsettled[slot],
        evidence.flood[slot],
        evidence.detail[slot],
        evidence.opened[slot],
        evidence.risks[slot],
        evidence.shapes[slot],
        evidence.readings[slot],
        evidence.read_in[slot],
    )


@jit_inline_llvm
def decide(grid: Grid, clues: ClueArrays, known: Evidence, cell: int, status: int) -> None:
    """Gives a cell its status, and makes the factors that read it due."""
    known.status[cell] = status
    for i in range(grid.reverse_degree[cell]):
        reader = grid.reverse_neighbors[cell, i]
        known.is_due[reader] = 1
        if clues.kind == COMPARED and known.seen[reader] >= 0:
            for j in range(grid.reverse_degree[reader]):
                known.is_due[grid.reverse_neighbors[reader, j]] = 1
    for i in range(clues.table.reader_start[cell], clues.table.reader_start[cell + 1]):
        known.is_due[clues.table.readers[i]] = 1


@jit_entry
def read_views(
    grid: Grid,
    clues: ClueArrays,
    implied: Implications,
    evidence: Evidence,
    slots: np.ndarray,
    views: np.ndarray,
    clicks: np.ndarray,
    changed: np.ndarray,
    has_shape: np.ndarray,
) -> None:
    """`clicks` has the one cell that was clicked since the last view, or -1, and is corrected.

    `has_shape` is set where the flood says more than can be noted one cell at a time.
    """
    for row in range(len(slots)):
        known, view = evidence_of(evidence, slots[row]), views[row]
        game, seen, status = known.game, known.seen, known.status
        game.views += 1
        game.has_risks = False
        count = opened = others = last_opened = 0
        for start in range(0, len(view), SPAN):
            bits = cells_changed(view, seen, start)
            while bits:
                cell = changed[count] = start + trailing_zeros(bits)
                bits &= bits - 1
                count += 1
                code, was = view[cell], seen[cell]
                if code >= 0 and was < 0:
                    opened, last_opened = opened + 1, cell
                others += code == EXPLODED or (code == FLAG) != (was == FLAG)
                if code >= 0:
                    is_refuted = status[cell] == MINE or (was >= 0 and clues.stay_as_shown)
                else:  # EXPLODED and WARNING are the lowest codes
                    is_refuted = was >= 0 or (code <= EXPLODED and status[cell] == SAFE)
                game.contradicted |= is_refuted and not implied.mines_move
        click = clicks[row]
        if opened == 1:
            click = last_opened
        elif click >= 0 and (others or view[click] < 0 or seen[click] >= 0):
            click = -1
        clicks[row], has_shape[row] = click, False
        if implied.mines_move or game.contradicted:
            _start_afresh(implied, known, view, opened + others == 1)
            count = len(view) if clues.kind == COMPARED else 0
            for cell in range(count):
                changed[cell] = cell
        else:
            for cell in changed[:count]:
                if view[cell] >= 0:
                    known.is_due[cell] = 1
                    known.unsettled[cell] |= CLUE_BIT
                    if seen[cell] < 0:
                        _note_opened(known, cell)
                shown = SAFE if view[cell] >= 0 else MINE if view[cell] <= EXPLODED else UNKNOWN
                if shown != UNKNOWN and status[cell] == UNKNOWN:
                    decide(grid, clues, known, cell, shown)
            if opened and implied.flood != SINGLE:
                alone = click if opened == 1 or implied.one_click_a_move else -1
                for cell in changed[:count]:
                    if view[cell] >= 0 and seen[cell] < 0:
                        has_shape[row] |= _read_flood(
                            grid, clues, implied, known, view, cell, alone, opened > 1
                        )
                if has_shape[row] and alone < 0:
                    game.missed_a_flood, has_shape[row] = True, False
            is_first = not game.has_begun and (opened == 1 or game.views > 1)
            if implied.starts_at_zero and is_first and click >= 0 and known.flood[click] == NOTHING:
                known.flood[click] = ZERO
                known.unsettled[click] |= FLOOD_BIT
            for cell in changed[:count]:
                seen[cell] = view[cell]
                game.has_begun |= view[cell] >= 0 or view[cell] == EXPLODED
        if clues.kind == COMPARED:
            for cell in changed[:count]:
                _keep_reading(grid, known, cell)
                for i in range(grid.reverse_degree[cell]):
                    _keep_reading(grid, known, int64(grid.reverse_neighbors[cell, i]))


@jit_internal
def _start_afresh(implied: Implications, known: Evidence, view: np.ndarray, one_move: bool) -> None:
    """Forgets all but the pinned mines. A flag pins one only if no other move let it slip away."""
    seen, status, pins = known.seen, known.status, implied.mines_move and implied.flags_pin
    for cell in range(len(view)):
        code = view[cell]
        is_pinned = pins & (code == FLAG) & (one_move | (seen[cell] == FLAG))
        is_mine = (code <= EXPLODED) | (is_pinned & (status[cell] == MINE))
        status[cell] = (code >= 0) * SAFE + is_mine * MINE
        seen[cell] = code
    for cell in range(len(view)):
        known.is_due[cell] = known.unsettled[cell] = view[cell] >= 0
        known.flood[cell] = NOTHING
    for cell in range(len(view) if known.readings.shape[1] else 0):
        _note_opened(known, cell)


@jit_inline_llvm
def _note_opened(known: Evidence, cell: int) -> None:
    known.opened[cell] = known.game.views
    for k in range(known.readings.shape[1]):
        known.readings[cell, k] = -1


@jit_inline_llvm
def _keep_reading(grid: Grid, known: Evidence, cell: int) -> None:
    if known.seen[cell] < 0:
        return
    open_around = 0
    for i in range(grid.degree[cell]):
        open_around += known.seen[grid.neighbors[cell, i]] >= 0
    if known.readings[cell, open_around] < 0:
        known.readings[cell, open_around] = known.seen[cell]
        known.read_in[cell, open_around] = known.game.views
        known.is_due[cell] = 1
        known.unsettled[cell] |= CLUE_BIT


@jit_inline_llvm
def _read_flood(
    grid: Grid,
    clues: ClueArrays,
    implied: Implications,
    known: Evidence,
    view: np.ndarray,
    cell: int,
    click: int,
    has_spread: bool,
) -> bool:
    """Notes what its hidden neighbours say of a cell that has just opened.

    Returns whether the shape of the flood as a whole may say more.
    """
    flood, color = implied.flood, implied.color
    if clues.tell_zero and (flood != LATTICE or view[cell] != clues.zero_code[cell]):
        return False
    hidden, has_own_color, has_doubtful_flag = 0, False, False
    for i in range(grid.degree[cell]):
        near = grid.neighbors[cell, i]
        if view[near] == FLAG or known.seen[near] == FLAG:  # a flood passes over flags
            has_doubtful_flag |= view[near] < 0 and known.status[near] == UNKNOWN
        elif view[near] == HIDDEN:
            hidden |= 1 << i
            has_own_color |= color[near] == color[cell]
    if clues.tell_zero:
        known.flood[cell], known.detail[cell] = ZEROS_AROUND, hidden
        known.unsettled[cell] |= FLOOD_BIT
        return False
    if flood == LATTICE:
        would_spread = has_own_color
    elif flood == CHECKERBOARD:
        would_spread = click >= 0 and color[cell] == color[click]
    else:
        would_spread = flood == VANILLA or cell == click
    if hidden and would_spread:
        known.flood[cell] = NONZERO
        # A clue about the count takes this into its own factor.
        is_apart = clues.kind != COUNT and clues.kind != COMPARED
        if is_apart and (clues.zero_code[cell] < 0 or clues.zero_code[cell] == view[cell]):
            known.unsettled[cell] |= FLOOD_BIT
        return False
    if flood == LATTICE:
        return implied.knows_flood
    is_unread = has_doubtful_flag or flood == RIPPLE or (flood == CHECKERBOARD and click < 0)
    return implied.knows_flood and has_spread and is_unread
