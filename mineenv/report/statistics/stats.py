"""Estimates with intervals, as pure functions of counts and moments."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
# Each end of the interval adds one pseudo-game, with this much of its weight at that end's extreme
# score and the rest at the other. On wins and losses 1 gives Clopper-Pearson (too wide) and 1/2
# gives Jeffreys (too narrow where losses are rare).
_PRIOR_WEIGHT_AT_BOUND = 0.75
# An agent behind the leader with this confidence (3 standard errors) is taken not to be the best.
CLEARLY_BEHIND = 1 - 2 * float(special.ndtr(-3.0))


class Estimate(NamedTuple):
    """A value and the ends of its interval."""

    value: float
    low: float
    high: float


class Moments(NamedTuple):
    """All that the intervals need to know of a sample. `Moments()` is the empty one."""

    count: int = 0  # type: ignore[assignment]  # hides tuple.count
    mean: float = math.nan
    squares: float = 0.0  # the sum of squared deviations from the mean

    @property
    def variance(self) -> float:
        """The sample variance; NaN below two values."""
        return self.squares / (self.count - 1) if self.count > 1 else math.nan


_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def moments(values: ArrayLike) -> Moments:
    """The moments of a one-dimensional array of any numeric type."""
    array = np.asarray(values, np.float64)
    if array.ndim != 1:
        raise ValueError(f"a sample has one dimension, not {array.ndim}")
    if not len(array):
        return Moments()
    # Measured from the first value, equal values have exactly that mean and no variance.
    offsets = array - array[0]
    centre = offsets.mean()
    return Moments(len(array), float(array[0] + centre), float(np.square(offsets - centre).sum()))


def merge(a: Moments, b: Moments) -> Moments:
    """The moments of two samples taken together."""
    if a.count == 0 or b.count == 0:
        return a if a.count else b
    count = a.count + b.count
    step = b.mean - a.mean
    squares = a.squares + b.squares + step * step * a.count * b.count / count
    return Moments(count, a.mean + step * b.count / count, squares)


def wilson(wins: int, games: int, confidence: float = CONFIDENCE) -> Estimate:
    """A win rate with Wilson's score interval; NaN for no games."""
    wins, games = int(wins), int(games)  # NumPy's narrow integers would overflow below
    if not 0 <= wins <= games:
        raise ValueError(f"{wins} wins cannot come from {games} games")
    if games == 0:
        return _UNKNOWN
    z = float(special.ndtri(1 - (1 - confidence) / 2))
    centre = (wins + z * z / 2) / (games + z * z)
    reach = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    low = centre - reach if wins > 0 else 0.0
    high = centre + reach if wins < games else 1.0
    return Estimate(wins / games, low, high)


def mean_interval(m: Moments) -> Estimate:
    """A mean with Student's 95% interval, whose ends are NaN below two values."""
    if m.count < 2:
        return Estimate(m.mean, math.nan, math.nan)
    reach = float(special.stdtrit(m.count - 1, 1 - _TAIL)) * math.sqrt(m.variance / m.count)
    return Estimate(m.mean, m.mean - reach, m.mean + reach)


def bounded_mean(m: Moments, low: float, high: float, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of values that lie between `low` and `high`, with an interval.

    The interval allows for rare extreme games that the sample happened to miss, so it has width
    even when all values are equal. As the sample grows it approaches Student's.
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
    if not low < high:
        raise ValueError(f"the bounds {low} and {high} leave no room for values")
    if m.count == 0:
        return _UNKNOWN
    span = high - low
    share = (m.mean - low) / span
    if not -1e-6 <= share <= 1 + 1e-6:
        raise ValueError(f"a mean of {m.mean} cannot come from values between {low} and {high}")
    # Scaling can leave a mean a rounding error outside its bounds.
    share, value = min(max(share, 0.0), 1.0), float(min(max(m.mean, low), high))
    squares, tail = m.squares / span**2, (1 - confidence) / 2
    lower = low + span * _lower_end(Moments(m.count, share, squares), tail)
    upper = high - span * _lower_end(Moments(m.count, 1 - share, squares), tail)
    return Estimate(value, min(lower, value), max(upper, value))


def possible_difference(difference: Estimate, a: Estimate, b: Estimate) -> Estimate:
    """Cuts the interval of `a - b` to what the intervals of `a` and `b` leave room for."""
    value, low, high = difference
    low, high = max(low, a.low - b.high), min(high, a.high - b.low)
    return Estimate(value, min(low, value), max(high, value))


def pooled_mean(sums: np.ndarray, counts: np.ndarray) -> Estimate:
    """The mean over all moves of a score from 0 to 1, given each game's sum and count of moves.

    Moves of one game are not independent, so the variance is that of a ratio of sums over games.
    Long games weigh more, so the games count as fewer: Kish's effective number.
    """
    weights = counts / counts.sum()
    mean = float(sums.sum() / counts.sum())
    games = 1 / float(weights @ weights)
    variance = float(np.square(sums - mean * counts).sum() / counts.sum() ** 2)
    # Scores from 0 to 1 can vary no more than wins and losses do.
    squares = min(variance * games**2, games * mean * (1 - mean))
    return bounded_mean(Moments(games, mean, squares), 0, 1)  # type: ignore[arg-type]


def skill_spread(
    gaps: Sequence[Moments], between: Callable[[int, int], Moments]
) -> tuple[int, Estimate]:
    """The index of the best agent (the first, in a tie) and the highest mean gap.

    `gaps[i]` describes agent i's progress less `random`'s, and `between(i, j)` agent i's less
    agent j's, both paired by game. The highest of several close means is lucky as well as good,
    so the lower end allows for every agent that could have come first.
    """
    if not gaps or any(gap.count == 0 for gap in gaps):
        raise ValueError("skill spread needs at least one agent, and a paired game for each")
    best = max(range(len(gaps)), key=lambda i: gaps[i].mean)
    rivals = [i for i in range(len(gaps)) if i != best and not _clearly_positive(between(best, i))]
    tail = _shared_tail(_closest_correlations(best, rivals, gaps, between))
    low = max(bounded_mean(gaps[i], -1, 1, 1 - 2 * tail).low for i in [best, *rivals])
    alone = [bounded_mean(gap, -1, 1) for gap in gaps]
    return best, Estimate(alone[best].value, low, max(each.high for each in alone))


def _lower_end(m: Moments, tail: float) -> float:
    """A lower bound on the mean of values in [0, 1].

    It is a quantile of the Bayesian bootstrap of the sample and one pseudo-game, taken from the
    beta distribution that has the bootstrap's mean and variance.
    """
    weight = _PRIOR_WEIGHT_AT_BOUND
    padded = merge(m, Moments(1, 1 - weight, weight * (1 - weight)))
    variance = padded.squares / (padded.count * (padded.count + 1))
    size = padded.mean * (1 - padded.mean) / variance - 1
    return float(special.betaincinv(padded.mean * size, (1 - padded.mean) * size, tail))


def _clearly_positive(difference: Moments) -> bool:
    return bounded_mean(difference, -1, 1, CLEARLY_BEHIND).low > 0


def _correlation(a: Moments, b: Moments, difference: Moments) -> float:
    """The correlation of two agents' mean gaps; 0 where the games cannot say."""
    if difference.count == a.count == b.count and difference.squares == 0:
        return 1.0
    if difference.count < 2 or not a.variance * b.variance > 0:
        return 0.0
    covariance = (a.variance + b.variance - difference.variance) / 2
    shared = difference.count / math.sqrt(a.count * b.count)  # below 1 in a partial run
    return min(max(shared * covariance / math.sqrt(a.variance * b.variance), 0.0), 1.0)


def _closest_correlations(
    best: int, rivals: list[int], gaps: Sequence[Moments], between: Callable[[int, int], Moments]
) -> list[float]:
    """The edges of the tree that joins the contenders by their highest correlations."""
    closest = dict.fromkeys(rivals, 0.0)
    edges, joined = [], best
    while closest:
        for i in closest:
            closest[i] = max(closest[i], _correlation(gaps[joined], gaps[i], between(joined, i)))
        joined = max(closest, key=closest.__getitem__)
        edges.append(closest.pop(joined))
    return edges


def _shared_tail(correlations: list[float]) -> float:
    """The chance of overshooting that each contender may have, for 2.5% among them all.

    This is Hunter's bound: each contender adds the chance that it overshoots while its neighbour
    in the tree does not. A copy of another agent adds nothing.
    """
    slopes = np.sqrt([(1 - r) / (1 + r) for r in correlations])
    if not slopes.any():
        return _TAIL
    from scipy.optimize import brentq  # slow to import, and only close contenders need it

    def excess(tail: float) -> float:
        return tail + 2 * special.owens_t(special.ndtri(tail), slopes).sum() - _TAIL

    return float(brentq(excess, 0.0, _TAIL, xtol=1e-14))
