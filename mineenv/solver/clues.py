"""What a shown number says about the count behind it, as the solver's bit masks."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED, WARNING
from mineenv.game.rules import Rules, alphabet, tables_of
from mineenv.solver.deduce.knowledge import ANY_COUNT
from mineenv.support.errors import InputError

_SHOWABLE = 128


def as_views(observations: Any, warns: bool = False) -> np.ndarray:
    """Observations as compiled code takes them. A value that int8 would change is refused."""
    lowest = WARNING if warns else EXPLODED
    try:
        given = np.asarray(observations)
        with np.errstate(invalid="ignore"):
            views = np.require(given, np.int8, ["C", "W"])
        if views.min(initial=0) >= lowest and (given.dtype == np.int8 or (views == given).all()):
            return views
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        "An observation must be a grid of whole numbers from -3 to 127, or -4 where mines warn."
    )


def batch_of_views(rules: Rules, observations: Any, games: int) -> np.ndarray:
    """One observation for each game, as int8 (games, cells)."""
    views = as_views(observations, rules.mechanic.traits.warns)
    rows, cols, cells = rules.rows, rules.cols, rules.cells
    is_shaped = views.shape[-2:] == (rows, cols) or views.shape[-1:] == (cells,)
    if views.size != games * cells or not (is_shaped or views.size == 0):
        raise InputError(
            f"Expected {games} observations of {rows}x{cols} cells; "
            f"got an array of shape {views.shape}."
        )
    return views.reshape(-1, cells)


def game_slots(games: Any, size: int) -> np.ndarray:
    slots = np.ascontiguousarray(games, np.int64)
    # Compiled code does not check bounds. Seen as unsigned, a negative number is too large.
    if slots.ndim != 1 or (len(slots) and slots.view(np.uint64).max() >= size):
        raise InputError(f"Games must be a list of numbers from 0 to {size - 1}.")
    return slots


def warnings_as_mines(views: np.ndarray) -> np.ndarray:
    """To the solver, a mine that warns is like one that was hit: known, and not to be opened."""
    return np.where(views == WARNING, np.int8(EXPLODED), views)


def count_mask(counts: Iterable[int], most: int) -> int:
    """Counts above `most` cannot occur, so they add nothing to the set."""
    try:
        numbers = {operator.index(count) for count in counts}
    except TypeError:
        raise InputError(f"Allowed counts must be a list of integers; got {counts!r}.") from None
    if min(numbers, default=0) < 0:
        raise InputError(f"Allowed counts cannot be negative; got {min(numbers)}.")
    mask = sum(1 << count for count in numbers if count <= most)
    return ANY_COUNT if mask == (2 << most) - 1 else mask


def meanings_from(rules: Rules, counts: Mapping[int, Iterable[int]]) -> np.ndarray:
    """A number that `counts` leaves out says nothing."""
    meanings = np.full(_SHOWABLE, ANY_COUNT, np.int64)
    for shown, allowed in counts.items():
        if not 0 <= shown < _SHOWABLE:
            raise InputError(f"A clue shows a number from 0 to 127, so {shown} has no meaning.")
        meanings[shown] = count_mask(allowed, rules.max_count)
    return meanings


def true_meanings(rules: Rules) -> np.ndarray:
    """All that each number proves when read alone, under the rules' own clue encoding."""
    tables, most = tables_of(rules), rules.max_count
    meanings = np.zeros(_SHOWABLE, np.int64)
    if rules.mechanic.traits.clue_is_function_of_count:
        np.bitwise_or.at(meanings, tables.shown, 1 << np.arange(most + 1))
    else:
        code = alphabet(rules).code
        for count in range(most + 1):
            clues = rules.mechanic.clues.clues_for_count(count)
            meanings[slice(None) if clues is None else [*map(code, clues)]] |= 1 << count
        meanings[meanings == (2 << most) - 1] = ANY_COUNT
    return meanings
