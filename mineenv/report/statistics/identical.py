"""Whether two agents with equal scores made the same moves. Two that win every game may not."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

import numpy as np

from mineenv.report.statistics.sample import Sample, shared_games

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_known: WeakKeyDictionary[Sample, dict[Hashable, np.ndarray]] = WeakKeyDictionary()


def same_moves(a: Sample, b: Sample) -> bool:
    if any((ours.outcome != theirs.outcome).any() for ours, theirs in shared_games(a, b)):
        return False
    if not (a.sources and b.sources):  # a DataFrame holds counts of clicks, and no moves
        return np.array_equal(a.clicks, b.clicks)
    ours, theirs = _checksums(a), _checksums(b)
    for seed in ours.keys() & theirs.keys():
        x, y = ours[seed][: len(theirs[seed])], theirs[seed][: len(ours[seed])]
        if ((x != y) & (x != 0) & (y != 0)).any():
            return False
    return True


def _checksums(sample: Sample) -> dict[Hashable, np.ndarray]:
    """A checksum of each game's moves, by seed; 0 for a game that is absent."""
    if sample not in _known:
        found = {seed: np.zeros(len(b.outcome), np.uint32) for seed, b in sample.blocks.items()}
        for run, place in reversed(sample.sources):  # of a game stored twice, the first counts
            sums = found[run.manifest.layouts or run.manifest.seed]
            for games, table in run.tables(place, ("moves",)):
                lists = table["moves"].combine_chunks()
                edges = np.from_dlpack(lists.offsets).astype(np.int64)
                moves = np.from_dlpack(lists.flatten()).astype(np.uint64)
                edges -= edges[0]
                turns = np.arange(len(moves)) - np.repeat(edges[:-1], np.diff(edges))
                mixed = (moves + (turns.astype(np.uint64) << np.uint64(32)) + np.uint64(1)) * _MIXER
                mixed = (mixed ^ (mixed >> np.uint64(31))) * _MIXER
                totals = np.concatenate([np.zeros(1, np.uint64), mixed.cumsum()])
                high_bits = np.diff(totals[edges]) >> np.uint64(32)
                sums[games.start : games.stop] = high_bits | np.uint64(1)
        _known[sample] = found
    return _known[sample]
