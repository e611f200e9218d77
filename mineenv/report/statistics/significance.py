"""Tests of whether a difference in win rate is real. See docs/reference/statistics.md."""

import math
from collections.abc import Sequence

from scipy import special

from mineenv.report.statistics.stats import Estimate

LEVEL = 0.05
_POWER = 0.8


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value, from the games that just one of two agents won."""
    if only_a == only_b:
        return 1.0
    fewer, more = sorted((only_a, only_b))
    return min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5)))


def fisher(wins_a: int, games_a: int, wins_b: int, games_b: int) -> float:
    """The exact two-sided p-value for games that are not paired."""
    from scipy.stats import fisher_exact

    return float(fisher_exact([[wins_a, games_a - wins_a], [wins_b, games_b - wins_b]]).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def games_to_decide(difference: float, variance: float, rivals: int) -> int | None:
    """Games for each agent that would show the observed difference four times in five.

    `variance` is that of one game's difference if the agents were equal, and `rivals` the number
    of undecided comparisons that share the 5% level. None if no difference was seen.
    """
    if difference == 0:
        return None
    if_equal = special.ndtri(1 - LEVEL / rivals / 2) * math.sqrt(variance)
    if_real = special.ndtri(_POWER) * math.sqrt(max(variance - difference**2, 0.0))
    games = math.ceil(((if_equal + if_real) / difference) ** 2)
    step = 10 ** max(len(str(games)) - 2, 0)  # an estimate deserves no more than two digits
    return math.ceil(games / step) * step


def unpaired_difference(a: Estimate, b: Estimate) -> Estimate:
    """Newcombe's interval for `a - b`, put together from the intervals of each."""
    value = a.value - b.value
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(value, value - below, value + above)
