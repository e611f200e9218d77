"""Two samples compared: on the games that they share, or unpaired if they share none."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from mineenv.game.codes import WON
from mineenv.report.statistics import significance, stats
from mineenv.report.statistics.contrast import Contrast, Term
from mineenv.report.statistics.identical import same_moves
from mineenv.report.statistics.sample import Sample, shared_games
from mineenv.report.statistics.stats import Estimate, Moments


class Pair:
    """Differences are `a` less `b`."""

    def __init__(self, a: Sample, b: Sample) -> None:
        self.a, self.b = a, b
        self.only_a = self.only_b = 0
        self.gaps = Moments()
        for ours, theirs in shared_games(a, b):
            won_a, won_b = ours.outcome == WON, theirs.outcome == WON
            self.only_a += int(np.count_nonzero(won_a > won_b))
            self.only_b += int(np.count_nonzero(won_b > won_a))
            self.gaps = stats.merge(self.gaps, stats.moments(ours.progress - theirs.progress))
        self.paired = self.gaps.count > 0
        self.games = self.gaps.count or min(a.games, b.games)

    @property
    def leaves_games_out(self) -> bool:
        return self.paired and self.games < max(self.a.games, self.b.games)

    @property
    def terms(self) -> tuple[Term, Term]:
        """The two means whose sum is `progress`."""
        if self.leaves_games_out:
            return Term(1, self.a, self.b), Term(-1, self.b, self.a)
        return Term(1, self.a), Term(-1, self.b)

    @cached_property
    def identical(self) -> bool:
        """Whether the two played every shared game in the same way."""
        is_level = self.paired and abs(self.gaps.mean) + self.gaps.squares < 1e-12
        return is_level and same_moves(self.a, self.b)

    def progress(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        if self.paired:
            return stats.bounded_mean(self.gaps, -1, 1, confidence)
        a, b = (stats.bounded_mean(s.progress, 0, 1, confidence) for s in (self.a, self.b))
        return significance.unpaired_difference(a, b)

    @cached_property
    def win_rate(self) -> Estimate:
        return self.wins()

    def wins(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        if not self.paired:
            a, b = (stats.wilson(s.wins, s.games, confidence) for s in (self.a, self.b))
            return significance.unpaired_difference(a, b)
        return stats.bounded_mean(self.win_gaps, -1, 1, confidence)

    @property
    def win_gaps(self) -> Moments:
        """As `gaps`, with 1 for a win and 0 for any other outcome."""
        if not self.paired:
            return Moments()
        mean = (self.only_a - self.only_b) / self.games
        squares = max(self.only_a + self.only_b - self.games * mean * mean, 0.0)
        return Moments(self.games, mean, squares)

    def p_value(self) -> float:
        if self.paired:
            return significance.mcnemar(self.only_a, self.only_b)
        return significance.fisher(self.a.wins, self.a.games, self.b.wins, self.b.games)

    def games_to_decide(self, rivals: int) -> int | None:
        rate = (self.a.wins / self.a.games + self.b.wins / self.b.games) / 2
        split = (self.only_a + self.only_b) / self.games if self.paired else 2 * rate * (1 - rate)
        return significance.games_to_decide(self.win_rate.value, split, rivals)


class ReplicatedPair(Pair):
    """One side or both have repeats. All their games count, and shared ones cancel."""

    def __init__(self, a: Sample, b: Sample) -> None:
        self.a, self.b = a, b
        seeds = [{seed for each in side.members for seed in each.blocks} for side in (a, b)]
        self.paired = bool(seeds[0] & seeds[1])
        self._progress, self._wins = Contrast(self.terms), Contrast(self.terms, "win_rate")
        self.games = self._progress.games

    @property
    def leaves_games_out(self) -> bool:
        return False

    @cached_property
    def identical(self) -> bool:
        return all(Pair(a, b).identical for a, b in product(self.a.members, self.b.members))

    def progress(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        return self._progress.estimate(confidence)

    def wins(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        return self._wins.estimate(confidence)

    def p_value(self) -> float:
        return self._wins.p_value()

    def games_to_decide(self, rivals: int) -> int | None:
        """No number of games makes up for too few repeats."""
        return None


class Pairs(dict[tuple[Sample, Sample], Pair]):
    """Each pair, worked out when first asked for."""

    def __missing__(self, key: tuple[Sample, Sample]) -> Pair:
        self[key] = (ReplicatedPair if key[0].repeats or key[1].repeats else Pair)(*key)
        return self[key]


def best_gap(gaps: Sequence[Pair], pairs: Pairs, on_wins: bool = False) -> tuple[Pair, Estimate]:
    """Skill spread or win spread, from each agent's pair with the baseline."""

    def moments(pair: Pair) -> Moments:
        return pair.win_gaps if on_wins else pair.gaps

    def estimate(pair: Pair, confidence: float = stats.CONFIDENCE) -> Estimate:
        return pair.wins(confidence) if on_wins else pair.progress(confidence)

    if all(gap.paired and not isinstance(gap, ReplicatedPair) for gap in gaps):
        best, spread = stats.skill_spread(
            [moments(gap) for gap in gaps], lambda i, j: moments(pairs[gaps[i].a, gaps[j].a])
        )
        return gaps[best], spread
    # With no correlations to go by, the agents share the lower tail equally (Bonferroni).
    alone = [estimate(gap) for gap in gaps]
    low = max(estimate(gap, 1 - (1 - stats.CONFIDENCE) / len(gaps)).low for gap in gaps)
    best = max(range(len(gaps)), key=lambda i: alone[i].value)
    return gaps[best], Estimate(alone[best].value, low, max(each.high for each in alone))
