"""An exam's leaderboard, figure and sentences."""

from itertools import pairwise

from mineenv.report.figures.chart import Intervals, Mark
from mineenv.report.figures.colors import INK, agent_colors
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.sentences.exam import TERMS
from mineenv.report.sentences.phrases import listed, plural
from mineenv.report.statistics import agents
from mineenv.report.summary import Row, Summary
from mineenv.report.tables.table import Cell, Table
from mineenv.storage.exam_item import PARTS

_NAMES = {"games": "No-guess games", "puzzles": "Puzzles"}
_SCALE = ("luck", "trivial", "general")


def leaderboards(summary: Summary) -> list[Table]:
    return [_leaderboard(rows, _NAMES[part]) for part, rows in _by_part(summary).items()]


def leaderboard(summary: Summary) -> Table:
    """Both parts in one table, for a paper."""
    table = _leaderboard(summary.exam, "Exam")
    rows = [[row["part"], *cells] for row, cells in zip(summary.exam, table.rows, strict=True)]
    return table._replace(header=["Part", *table.header], rows=rows, names=2)


def _leaderboard(rows: list[Row], title: str) -> Table:
    columns = {
        f"{kind.title()} {step}": (f"by_{kind}", step)
        for kind in ("tier", "depth")
        for step in sorted({step for row in rows for step in row[f"by_{kind}"]})
    }
    body: list[list[Cell]] = [
        [
            _name(row),
            _rounded(row, "score"),
            *(
                _number(row[key][step]) if step in row[key] else ""
                for key, step in columns.values()
            ),
        ]
        for row in rows
    ]
    if rows:
        title += f": {plural(max(row['rules'] for row in rows), 'rule')}"
    return Table(title, ["Agent", "Score", *columns], body, 1, f"A score is {_lower('Exam score')}")


def differences(summary: Summary, neighbors_only: bool = False) -> Table:
    rows = summary.exam_differences
    if neighbors_only:
        beside = {(a["agent"], b["agent"], b["part"]) for a, b in pairwise(summary.exam)}
        rows = [row for row in rows if (row["agent"], row["rival"], row["part"]) in beside]
    body: list[list[Cell]] = [
        [row["part"], row["agent"], row["rival"], _rounded(row, "value", "+"), str(row["rules"])]
        for row in rows
    ]
    header = ["Part", "Agent", "Rival", "Lead", "Rules"]
    note = "A lead is paired: it uses the rules and games that both agents played."
    return Table("Paired differences", header, body, 3, note)


def chart(summary: Summary) -> Intervals:
    colors = agent_colors(summary)
    marks = [
        Mark(
            f"{_name(row)}: {row['part']}",
            colors.get(row["agent"], INK),
            row["score"],
            row["ci"][0],
            row["ci"][1],
            _number(row["score"]),
        )
        for row in summary.exam
    ]
    return Intervals("exam", (), "Exam score", "Share won", marks, 1)


def findings(summary: Summary) -> list[str]:
    """Of the agents that were named, and not of the scale, unless that stands alone."""
    scale = {s.agent for s in summary.samples if agents.role(s) in _SCALE}
    found = []
    for part, rows in _by_part(summary).items():
        whole = [row for row in rows if row["complete"]]
        named = [row for row in whole if row["agent"] not in scale] or whole
        if not named:
            continue
        first = named[0]
        sentence = f"In {_NAMES[part].lower()}, {first['agent']} scored {_rounded(first, 'score')}"
        if len(named) > 1:
            leads = [
                row
                for row in summary.exam_differences
                if (row["agent"], row["part"]) == (first["agent"], part)
                and row["rival"] in {other["agent"] for other in named}
            ]
            level = [row["rival"] for row in leads if row["ci"][0] <= 0]
            if level:
                sentence += f". These rules do not tell it from {listed(level)}"
            else:
                sentence += f", ahead of {leads[0]['rival']} by {_rounded(leads[0], 'value', '+')}"
        found.append(f"{sentence}.")
    return found + cautions(summary)


def cautions(summary: Summary) -> list[str]:
    found = [
        f"{row['agent']} could not take up {row['unplayable_rules']} of its "
        f"{plural(row['rules'], 'rule')} in {row['part']}, and scores 0 on those."
        for row in summary.exam
        if row["unplayable_rules"]
    ]
    scored = {row["agent"] for row in summary.exam}
    asked = dict.fromkeys(sample.agent for sample in summary.samples)
    if unscored := [agent for agent in asked if agent not in scored]:
        found.append(f"{listed(unscored)} finished no rule yet. Repeat the command to go on.")
    return found


def _by_part(summary: Summary) -> dict[str, list[Row]]:
    found = {part: [row for row in summary.exam if row["part"] == part] for part in PARTS}
    return {part: rows for part, rows in found.items() if rows}


def _name(row: Row) -> str:
    if row["complete"]:
        return row["agent"]
    return f"{row['agent']} (unranked: {plural(row['rules'], 'rule')})"


def _lower(term: str) -> str:
    return TERMS[term][0].lower() + TERMS[term][1:]


def _number(value: float, sign: str = "") -> str:
    """Only a perfect score, or none at all, is written as 1 or 0."""
    text = f"{value:{sign}z.2f}"
    return {"0.00": "<0.01", "1.00": ">0.99"}.get(text, text) if 0 < value < 1 else text


def _rounded(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    low, high = row["ci"]
    return FormattedEstimate(_number(row[key], sign), f"[{low:{sign}z.2f}, {high:{sign}z.2f}]")
