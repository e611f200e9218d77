"""Skill spread on each board and mechanic, and how it differs between mechanics."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mineenv.report.statistics import rows, stats
from mineenv.report.statistics.contrast import Contrast, Term
from mineenv.report.statistics.pairing import Pair, Pairs, best_gap
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample, well_played
from mineenv.report.statistics.stats import Estimate
from mineenv.support.errors import InputError


class Spread(NamedTuple):
    gap: Pair  # the best agent and the baseline
    estimate: Estimate
    gaps: list[Pair]  # every agent that was considered


class Spreads:
    def __init__(
        self, groups: list[list[Sample]], pairs: Pairs, best: str | None, baseline: str
    ) -> None:
        self._pairs = pairs
        samples = [sample for group in groups for sample in group]
        named = [
            name for name in (best, None if baseline == "random" else baseline) if name is not None
        ]
        for name in named:
            if not _called(name, samples):
                known = ", ".join(dict.fromkeys(sample.agent for sample in samples))
                raise InputError(f"No agent here is called {name!r}. Choose from: {known}.")
        self._sides: list[tuple[list[Sample], Sample]] = []
        lacking = []
        for group in groups:
            bases = _called(baseline, group)
            others = [
                s for s in (group if best is None else _called(best, group)) if s not in bases
            ]
            if bases and others:
                self._sides.append((well_played(others), well_played(bases)[0]))
            elif named:
                lacking.append(f"{group[0].board} {group[0].mechanic}")
        both = f"{best or 'another agent'} beside the baseline, {baseline}"
        if lacking and not self._sides:
            raise InputError(f"No board and mechanic has {both}. Name two agents that played one.")
        self.notes = [f"No skill spread on {', '.join(lacking)}: it needs {both}."] * bool(lacking)

    def rows(self) -> list[Row]:
        return [_row(gap, estimate) for gap, estimate, _ in self._spreads]

    def win_rows(self) -> list[Row]:
        """The agent that wins most need not be the one that gets furthest."""
        return [_row(*best_gap(each.gaps, self._pairs, on_wins=True)) for each in self._spreads]

    def differences(self) -> list[Row]:
        first: dict[str, tuple[Spread, list[Pair]]] = {}
        found = []
        for spread in self._spreads:
            if (board := spread.gap.a.board) in first:
                found.append(
                    _difference(
                        spread.gap, self._rivals(spread), first[board][0].gap, first[board][1]
                    )
                )
            else:
                first[board] = spread, self._rivals(spread)
        return found

    @cached_property
    def _spreads(self) -> list[Spread]:
        each = ([self._pairs[agent, base] for agent in agents] for agents, base in self._sides)
        return [Spread(*best_gap(gaps, self._pairs), gaps) for gaps in each]

    def _rivals(self, spread: Spread) -> list[Pair]:
        """The other agents that may truly be the best."""
        return [
            gap
            for gap in spread.gaps
            if gap is not spread.gap
            and self._pairs[spread.gap.a, gap.a].progress(stats.CLEARLY_BEHIND).low <= 0
        ]


def _row(gap: Pair, estimate: Estimate) -> Row:
    baseline = {"baseline_agent": gap.b.agent}
    return rows.gap(gap, estimate, "best_agent") | baseline | rows.common_sweep(gap.a, gap.b)


def _called(name: str, samples: list[Sample]) -> list[Sample]:
    """One repeat's spec does not name the mean of them all."""
    return [s for s in samples if name == s.agent or {each.spec for each in s.members} == {name}]


def _difference(gap: Pair, rivals: list[Pair], first: Pair, first_rivals: list[Pair]) -> Row:
    """The intervals hold those that a rival would give in the best agent's place."""
    choices = [(gap, first), *((r, first) for r in rivals), *((gap, r) for r in first_rivals)]
    whole = _hull([_less(ours.terms, theirs.terms) for ours, theirs in choices])
    best = _hull([_less(ours.terms[:1], theirs.terms[:1]) for ours, theirs in choices])
    shares_seed = any(
        x.blocks.keys() & y.blocks.keys() for x in gap.a.members for y in first.a.members
    )
    return (
        {"board": gap.a.board, "mechanic": gap.a.mechanic, "baseline": first.a.mechanic}
        | {"value": whole.value, "ci": [whole.low, whole.high]}
        | rows.estimate("from_best", best)
        | rows.estimate("from_random", _less(gap.terms[1:], first.terms[1:]))
        | {"best_agent": gap.a.agent, "baseline_best_agent": first.a.agent}
        | {"baseline_agent": gap.b.agent, "games": min(gap.games, first.games)}
        | {"paired": gap.paired and first.paired and shares_seed}
        | rows.origin(gap.a, gap.b, first.a, first.b)
        | rows.common_sweep(gap.a, gap.b)
    )


def _less(ours: Sequence[Term], theirs: Sequence[Term]) -> Estimate:
    return Contrast([*ours, *(term._replace(weight=-term.weight) for term in theirs)]).estimate()


def _hull(found: list[Estimate]) -> Estimate:
    return Estimate(found[0].value, min(e.low for e in found), max(e.high for e in found))
