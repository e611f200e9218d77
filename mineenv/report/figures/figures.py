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
from mineenv.report.figures import plots
from mineenv.report.figures import sweeps as sweep_figures
from mineenv.report.figures.lettering import FONT, Fonts, fonts_for
from mineenv.report.figures.plots import Mark
from mineenv.report.formats import tables
from mineenv.report.sentences import estimates
from mineenv.report.statistics.sample import Sample
from mineenv.report.summary import Row, Summary, ranked
from mineenv.report.swept import Sweeps
from mineenv.solver.deduce.knowledge import LEVELS

_FEW_GROUPS, _FEW_SAMPLES = 6, 60  # up to here, each board and mechanic has figures of its own
_LEVELS = list(LEVELS)
_NO_DATE = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}}


class Plot(NamedTuple):
    kind: str
    subject: tuple[str, ...]  # its board, and maybe its mechanic
    figure: Figure
    fonts: tuple[str, ...] = (FONT,)

    @property
    def file_name(self) -> str:
        return re.sub(r"[^\w]+", "-", " ".join([self.kind, *self.subject]))[:100].strip("-")

    def saved(self, file_format: str) -> bytes:
        file = io.BytesIO()
        style = plots.STYLE | {"svg.hashsalt": self.file_name, "font.family": self.fonts}
        with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
            # The reader's own fonts draw an SVG's text. For the rest, see `Fonts.missing`.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            options = {"transparent": file_format == "svg", "metadata": _NO_DATE.get(file_format)}
            self.figure.savefig(file, format=file_format, dpi=300, **options)  # type: ignore[arg-type]
        return file.getvalue()


def agent_colors(summary: Summary) -> dict[str, str]:
    return plots.colors_of(sample.agent for sample in summary.samples)


def label_fonts(summary: Summary) -> Fonts:
    return fonts_for("".join(s.board + s.mechanic + s.agent for s in summary.samples))


def draw_figures(summary: Summary, every: bool = False) -> list[Plot]:
    """A large run has no figures of single boards and mechanics, unless `every` asks for them."""
    fonts = label_fonts(summary).families
    weight = "bold" if len(fonts) == 1 else "normal"  # the further fonts may have no bold
    style = plots.STYLE | {"font.family": fonts, "figure.titleweight": weight}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        return [plot._replace(fonts=fonts) for plot in _figures(summary, every)]


def _figures(summary: Summary, every: bool) -> Iterator[Plot]:
    sweeps, colors = Sweeps(summary), agent_colors(summary)
    for kind, figure in sweep_figures.draw(summary, sweeps):
        yield Plot(kind, (), figure)
    groups = {at: group for at, group in summary.groups.items() if not sweeps.covers(*at)}
    if every or (len(groups) <= _FEW_GROUPS and sum(map(len, groups.values())) <= _FEW_SAMPLES):
        for group in groups.values():
            yield from _group_figures(summary, group, colors)
    if len(groups) > 1 and summary.overall:
        rows = sorted(summary.overall, key=lambda row: -row["win_rate"])
        marks = [_win_mark(row["agent"], colors[row["agent"]], row) for row in rows]
        yield Plot("overall", (), plots.interval_plot("Overall", "Win rate, %", marks, 100))
    for board in dict.fromkeys(board for board, _ in groups):
        yield from _board_figures(summary, board, colors)


def _group_figures(summary: Summary, group: list[Sample], colors: dict[str, str]) -> Iterator[Plot]:
    board, mechanic = group[0].board, group[0].mechanic
    rows = {row["agent"]: row for row in tables.rows_of(summary.results, board, mechanic)}
    marks = [_win_mark(s.agent, colors[s.agent], rows[s.agent]) for s in ranked(group)]
    figure = plots.interval_plot(f"Win rate: {board}, {mechanic}", "Win rate, %", marks, 100)
    yield Plot("win-rate", (board, mechanic), figure)
    shares = [(s.agent, colors[s.agent], s.histogram) for s in ranked(group)]
    figure = plots.distribution_plot(f"Progress: {board}, {mechanic}", shares)
    yield Plot("progress", (board, mechanic), figure)


def _board_figures(summary: Summary, board: str, colors: dict[str, str]) -> Iterator[Plot]:
    if spreads := tables.rows_of(summary.skill_spread, board):
        marks = [_gap_mark(row, row["best_agent"], colors, "") for row in spreads]
        axis = "Progress of the best agent, less the baseline's"
        figure = plots.interval_plot(f"Skill spread: {board}", axis, marks, 1)
        yield Plot("skill-spread", (board,), figure)
    if changes := tables.rows_of(summary.spread_differences, board):
        marks = [_gap_mark(row, row["best_agent"], colors, "+") for row in changes]
        title = f"Skill spread against {changes[0]['baseline']}: {board}"
        figure = plots.interval_plot(title, "Difference in skill spread", marks, None)
        yield Plot("spread-difference", (board,), figure)
    if lifts := tables.rows_of(summary.llm_lift, board):
        marks = [_gap_mark(row, row["agent"], colors, "+") for row in lifts]
        axis = "Progress of pafg-llm, less pafg's"
        figure = plots.interval_plot(f"LLM lift: {board}", axis, marks, None)
        yield Plot("llm-lift", (board,), figure)
    for manner, curves in _skill_curves(summary, board).items():
        figure = plots.curve_plot(f"Skill curve: {board}, {manner}", _LEVELS, curves)
        yield Plot("skill-curve", (board, manner), figure)


def _skill_curves(summary: Summary, board: str) -> dict[str, dict[str, list[Mark]]]:
    """The ladder agents' win rates, by whether they guess and then by mechanic."""
    specs = {(s.mechanic, s.agent): split_spec(s.spec) for s in summary.samples if s.board == board}
    colors = dict(zip(dict.fromkeys(mechanic for mechanic, _ in specs), cycle(plots.PALETTE)))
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
    return Mark(name, color, value, low, high, estimates.percent(row, "win_rate").value)


def _gap_mark(row: Row, agent: str, colors: dict[str, str], sign: str) -> Mark:
    text = estimates.share(row, "value", sign).value
    return Mark(f"{row['mechanic']} ({agent})", colors[agent], row["value"], *row["ci"], text)  # type: ignore[call-arg]
