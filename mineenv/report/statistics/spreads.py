"""Skill, win and reasoning spread on each board and mechanic, and how mechanics differ in skill."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mineenv.report.statistics import agents, rows, stats
from mineenv.report.statistics.contrast import Contrast, Term
from mineenv.report.statistics.pairing import Pair, Pairs, best_gap
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Measure, Sample, well_played
from mineenv.report.statistics.stats import Estimate
from mineenv.support.errors import InputError

_LOWER_BOUND = "It may be far too low, since its best agent makes no full use of the rules."


class Spread(NamedTuple):
    gap: Pair  # the best agent and the baseline
    estimate: Estimate
    gaps: list[Pair]  # every agent that was considered
    is_lower_bound: bool


class Spreads:
    """`best` and `baseline` name agents by label or spec. The default baseline is luck."""

    def __init__(
        self, groups: list[list[Sample]], pairs: Pairs, best: str | None, baseline: str | None
    ) -> None:
        self._groups, self._pairs, self._best = groups, pairs, best
        if baseline is not None and baseline == agents.name_for("luck"):
            baseline = None
        samples = [sample for group in groups for sample in group]
        named = [name for name in (best, baseline) if name is not None]
        for name in named:
            if not _called(name, samples):
                known = ", ".join(dict.fromkeys(sample.agent for sample in samples))
                raise InputError(f"No agent here is called {name!r}. Choose from: {known}.")
        self._sides: list[tuple[list[Sample], list[Sample], list[Sample]]] = []
        lacking = []
        for group in groups:
            bases = _called(baseline, group) if baseline else agents.with_role("luck", group)
            if bases and (others := self._contenders(group, bases)):
                self._sides.append((group, others, bases))
            elif named:
                lacking.append(" ".join(group[0].setting))
        self.notes = []
        if lacking:
            both = f"{best or 'another agent'} beside {baseline or agents.name_for('luck')}"
            if not self._sides:
                raise InputError(
                    f"No board and mechanic has {both}. Name two agents that played one."
                )
            self.notes.append(f"No skill spread on {', '.join(lacking)}: it needs {both}.")

    def skill_rows(self) -> list[Row]:
        return [_row(spread) for spread in self._skill]

    def win_rows(self) -> list[Row]:
        """The agent that wins most need not be the one that gets furthest."""
        return [_row(self._spread(*sides, "win_rate")) for sides in self._sides]

    def reasoning_rows(self) -> list[Row]:
        found = []
        for group in self._groups:
            bases = agents.with_role("trivial", group)
            others = self._contenders(group, bases + agents.with_role("luck", group))
            if bases and others:
                found.append(_row(self._spread(group, others, bases, "win_rate")))
        return found

    def differences(self) -> list[Row]:
        """Only between mechanics whose goal is to clear the board."""
        first: dict[str, Spread] = {}
        found = []
        for spread in self._skill:
            if spread.gap.a.headline == "progress":
                base = first.setdefault(spread.gap.a.board, spread)
                found += [] if base is spread else [self._difference(spread, base)]
        return found

    @cached_property
    def _skill(self) -> list[Spread]:
        return [self._spread(*sides, "progress") for sides in self._sides]

    def _contenders(self, group: list[Sample], baselines: list[Sample]) -> list[Sample]:
        chosen = group if self._best is None else _called(self._best, group)
        return [sample for sample in chosen if sample not in baselines]

    def _spread(
        self, group: list[Sample], others: list[Sample], bases: list[Sample], measure: Measure
    ) -> Spread:
        """An agent from a small run contends only if luck cannot be what puts it first."""
        large, base = well_played(others), well_played(bases)[0]
        gaps = [
            self._pairs[agent, base]
            for agent in others
            if agent in large
            or all(self._pairs[agent, each].difference(measure).low > 0 for each in large)
        ]
        gap, estimate = best_gap(gaps, self._pairs, measure)
        return Spread(gap, estimate, gaps, _is_lower_bound(gap.a, estimate, group, measure))

    def _rivals(self, spread: Spread) -> list[Pair]:
        """The other agents that may truly be the best."""
        return [
            gap
            for gap in spread.gaps
            if gap is not spread.gap
            and self._pairs[spread.gap.a, gap.a].difference("progress", stats.CLEARLY_BEHIND).low
            <= 0
        ]

    def _difference(self, spread: Spread, base: Spread) -> Row:
        """The intervals hold those that a rival would give in the best agent's place."""
        gap, first = spread.gap, base.gap
        choices = [(gap, first), *((rival, first) for rival in self._rivals(spread))]
        choices += [(gap, rival) for rival in self._rivals(base)]
        whole = _hull([_less(ours.terms, theirs.terms) for ours, theirs in choices])
        whole = stats.possible_difference(whole, spread.estimate, base.estimate)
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
            | {"warning": _LOWER_BOUND if spread.is_lower_bound or base.is_lower_bound else ""}
        )


def _is_lower_bound(best: Sample, found: Estimate, group: list[Sample], measure: Measure) -> bool:
    """Whether a spread with this best agent says more of the agent than of the rules."""
    score = best.score(measure)
    if score == 1 or not agents.needs_general_agent(best):
        return False
    if any(each.score(measure) <= score for each in agents.with_role("general", group)):
        return False
    may_read_the_rules = agents.role(best) in ("", "adapted")
    return not (may_read_the_rules and found.low > 0)


def _row(spread: Spread) -> Row:
    gap = spread.gap
    return (
        rows.gap(gap, spread.estimate, "best_agent")
        | {"baseline_agent": gap.b.agent}
        | rows.common_sweep(gap.a, gap.b)
        | {"warning": _LOWER_BOUND if spread.is_lower_bound else "", "headline": gap.a.headline}
    )


def _called(name: str, samples: list[Sample]) -> list[Sample]:
    """One repeat's spec does not name the mean of them all."""
    return [s for s in samples if name == s.agent or {each.spec for each in s.members} == {name}]


def _less(ours: Sequence[Term], theirs: Sequence[Term]) -> Estimate:
    found = Contrast([*ours, *(term._replace(weight=-term.weight) for term in theirs)]).estimate()
    if not any(term.sample.repeats for term in (*ours, *theirs)):
        return found
    return stats.possible_difference(found, Contrast(ours).estimate(), Contrast(theirs).estimate())


def _hull(found: list[Estimate]) -> Estimate:
    return Estimate(found[0].value, min(e.low for e in found), max(e.high for e in found))
