"""Two samples compared: on the games that they share, or unpaired if they share none."""

import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import get_args

import numpy as np

from mineenv.game.codes import WON
from mineenv.report.statistics import significance, stats
from mineenv.report.statistics.contrast import Contrast, Term
from mineenv.report.statistics.sample import Measure, Sample, Tally, shared_games
from mineenv.report.statistics.stats import Estimate, Moments
from mineenv.storage.stored import Source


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
        a, b = self.a, self.b
        is_level = self.paired and abs(self.gaps.mean) + self.gaps.squares < 1e-12
        if not is_level or any((x.outcome != y.outcome).any() for x, y in shared_games(a, b)):
            return False
        if not (a.sources and b.sources):  # a DataFrame holds counts of clicks, and no moves
            return np.array_equal(a.clicks, b.clicks)
        return all(_same_moves(*both) for both in product(a.sources, b.sources))

    def difference(self, measure: Measure, confidence: float = stats.CONFIDENCE) -> Estimate:
        a, b = self.sides(measure, confidence)
        if not self.paired:
            return significance.unpaired_difference(a, b)
        found = stats.bounded_mean(self.moments(measure), -1, 1, confidence)
        return stats.possible_difference(found, a, b)

    def sides(self, measure: Measure, confidence: float = stats.CONFIDENCE) -> list[Estimate]:
        """The scores of `a` and `b`, on the games that are compared."""
        return [tally.estimate(measure, confidence) for tally in self._tallies]

    @cached_property
    def _tallies(self) -> tuple[Tally, Tally]:
        if not self.leaves_games_out:
            return Tally(self.a.wins, self.a.progress), Tally(self.b.wins, self.b.progress)
        a = b = Tally()
        for ours, theirs in shared_games(self.a, self.b):
            a, b = a.plus(ours), b.plus(theirs)
        return a, b

    def moments(self, measure: Measure) -> Moments:
        """Of the differences in the shared games. A win is 1, and any other outcome 0."""
        if measure == "progress":
            return self.gaps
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
        return significance.games_to_decide(self.difference("win_rate").value, split, rivals)


class ReplicatedPair(Pair):
    """One side or both have repeats. All their games count, and shared ones cancel."""

    def __init__(self, a: Sample, b: Sample) -> None:
        self.a, self.b = a, b
        seeds = [{seed for each in side.members for seed in each.blocks} for side in (a, b)]
        self.paired = bool(seeds[0] & seeds[1])
        self._contrasts = {measure: Contrast(self.terms, measure) for measure in get_args(Measure)}
        self.games = self._contrasts["progress"].games

    @property
    def leaves_games_out(self) -> bool:
        return False

    @cached_property
    def identical(self) -> bool:
        return all(Pair(a, b).identical for a, b in product(self.a.members, self.b.members))

    def difference(self, measure: Measure, confidence: float = stats.CONFIDENCE) -> Estimate:
        found = self._contrasts[measure].estimate(confidence)
        return stats.possible_difference(found, *self.sides(measure, confidence))

    def sides(self, measure: Measure, confidence: float = stats.CONFIDENCE) -> list[Estimate]:
        return [
            Contrast([Term(1, side)], measure).estimate(confidence)
            if side.repeats
            else Tally(side.wins, side.progress).estimate(measure, confidence)
            for side in (self.a, self.b)
        ]

    def p_value(self) -> float:
        return self._contrasts["win_rate"].p_value()

    def games_to_decide(self, rivals: int) -> int | None:
        """No number of games makes up for too few repeats."""
        return None


class Pairs(dict[tuple[Sample, Sample], Pair]):
    """Each pair, worked out when first asked for."""

    def __missing__(self, key: tuple[Sample, Sample]) -> Pair:
        self[key] = (ReplicatedPair if key[0].repeats or key[1].repeats else Pair)(*key)
        return self[key]


def best_gap(gaps: Sequence[Pair], pairs: Pairs, measure: Measure) -> tuple[Pair, Estimate]:
    """A spread, from each agent's pair with the baseline."""
    alone = [gap.difference(measure) for gap in gaps]
    if all(gap.paired and not isinstance(gap, ReplicatedPair) for gap in gaps):
        best, (_, low, _) = stats.skill_spread(
            [gap.moments(measure) for gap in gaps],
            lambda i, j: pairs[gaps[i].a, gaps[j].a].moments(measure),
        )
    else:  # with no correlations to go by, the agents share the lower tail equally (Bonferroni)
        confidence = 1 - (1 - stats.CONFIDENCE) / len(gaps)
        low = max(gap.difference(measure, confidence).low for gap in gaps)
        best = max(range(len(gaps)), key=lambda i: alone[i].value)
    low = max(low, -gaps[best].sides(measure)[1].high)  # no agent scores below 0
    return gaps[best], Estimate(alone[best].value, low, max(each.high for each in alone))


def _same_moves(one: Source, other: Source) -> bool:
    """In the games that both hold, if any."""
    deals = {each.run.manifest.layouts or each.run.manifest.seed for each in (one, other)}
    games = min(each.run.played(each.place) for each in (one, other))
    return len(deals) > 1 or _checksums(one, games) == _checksums(other, games)


@lru_cache(maxsize=1024)
def _checksums(source: Source, games: int) -> tuple[int, int]:
    """Of the moves of the first games, and of their lengths, however they lie in shards."""
    moves = lengths = 0
    for shard in source.run.shards[source.place]:
        if (wanted := games - shard.games.start) > 0:
            lists = source.run.read(shard, ["moves"])["moves"][:wanted].combine_chunks()
            moves = zlib.crc32(np.from_dlpack(lists.flatten()).astype(np.int64).data, moves)
            lengths = zlib.crc32(np.diff(np.from_dlpack(lists.offsets)).data, lengths)
    return moves, lengths
