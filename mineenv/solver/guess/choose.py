"""Chooses a guess by what it leads to, and not by its risk alone.

In order: an unavoidable 50/50 is taken at once, since what it opens is then free. A region that
nothing outside can inform is searched exactly. Otherwise each candidate is scored, over the numbers
that it could show, by how safe the next moves would be; and if few layouts are left, an exact
search may overrule that choice. The ideas are David N. Hill's, with a second move of look-ahead.
"""

import math
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import HIDDEN
from mineenv.game.tables import Grid
from mineenv.jit import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.deduce.knowledge import UNDECIDED, Knowledge, known_at, new_knowledge
from mineenv.solver.guess.endgame import REGION_CELLS, Endgame, best_move, list_layouts, new_endgame
from mineenv.solver.guess.fifty_fifty import Swap, is_unavoidable_chain, new_swap, weigh_coin_flips
from mineenv.solver.guess.score import highest, score_one_ahead, score_two_ahead
from mineenv.solver.guess.settings import Settings
from mineenv.solver.probability.counting import TIE, LayoutCounter, count_layouts, risk_of
from mineenv.solver.probability.frontier import NOWHERE

METHODS = ("safest", "coin flip", "look-ahead", "search")
SAFEST, COIN_FLIP, LOOK_AHEAD, SEARCH = range(len(METHODS))

Trials = tuple[Knowledge, Knowledge]  # copies for the first and the second move supposed


class Foresight(NamedTuple):
    trial: Knowledge
    swap: Swap
    endgame: Endgame
    risks: np.ndarray  # float64 (cells,)
    averted: np.ndarray  # float64 (cells,): see `weigh_coin_flips`
    promise: np.ndarray  # float64 (cells,): a rough score that orders the candidates
    scores: np.ndarray  # float64 (cells,)
    box_of: np.ndarray  # int32 (cells,): as the frontier had it before any trial
    cols: int
    settings: Settings


def new_foresight(grid: Grid, cols: int, settings: Settings) -> Foresight:
    cells = len(grid.degree)
    trial = new_knowledge(grid, 2, keep_reasons=False)
    endgame = new_endgame(grid, max(settings.layouts, 1))
    risks, averted, promise, scores = np.zeros((4, cells))
    box_of = np.zeros(cells, np.int32)
    return Foresight(
        trial, new_swap(cells), endgame, risks, averted, promise, scores, box_of, cols, settings
    )


@jit_internal
def _search(
    grid: Grid, known: Knowledge, f: Foresight, size: int, mines: int, hint: int
) -> tuple[int, float]:
    work = f.settings.work
    layouts = list_layouts(grid, known, f.endgame, size, mines, work) if size else 0
    if layouts == 0:
        return hint, -1.0
    return best_move(f.endgame, layouts, hint, work)


@jit_inline_llvm
def _gather(known: Knowledge, counter: LayoutCounter, f: Foresight, first: int, end: int) -> int:
    """Makes boxes `first` to `end` the region; NOWHERE is the interior. Returns its size, or 0.

    Cells come box by box, so that a wrong partial layout fails early.
    """
    cells, box_of, size = f.endgame.cells, counter.frontier.box_of, 0
    for cell in range(len(box_of)):
        if known.status[cell] == UNDECIDED and first <= box_of[cell] < end:
            if size == REGION_CELLS:
                return 0
            at = size
            while at and np.uint32(box_of[cells[at - 1]]) > np.uint32(box_of[cell]):
                cells[at] = cells[at - 1]
                at -= 1
            cells[at] = cell
            size += 1
    return size


@jit_internal
def _search_enclosed(grid: Grid, known: Knowledge, counter: LayoutCounter, f: Foresight) -> int:
    """The best guess in a component with a fixed mine count and no other undecided neighbour."""
    frontier = counter.frontier
    for index in range(counter.result[0].components):
        component = frontier.components[index]
        if component.fewest != component.most:
            continue
        first, end = component.first_box, frontier.components[index + 1].first_box
        size = _gather(known, counter, f, first, end)
        safest, is_enclosed = f.endgame.cells[0], size > 0
        for cell in f.endgame.cells[:size]:
            safest = cell if f.risks[cell] < f.risks[safest] - TIE else safest
            for i in range(grid.reverse_degree[cell]):
                other = grid.reverse_neighbors[cell, i]
                is_inside = first <= frontier.box_of[other] < end
                is_enclosed &= is_inside or known.status[other] != UNDECIDED
        if is_enclosed:
            best, chance = _search(grid, known, f, size, int64(component.most), int64(safest))
            if chance > 0:
                return best
    return -1


@jit_inline_llvm
def _rank_candidates(grid: Grid, known: Knowledge, f: Foresight) -> None:
    """Among equally safe cells, one with few untouched neighbours is likeliest to tell much."""
    least_safety = (1.0 - known.solver_state.guess_risk) * f.settings.tolerance
    for cell in range(len(f.risks)):
        safety = (1.0 - f.risks[cell]) * (1.0 + f.settings.averting * f.averted[cell])
        f.promise[cell] = 0.0
        if known.status[cell] == UNDECIDED and known.seen[cell] == HIDDEN and safety > least_safety:
            untouched = 0
            for i in range(grid.degree[cell]):
                other = grid.neighbors[cell, i]
                untouched += known.status[other] == UNDECIDED and f.box_of[other] == NOWHERE
            f.promise[cell] = safety * 0.99**untouched * 0.999 ** int64(known.unknown[cell])


@jit_internal
def _look_ahead(
    grid: Grid,
    known: Knowledge,
    trials: Trials,
    counter: LayoutCounter,
    f: Foresight,
    log_all: float,
) -> int:
    """Scores the candidates one move ahead, and those that come close to the best, two."""
    settings, scores = f.settings, f.scores
    scores[:] = 0.0
    bar = np.float64(0)
    for _ in range(settings.candidates):
        cell = highest(f.promise)
        if f.promise[cell] == 0.0:
            break
        f.promise[cell] = 0.0
        bonus, safety = 1.0 + settings.averting * f.averted[cell], 1.0 - f.risks[cell]
        scores[cell] = bonus * score_one_ahead(
            grid, known, trials[0], counter, settings, cell, log_all, safety, bar / bonus
        )
        bar = max(bar, scores[cell] * (settings.margin if settings.finalists else 1.0))
    best, best_score, close = int64(highest(scores)), 0.0, 0
    for score in scores:
        close += score > bar
    for _ in range(min(close, settings.finalists) if close > 1 else 0):
        cell = highest(scores)
        scores[cell] = 0.0
        bonus, safety = 1.0 + settings.averting * f.averted[cell], 1.0 - f.risks[cell]
        score = bonus * score_two_ahead(
            grid,
            known,
            trials,
            counter,
            settings,
            f.promise,
            cell,
            log_all,
            safety,
            best_score / bonus,
        )
        if score > best_score + TIE:
            best, best_score = int64(cell), score
    return best if bar > 0.0 else -1


@jit_internal
def _choose(
    grid: Grid, known: Knowledge, trials: Trials, counter: LayoutCounter, f: Foresight
) -> tuple[int, int]:
    settings, safest = f.settings, int64(known.solver_state.guess)
    if safest < 0 or not count_layouts(grid, known, counter):
        return safest, SAFEST
    for cell in range(len(f.risks)):
        f.risks[cell] = risk_of(known, counter, cell)
    if not counter.result[0].exact:
        return safest, SAFEST
    log_all = counter.result[0].log_layouts
    for cell in range(len(f.risks)):
        is_even = settings.coin_flips and abs(f.risks[cell] - 0.5) < TIE
        if is_even and is_unavoidable_chain(grid, known, f.swap, uint16(cell)):
            return cell, COIN_FLIP
    enclosed = _search_enclosed(grid, known, counter, f) if settings.layouts else -1
    if enclosed >= 0:
        return enclosed, SEARCH
    is_small = log_all < math.log(settings.layouts + 0.5)
    size = _gather(known, counter, f, NOWHERE, len(f.risks)) if is_small else 0
    for cell in range(len(f.risks)):  # the counts that follow overwrite the frontier
        f.box_of[cell] = counter.frontier.box_of[cell]

    if settings.coin_flips:
        worst = 1.0 - (1.0 - known.solver_state.guess_risk) * settings.tolerance
        free = weigh_coin_flips(
            grid,
            known,
            trials[0],
            counter,
            f.swap,
            f.cols,
            log_all,
            f.risks,
            worst,
            settings.swaps,
            f.averted,
        )
        if free >= 0:
            return free, COIN_FLIP
    _rank_candidates(grid, known, f)
    best = _look_ahead(grid, known, trials, counter, f, log_all)
    hint = best if best >= 0 else safest
    cell, chance = _search(grid, known, f, size, int64(known.solver_state.mines_left), hint)
    return cell, SEARCH if chance > 0 else LOOK_AHEAD if best >= 0 else SAFEST


@jit_entry
def choose_guesses(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    counter: LayoutCounter,
    f: Foresight,
    choices: np.ndarray,
    risks: np.ndarray,
) -> None:
    """For boards that counting left stuck, fills `choices` with a cell and its method."""
    for row in range(len(slots)):
        known = known_at(knowledge, slots[row])
        trials = known_at(f.trial, 0), known_at(f.trial, 1)
        cell, method = _choose(grid, known, trials, counter, f)
        if cell >= 0 and known.seen[cell] != HIDDEN:  # flagged, so it cannot be opened
            cell, method = int64(known.solver_state.guess), SAFEST
        choices[0, row], choices[1, row], risks[row] = cell, method, f.risks[cell]
