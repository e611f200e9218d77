"""Interval and distribution plots, each one column wide.

Names are drawn above their marks, so a long name is not clipped and does not shrink the plot.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mineenv.report.figures.chart import Histograms, Intervals
from mineenv.report.figures.colors import INK
from mineenv.report.figures.lettering import SIZE, text_width, wrapped

STYLE = {
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "grid.color"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
    "font.size": SIZE,
    "grid.alpha": 0.12,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
}
WIDTH = 3.3  # inches: fits one column of the IEEE, ACM and AAAI styles
_LINE, _MARGIN, _FOOT = 0.14, 0.12, 0.42
_INSIDE = WIDTH - 2 * _MARGIN


def interval_plot(chart: Intervals) -> Figure:
    marks, ticks = chart.marks, chart.ticks
    names, values = [mark.name for mark in marks], [mark.text for mark in marks]
    figure, axes, levels = _rows(chart.title, names, 0.22, values)
    low, high = chart.ends
    slack = (high - low) * 0.025
    for mark, y in zip(marks, levels, strict=True):
        axes.plot([low, high], [y - 0.1] * 2, color=INK, alpha=0.12, linewidth=0.8)
        axes.plot([mark.low, mark.high], [y - 0.1] * 2, "|-", color=mark.color, linewidth=2, ms=8)
        axes.plot([mark.value], [y - 0.1], "o", color=mark.color, ms=5)
        axes.text(
            1, y - 0.22, mark.text, ha="right", va="bottom", transform=axes.get_yaxis_transform()
        )
    if low < 0:
        for y in levels:
            axes.plot([0, 0], [y - 0.2, y], color=INK, linewidth=0.7)
    axes.set(xlim=(low - slack, high + slack), xlabel=chart.axis)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    return figure


def distribution_plot(chart: Histograms) -> Figure:
    names = [name for name, _, _ in chart.rows]
    figure, axes, levels = _rows(chart.title, names, 0.42, ["peak 100%"])
    for (_, color, shares), y in zip(chart.rows, levels, strict=True):
        tops = y - 0.04 - 0.34 * shares / shares.max()
        edges = np.linspace(0, 1, len(shares))
        axes.stairs(tops[:-1], edges, baseline=y - 0.04, fill=True, color=color)
        axes.stairs(tops[-1:], [1.1, 1.15], baseline=y - 0.04, fill=True, color=color)
        axes.plot([0, 1.15], [y - 0.04] * 2, color=INK, alpha=0.25, linewidth=0.6)
        peak = f"peak {shares.max():.0%}"
        axes.text(1, y - 0.42, peak, ha="right", va="bottom", transform=axes.get_yaxis_transform())
    axes.set(xlim=(-0.02, 1.17), xlabel="Progress")
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1, 1.125], ["0", "0.25", "0.5", "0.75", "1", "won"])
    return figure


def _rows(
    title: str, names: Sequence[str], room: float, values: Sequence[str]
) -> tuple[Figure, Axes, list[float]]:
    """Axes measured in inches from the top, and where the room under each name ends."""
    beside = max(map(text_width, values)) + 0.12  # the values share a line with the names
    lines = [wrapped(name, _INSIDE - beside) for name in names]
    levels = np.cumsum([(name.count("\n") + 1) * _LINE + room + 0.02 for name in lines]).tolist()
    height, heading = levels[-1] + 0.04, wrapped(title, _INSIDE * 0.86)  # bold letters are wider
    whole = (heading.count("\n") + 1) * _LINE + 0.14 + height + _FOOT
    figure = Figure((WIDTH, whole))
    figure.suptitle(heading, x=_MARGIN / WIDTH, y=1 - 0.06 / whole, ha="left", size="medium")
    axes = figure.add_axes((_MARGIN / WIDTH, _FOOT / whole, _INSIDE / WIDTH, height / whole))
    axes.set(ylim=(height, 0), yticks=[])
    for name, y in zip(lines, levels, strict=True):
        axes.text(0, y - room, name, va="bottom", transform=axes.get_yaxis_transform())
    return figure, axes, levels
