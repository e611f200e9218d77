"""A summary's figures, in which each agent keeps one colour."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

from mineenv.plugins.specs import split_spec
from mineenv.report import plots, tables
from mineenv.report.plots import Mark
from mineenv.report.statistics.summary import Row, Summary, ranked
from mineenv.solver.deduce.knowledge import LEVELS

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol; all show on dark and light.
_FIXED = {"random": "#8f8f8f", "pafg": "#0072b2", "pafg-llm": "#e69f00"}
_PALETTE = ("#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#999933", "#aa4499", "#44aa99", "#cc6677")
_LEVELS = list(LEVELS)
_NO_DATE = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}}


class Plot(NamedTuple):
    kind: str
    subject: tuple[str, ...]  # its board, and maybe its mechanic
    figure: Figure

    @property
    def file_name(self) -> str:
        return re.sub(r"[^\w]+", "-", " ".join([self.kind, *self.subject]))[:100].strip("-")

    def saved(self, file_format: str) -> bytes:
        file = io.BytesIO()
        style = plots.STYLE | {"svg.hashsalt": self.file_name}
        with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
            if file_format == "svg":  # its text is drawn by the reader's own fonts
                warnings.filterwarnings("ignore", "Glyph .* missing")
            options = {"transparent": file_format == "svg", "metadata": _NO_DATE.get(file_format)}
            self.figure.savefig(file, format=file_format, dpi=220, **options)  # type: ignore[arg-type]
        return file.getvalue()


def agent_colors(summary: Summary) -> dict[str, str]:
    palette = cycle(_PALETTE)
    agents = dict.fromkeys(sample.agent for sample in summary.samples)
    return {agent: _FIXED.get(agent) or next(palette) for agent in agents}


def draw_figures(summary: Summary) -> list[Plot]:
    with matplotlib.rc_context(plots.STYLE):  # type: ignore[arg-type]
        return list(_figures(summary, agent_colors(summary)))


def _figures(summary: Summary, colors: dict[str, str]) -> Iterator[Plot]:
    for (board, mechanic), group in summary.groups.items():
        rows = {row["agent"]: row for row in tables.rows_of(summary.results, board, mechanic)}
        marks = [_win_mark(s.agent, colors[s.agent], rows[s.agent]) for s in ranked(group)]
        figure = plots.interval_plot(f"Win rate: {board}, {mechanic}", "Win rate, %", marks, 100)
        yield Plot("win-rate", (board, mechanic), figure)
        shares = [(s.agent, colors[s.agent], s.histogram) for s in ranked(group)]
        figure = plots.distribution_plot(f"Progress: {board}, {mechanic}", shares)
        yield Plot("progress", (board, mechanic), figure)
    for board in dict.fromkeys(board for board, _ in summary.groups):
        if spreads := tables.rows_of(summary.skill_spread, board):
            marks = [_gap_mark(row, row["best_agent"], colors, "") for row in spreads]
            axis = "Progress of the best agent, less random's"
            figure = plots.interval_plot(f"Skill spread: {board}", axis, marks, 1)
            yield Plot("skill-spread", (board,), figure)
        if lifts := tables.rows_of(summary.llm_lift, board):
            marks = [_gap_mark(row, row["agent"], colors, "+") for row in lifts]
            axis = "Progress of pafg-llm, less pafg's"
            yield Plot(
                "llm-lift", (board,), plots.interval_plot(f"LLM lift: {board}", axis, marks, None)
            )
        for manner, curves in _skill_curves(summary, board).items():
            figure = plots.curve_plot(f"Skill curve: {board}, {manner}", _LEVELS, curves)
            yield Plot("skill-curve", (board, manner), figure)


def _skill_curves(summary: Summary, board: str) -> dict[str, dict[str, list[Mark]]]:
    """The ladder agents' win rates, by whether they guess and then by mechanic."""
    specs = {(s.mechanic, s.agent): split_spec(s.spec) for s in summary.samples if s.board == board}
    colors = dict(zip(dict.fromkeys(mechanic for mechanic, _ in specs), cycle(_PALETTE)))
    curves: dict[str, dict[str, list[Mark]]] = {}
    for row in tables.rows_of(summary.results, board):
        name, options = specs[row["mechanic"], row["agent"]]
        level = options.get("level", "complete")
        if name == "ladder" and level in _LEVELS:
            manner = "never guessing" if options.get("guess") == "false" else "guessing when stuck"
            marks = curves.setdefault(manner, {}).setdefault(row["mechanic"], [])
            marks.append(_win_mark(level, colors[row["mechanic"]], row))
            marks.sort(key=lambda mark: _LEVELS.index(mark.name))
    return {manner: each for manner, each in curves.items() if max(map(len, each.values())) > 1}


def _win_mark(name: str, color: str, row: Row) -> Mark:
    value, low, high = (100 * number for number in (row["win_rate"], *row["win_rate_ci"]))
    return Mark(name, color, value, low, high, tables.percent(row, "win_rate").value)


def _gap_mark(row: Row, agent: str, colors: dict[str, str], sign: str) -> Mark:
    text = tables.share(row, "value", sign).value
    return Mark(f"{row['mechanic']} ({agent})", colors[agent], row["value"], *row["ci"], text)  # type: ignore[call-arg]
