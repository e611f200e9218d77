"""Clues that the mines in a small scope decide: counts, counts of groups, and whole tables."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mineenv.game.tables import MAX_NEIGHBORS
from mineenv.solver.model.samples import Question, Sampler, is_function
from mineenv.solver.model.tables import CODES, WIDEST_TABLE, ClueTables, sum_tables

_MOST_QUESTIONS = 70_000  # for one hypothesis
_FEW_QUESTIONS = 1024
_BACKGROUNDS = (0, 1, *[0.1, 0.25, 0.5, 0.75] * 5)  # densities of mines


class _Class(NamedTuple):
    """Cells that are taken to share a table. An offset that is off the board holds no mine."""

    cells: np.ndarray
    columns: np.ndarray  # the offsets that any of them has
    whole: np.ndarray  # the cells that have all of those


def neighbor_scope(sampler: Sampler) -> np.ndarray:
    """A scope has a row for each cell and a column for each offset: the cell there, or -1."""
    cells, places = np.nonzero(sampler.is_neighbor)
    others = sampler.neighbors[cells, places]
    down, across = sampler.offsets(cells, others)
    offsets, columns = np.unique(down * 2 * sampler.rules.cols + across, return_inverse=True)
    scope = np.full((sampler.rules.cells, max(len(offsets), 1)), -1)
    scope[cells, columns] = others
    return scope


def found_scope(sampler: Sampler) -> np.ndarray | None:
    """Adds or removes one mine at a time, and notes at what offsets a clue changes."""
    rules, found = sampler.rules, set[tuple[int, int]]()
    middle = rules.rows // 2 * rules.cols + rules.cols // 2
    for density in (0, 0.05, 0.15, 0.3, 0.5):
        mines = sampler.mask(density)
        for cell in [middle, *sampler.corners(), *sampler.rng.integers(rules.cells, size=4)]:
            changed = mines.copy()
            changed[cell] ^= True
            asked = np.flatnonzero(~mines & ~changed)
            differs = sampler.sample(mines, asked).codes != sampler.sample(changed, asked).codes
            down, across = sampler.offsets(asked[differs], np.array(cell))
            found.update(zip(down.tolist(), across.tolist(), strict=True))
            if len(found) > 4 * MAX_NEIGHBORS:
                return None
    scope = sampler.shifted(sorted(found))
    return scope if found and (scope >= 0).sum(1).max() <= MAX_NEIGHBORS else None


def fit_local(sampler: Sampler, scope: np.ndarray) -> ClueTables | None:
    """The simplest table over this scope that foretells every sample, if there is one."""
    samples = sampler.samples
    cells, codes = (np.concatenate(each) for each in zip(*[s[3:] for s in samples], strict=True))
    patterns = np.concatenate([s.mines[scope[s.cells]] & (scope[s.cells] >= 0) for s in samples])
    pattern_ids = _row_ids(patterns)
    for class_of in _partitions(sampler, scope):
        if class_of.max() * patterns.shape[1] > _MOST_QUESTIONS:
            break
        if not is_function(pattern_ids * len(scope) + class_of[cells], codes):
            continue
        classes = [_class(scope, class_of == number) for number in range(class_of.max() + 1)]
        if not all(len(each.whole) for each in classes):
            continue
        for groups in _groupings(sampler, scope, classes):
            sizes = [math.prod((np.bincount(each) + 1).tolist()) for each in groups]
            if max(sizes) > 2**WIDEST_TABLE or sum(sizes) > _MOST_QUESTIONS:
                continue
            weight = _weights(scope, classes, groups)
            indices = (patterns * weight[cells]).sum(1)
            if not is_function(indices * len(scope) + class_of[cells], codes):
                continue
            shown = _tabulated(sampler, scope, classes, groups)
            is_right = (_padded(shown)[class_of[cells], indices] == codes).all()
            if is_right and _holds_for_all_patterns(sampler, scope, classes, weight, shown):
                return _tables(scope, class_of, classes, groups, shown)
    return None


def _row_ids(rows: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]


def _partitions(sampler: Sampler, scope: np.ndarray) -> Iterator[np.ndarray]:
    """Ways to class the cells, from one table for all to one for each."""
    cells = np.arange(len(scope))
    row, col = np.divmod(cells, sampler.rules.cols)
    places = [0 * cells, row % 2 * 2 + col % 2, row, col]
    shapes = _row_ids(scope >= 0)
    keys = [*places, *[place * len(cells) + shapes for place in places], cells]
    numbered = [np.unique(key, return_inverse=True)[1] for key in keys]
    yield from sorted({each.tobytes(): each for each in numbered}.values(), key=np.max)


def _class(scope: np.ndarray, is_member: np.ndarray) -> _Class:
    cells = np.flatnonzero(is_member)
    has = scope[cells] >= 0
    return _Class(cells, np.flatnonzero(has.any(0)), cells[(has == has.any(0)).all(1)])


def _ask(
    sampler: Sampler, scope: np.ndarray, classes: list[_Class], patterns: list[np.ndarray]
) -> list[np.ndarray]:
    """For each class, the code of each of its patterns of mines."""
    questions = [
        Question(cell, scope[cell, each.columns], pattern)
        for each, rows in zip(classes, patterns, strict=True)
        for cell, pattern in zip(itertools.cycle(each.whole.tolist()), rows)
    ]
    return np.split(sampler.answers(questions), np.cumsum([len(rows) for rows in patterns])[:-1])


def _groupings(
    sampler: Sampler, scope: np.ndarray, classes: list[_Class]
) -> Iterator[list[np.ndarray]]:
    """For each class, the group of each offset: one group, then those found, then one each."""
    widths = [len(each.columns) for each in classes]
    yield [np.zeros(width, int) for width in widths]
    if sum(widths) * len(_BACKGROUNDS) <= _MOST_QUESTIONS:
        densities = np.array(_BACKGROUNDS)[:, None]
        bases = [sampler.rng.random((len(densities), width)) < densities for width in widths]
        flipped = [np.concatenate(b[:, None] ^ np.eye(b.shape[1], dtype=bool)) for b in bases]
        answers = _ask(sampler, scope, classes, flipped)
        yield [_alike(b, codes.reshape(b.shape)) for b, codes in zip(bases, answers, strict=True)]
    yield [np.arange(width) for width in widths]


def _alike(bases: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Offsets are interchangeable if the same change at either always gives the same code."""
    differ = ((bases[:, None] == bases[..., None]) & (codes[:, None] != codes[..., None])).any(0)
    groups = np.full(bases.shape[1], -1)
    for offset in range(len(groups)):
        fits = (g for g in itertools.count() if not differ[offset, groups == g].any())
        groups[offset] = next(fits)
    return groups


def _strides(groups: np.ndarray) -> np.ndarray:
    """The counts of the groups are the digits of an index, with the first group's lowest."""
    return np.cumprod([1, *(np.bincount(groups) + 1)])


def _weights(scope: np.ndarray, classes: list[_Class], groups: list[np.ndarray]) -> np.ndarray:
    weight = np.zeros(scope.shape, int)
    for each, of_class in zip(classes, groups, strict=True):
        weight[np.ix_(each.cells, each.columns)] = _strides(of_class)[of_class]
    return weight * (scope >= 0)


def _tabulated(
    sampler: Sampler, scope: np.ndarray, classes: list[_Class], groups: list[np.ndarray]
) -> list[np.ndarray]:
    """For each class, the code at every index, from a board that is made for it."""
    patterns = []
    for each in groups:
        strides = _strides(each)
        counts = np.arange(strides[-1])[:, None] % strides[each + 1] // strides[each]
        place_in_group = np.tril(each[:, None] == each, -1).sum(1)
        patterns.append(place_in_group < counts)
    return _ask(sampler, scope, classes, patterns)


def _holds_for_all_patterns(
    sampler: Sampler,
    scope: np.ndarray,
    classes: list[_Class],
    weight: np.ndarray,
    shown: list[np.ndarray],
) -> bool:
    """Random boards can miss an exception of one pattern, so all are tried where they are few."""
    widths = [len(each.columns) for each in classes]
    if sum(2**width for width in widths) > _FEW_QUESTIONS:
        return True
    patterns = [np.arange(2**width)[:, None] >> np.arange(width) & 1 > 0 for width in widths]
    answers = _ask(sampler, scope, classes, patterns)
    return all(
        (table[rows @ weight[each.whole[0], each.columns]] == codes).all()
        for each, table, rows, codes in zip(classes, shown, patterns, answers, strict=True)
    )


def _padded(shown: list[np.ndarray]) -> np.ndarray:
    width = max(map(len, shown))
    return np.array([np.pad(each, (0, width - len(each)), constant_values=-1) for each in shown])


def _tables(
    scope: np.ndarray,
    class_of: np.ndarray,
    classes: list[_Class],
    groups: list[np.ndarray],
    shown: list[np.ndarray],
) -> ClueTables:
    """Leaves out the groups that never change the code, and keeps equal tables once."""
    weight, tables = np.zeros(scope.shape, int), []
    for each, of_class, codes in zip(classes, groups, shown, strict=True):
        cube = codes.reshape(np.bincount(of_class) + 1, order="F")
        matters = np.array([np.diff(cube, axis=axis).any() for axis in range(cube.ndim)], bool)
        cube = cube[(*[slice(None) if it_does else slice(1) for it_does in matters], ...)]
        strides = np.cumprod([1, *cube.shape])[:-1] * matters
        weight[np.ix_(each.cells, each.columns)] = strides[of_class]
        tables.append(cube.ravel(order="F"))
    distinct, table_of = np.unique(_padded(tables), axis=0, return_inverse=True)
    is_used = (weight > 0) & (scope >= 0)
    order = np.argsort(np.where(is_used, scope, len(scope)), axis=1, kind="stable")
    order = order[:, : max(is_used.sum(1).max(), 1)]
    return sum_tables(
        np.take_along_axis(scope * is_used, order, 1),
        is_used.sum(1),
        distinct[:, None] == np.arange(CODES)[:, None],
        np.take_along_axis(weight * is_used, order, 1),
        table_of.ravel()[class_of],
    )
