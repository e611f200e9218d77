"""The kinds of chart, as plain data. A page shows the first two without Matplotlib."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mineenv.report.sweeps import Value


class Mark(NamedTuple):
    name: str
    color: str
    value: float
    low: float
    high: float
    text: str


class Intervals(NamedTuple):
    """A dot and a whisker for each mark. The axis reaches 0, and `top`."""

    kind: str
    subject: tuple[str, ...]  # with the kind, it names the figure's file
    title: str
    axis: str
    marks: Sequence[Mark]
    top: float = 0.0

    @property
    def ends(self) -> tuple[float, float]:
        low = min(0.0, *(mark.low for mark in self.marks))
        high = max(self.top, *(mark.high for mark in self.marks))
        return low, max(high, low + 0.01)

    @property
    def ticks(self) -> list[float]:
        low, high = self.ends
        least = (high - low) / 6
        power = 10.0 ** math.floor(math.log10(least))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
        counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return [round(count * step, 12) for count in counts]


class Histograms(NamedTuple):
    """For each name and colour, the shares of games by progress, with the wins last."""

    kind: str
    subject: tuple[str, ...]
    title: str
    rows: Sequence[tuple[str, str, np.ndarray]]


class Line(NamedTuple):
    name: str  # for the legend
    color: str
    marker: int
    dash: int


class Point(NamedTuple):
    x: Value | None  # None for what was played once, and so is level
    value: float
    low: float
    high: float


class Curves(NamedTuple):
    kind: str
    subject: tuple[str, ...]
    title: str
    axis: str
    x_axis: str
    steps: Sequence[Value]
    panels: Sequence[tuple[str, dict[Line, list[Point]]]]  # each with its title
    is_ordered: bool = False  # whether lines join steps that are words
    reach: tuple[float, ...] = ()  # values that the y axis must hold, beside its own

    def apart(self) -> list["Curves"]:
        """A chart for each panel, all to one scale."""
        points = [p for _, lines in self.panels for each in lines.values() for p in each]
        reach = min(point.low for point in points), max(point.high for point in points)
        return [
            self._replace(subject=(*self.subject, panel[0]), panels=[panel], reach=reach)
            for panel in self.panels
        ]


Chart = Intervals | Histograms | Curves
