"""Clues that the nearest mine decides, such as its distance or its direction."""

import itertools
from collections.abc import Callable

import numpy as np

from mineenv.solver.model.samples import Sampler, is_function
from mineenv.solver.model.tables import CODES, NEAREST, ClueTables, sum_tables

_WIDEST = 512  # on a larger board, a clue's scope is this many of the nearest cells

_Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]
_DISTANCES: tuple[_Measure, ...] = (
    lambda down, across: np.maximum(abs(down), abs(across)),
    lambda down, across: abs(down) + abs(across),
    lambda down, across: down**2 + across**2,
)


def fit_nearest(sampler: Sampler) -> ClueTables | None:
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
                return _tables(sampler, precedence, shown)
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


def _tables(sampler: Sampler, precedence: _Measure, shown: np.ndarray) -> ClueTables:
    cells = np.arange(sampler.rules.cells)
    on_empty_board = sampler.sample(cells < 0, cells).codes
    width = min(len(cells) - 1, _WIDEST)
    scope, size = np.zeros((len(cells), width), int), np.zeros(len(cells), int)
    shows = np.zeros((len(cells), width + 1), np.int8)
    for cell in range(len(cells)):
        order = np.argsort(precedence(cells[[cell]], cells))[1:]
        codes = shown[_offset_keys(sampler, cells[[cell]], order)]
        # Past the last cell that would change the clue, a mine is as good as none.
        needed = np.flatnonzero(codes != on_empty_board[cell]).max(initial=-1) + 1
        size[cell] = kept = min(needed, width)
        scope[cell, :kept], shows[cell, :kept] = order[:kept], codes[:kept]
        shows[cell, kept:] = on_empty_board[cell] if kept == needed else -1
    tables = sum_tables(scope, size, np.ones((1, CODES, 1)), np.zeros_like(scope))
    return tables._replace(kind=NEAREST, shows=shows)
