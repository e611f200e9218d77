"""Interval, distribution and curve plots, each one column wide.

Names are drawn above their marks, so a long name is not clipped and does not shrink the plot.
"""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mineenv.report.figures.lettering import SIZE, text_width, wrapped

INK = "#1f2633"  # the HTML report swaps it for the page's text colour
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
# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol; all show on dark and light.
_FIXED = {"random": "#8f8f8f", "pafg": "#0072b2", "pafg-llm": "#e69f00"}
PALETTE = ("#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#999933", "#aa4499", "#44aa99", "#cc6677")
WIDTH = 3.3  # inches: fits one column of the IEEE, ACM and AAAI styles
MARKERS = "osD^v<>PXh"
_LINE, _MARGIN, _FOOT = 0.14, 0.12, 0.42
_INSIDE = WIDTH - 2 * _MARGIN


class Mark(NamedTuple):
    name: str
    color: str
    value: float
    low: float
    high: float
    text: str


def colors_of(names: Iterable[str]) -> dict[str, str]:
    palette = cycle(PALETTE)
    return {name: _FIXED.get(name) or next(palette) for name in dict.fromkeys(names)}


def interval_plot(title: str, axis: str, marks: Sequence[Mark], top: float | None) -> Figure:
    """A dot and a whisker for each mark. The axis reaches 0, and `top` if that is given."""
    figure, axes, levels = _rows(
        title, [mark.name for mark in marks], 0.22, [m.text for m in marks]
    )
    low = min(0.0, *(mark.low for mark in marks))
    high = max(top or 0.0, *(mark.high for mark in marks))
    slack = (high - low) * 0.025 or 0.01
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
    axes.set(xlim=(low - slack, high + slack), xlabel=axis)
    axes.locator_params(axis="x", nbins=5)
    return figure


def distribution_plot(title: str, rows: Sequence[tuple[str, str, np.ndarray]]) -> Figure:
    """For each name and colour, the shares of games by progress, with the wins last."""
    figure, axes, levels = _rows(title, [name for name, _, _ in rows], 0.42, ["peak 100%"])
    for (_, color, shares), y in zip(rows, levels, strict=True):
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


def curve_plot(title: str, steps: Sequence[str], curves: dict[str, list[Mark]]) -> Figure:
    """A line for each curve, whose marks are named after steps."""
    names = [wrapped(name, WIDTH - 0.6) for name in curves]
    key = sum(name.count("\n") + 1.4 for name in names) * _LINE
    figure, axes = _empty_figure(title, 2.2, foot=_FOOT + key, left=0.54)
    for number, marks in enumerate(curves.values()):
        dodge = 0.3 * (number + 0.5) / len(curves) - 0.15  # equal curves must not hide each other
        x, values = [steps.index(m.name) + dodge for m in marks], [m.value for m in marks]
        color, style = marks[0].color, f"{MARKERS[number % len(MARKERS)]}-"
        axes.plot(x, values, style, color=color, ms=4)
        axes.vlines(x, [mark.low for mark in marks], [mark.high for mark in marks], color)
    figure.legend(axes.get_lines(), names, loc="lower left", frameon=False)
    axes.set_xticks(range(len(steps)), steps, fontsize=7)
    axes.set(ylim=(-2, 102), xlim=(-0.4, len(steps) - 0.6), ylabel="Win rate, %")
    axes.grid(axis="y")
    return figure


def _rows(
    title: str, names: Sequence[str], room: float, values: Sequence[str]
) -> tuple[Figure, Axes, list[float]]:
    """Axes measured in inches from the top, and where the room under each name ends."""
    beside = max(map(text_width, values)) + 0.12  # the values share a line with the names
    lines = [wrapped(name, _INSIDE - beside) for name in names]
    levels = np.cumsum([(name.count("\n") + 1) * _LINE + room + 0.02 for name in lines]).tolist()
    figure, axes = _empty_figure(title, levels[-1] + 0.04, _FOOT, _MARGIN)
    axes.set(ylim=(levels[-1] + 0.04, 0), yticks=[])
    for name, y in zip(lines, levels, strict=True):
        axes.text(0, y - room, name, va="bottom", transform=axes.get_yaxis_transform())
    return figure, axes, levels


def _empty_figure(title: str, height: float, foot: float, left: float) -> tuple[Figure, Axes]:
    heading = wrapped(title, _INSIDE * 0.86)  # bold letters are wider
    whole = (heading.count("\n") + 1) * _LINE + 0.14 + height + foot
    figure = Figure((WIDTH, whole))
    figure.suptitle(heading, x=_MARGIN / WIDTH, y=1 - 0.06 / whole, ha="left", size="medium")
    box = left / WIDTH, foot / whole, 1 - (left + _MARGIN) / WIDTH, height / whole
    return figure, figure.add_axes(box)
