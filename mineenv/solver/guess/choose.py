"""Chooses a guess by what it leads to, and not by its risk alone.

1. An unavoidable 50/50 is guessed at once: its risk must be run anyway, and its clue may help.
2. A region that no outside clue can ever touch is searched exactly.
3. Otherwise each candidate is scored by how safe the next moves would be, averaged over the numbers
   that it could show. If few layouts are left, an exact search may overrule that choice.

The ideas are David N. Hill's, with a second move of look-ahead.
"""

import math
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import HIDDEN
from mineenv.game.tables import Grid
from mineenv.jit.decorators import jit_entry, jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64, uint16
from mineenv.solver.count.counting import TIE, LayoutCounter, count_layouts, risk_of
from mineenv.solver.count.frontier import NOWHERE
from mineenv.solver.deduce.knowledge import (
    UNDECIDED,
    Knowledge,
    known_at,
    new_knowledge,
    unknown_in,
)
from mineenv.solver.guess.endgame import REGION_CELLS, Endgame, best_move, list_layouts, new_endgame
from mineenv.solver.guess.fifty_fifty import (
    Swap,
    is_unavoidable_fifty_fifty,
    new_swap,
    weigh_fifty_fifties,
)
from mineenv.solver.guess.score import highest, score_one_ahead, score_two_ahead
from mineenv.solver.guess.settings import Settings

METHODS = ("safest", "coin flip", "look-ahead", "search")
SAFEST, FIFTY_FIFTY, LOOK_AHEAD, SEARCH = range(len(METHODS))

Trials = tuple[Knowledge, Knowledge]  # copies on which to try a first and a second move


class Guesser(NamedTuple):
    """The settings and working memory for choosing guesses."""

    trial: Knowledge
    swap: Swap
    endgame: Endgame
    risks: np.ndarray  # float64 (cells,)
    fifty_fifty_chance: np.ndarray  # float64 (cells,): see `weigh_fifty_fifties`
    priority: np.ndarray  # float64 (cells,): a rough score that orders the candidates
    scores: np.ndarray  # float64 (cells,)
    box_of: np.ndarray  # int32 (cells,): as the frontier had it before any trial
    cols: int
    settings: Settings


def new_guesser(grid: Grid, cols: int, settings: Settings) -> Guesser:
    cells = len(grid.degree)
    trial = new_knowledge(grid, 2, keep_reasons=False)
    endgame = new_endgame(grid, max(settings.layouts, 1))
    risks, fifty_fifty_chance, priority, scores = np.zeros((4, cells))
    box_of = np.zeros(cells, np.int32)
    return Guesser(
        trial,
        new_swap(cells),
        endgame,
        risks,
        fifty_fifty_chance,
        priority,
        scores,
        box_of,
        cols,
        settings,
    )


@jit_internal
def _search_region(
    grid: Grid, known: Knowledge, guesser: Guesser, size: int, mines: int, hint: int
) -> tuple[int, float]:
    work = guesser.settings.work
    layouts = list_layouts(grid, known, guesser.endgame, size, mines, work) if size else 0
    if layouts == 0:
        return hint, -1.0
    return best_move(guesser.endgame, layouts, hint, work)


@jit_inline_llvm
def _set_region(
    known: Knowledge, counter: LayoutCounter, guesser: Guesser, first: int, end: int
) -> int:
    """Lists the cells of boxes `first` to `end` as the region to search, and returns how many.

    It returns 0 if they are too many. NOWHERE is the interior's box.
    Cells come box by box, so that a wrong partial layout fails early.
    """
    cells, box_of, size = guesser.endgame.cells, counter.frontier.box_of, 0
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
def _search_enclosed(grid: Grid, known: Knowledge, counter: LayoutCounter, guesser: Guesser) -> int:
    """The best guess in a component with a fixed mine count and no other undecided neighbour."""
    frontier = counter.frontier
    for index in range(counter.result[0].components):
        component = frontier.components[index]
        if component.fewest != component.most:
            continue
        first, end = component.first_box, frontier.components[index + 1].first_box
        size = _set_region(known, counter, guesser, first, end)
        safest, is_enclosed = guesser.endgame.cells[0], size > 0
        for cell in guesser.endgame.cells[:size]:
            safest = cell if guesser.risks[cell] < guesser.risks[safest] - TIE else safest
            for i in range(grid.reverse_degree[cell]):
                other = grid.reverse_neighbors[cell, i]
                is_inside = first <= frontier.box_of[other] < end
                is_enclosed &= is_inside or known.status[other] != UNDECIDED
        if is_enclosed:
            best, chance = _search_region(
                grid, known, guesser, size, int64(component.most), int64(safest)
            )
            if chance > 0:
                return best
    return -1


@jit_inline_llvm
def _rank_candidates(grid: Grid, known: Knowledge, guesser: Guesser) -> None:
    """Among equally safe cells, it prefers one with few neighbours that no clue touches."""
    least_safety = (1.0 - known.solver_state.guess_risk) * guesser.settings.tolerance
    for cell in range(len(guesser.risks)):
        bonus = 1.0 + guesser.settings.fifty_fifty_bonus * guesser.fifty_fifty_chance[cell]
        safety = (1.0 - guesser.risks[cell]) * bonus
        guesser.priority[cell] = 0.0
        if known.status[cell] == UNDECIDED and known.seen[cell] == HIDDEN and safety > least_safety:
            untouched = 0
            for i in range(grid.degree[cell]):
                other = grid.neighbors[cell, i]
                untouched += known.status[other] == UNDECIDED and guesser.box_of[other] == NOWHERE
            unknown = unknown_in(known.tally[cell])
            guesser.priority[cell] = safety * 0.99**untouched * 0.999**unknown


@jit_internal
def _look_ahead(
    grid: Grid,
    known: Knowledge,
    trials: Trials,
    counter: LayoutCounter,
    guesser: Guesser,
    log_layouts: float,
) -> int:
    """Scores the candidates one move ahead, and then the leading ones two moves ahead."""
    settings, scores = guesser.settings, guesser.scores
    scores[:] = 0.0
    cutoff = np.float64(0)
    for _ in range(settings.candidates):
        cell = highest(guesser.priority)
        if guesser.priority[cell] == 0.0:
            break
        guesser.priority[cell] = 0.0
        bonus = 1.0 + settings.fifty_fifty_bonus * guesser.fifty_fifty_chance[cell]
        safety = 1.0 - guesser.risks[cell]
        scores[cell] = bonus * score_one_ahead(
            grid, known, trials[0], counter, settings, cell, log_layouts, safety, cutoff / bonus
        )
        cutoff = max(cutoff, scores[cell] * (settings.margin if settings.finalists else 1.0))
    best, best_score, close = int64(highest(scores)), 0.0, 0
    for score in scores:
        close += score > cutoff
    for _ in range(min(close, settings.finalists) if close > 1 else 0):
        cell = highest(scores)
        scores[cell] = 0.0
        bonus = 1.0 + settings.fifty_fifty_bonus * guesser.fifty_fifty_chance[cell]
        safety = 1.0 - guesser.risks[cell]
        score = bonus * score_two_ahead(
            grid,
            known,
            trials,
            counter,
            settings,
            guesser.priority,
            cell,
            log_layouts,
            safety,
            best_score / bonus,
        )
        if score > best_score + TIE:
            best, best_score = int64(cell), score
    return best if cutoff > 0.0 else -1


@jit_internal
def _choose(
    grid: Grid, known: Knowledge, trials: Trials, counter: LayoutCounter, guesser: Guesser
) -> tuple[int, int]:
    settings, safest = guesser.settings, int64(known.solver_state.guess)
    if safest < 0 or not count_layouts(grid, known, counter):
        return safest, SAFEST
    for cell in range(len(guesser.risks)):
        guesser.risks[cell] = risk_of(known, counter, cell)
    if not counter.result[0].exact:
        return safest, SAFEST
    log_layouts = counter.result[0].log_layouts
    for cell in range(len(guesser.risks)):
        is_even = settings.fifty_fifties and abs(guesser.risks[cell] - 0.5) < TIE
        if is_even and is_unavoidable_fifty_fifty(grid, known, guesser.swap, uint16(cell)):
            return cell, FIFTY_FIFTY
    enclosed = _search_enclosed(grid, known, counter, guesser) if settings.layouts else -1
    if enclosed >= 0:
        return enclosed, SEARCH
    is_small = log_layouts < math.log(settings.layouts + 0.5)
    size = _set_region(known, counter, guesser, NOWHERE, len(guesser.risks)) if is_small else 0
    for cell in range(len(guesser.risks)):  # the counts that follow overwrite the frontier
        guesser.box_of[cell] = counter.frontier.box_of[cell]

    if settings.fifty_fifties:
        worst = 1.0 - (1.0 - known.solver_state.guess_risk) * settings.tolerance
        costless = weigh_fifty_fifties(
            grid,
            known,
            trials[0],
            counter,
            guesser.swap,
            guesser.cols,
            log_layouts,
            guesser.risks,
            worst,
            settings.max_fifty_fifties,
            guesser.fifty_fifty_chance,
        )
        if costless >= 0:
            return costless, FIFTY_FIFTY
    _rank_candidates(grid, known, guesser)
    best = _look_ahead(grid, known, trials, counter, guesser, log_layouts)
    hint = best if best >= 0 else safest
    cell, chance = _search_region(
        grid, known, guesser, size, int64(known.solver_state.mines_left), hint
    )
    return cell, SEARCH if chance > 0 else LOOK_AHEAD if best >= 0 else SAFEST


@jit_entry
def choose_guesses(
    grid: Grid,
    knowledge: Knowledge,
    slots: np.ndarray,
    counter: LayoutCounter,
    guesser: Guesser,
    choices: np.ndarray,
    risks: np.ndarray,
) -> None:
    """For boards that counting left stuck, fills `choices` with a cell and its method."""
    for row in range(len(slots)):
        known = known_at(knowledge, slots[row])
        trials = known_at(guesser.trial, 0), known_at(guesser.trial, 1)
        cell, method = _choose(grid, known, trials, counter, guesser)
        if cell >= 0 and known.seen[cell] != HIDDEN:  # flagged, so it cannot be opened
            cell, method = int64(known.solver_state.guess), SAFEST
        choices[0, row], choices[1, row], risks[row] = cell, method, guesser.risks[cell]
