"""The HTML report: one file that needs nothing else."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mineenv.report import plots, tables
from mineenv.report.figures import Plot, agent_colors, draw_figures
from mineenv.report.findings import findings
from mineenv.report.replays.losses import SAMPLE
from mineenv.report.statistics.summary import Row, Summary


def as_html(summary: Summary, losses: list[Row]) -> str:
    environment = Environment(
        loader=PackageLoader("mineenv.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["estimate"] = lambda cell: isinstance(cell, tables.FormattedEstimate)
    environment.filters.update(svg=_inline, breakable=_breakable)
    firsts = [(sample, sample.sources[0].series) for sample in summary.samples]
    return environment.get_template("report.html").render(
        summary=summary,
        findings=findings(summary),
        tables=tables,
        boards=list(dict.fromkeys(board for board, _ in summary.groups)),
        colors=agent_colors(summary),
        plots=draw_figures(summary),
        losses=losses,
        loss_sample=SAMPLE,
        mechanics={sample.mechanic: series.mechanic_description for sample, series in firsts},
        agents={sample.agent: sample.spec for sample in summary.samples},
        prepared=[sample for sample in summary.samples if sample.prepared],
    )


def _breakable(text: str) -> Markup:
    """Lets a long spec wrap between its options, and not in the middle of a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[:,])(?=[A-Za-z])", text))


def _inline(plot: Plot) -> Markup:
    """Matplotlib has escaped all text in it."""
    svg = plot.saved("svg").decode()
    return Markup(svg[svg.index("<svg") :].replace(plots.INK, "currentColor"))
