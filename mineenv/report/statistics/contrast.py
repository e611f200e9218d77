"""A weighted sum of samples' means, with an interval that allows for shared games and repeats."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from mineenv.game.codes import WON
from mineenv.report.statistics import stats
from mineenv.report.statistics.sample import ABSENT, Measure, Sample, spans
from mineenv.report.statistics.stats import Estimate, Moments


class Term(NamedTuple):
    weight: float
    sample: Sample
    within: Sample | None = None  # only the games that this one holds too


class Contrast:
    """Games of one seed and number are one draw, whatever the agent, mechanic or board."""

    def __init__(self, terms: Sequence[Term], measure: Measure = "progress") -> None:
        self._measure = measure
        self._low = sum(min(term.weight, 0.0) for term in terms)
        self._high = sum(max(term.weight, 0.0) for term in terms)
        parts: list[tuple[Term, int, float]] = []
        # Repeats with the same numbers are added up one by one, so what they share cancels.
        self._repeats: dict[Hashable, np.ndarray] = defaultdict(lambda: np.zeros(1))
        for weight, sample, within in terms:
            members = [Term(weight / len(sample.members), each, within) for each in sample.members]
            counts, means = zip(*map(self._count_and_mean, members), strict=True)
            parts += zip(members, counts, means, strict=True)
            if len(members) > 1:
                numbers = tuple(each.sweep[str(each.replicate)] for each in sample.repeats)
                self._repeats[numbers] = self._repeats[numbers] + weight * np.array(means)
        self.games = min(count for _, count, _ in parts)
        value = math.fsum(term.weight * mean for term, _, mean in parts)
        self._moments = Moments(self.games, value, self._variance(parts) * self.games**2)

    def estimate(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        found = stats.bounded_mean(self._moments, self._low, self._high, confidence)
        reach = math.hypot(*(_repeat_reach(means, confidence) for means in self._repeats.values()))
        return _widened(found, reach, self._low, self._high)

    def p_value(self) -> float:
        """One less the confidence at which the interval just reaches 0, and at least 1e-12."""
        from scipy.optimize import brentq  # slow to import, and only repeats need it

        def clearance(exponent: float) -> float:
            found = self.estimate(1 - 10**exponent)
            return max(found.low, -found.high)

        if clearance(-1e-3) <= 0:
            return 1.0
        return 1e-12 if clearance(-12) >= 0 else float(10 ** brentq(clearance, -12, -1e-3))

    def _count_and_mean(self, term: Term) -> tuple[int, float]:
        sample = term.sample
        if term.within is None:
            return sample.games, sample.score(self._measure)
        count, total = 0, 0.0
        for seed in sample.blocks:
            for span in spans(len(sample.blocks[seed].outcome)):
                held, values = self._values(term, seed, span)
                count, total = count + int(held.sum()), total + float(values[held].sum())
        return count, total / count

    def _variance(self, parts: list[tuple[Term, int, float]]) -> float:
        """The sum, over games, of the square of all that one game adds to the error."""
        variance = 0.0
        for seed, span in _spans_of([term.sample for term, _, _ in parts]):
            errors = np.zeros(span.stop - span.start)
            for term, count, mean in parts:
                if seed in term.sample.blocks:
                    held, values = self._values(term, seed, span)
                    errors[: len(held)] += held * (values - mean) * (term.weight / count)
            variance += float(np.square(errors).sum())
        return variance

    def _values(self, term: Term, seed: Hashable, span: slice) -> tuple[np.ndarray, np.ndarray]:
        outcome, progress = term.sample.chunk(seed, span)
        held = outcome != ABSENT
        if term.within is not None:
            block = term.within.blocks.get(seed)
            theirs = (outcome[:0] if block is None else block.outcome[span])[: len(held)]
            held[: len(theirs)] &= theirs != ABSENT
            held[len(theirs) :] = False
        return held, progress if self._measure == "progress" else outcome == WON


def mean_of_repeats(each: Sequence[Estimate], most: float = 1.0) -> Estimate:
    """Of values from 0 to `most`. Repeats share games, so more need not narrow the games' part."""
    reach = _repeat_reach(np.array([one.value for one in each])) if len(each) > 1 else 0.0
    return _widened(Estimate(*np.mean(each, axis=0).tolist()), reach, 0.0, most)


def _repeat_reach(means: np.ndarray, confidence: float = stats.CONFIDENCE) -> float:
    """Half the width of Student's interval on the means of two or more repeats."""
    quantile = special.stdtrit(len(means) - 1, (1 + confidence) / 2)
    return float(quantile * means.std(ddof=1) / math.sqrt(len(means)))


def _widened(found: Estimate, reach: float, least: float, most: float) -> Estimate:
    value, low, high = found
    low, high = value - math.hypot(value - low, reach), value + math.hypot(high - value, reach)
    return Estimate(value, max(low, least), min(high, most))


def _spans_of(samples: list[Sample]) -> Iterator[tuple[Hashable, slice]]:
    lengths: dict[Hashable, int] = {}
    for sample in samples:
        for seed, block in sample.blocks.items():
            lengths[seed] = max(lengths.get(seed, 0), len(block.outcome))
    return ((seed, span) for seed, length in lengths.items() for span in spans(length))
