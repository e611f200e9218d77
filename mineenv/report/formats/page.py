"""The HTML report: one file that needs nothing else."""

import copy
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mineenv.report.figures import plots
from mineenv.report.figures.figures import Plot, agent_colors, draw_figures
from mineenv.report.formats import tables
from mineenv.report.moves.examples import Example
from mineenv.report.sentences import estimates, introduction
from mineenv.report.sentences.findings import findings
from mineenv.report.sentences.phrases import FEW, by_setting
from mineenv.report.statistics.sample import Setting
from mineenv.report.summary import Row, Summary, ranked
from mineenv.support.notices import shell_command

_ALL_PAIRS = 600  # past this many, the page compares only neighbours in each ranking
_OVERVIEW_COLUMNS = 20  # as many as fit a printed page
_REPLAYED_SERIES = 8
_PLOTTED_AGENTS = 20  # more make a figure taller than a page


class Overview(NamedTuple):
    """Win rates, with a row for each agent and a column for each board and mechanic."""

    title: str
    columns: dict[Setting, str]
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
    environment.filters.update(svg=_inline, breakable=_breakable, sentence=_sentence)
    return environment


def as_html(summary: Summary, losses: list[Row], examples: Sequence[Example] = ()) -> str:
    is_sweep = any(row["sweep"] for row in summary.results)
    page = templates().get_template("report.html")
    return page.render(
        summary=summary,
        introduction=introduction,
        findings=findings(summary),
        tables=tables,
        estimates=estimates,
        is_sweep=is_sweep,
        is_large=len(summary.groups) > FEW,
        overviews=_overviews(summary) if len(summary.groups) > FEW else [],
        compared=_with_fewer_pairs(summary),
        colors=agent_colors(summary),
        plots=[plot for plot in draw_figures(summary) if _is_worth_showing(summary, plot)],
        losses=losses,
        examples=examples,
        replayed=_to_replay(losses),
        browse=[shell_command(["mineenv", "play", "--run", str(r.folder)]) for r in summary.runs],
        prepared=_distinct_preparations(summary),
    )


def _is_worth_showing(summary: Summary, plot: Plot) -> bool:
    if plot.kind == "llm-lift":
        return not all(row["identical"] for row in summary.llm_lift)
    return plot.kind != "overall" or len(summary.overall) <= _PLOTTED_AGENTS


def _to_replay(losses: list[Row]) -> list[Row]:
    """All if they are few, and otherwise one board and mechanic for each of the first agents."""
    judged = [row for row in losses if row["judged"]]
    if len(judged) <= _REPLAYED_SERIES:
        return judged
    return list({row["agent"]: row for row in judged}.values())[:_REPLAYED_SERIES]


def _overviews(summary: Summary) -> list[Overview]:
    cells = {(row["board"], row["mechanic"], row["agent"]): row for row in summary.results}
    rates = {row["agent"]: row["win_rate"] for row in summary.overall}
    agents = dict.fromkeys(row["agent"] for row in summary.results)
    order = sorted(agents, key=lambda agent: -rates.get(agent, -1))
    boards, mechanics = (dict.fromkeys(names) for names in zip(*summary.groups, strict=True))
    # The longer of the two lists runs across, and the shorter gives one table each.
    across = 0 if len(boards) > len(mechanics) else 1
    found = []
    for title in boards if across else mechanics:
        settings = [each for each in summary.groups if each[1 - across] == title]
        for start in range(0, len(settings), _OVERVIEW_COLUMNS):
            columns = {each: each[across] for each in settings[start : start + _OVERVIEW_COLUMNS]}
            rows = {agent: [cells.get((*each, agent)) for each in columns] for agent in order}
            found.append(Overview(title, columns, {a: row for a, row in rows.items() if any(row)}))
    return found


def _with_fewer_pairs(summary: Summary) -> Summary:
    if len(summary.head_to_head) <= _ALL_PAIRS:
        return summary
    fewer = copy.copy(summary)
    fewer.head_to_head = []
    for setting, rows in by_setting(summary.head_to_head).items():
        kept = set(map(frozenset, pairwise(s.agent for s in ranked(summary.groups[setting]))))
        fewer.head_to_head += [row for row in rows if {row["agent"], row["rival"]} in kept]
    return fewer


def _distinct_preparations(summary: Summary) -> list[tuple[str, Row]]:
    """What agents prepared. Code that served many boards is shown once."""
    found: dict[str, tuple[str, list[str], Row]] = {}
    for sample in summary.samples:
        hidden = ("log", "usage", "kind", "format", "written_for")
        shown = {k: v for k, v in sample.prepared.items() if k not in hidden and v is not None}
        if shown:
            entry = found.setdefault(repr((sample.agent, shown)), (sample.agent, [], shown))
            entry[1].append(f"{sample.board} {sample.mechanic}")
    return [
        (f"What {agent} used on {introduction.listed(where)}", shown)
        for agent, where, shown in found.values()
    ]


def _breakable(text: str) -> Markup:
    """Lets a long spec wrap between its options, and not in the middle of a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[:,])(?=[A-Za-z])|(?<=\w{24})(?=\w)", text))


def _sentence(text: str) -> Markup:
    """Keeps each interval on one line, and lighter than the words around it."""
    parts = re.split(r"(\[[-+\d.]+, [-+\d.]+\])", text)
    interval = Markup('<span class="interval">{}</span>')
    return Markup().join(
        interval.format(part) if index % 2 else _breakable(part) for index, part in enumerate(parts)
    )


def _inline(plot: Plot) -> Markup:
    """Matplotlib has escaped all text in it."""
    svg = plot.saved("svg").decode()
    return Markup(svg[svg.index("<svg") :].replace(plots.INK, "currentColor"))
