"""The one summary that every format prints: lists of rows that JSON can hold."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, takewhile
from os import PathLike
from typing import Self

from mineenv.game.codes import FAILURES, OTHER_CLUE, OUTCOMES
from mineenv.report.pooling.pooling import pool_runs
from mineenv.report.pooling.replicates import join_repeats
from mineenv.report.statistics import agents, exam, rows, significance
from mineenv.report.statistics.lift import lift_rows
from mineenv.report.statistics.overall import Overall
from mineenv.report.statistics.pairing import Pairs
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Failure, Sample, Setting, Tally, well_played
from mineenv.report.statistics.spreads import Spreads
from mineenv.report.sweeps import Sweeps
from mineenv.storage.stored import Source, StoredRun
from mineenv.support.notices import shell_command

__all__ = ["FORMAT", "TABLES", "Row", "Summary", "ranked", "standing"]
FORMAT = 1
TABLES = (
    *("results", "skill_spread", "llm_lift", "head_to_head", "across_mechanics", "timing"),
    *("spread_differences", "overall", "by_run", "by_replicate", "win_spread", "moves"),
    *("reasoning_spread", "exam", "exam_differences"),
)


class Summary:
    """`best` and `baseline` name the agents of the skill spread, by label or spec."""

    def __init__(
        self,
        samples: list[Sample],
        notes: list[str],
        runs: Sequence[StoredRun] = (),
        best: str | None = None,
        baseline: str | None = None,
    ) -> None:
        #: The notes on which games the results hold.
        self.warnings = list(notes)
        self.runs, self.samples = runs, join_repeats(samples, self.warnings)
        self.groups: dict[Setting, list[Sample]] = {}
        for sample in self.samples:
            self.groups.setdefault(sample.setting, []).append(sample)
        # Games must be replayed for these two, so they are filled by those that want them.
        self.moves: list[Row] = []
        self.losses: list[Row] = []
        self.is_exam = any(run.manifest.exam_version for run in runs)
        self.candidates = exam.candidates(runs, self.samples, self.unplayed) if self.is_exam else []
        self.sweeps, self.overall_scope = Sweeps(self.samples), Overall(self.samples)
        #: The mechanics whose goal can end a game before the board is clear.
        self.early_goals = list(dict.fromkeys(s.mechanic for s in self.samples if s.ends_early))
        self._pairs = Pairs()
        self._spreads = Spreads(list(self.groups.values()), self._pairs, best, baseline)
        self.warnings += self._spreads.notes

    @classmethod
    def of_runs(
        cls,
        folders: Sequence[str | PathLike[str]],
        best: str | None = None,
        baseline: str | None = None,
    ) -> Self:
        runs = [StoredRun(folder) for folder in folders]
        return cls(*pool_runs(runs), runs, best, baseline)

    def as_json(self) -> Row:
        keys = (*TABLES, "failures", "usage", "notes", "provenance")
        found = {key: getattr(self, key) for key in keys}
        if len(self.runs) == 1:
            # Provenance names the one run, so the rows of two runs with one seed stay equal.
            for key in (*TABLES, "failures", "usage"):
                found[key] = [{k: v for k, v in row.items() if k != "runs"} for row in found[key]]
        return {"format": FORMAT} | found

    def agent_of(self, role: str) -> str:
        """The label of the first agent that played in this role, if any did."""
        return next((sample.agent for sample in agents.with_role(role, self.samples)), "")

    def first_twin(self, sample: Sample) -> Sample:
        """The first sample that holds these very games, so that they are replayed only once."""
        for other in takewhile(lambda each: each is not sample, self.groups[sample.setting]):
            if other.outcomes == sample.outcomes and not (other.repeats or sample.repeats):
                pair = self._pairs[other, sample]
                if pair.identical and not pair.leaves_games_out:
                    return other
        return sample

    @cached_property
    def results(self) -> list[Row]:
        found = []
        for group in self.groups.values():
            large = well_played(group)
            found += [rows.result(each) | {"small_run": each not in large} for each in group]
        return found

    @cached_property
    def by_run(self) -> list[Row]:
        """Each run's own games, where a sample pools several."""
        return [
            rows.labels(each)
            | {"run": run}
            | rows.scores(tally)
            | rows.origin(each)
            | {"runs": [run]}
            for sample in self.samples
            for each in sample.members
            for run, tally in each.by_run.items()
            if len(each.by_run) > 1
        ]

    @cached_property
    def by_replicate(self) -> list[Row]:
        return [
            rows.labels(sample)
            | {"replicate": each.sweep[str(each.replicate)]}
            | rows.scores(Tally(each.wins, each.progress))
            | rows.origin(each)
            for sample in self.samples
            for each in sample.repeats
        ]

    @cached_property
    def overall(self) -> list[Row]:
        return self.overall_scope.rows()

    @cached_property
    def exam(self) -> list[Row]:
        return [each.row() for each in self.candidates if each.rules]

    @cached_property
    def exam_differences(self) -> list[Row]:
        return exam.difference_rows(self.candidates)

    @cached_property
    def timing(self) -> list[Row]:
        """Apart from the results, which repeat exactly."""
        return [
            rows.labels(sample)
            | rows.estimate("seconds", rows.cost(sample, lambda each: each.seconds))
            | rows.origin(sample)
            for sample in self.samples
        ]

    @cached_property
    def skill_spread(self) -> list[Row]:
        return self._spreads.skill_rows()

    @cached_property
    def reasoning_spread(self) -> list[Row]:
        return self._spreads.reasoning_rows()

    @cached_property
    def win_spread(self) -> list[Row]:
        """Only beside an early goal, and then for every mechanic, so that they can be compared."""
        return self.every_win_spread if self.early_goals else []

    @cached_property
    def every_win_spread(self) -> list[Row]:
        return self._spreads.win_rows()

    @cached_property
    def spread_differences(self) -> list[Row]:
        """Each mechanic's skill spread, less that of the first mechanic on its board."""
        return self._spreads.differences()

    @cached_property
    def llm_lift(self) -> list[Row]:
        return [row for group in self.groups.values() for row in lift_rows(group, self._pairs)]

    @cached_property
    def head_to_head(self) -> list[Row]:
        """Holm's correction is over the pairs of one board and mechanic."""
        found = []
        for group in self.groups.values():
            pairs = [self._pairs[a, b] for a, b in combinations(ranked(group), 2)]
            p_values = [pair.p_value() for pair in pairs]
            adjusted = significance.holm(p_values)
            undecided = sum(p >= significance.LEVEL for p in adjusted)
            for pair, p, p_holm in zip(pairs, p_values, adjusted, strict=True):
                decided = p_holm < significance.LEVEL
                needed = None if decided else pair.games_to_decide(undecided)
                found.append(
                    rows.labels(pair.a)
                    | {"rival": pair.b.agent}
                    | rows.differences(pair)
                    | {"p": p, "p_holm": p_holm, "decided": decided, "games_needed": needed}
                    | {"identical": pair.identical}
                    | rows.pair_origin(pair)
                )
        return found

    @cached_property
    def across_mechanics(self) -> list[Row]:
        """Each agent under each mechanic, less the same agent under its first."""
        first: dict[tuple[str, str], Sample] = {}
        found = []
        for sample in self.samples:
            base = first.setdefault((sample.board, sample.agent), sample)
            if base is not sample:
                pair = self._pairs[sample, base]
                where = rows.labels(sample) | {"baseline": base.mechanic}
                found.append(where | rows.differences(pair) | rows.pair_origin(pair))
        return found

    @cached_property
    def failures(self) -> list[Row]:
        return [
            rows.labels(sample)
            | {"counts": {o: n for code in FAILURES if (n := sample.outcomes[o := OUTCOMES[code]])}}
            | {"game": failure.game, "outcome": failure.outcome, "detail": failure.detail}
            | {"command": _reproduction(failure)}
            | rows.origin(sample)
            for sample in self.samples
            if (failure := sample.failure)
        ]

    @cached_property
    def usage(self) -> list[Row]:
        """What agents report of their games and their preparation, such as requests and tokens."""
        spent = [
            (rows.labels(s) | rows.origin(s), s.usage, [each.prepared for each in s.members])
            for s in self.samples
        ]
        for source, agent in self.unplayed.items():  # an adaptation that failed was paid for too
            row = {"board": source.series.board, "mechanic": source.series.mechanic, "agent": agent}
            origin = {"replicates": 1, "sweep": {}, "runs": [source.run.name]}
            spent.append((row | origin, Counter(), [source.series.prepared or {}]))
        found = []
        for row, in_games, preparations in spent:
            counts = Counter(in_games)
            for before in (each.get("usage") for each in preparations):
                if isinstance(before, dict):
                    counts.update({k: n for k, n in before.items() if isinstance(n, int | float)})
            found += [row | {"counts": dict(counts)}] if counts else []
        return found

    @property
    def unplayed(self) -> dict[Source, str]:
        """The series whose agent could not take up their rules, with the label that it has here."""
        labels = {(at.run, at.series.agent): s.agent for s in self.samples for at in s.sources}
        return {
            Source(run, place): labels.get((run, series.agent), series.agent)
            for run in self.runs
            for place, series in enumerate(run.manifest.series)
            if series.unsupported_reason
        }

    @cached_property
    def notes(self) -> list[str]:
        notes = list(self.warnings)
        said: dict[str, dict[str, dict[str, None]]] = {}  # by note, agent and mechanic
        unlisted: Counter[str] = Counter()
        for sample in self.samples:
            unlisted[sample.mechanic] += sample.unlisted
            # A finding tells of bundled code, and an exam would have a note for each rule.
            note = sample.prepared.get("note")
            if note and not (self.is_exam or sample.prepared.get("bundled")):
                said.setdefault(str(note), {}).setdefault(sample.agent, {})[sample.mechanic] = None
            if sample.approximate_games:
                where = f"{self.sweeps.board_name(sample.board)} {sample.mechanic}"
                notes.append(
                    f"{sample.agent} on {where} ran past its work budget and approximated in "
                    f"{sample.approximate_games:,} of {sample.games:,} games."
                )
        notes += [
            f"{count:,} of the clues shown under {mechanic} had a text outside its symbols, so "
            f"agents saw them all as code {OTHER_CLUE}."
            for mechanic, count in unlisted.items()
            if count
        ]
        for note, mechanics in said.items():
            sharers: dict[str, list[str]] = {}
            for agent, names in mechanics.items():
                sharers.setdefault(", ".join(names), []).append(agent)
            notes += [f"{', '.join(who)} on {on}: {note}" for on, who in sharers.items()]
        compared = [*self.head_to_head, *self.across_mechanics]
        if not all(row["paired"] for row in compared):
            notes.append("Agents that share no seed are compared unpaired, which is less sharp.")
        if any(row["shared_only"] for row in compared):
            notes.append("Where agents share only some games, their differences use just those.")
        return notes

    @cached_property
    def provenance(self) -> list[Row]:
        keys = {"seed", "first_click", "timeout", "layouts", "invocations"}
        return [
            {"run": run.name, "folder": str(run.folder)}
            | run.manifest.model_dump(include=keys)
            | ({"first_click": "as each mechanic says"} if run.manifest.own_first_clicks else {})
            for run in self.runs
        ]


def ranked(group: list[Sample]) -> list[Sample]:
    """The best first, and those from a small run after all others."""
    large = well_played(group)
    return sorted(group, key=lambda s: (s not in large, -s.win_rate, -s.mean_progress))


def standing(row: Row) -> tuple[bool, float, float]:
    """Sorts rows of results as `ranked` does their samples."""
    return row["small_run"], -row["win_rate"], -row["progress"]


def _reproduction(failure: Failure) -> str:
    series, run = failure.source.series, failure.source.run
    manifest = run.manifest
    first_click = series.first_click or manifest.first_click
    layouts = run.folder.resolve() / "layouts"
    deal = ["--layouts", layouts] if manifest.layouts else ["--board", series.size]
    words = ["mineenv", "run", "--agent", series.agent_spec, "--mechanic", series.mechanic_spec]
    words += [*deal, "--first-click", first_click, "--seed", manifest.seed]  # type: ignore[list-item]
    timeout = [] if manifest.timeout is None else ["--timeout", f"{manifest.timeout:g}"]
    return shell_command([*words, "--games", failure.game + 1, *timeout])
