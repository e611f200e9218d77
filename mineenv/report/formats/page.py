"""The HTML report: one file that needs nothing else."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mineenv.report.figures.chart import Chart, Curves, Intervals
from mineenv.report.figures.colors import INK, agent_colors
from mineenv.report.moves import commands
from mineenv.report.moves.examples import Example
from mineenv.report.sections import sections
from mineenv.report.sentences import caveats, estimates, introduction
from mineenv.report.sentences.findings import findings
from mineenv.report.sentences.phrases import FEW, listed, place_name, place_of, plural
from mineenv.report.summary import Row, Summary

_OVERVIEW_COLUMNS = 8  # as many as fit a printed page
_REPLAYED_SERIES = 8


class Overview(NamedTuple):
    """Win rates in a grid, of which one side is agents, and the other boards and mechanics."""

    columns: list[str]
    rows: dict[str, list[Row | None]]


def templates(*packages: str) -> Environment:
    """The report's templates, style and filters, beside the templates of any other packages."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in ("mineenv.report", *packages)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["estimate"] = lambda cell: isinstance(cell, estimates.FormattedEstimate)
    environment.tests["intervals"] = lambda chart: isinstance(chart, Intervals)
    environment.tests["curves"] = lambda chart: isinstance(chart, Curves)
    environment.filters.update(breakable=_breakable, sentence=_sentence, plural=plural)
    return environment


def as_html(summary: Summary, examples: Sequence[Example] = ()) -> str:
    page = templates().get_template("report.html")
    return page.render(
        summary=summary,
        introduction=introduction.introduction(summary),
        glossary=introduction.glossary(summary),
        findings=findings(summary),
        sections=sections(summary, for_page=True),
        overviews=_overviews(summary) if len(summary.groups) > FEW and not summary.is_exam else [],
        drawn=lambda chart: _drawn(summary, chart),
        colors=agent_colors(summary),
        estimates=estimates,
        commands=commands,
        examples=examples,
        replayed=_to_replay(summary.losses),
        failures=caveats.totals(summary, summary.failures),
        usage=caveats.usage(summary),
        name_of=lambda row: f"{row['agent']} on {place_of(summary, row)}",
        prepared=_distinct_preparations(summary),
    )


def _drawn(summary: Summary, chart: Chart) -> list[Markup]:
    """Each panel is a figure of its own, so that its text stays legible on a phone."""
    from mineenv.report.figures.drawing import draw  # Matplotlib is slow to import

    assert isinstance(chart, Curves)
    images = (plot.saved("svg").decode() for plot in draw(summary, chart.apart()))
    # Matplotlib has escaped all text in them.
    return [Markup(svg[svg.index("<svg") :].replace(INK, "currentColor")) for svg in images]


def _to_replay(losses: list[Row]) -> list[Row]:
    """All if they are few, and otherwise one board and mechanic for each of the first agents."""
    judged = [row for row in losses if row["judged"]]
    if len(judged) <= _REPLAYED_SERIES:
        return judged
    return list({row["agent"]: row for row in judged}.values())[:_REPLAYED_SERIES]


def _overviews(summary: Summary) -> list[Overview]:
    """The longer of the two lists runs down the page."""
    places = {setting: place_name(summary, *setting) for setting in summary.groups}
    cells = {(places[r["board"], r["mechanic"]], r["agent"]): r for r in summary.results}
    down, across = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    if len(across) > len(down):
        down, across, cells = across, down, {(b, a): row for (a, b), row in cells.items()}
    found = []
    for start in range(0, len(across), _OVERVIEW_COLUMNS):
        columns = across[start : start + _OVERVIEW_COLUMNS]
        rows = {name: [cells.get((name, column)) for column in columns] for name in down}
        found.append(Overview(columns, {name: row for name, row in rows.items() if any(row)}))
    return found


def _distinct_preparations(summary: Summary) -> list[tuple[str, Row]]:
    """What agents prepared. Code that served many boards is shown once."""
    found: dict[str, tuple[str, list[str], Row]] = {}
    for sample in summary.samples:
        hidden = ("log", "usage", "kind", "format", "written_for")
        shown = {k: v for k, v in sample.prepared.items() if k not in hidden and v is not None}
        if shown.keys() - {"note"}:  # a note alone is among the report's notes
            entry = found.setdefault(repr((sample.agent, shown)), (sample.agent, [], shown))
            entry[1].append(place_name(summary, *sample.setting))
    return [
        (f"What {agent} used on {listed(where)}", shown) for agent, where, shown in found.values()
    ]


def _breakable(text: str) -> Markup:
    """Lets a long spec wrap between its options, and not in the middle of a word."""
    return Markup("<wbr>").join(
        re.split(r"(?<=[:,])(?=[A-Za-z])|(?<=\w{8}=)(?=[a-z])|(?<=\w{24})(?=\w)", text)
    )


def _sentence(text: str) -> Markup:
    """Keeps each interval on one line, and lighter than the words around it."""
    parts = re.split(r"(\[[-+\d.]+, [-+\d.]+\])", text)
    interval = Markup('<span class="interval">{}</span>')
    return Markup().join(
        interval.format(part) if index % 2 else _breakable(part) for index, part in enumerate(parts)
    )
