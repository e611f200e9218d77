"""Clues that the nearest mine decides, such as its distance or its direction."""

import itertools
from collections.abc import Callable

import numpy as np

from mineenv.game.clue_tables import packed
from mineenv.game.learning.diagrams import first_mine_diagrams
from mineenv.solver.model.samples import Sampler, is_function
from mineenv.solver.model.tables import RuleModel, table_arrays

# On a large board a clue's scope is only its nearest cells, within these limits.
_WIDEST, _NARROWEST, _MOST_ENTRIES = 512, 24, 1 << 20

_Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]
_DISTANCES: tuple[_Measure, ...] = (
    lambda down, across: np.maximum(abs(down), abs(across)),
    lambda down, across: abs(down) + abs(across),
    lambda down, across: down**2 + across**2,
)


def fit_nearest(sampler: Sampler) -> RuleModel | None:
    """Tries each distance, with ties settled by rows or by columns, forward or backward."""
    rules = sampler.rules
    by_rows = np.arange(rules.cells)
    by_columns = by_rows % rules.cols * rules.rows + by_rows // rules.cols
    samples = [each for each in sampler.samples if each.mines.any()]
    for distance, ties in itertools.product(
        _DISTANCES, (by_rows, -by_rows, by_columns, -by_columns)
    ):

        def precedence(
            start: np.ndarray, end: np.ndarray, far: _Measure = distance, ties: np.ndarray = ties
        ) -> np.ndarray:
            return far(*sampler.offsets(start, end)) * rules.cells + ties[end]

        keys = codes = np.empty(0, int)
        for sample in samples:
            mines = np.flatnonzero(sample.mines)
            first = mines[precedence(sample.cells[:, None], mines).argmin(1)]
            keys = np.append(keys, _offset_keys(sampler, sample.cells, first))
            codes = np.append(codes, sample.codes)
            if not is_function(keys, codes):
                break
        else:
            shown = _shown_by_offset(sampler)
            if (shown[keys] == codes).all():
                return _model(sampler, precedence, shown)
    return None


def _offset_keys(sampler: Sampler, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    down, across = sampler.offsets(start, end)
    return (down + sampler.rules.rows) * 2 * sampler.rules.cols + across + sampler.rules.cols


def _shown_by_offset(sampler: Sampler) -> np.ndarray:
    """A lone mine in each corner in turn is seen at every offset."""
    cells = np.arange(sampler.rules.cells)
    shown = np.full(4 * len(cells), -1)
    for corner in sampler.corners():
        sample = sampler.sample(cells == corner, cells[cells != corner])
        shown[_offset_keys(sampler, sample.cells, np.array(corner))] = sample.codes
    return shown


def _model(sampler: Sampler, precedence: _Measure, shown: np.ndarray) -> RuleModel:
    cells = np.arange(sampler.rules.cells)
    width = min(_WIDEST, max(_MOST_ENTRIES // len(cells), _NARROWEST))

    def choices(cell: int) -> list[tuple[int, str]]:
        order = np.argsort(precedence(cells[[cell]], cells))[1 : width + 1]
        codes = shown[_offset_keys(sampler, cells[[cell]], order)]
        return [*zip(order.tolist(), map(str, codes.tolist()), strict=True)]

    # Past the last cell of its scope, a clue may show anything.
    diagrams = first_mine_diagrams(len(cells), choices, "-1")
    arrays = table_arrays(sampler.rules, packed(diagrams, [*map(int, diagrams.texts)]))
    gap = f"It ignores what a clue says of mines past its {width} nearest cells."
    return RuleModel(arrays, (gap,) if width < len(cells) - 1 else ())
