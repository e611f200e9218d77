"""Clues that follow from the count and from what a player sees around the cell."""

from typing import NamedTuple

import numpy as np

from mineenv.game.codes import EXPLODED, FLAG, OTHER_CLUE
from mineenv.solver.model.samples import ASKED_A_BOARD, Sample, Sampler, is_function
from mineenv.solver.model.tables import CODES, Decoder

#: The neighbours that a clue may count: flagged ones, other hidden ones, shown mines and clues.
_TALLIES = (
    (1, 0, 0, 0),
    (0, 0, 0, 1),
    (0, 0, 1, 1),
    (1, 1, 1, 0),
    (1, 1, 0, 0),
    (0, 1, 0, 0),
    (0, 0, 1, 0),
    (1, 0, 1, 0),
)


class Decoded(NamedTuple):
    decoder: Decoder
    possible: np.ndarray  # for each code that the decoder gives, 1 for each count that it allows


def fit_marks(sampler: Sampler) -> Decoded | None:
    """Seeks a tally of the neighbours that, with the count, decides the clue."""
    samples = [*sampler.samples, *(_spread_sample(sampler) for _ in sampler.samples * 2)]
    size = sampler.rules.max_count + 1
    counts = np.concatenate([sampler.counts(each.mines)[each.cells] for each in samples])
    codes = np.concatenate([each.codes for each in samples])
    around = np.concatenate([_around(sampler, each) for each in samples])
    for weights in _TALLIES:
        tallies = around @ weights
        if not is_function(tallies * size + counts, codes):
            continue
        flag, hidden, mine, clue = weights
        tally, count = np.indices((size, size))
        most = count * max(flag, hidden, mine) + (size - 1 - count) * max(flag, hidden, clue)
        can_meet = (count * min(flag, hidden, mine) <= tally) & (tally <= most)
        # A count that can meet a tally, but was never seen to, may show any code there.
        allows = np.repeat(can_meet[:, None], CODES, axis=1)
        allows[tallies, :, counts] = False
        allows[tallies, codes, counts] = True
        allows[:, OTHER_CLUE] = True
        allows[~allows.any(2)] = True
        meanings, numbers = np.unique(allows.reshape(-1, size), axis=0, return_inverse=True)
        if len(meanings) >= CODES:
            return None
        possible = np.ones((CODES, size))
        possible[: len(meanings)] = meanings
        by_code = np.full(256, hidden)  # a view's negative codes index it from the end
        by_code[FLAG], by_code[EXPLODED], by_code[:CODES] = flag, mine, clue
        table = numbers.reshape(size, CODES).astype(np.int8)
        return Decoded(Decoder(sampler.neighbors, sampler.is_neighbor, by_code, table), possible)
    return None


def _spread_sample(sampler: Sampler) -> Sample:
    """With every share drawn evenly, each count meets each tally about as often."""
    mined, open_safe, shown, flagged = sampler.rng.random(4)
    mines = sampler.mask(mined)
    opened = np.where(mines, sampler.mask(shown), sampler.mask(open_safe))
    is_clue = sampler.mask(0.1)  # so that a dense or closed board has some
    mines, opened = mines & ~is_clue, opened | is_clue
    flags = ~opened & sampler.mask(flagged)
    cells = np.flatnonzero(opened & ~mines & sampler.mask(ASKED_A_BOARD / sampler.rules.cells))
    sampler.start(mines, opened, flags)
    return Sample(mines, opened, flags, cells, sampler.ask(cells))


def _around(sampler: Sampler, sample: Sample) -> np.ndarray:
    """For each cell that was asked, how many neighbours are of each kind in `_TALLIES`."""
    mines, opened, flags = sample.mines, sample.opened, sample.flags
    masks = flags, ~opened & ~flags, opened & mines, opened & ~mines
    return np.column_stack([sampler.counts(mask)[sample.cells] for mask in masks])
