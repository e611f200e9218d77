"""Draws charts with Matplotlib, for files and for a page's curves."""

import io
import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

from mineenv.report.figures import plots
from mineenv.report.figures.chart import Chart, Histograms, Intervals
from mineenv.report.figures.curve_plots import curve_plot
from mineenv.report.figures.lettering import Fonts, fonts_for
from mineenv.report.summary import Summary

_NO_DATE = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}}


class Plot(NamedTuple):
    kind: str
    subject: tuple[str, ...]
    figure: Figure
    fonts: tuple[str, ...]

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


def label_fonts(summary: Summary) -> Fonts:
    return fonts_for("".join(s.board + s.mechanic + s.agent for s in summary.samples))


def draw(summary: Summary, charts: Iterable[Chart]) -> list[Plot]:
    fonts = label_fonts(summary).families
    weight = "bold" if len(fonts) == 1 else "normal"  # the further fonts may have no bold
    style = plots.STYLE | {"font.family": fonts, "figure.titleweight": weight}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        return [Plot(chart.kind, chart.subject, _figure(chart), fonts) for chart in charts]


def _figure(chart: Chart) -> Figure:
    if isinstance(chart, Intervals):
        return plots.interval_plot(chart)
    return plots.distribution_plot(chart) if isinstance(chart, Histograms) else curve_plot(chart)
