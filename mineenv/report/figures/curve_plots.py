"""Draws curves with their interval bands, in one panel or several."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Final

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from mineenv.report.figures.chart import Curves, Line, Point
from mineenv.report.figures.lettering import text_width, wrapped
from mineenv.report.figures.plots import WIDTH
from mineenv.report.sweeps import Value, are_numbers

_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^v<>PXh"
_TICKS = 9


def curve_plot(chart: Curves) -> Figure:
    panels = chart.panels
    columns = 1 if len(panels) == 1 else 2 if len(panels) in (2, 4) else 3
    width = WIDTH if columns < 3 else 2 * WIDTH + 0.2
    rows = math.ceil(len(panels) / columns)
    lines = list(dict.fromkeys(line for _, shown in panels for line in shown))
    labels = [wrapped(line.name, width - 0.7) for line in lines]
    labels = labels if any(labels) else []
    widest = max((text_width(label) for label in labels), default=0)
    key_columns = max(1, min(len(labels), int(width / (widest + 0.6))))
    key_height = 0.17 * math.ceil(sum(label.count("\n") + 1 for label in labels) / key_columns)
    height = (2.3 if len(panels) == 1 else 1.5 * rows + 0.4) + key_height
    figure = Figure((width, height), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for index, (axes, (title, shown)) in enumerate(zip(grid, panels, strict=False)):
        for line, points in shown.items():
            _draw_line(axes, chart, points, _style(line))
        axes.update_datalim([(0, y) for y in chart.reach], updatex=False)
        axes.autoscale_view()
        _label_steps(axes, chart.steps, width / columns - 0.5)
        axes.set_title(wrapped(title, width / columns - 0.4), size="medium")
        axes.grid(axis="y")
        if index + columns >= len(panels):
            axes.set_xlabel(chart.x_axis)
    for unused in grid[len(panels) :]:
        unused.remove()
    if rows == 1:
        grid[0].set_ylabel(wrapped(chart.axis, height - key_height - 0.6))
    else:
        figure.supylabel(wrapped(chart.axis, height - key_height - 0.3), size="medium")
    if chart.title:
        figure.suptitle(wrapped(chart.title, width * 0.8), size="medium")
    if labels:
        handles = [Line2D([], [], **_style(line)) for line in lines]
        where: Final = "outside lower center"
        figure.legend(handles, labels, loc=where, ncols=key_columns, frameon=False, columnspacing=1)
    return figure


def _style(line: Line) -> dict[str, Any]:
    dash = line.dash % len(_DASHES)
    return {
        "color": line.color,
        "marker": _MARKERS[line.marker % len(_MARKERS)],
        "linestyle": _DASHES[dash],
        # Curves often coincide, so the later markers are open and leave the first in sight.
        "markersize": 5 if dash else 3,
        "fillstyle": "none" if dash else "full",
        "markeredgewidth": 0.7,
        "linewidth": 1.1,
    }


def _draw_line(axes: Axes, chart: Curves, points: list[Point], style: dict[str, Any]) -> None:
    if points[0].x is None:
        axes.axhline(points[0].value, **dict[str, Any](style, marker=""))
        axes.axhspan(points[0].low, points[0].high, color=style["color"], alpha=0.2, linewidth=0)
        return
    is_scale = are_numbers(chart.steps)
    at: dict[Any, float] = {x: float(x) if is_scale else i for i, x in enumerate(chart.steps)}
    across, values, lows, highs = zip(*sorted((at[p.x], *p[1:]) for p in points), strict=True)
    if is_scale and len(points) > 1:
        axes.fill_between(across, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
    else:
        axes.vlines(across, lows, highs, style["color"])
        if not chart.is_ordered:  # nothing lies between two words, so nothing joins them
            style = style | {"linestyle": "", "markersize": style["markersize"] + 1}
    axes.plot(across, values, **style)


def _label_steps(axes: Axes, steps: Sequence[Value], inches: float) -> None:
    texts = [str(step) for step in steps]
    is_crowded = len(steps) * (max(map(text_width, texts)) + 0.05) > inches
    if not are_numbers(steps):
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        slant = slant if is_crowded else {}
        axes.set_xticks(range(len(steps)), [wrapped(text, 1) for text in texts], **slant)
        axes.set_xlim(-0.5, len(steps) - 0.5)
        return
    numbers = [float(step) for step in steps]
    gaps = [b - a for a, b in pairwise(numbers)]
    if numbers[0] > 0 and gaps and gaps[-1] >= 4 * gaps[0] and numbers[-1] >= 8 * numbers[0]:
        axes.set_xscale("log")  # as for 1, 2, 4, 8 or 10, 100, 1000
        axes.xaxis.set_minor_locator(NullLocator())
    if len(steps) <= _TICKS and not is_crowded:
        axes.set_xticks(numbers, texts)
