"""What a report holds, in order. Every format is made from these sections."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mineenv.report.figures.chart import Chart
from mineenv.report.figures.charts import Charts
from mineenv.report.figures.curves import skill_curves, sweep_curves
from mineenv.report.sentences import measures
from mineenv.report.sentences.phrases import by_setting, plural
from mineenv.report.summary import Summary, ranked
from mineenv.report.tables import comparisons, exam, moves, results
from mineenv.report.tables.table import Table
from mineenv.storage.exam_item import PARTS
from mineenv.support.notices import shell_command

# What `--table` can name. As CSV, it gives the summary's rows of that name.
TABLES: dict[str, Callable[[Summary], Table]] = {
    "results": results.results,
    "overview": results.overview,
    "overall": results.overall,
    "skill_spread": lambda of: comparisons.spread(of, measures.skill_spread(of)),
    "win_spread": lambda of: comparisons.spread(of, measures.win_spread(of)),
    "reasoning_spread": lambda of: comparisons.spread(of, measures.reasoning_spread(of)),
    "spread_differences": comparisons.spread_differences,
    "llm_lift": comparisons.llm_lift,
    "head_to_head": comparisons.head_to_head,
    "across_mechanics": comparisons.across_mechanics,
    "by_run": results.by_run,
    "by_replicate": results.by_replicate,
    "timing": results.timing,
    "moves": moves.moves,
    "moves_by_level": moves.moves_by_level,
    "losses": moves.losses,
    "exam": exam.leaderboard,
    "exam_differences": exam.differences,
}
_ALL_PAIRS = 600  # past this many, a page compares only neighbours in each ranking


class Section(NamedTuple):
    title: str
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    notes: Sequence[str] = ()
    leads: bool = False  # whether a page shows it before it says what the names mean


def short_tables(summary: Summary, compare: bool) -> list[Table]:
    """What a terminal shows, unless it is asked for everything."""
    if summary.is_exam:
        leads = [exam.differences(summary, neighbors_only=True)] if compare else []
        return [t for t in (*(exam.leaderboard(summary, p) for p in PARTS), *leads) if t.rows]
    scores = results.results(summary).without("Runs")
    if len(counts := {row["games"] for row in summary.results}) == 1:
        title = f"{scores.title.removeprefix('Results: ')}: {plural(counts.pop(), 'game')} each"
        scores = scores.without("Games")._replace(title=title)
    found = [comparisons.spread(summary, measure) for measure in measures.spreads(summary)]
    if not all(row["identical"] for row in summary.llm_lift):
        lift = comparisons.llm_lift(summary)
        found.append(lift.without(*(name for name in lift.header if "lift" not in name)))
    return [scores, *(table.without("Games", "Runs") for table in found if table.rows)]


def sections(summary: Summary, for_page: bool = False) -> list[Section]:
    """A page leaves out the charts and pairs that would make it too long."""
    charts = Charts(summary, every=not for_page)
    if summary.is_exam:
        boards = [*short_tables(summary, compare=False), exam.differences(summary)]
        return [Section("Leaderboard", [t for t in boards if t.rows], charts.exam(), leads=True)]

    def tables(*names: str) -> list[Table]:
        return [TABLES[name](summary) for name in names]

    lifts = [c for m in measures.lifts(summary) for c in charts.of(m.kind, m)]
    found = [
        Section("Curves", charts=sweep_curves(summary), leads=True),
        Section(
            "Leaderboards",
            [results.leaderboard(summary), *tables("overall", "by_run", "by_replicate")],
            charts.win_rates() + charts.overall(),
        ),
        Section(
            "Skill spread",
            tables("skill_spread", "spread_differences"),
            charts.of("skill-spread", measures.skill_spread(summary))
            + charts.of("spread-difference", measures.spread_difference(summary)),
        ),
        *(
            Section(each.name, tables(each.kind.replace("-", "_")), charts.of(each.kind, each))
            for each in (measures.win_spread(summary), measures.reasoning_spread(summary))
        ),
        Section("LLM lift", tables("llm_lift"), lifts),
        Section("Skill curves", charts=skill_curves(summary)),
        _head_to_head(summary, for_page),
        Section("Across mechanics", tables("across_mechanics")),
        Section("How far games got", charts=charts.progress()),
        Section("Graded moves", tables("moves", "moves_by_level"), notes=moves.ungraded(summary)),
        Section("Why games were lost", tables("losses"), notes=moves.unjudged(summary)),
        Section("Timing", tables("timing") if for_page else []),
    ]
    filled = (s._replace(tables=[table for table in s.tables if table.rows]) for s in found)
    return [section for section in filled if section.tables or section.charts or section.notes]


def _head_to_head(summary: Summary, for_page: bool) -> Section:
    rows, notes = summary.head_to_head, []
    if for_page and len(rows) > _ALL_PAIRS:
        folders = (run.folder.resolve() for run in summary.runs)
        words = ["mineenv", "report", *folders, "--format", "csv", "--table", "head_to_head"]
        notes.append(
            f"Each agent is shown against the next in the ranking. For all "
            f"{plural(len(rows), 'pair')}: {shell_command(words)}"
        )
        rows = []
        for setting, pairs in by_setting(summary.head_to_head).items():
            kept = set(pairwise(sample.agent for sample in ranked(summary.groups[setting])))
            rows += [row for row in pairs if (row["agent"], row["rival"]) in kept]
    return Section("Head to head", [comparisons.head_to_head(summary, rows)], notes=notes)
