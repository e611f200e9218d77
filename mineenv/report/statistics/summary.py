"""The one summary that every format prints: lists of rows that JSON can hold."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from os import PathLike
from typing import Any, Self

from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.notices import shell_command
from mineenv.plugins.specs import split_spec
from mineenv.report.statistics import significance, stats
from mineenv.report.statistics.pairing import Pair, best_gap
from mineenv.report.statistics.pooling import pool_runs
from mineenv.report.statistics.sample import Failure, Sample
from mineenv.report.statistics.stats import Estimate
from mineenv.storage.stored import StoredRun

Row = dict[str, Any]
FORMAT = 1
TABLES = ("results", "skill_spread", "llm_lift", "head_to_head", "across_mechanics", "timing")
_PLAIN_PAFG = {"opening": "inset", "read_zeros": "true"}


class Summary:
    def __init__(
        self, samples: list[Sample], notes: list[str], runs: Sequence[StoredRun] = ()
    ) -> None:
        self.samples, self.runs, self._notes = samples, runs, notes
        self.groups: dict[tuple[str, str], list[Sample]] = {}
        for sample in samples:
            self.groups.setdefault((sample.board, sample.mechanic), []).append(sample)
        self._pairs: dict[tuple[Sample, Sample], Pair] = {}

    @classmethod
    def of_runs(cls, folders: Sequence[str | PathLike[str]]) -> Self:
        runs = [StoredRun(folder) for folder in folders]
        return cls(*pool_runs(runs), runs)

    def as_json(self) -> Row:
        keys = (*TABLES, "failures", "usage", "notes", "provenance")
        return {"format": FORMAT} | {key: getattr(self, key) for key in keys}

    @cached_property
    def results(self) -> list[Row]:
        return [
            _labels(sample)
            | {"games": sample.games, "wins": sample.wins}
            | _estimate("win_rate", stats.wilson(sample.wins, sample.games))
            | _estimate("progress", stats.bounded_mean(sample.progress, 0, 1))
            | _estimate("clicks", _never_negative(sample.click_moments))
            | {name: count for name, count in sample.outcomes.items() if name != "won"}
            | {
                "approximate_games": sample.approximate_games,
                "note": str(sample.prepared.get("note", "")),
            }
            for group in self.groups.values()
            for sample in group
        ]

    @cached_property
    def timing(self) -> list[Row]:
        """Apart from the results, which repeat exactly."""
        return [_labels(s) | _estimate("seconds", _never_negative(s.seconds)) for s in self.samples]

    @cached_property
    def skill_spread(self) -> list[Row]:
        rows = []
        for group in self.groups.values():
            luck = [sample for sample in group if sample.spec == "random"]
            if luck and len(luck) < len(group):
                gap, spread = best_gap([self._pair(s, luck[0]) for s in group if s not in luck])
                rows.append(_gap_row(gap, spread, "best_agent"))
        return rows

    @cached_property
    def llm_lift(self) -> list[Row]:
        rows = []
        for group in self.groups.values():
            fixed = [sample for sample in group if _is_plain_pafg(sample.spec)]
            for sample in group:
                if fixed and split_spec(sample.spec)[0] == "pafg-llm":
                    pair = self._pair(sample, fixed[0])
                    rows.append(_gap_row(pair, pair.progress(), "agent"))
        return rows

    @cached_property
    def head_to_head(self) -> list[Row]:
        """Holm's correction is over the pairs of one board and mechanic."""
        rows = []
        for group in self.groups.values():
            pairs = [self._pair(a, b) for a, b in combinations(ranked(group), 2)]
            p_values = [pair.p_value() for pair in pairs]
            adjusted = significance.holm(p_values)
            undecided = sum(p >= significance.LEVEL for p in adjusted)
            for pair, p, p_holm in zip(pairs, p_values, adjusted, strict=True):
                decided = p_holm < significance.LEVEL
                needed = None if decided else pair.games_to_decide(undecided)
                rows.append(
                    _labels(pair.a)
                    | {"rival": pair.b.agent}
                    | _differences(pair)
                    | {"p": p, "p_holm": p_holm, "decided": decided, "games_needed": needed}
                )
        return rows

    @cached_property
    def across_mechanics(self) -> list[Row]:
        """Each agent under each mechanic, less the same agent under its first."""
        first: dict[tuple[str, str], Sample] = {}
        rows = []
        for sample in self.samples:
            base = first.setdefault((sample.board, sample.agent), sample)
            if base is not sample:
                differences = _differences(self._pair(sample, base))
                rows.append(_labels(sample) | {"baseline": base.mechanic} | differences)
        return rows

    @cached_property
    def failures(self) -> list[Row]:
        return [
            _labels(sample)
            | {"counts": {o: n for code in FAILURES if (n := sample.outcomes[o := OUTCOMES[code]])}}
            | {"game": failure.game, "outcome": failure.outcome, "detail": failure.detail}
            | {"command": _reproduction(failure)}
            for sample in self.samples
            if (failure := sample.failure)
        ]

    @cached_property
    def usage(self) -> list[Row]:
        """What agents report of their games and their preparation, such as requests and tokens."""
        rows = []
        for sample in self.samples:
            spent, before = Counter(sample.usage), sample.prepared.get("usage")
            if isinstance(before, dict):
                spent.update({name: n for name, n in before.items() if isinstance(n, int | float)})
            if spent:
                rows.append(_labels(sample) | {"counts": dict(spent)})
        return rows

    @cached_property
    def notes(self) -> list[str]:
        notes = list(self._notes)
        said: dict[tuple[str, str], list[str]] = {}
        for sample in self.samples:
            if note := sample.prepared.get("note"):
                said.setdefault((sample.agent, str(note)), []).append(sample.mechanic)
            if sample.approximate_games:
                notes.append(
                    f"{sample.agent} on {sample.board} {sample.mechanic} ran past its work budget "
                    f"and approximated in {sample.approximate_games:,} of {sample.games:,} games."
                )
        notes += [
            f"{who} on {', '.join(dict.fromkeys(on))}: {what}" for (who, what), on in said.items()
        ]
        compared = [*self.head_to_head, *self.across_mechanics]
        if not all(row["paired"] for row in compared):
            notes.append("Agents that share no seed are compared unpaired, which is less sharp.")
        if any(pair.leaves_games_out for pair in self._pairs.values()):
            notes.append("Where agents share only some games, their differences use just those.")
        return notes

    @cached_property
    def provenance(self) -> list[Row]:
        keys = {"seed", "first_click", "timeout", "layouts", "invocations"}
        return [
            {"run": run.name, "folder": str(run.folder)} | run.manifest.model_dump(include=keys)
            for run in self.runs
        ]

    def _pair(self, a: Sample, b: Sample) -> Pair:
        if (a, b) not in self._pairs:
            self._pairs[a, b] = Pair(a, b)
        return self._pairs[a, b]


def ranked(group: list[Sample]) -> list[Sample]:
    return sorted(group, key=lambda sample: (-sample.wins / sample.games, -sample.progress.mean))


def _labels(sample: Sample) -> Row:
    return {"board": sample.board, "mechanic": sample.mechanic, "agent": sample.agent}


def _estimate(name: str, estimate: Estimate) -> Row:
    ends = [None if math.isnan(end) else float(end) for end in estimate[1:]]
    return {name: float(estimate.value), f"{name}_ci": ends}


def _never_negative(sample: stats.Moments) -> Estimate:
    found = stats.mean_interval(sample)
    return found._replace(low=0.0) if found.low < 0 else found


def _gap_row(pair: Pair, gap: Estimate, agent_key: str) -> Row:
    where = {"board": pair.a.board, "mechanic": pair.a.mechanic, agent_key: pair.a.agent}
    basis = {"games": pair.games, "paired": pair.paired}
    return where | {"value": gap.value, "ci": [gap.low, gap.high]} | basis


def _differences(pair: Pair) -> Row:
    return (
        {"games": pair.games, "paired": pair.paired}
        | _estimate("win_difference", pair.win_rate())
        | _estimate("progress_difference", pair.progress())
    )


def _is_plain_pafg(spec: str) -> bool:
    name, options = split_spec(spec)
    return name == "pafg" and options.items() <= _PLAIN_PAFG.items()


def _reproduction(failure: Failure) -> str:
    series, run = failure.source.series, failure.source.run
    manifest = run.manifest
    deal = ["--layouts", run.folder / "layouts"] if manifest.layouts else ["--board", series.board]
    words = ["mineenv", "run", "--agent", series.agent_spec, "--mechanic", series.mechanic_spec]
    words += [*deal, "--first-click", manifest.first_click, "--seed", manifest.seed]  # type: ignore[list-item]
    timeout = [] if manifest.timeout is None else ["--timeout", f"{manifest.timeout:g}"]
    return shell_command([*words, "--games", failure.game + 1, *timeout])
