"""Two samples compared: on the games that they share, or unpaired if they share none."""

from collections.abc import Sequence

import numpy as np

from mineenv.game.codes import WON
from mineenv.report.statistics import significance, stats
from mineenv.report.statistics.sample import Sample, shared_games
from mineenv.report.statistics.stats import Estimate, Moments


class Pair:
    """Differences are `a` less `b`."""

    def __init__(self, a: Sample, b: Sample) -> None:
        self.a, self.b = a, b
        self.only_a = self.only_b = 0
        opened = Moments()
        for ours, theirs in shared_games(a, b):
            won_a, won_b = ours.outcome == WON, theirs.outcome == WON
            self.only_a += int(np.count_nonzero(won_a & ~won_b))
            self.only_b += int(np.count_nonzero(won_b & ~won_a))
            opened = stats.merge(opened, stats.difference_moments(ours.opened, theirs.opened))
        self.gaps = stats.scaled(opened, 1 / a.safe_cells)
        self.paired = opened.count > 0
        self.games = opened.count or min(a.games, b.games)

    @property
    def leaves_games_out(self) -> bool:
        return self.paired and self.games < max(self.a.games, self.b.games)

    def progress(self, confidence: float = stats.CONFIDENCE) -> Estimate:
        if self.paired:
            return stats.bounded_mean(self.gaps, -1, 1, confidence)
        a, b = (stats.bounded_mean(s.progress, 0, 1, confidence) for s in (self.a, self.b))
        return significance.unpaired_difference(a, b)

    def win_rate(self) -> Estimate:
        if not self.paired:
            a, b = (stats.wilson(s.wins, s.games) for s in (self.a, self.b))
            return significance.unpaired_difference(a, b)
        mean = (self.only_a - self.only_b) / self.games
        squares = max(self.only_a + self.only_b - self.games * mean * mean, 0.0)
        return stats.bounded_mean(Moments(self.games, mean, squares), -1, 1)

    def p_value(self) -> float:
        if self.paired:
            return significance.mcnemar(self.only_a, self.only_b)
        return significance.fisher(self.a.wins, self.a.games, self.b.wins, self.b.games)

    def games_to_decide(self, rivals: int) -> int | None:
        rate = (self.a.wins / self.a.games + self.b.wins / self.b.games) / 2
        split = (self.only_a + self.only_b) / self.games if self.paired else 2 * rate * (1 - rate)
        return significance.games_to_decide(self.win_rate().value, split, rivals)


def best_gap(gaps: Sequence[Pair]) -> tuple[Pair, Estimate]:
    """Skill spread, from each agent's pair with `random`."""
    if all(gap.paired for gap in gaps):
        best, spread = stats.skill_spread(
            [gap.gaps for gap in gaps], lambda i, j: Pair(gaps[i].a, gaps[j].a).gaps
        )
        return gaps[best], spread
    # With no correlations to go by, the agents share the lower tail equally (Bonferroni).
    alone = [gap.progress() for gap in gaps]
    low = max(gap.progress(1 - (1 - stats.CONFIDENCE) / len(gaps)).low for gap in gaps)
    best = max(range(len(gaps)), key=lambda i: alone[i].value)
    return gaps[best], Estimate(alone[best].value, low, max(each.high for each in alone))
