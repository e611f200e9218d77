"""What a player has seen of each game, and what that has proved."""

from typing import NamedTuple

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry
from mineenv.solver.model.tables import ALWAYS, CLICKED

UNKNOWN, SAFE, MINE = range(3)
SETTLED = -1  # the mark of a factor that has no unknown cell left

#: A cell's record. A record of zeros, but for `seen`, is a cell of which nothing is known.
CELL = np.dtype(
    [
        ("marks", np.int64, 2),  # for its two factors, a hash of what they last propagated
        ("opened", np.int32),  # the number of the view that first showed it open
        ("seen", np.int8),
        ("status", np.int8),
        ("is_nonzero", np.bool_),  # it did not flood, so it has a mine beside it
        ("was_flagged", np.bool_),
    ],
    align=True,
)
GAME = np.dtype(
    [
        ("approximations", np.int64),
        ("views", np.int32),
        ("contradicted", np.bool_),
        ("has_risks", np.bool_),  # whether `risks` is that of the last view
    ],
    align=True,
)


class Evidence(NamedTuple):
    """The last two fields are kept only for clues that compare counts."""

    games: np.ndarray  # GAME (games,)
    cells: np.ndarray  # CELL (games, cells)
    risks: np.ndarray  # float64 (games, cells)
    readings: np.ndarray  # int8 (games, cells, k): the code shown with k open neighbours, or -1
    read_in: np.ndarray  # int32, alike: the number of that view


class Implications(NamedTuple):
    """The parts of the rule model that bear on reading a view."""

    zero_floods: int
    starts_at_zero: bool
    mines_move: bool
    flags_pin: bool


def new_evidence(games: int, cells: int, readings: int) -> Evidence:
    return Evidence(
        np.zeros(games, GAME),
        np.zeros((games, cells), CELL),
        np.zeros((games, cells)),
        np.zeros((games, cells, readings), np.int8),
        np.zeros((games, cells, readings), np.int32),
    )


@jit_entry
def read_views(
    grid: Grid,
    implied: Implications,
    evidence: Evidence,
    slots: np.ndarray,
    views: np.ndarray,
    clicks: np.ndarray,
) -> None:
    """`clicks` has a cell that was clicked since the last view, or -1; it is filled in if plain."""
    for row in range(len(slots)):
        slot, view = slots[row], views[row]
        game, cells = evidence.games[slot], evidence.cells[slot]
        game.views += 1
        game.has_risks = False
        moves = opened = last_opened = 0
        is_stale = implied.mines_move
        for i in range(len(view)):
            cell, code = cells[i], view[i]
            if code >= 0 and cell.seen < 0:
                opened += 1
                last_opened = i
            moves += (code == FLAG) != (cell.seen == FLAG) or (code == EXPLODED != cell.seen)
            if code >= 0:
                is_refuted = cell.status == MINE
            else:
                is_mine = code <= EXPLODED  # or WARNING
                is_refuted = cell.seen >= 0 or (is_mine and cell.status == SAFE)
            if is_refuted and not implied.mines_move:
                is_stale = game.contradicted = True
        if clicks[row] < 0 and opened == 1:
            clicks[row] = last_opened
        is_first = opened > 0
        for i in range(len(view)):
            cell, code = cells[i], view[i]
            is_first &= cell.seen < 0 and cell.seen != EXPLODED and code != EXPLODED
            if is_stale:
                # A flag pins the mine that was proved only if no other move let it slip away.
                is_held = code == FLAG and (cell.seen == FLAG or moves + opened == 1)
                if not (is_held and implied.flags_pin and cell.status == MINE):
                    cell.status = UNKNOWN
                cell.marks[0] = cell.marks[1] = cell.opened = 0
                cell.is_nonzero = False
            if code >= 0:
                cell.status = SAFE
                if cell.opened == 0:
                    cell.opened = game.views
                    for k in range(evidence.readings.shape[2]):
                        evidence.readings[slot, i, k] = -1
            elif code <= EXPLODED:
                cell.status = MINE
            cell.was_flagged |= code == FLAG
            if code != cell.seen:
                cell.seen, cell.marks[0] = code, 0
        for i in range(len(view)):
            cell = cells[i]
            may_flood = not implied.mines_move and cell.opened == game.views
            if view[i] < 0 or not (may_flood or evidence.readings.shape[2]):
                continue
            is_start = may_flood and is_first and implied.starts_at_zero and i == clicks[row]
            floods = implied.zero_floods == ALWAYS or (
                implied.zero_floods == CLICKED and i == clicks[row]
            )
            open_around = 0
            for j in range(grid.degree[i]):
                near = cells[grid.neighbors[i, j]]
                open_around += near.seen >= 0
                if is_start and grid.neighbors[i, j] != i:
                    near.status = SAFE
                elif may_flood and floods and near.seen == HIDDEN and not near.was_flagged:
                    cell.is_nonzero = True
            if evidence.readings.shape[2] and evidence.readings[slot, i, open_around] < 0:
                evidence.readings[slot, i, open_around] = view[i]
                evidence.read_in[slot, i, open_around] = game.views
                cell.marks[0] = 0
