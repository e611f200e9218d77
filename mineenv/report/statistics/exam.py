"""An exam's scores. The rule is the unit, since the claim is about rules that were not drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean

from mineenv.report.statistics import stats
from mineenv.report.statistics.pairing import Pair
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample
from mineenv.storage.exam_item import PARTS, ExamItem
from mineenv.storage.stored import Source, StoredRun
from mineenv.support.errors import InputError

Answers = dict[ExamItem, Sample | None]  # None for a rule that the agent could not take up


class Candidate:
    """One agent in one part."""

    def __init__(self, agent: str, part: str, answers: Answers, asked: set[ExamItem]) -> None:
        self.agent, self.part, self.answers = agent, part, answers
        self.shares = {item: s.win_rate if s else 0.0 for item, s in answers.items()}
        rules: dict[int, list[ExamItem]] = defaultdict(list)
        for item in sorted(asked, key=lambda item: (item.rule, item.depth or 0)):
            rules[item.rule].append(item)
        #: Those that it has finished at every depth.
        self.rules = [items for items in rules.values() if answers.keys() >= set(items)]
        self.is_complete = len(self.rules) == len(rules)
        self.scores = [fmean(self.shares[item] for item in rule) for rule in self.rules]

    def row(self) -> Row:
        items = [item for rule in self.rules for item in rule]

        def means_by(key: str) -> dict[str, float]:
            shares = [(getattr(item, key), self.shares[item]) for item in items]
            steps = sorted({step for step, _ in shares if step})
            return {str(step): fmean(x for at, x in shares if at == step) for step in steps}

        return (
            {"agent": self.agent, "part": self.part}
            | over_rules("score", self.scores, 0)
            | {"complete": self.is_complete}
            | {"games": sum(sample.games for item in items if (sample := self.answers[item]))}
            | {"unplayable_rules": sum(not all(map(self.answers.get, r)) for r in self.rules)}
            | {"by_tier": means_by("tier"), "by_depth": means_by("depth")}
        )

    def lead(self, rival: "Candidate", item: ExamItem) -> float:
        if (ours := self.answers[item]) and (theirs := rival.answers[item]):
            return Pair(ours, theirs).moments("win_rate").mean
        return self.shares[item] - rival.shares[item]


def candidates(
    runs: Sequence[StoredRun], samples: list[Sample], unplayed: dict[Source, str]
) -> list[Candidate]:
    """Best first within each part, and then those that did not finish every rule."""
    _check_alike(runs)
    asked = {each.exam for run in runs for each in run.manifest.series if each.exam}
    found = [
        Candidate(agent, part, answers, {item for item in asked if item.part == part})
        for agent, part, answers in _answers(samples, unplayed)
    ]
    return sorted(
        found, key=lambda c: (PARTS.index(c.part), not c.is_complete, -fmean(c.scores or [0]))
    )


def difference_rows(ranked: list[Candidate]) -> list[Row]:
    """Every pair within a part, on the rules and the games that both played."""
    return [
        {"agent": a.agent, "rival": b.agent, "part": a.part}
        | over_rules("value", (fmean(a.lead(b, item) for item in rule) for rule in shared), -1)
        for a, b in combinations(ranked, 2)
        if (shared := [rule for rule in a.rules if rule in b.rules])
    ]


def over_rules(name: str, values: Iterable[float], least: float) -> Row:
    moments = stats.moments(list(values))
    value, low, high = stats.bounded_mean(moments, least, 1)
    return {name: value, "ci": [low, high], "rules": moments.count}


def _answers(
    samples: list[Sample], unplayed: dict[Source, str]
) -> Iterator[tuple[str, str, Answers]]:
    """The rules that an agent could not take up count too, or its score would flatter it."""
    sample_of = {source: sample for sample in samples for source in sample.sources}
    found: dict[tuple[str, str], dict[str, Answers]] = defaultdict(lambda: defaultdict(dict))
    for source, agent in ({at: each.agent for at, each in sample_of.items()} | unplayed).items():
        series, run = source.series, source.run
        if item := series.exam:
            own = found[agent, item.part][run.name]
            if source in unplayed or series.stopped or run.played(source.place) >= series.games:
                own[item] = sample_of.get(source)
    for (agent, part), by_run in found.items():
        joined = {item: sample for own in by_run.values() for item, sample in own.items()}
        if all(own.items() <= joined.items() for own in by_run.values()):
            yield agent, part, joined
        else:  # one run took up a rule that another could not, so they are two agents
            yield from ((f"{agent} ({name})", part, own) for name, own in by_run.items())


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
