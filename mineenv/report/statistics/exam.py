"""An exam's scores. The rule is the unit, since the claim is about rules that were not drawn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from mineenv.game.codes import WON
from mineenv.report.statistics import stats
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample, shared_games
from mineenv.storage.exam_item import PARTS, ExamItem
from mineenv.storage.stored import StoredRun
from mineenv.support.errors import InputError


@dataclass
class Candidate:
    """One agent in one part. None stands for a rule that the agent could not take up."""

    agent: str
    part: str
    samples: dict[ExamItem, Sample | None] = field(default_factory=dict)

    def share_won(self, item: ExamItem) -> float:
        return sample.win_rate if (sample := self.samples[item]) else 0.0


class ExamScores:
    def __init__(self, runs: Sequence[StoredRun], samples: list[Sample]) -> None:
        _check_alike(runs)
        self._by_rule: dict[tuple[str, int], set[ExamItem]] = defaultdict(set)
        found: dict[tuple[str, str], Candidate] = {}

        def candidate(agent: str, item: ExamItem) -> Candidate:
            return found.setdefault((agent, item.part), Candidate(agent, item.part))

        labels = {}  # pooling may have renamed an agent, to tell it from another
        for sample in samples:
            for source in sample.sources:
                if item := source.series.exam:
                    candidate(sample.agent, item).samples[item] = sample
                    labels[source.run, source.series.agent] = sample.agent
        for run in runs:
            for series in run.manifest.series:
                if item := series.exam:
                    self._by_rule[item.part, item.rule].add(item)
                    # Leaving out the rules that an agent could not adapt to would flatter it.
                    if series.unsupported_reason:
                        agent = labels.get((run, series.agent), series.agent)
                        candidate(agent, item).samples.setdefault(item, None)
        self.candidates = [each for each in found.values() if self._finished(each)]
        self.candidates.sort(key=self._standing)

    def rows(self) -> list[Row]:
        """Best first within each part, and then those who did not finish every rule."""
        found = []
        for each in self.candidates:
            rules = self._finished(each)
            items = [item for rule in rules for item in rule]
            tiers, depths = ({getattr(item, key) for item in items} for key in ("tier", "depth"))

            def mean(
                key: str, value: int, each: Candidate = each, items: list[ExamItem] = items
            ) -> float:
                return fmean(each.share_won(i) for i in items if getattr(i, key) == value)

            played = [sample for item in items if (sample := each.samples[item])]
            found.append(
                {"agent": each.agent, "part": each.part}
                | over_rules("score", (fmean(map(each.share_won, rule)) for rule in rules), 0)
                | {"complete": self._is_complete(each)}
                | {"games": sum(sample.games for sample in played)}
                | {"unplayable_rules": sum(not all(map(each.samples.get, rule)) for rule in rules)}
                | {"by_tier": {str(tier): mean("tier", tier) for tier in sorted(tiers)}}
                | {"by_depth": {str(d): mean("depth", d) for d in sorted(depths - {None})}}
            )
        return found

    def differences(self) -> list[Row]:
        """Every pair within a part, on the rules and the games that both played."""
        found = []
        for a, b in combinations(self.candidates, 2):
            shared = [rule for rule in self._finished(a) if rule in self._finished(b)]
            if shared:
                gaps = (fmean(_gap(a, b, item) for item in rule) for rule in shared)
                who = {"agent": a.agent, "rival": b.agent, "part": a.part}
                found.append(who | over_rules("value", gaps, -1))
        return found

    def _finished(self, candidate: Candidate) -> list[list[ExamItem]]:
        """The rules that it has played at every depth."""
        return [
            sorted(items, key=lambda item: item.depth or 0)
            for (part, _), items in sorted(self._by_rule.items())
            if part == candidate.part and items <= candidate.samples.keys()
        ]

    def _is_complete(self, candidate: Candidate) -> bool:
        rules = sum(part == candidate.part for part, _ in self._by_rule)
        return len(self._finished(candidate)) == rules

    def _standing(self, candidate: Candidate) -> tuple[int, bool, float]:
        score = fmean(fmean(map(candidate.share_won, rule)) for rule in self._finished(candidate))
        return PARTS.index(candidate.part), not self._is_complete(candidate), -score


def _check_alike(runs: Sequence[StoredRun]) -> None:
    kinds = {(run.manifest.exam_version, run.manifest.seed): run for run in runs}
    if len(kinds) > 1:
        names = [
            f"{run.folder} is "
            + (f"an exam of version {version} and seed {seed}" if version else "no exam")
            for (version, seed), run in kinds.items()
        ]
        raise InputError(
            f"{', and '.join(names[:2])}, so their rules differ and they cannot be ranked "
            "together. Report on each alone."
        )


def _gap(a: Candidate, b: Candidate, item: ExamItem) -> float:
    ours, theirs = a.samples[item], b.samples[item]
    if not (ours and theirs):
        return a.share_won(item) - b.share_won(item)
    return fmean(
        int(one == WON) - int(other == WON)
        for mine, rival in shared_games(ours, theirs)
        for one, other in zip(mine.outcome.tolist(), rival.outcome.tolist(), strict=True)
    )


def over_rules(name: str, values: Iterable[float], least: float) -> Row:
    moments = stats.moments(list(values))
    value, low, high = stats.bounded_mean(moments, least, 1)
    return {name: value, "ci": [low, high], "rules": moments.count}
