"""A sweep's figures: curves with their interval bands, and a panel for each further value."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any, Final, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from mineenv.report.figures import plots
from mineenv.report.figures.lettering import text_width, wrapped
from mineenv.report.summary import Row, Summary
from mineenv.report.swept import LABELS, Sweeps, Value

_DASHES = ("-", "--", ":", "-.")
_LINES_A_PANEL = 8  # with more, each board and mechanic gets a panel
_TICKS = 9


class Point(NamedTuple):
    line: tuple[str, ...]  # the templates of its board and mechanic, and who or what is measured
    at: dict[str, Value]
    value: float
    low: float
    high: float


def draw(summary: Summary, sweeps: Sweeps) -> Iterator[tuple[str, Figure]]:
    """Each figure with its kind. A measure that no sweep moves has none."""
    if not sweeps:
        return

    def points(rows: list[Row], key: str, who: str | None = None, scale: int = 1) -> list[Point]:
        """`who` names the line of rows that belong to no one agent."""
        found = []
        for row in rows:
            line, at = sweeps.place(row, LABELS if who is None else LABELS[:2])
            numbers = row[key], *row["ci" if key == "value" else f"{key}_ci"]
            scaled = (math.nan if number is None else scale * number for number in numbers)
            found.append(Point(line if who is None else (*line, who), at, *scaled))
        return found

    changes = summary.spread_differences
    differences = points(changes, "value", "")
    if len({point.line for point in differences}) == 1:  # there is room for its two parts
        differences = [
            *points(changes, "value", "in all"),
            *points(changes, "from_best", "from the best agent"),
            *points(changes, "from_random", f"from {summary.baseline}"),
        ]
    against = " or ".join(dict.fromkeys(row["baseline"] for row in changes))
    measures = {
        "win-rate": ("Win rate, %", points(summary.results, "win_rate", scale=100)),
        "progress": ("Progress", points(summary.results, "progress")),
        "skill-spread": ("Skill spread", points(summary.skill_spread, "value", "")),
        "win-spread": ("Win spread, points", points(summary.win_spread, "value", "", 100)),
        "spread-difference": (f"Skill spread less {against}'s", differences),
        "llm-lift": ("LLM lift", points(summary.llm_lift, "value")),
    }
    for kind, (axis, found) in measures.items():
        if any(point.at for point in found):
            yield f"sweep-{kind}", sweep_plot(axis, found)


def sweep_plot(axis: str, points: list[Point]) -> Figure:
    """The numeric sweep with most values runs along x. The others make the panels."""
    values: dict[str, list[Value]] = {}
    for name, value in dict.fromkeys(pair for point in points for pair in point.at.items()):
        values.setdefault(name, []).append(value)
    x = max(values, key=lambda name: (_are_numbers(values[name]), len(values[name])))
    steps = values.pop(x)
    if _are_numbers(steps):
        steps.sort()
    lines = list(dict.fromkeys(point.line for point in points))
    apart = 2 if len(lines) > _LINES_A_PANEL and len({line[2] for line in lines}) > 1 else 0
    varied = [i for i in range(3) if len({line[i] for line in lines}) > 1]
    panels = _panels(points, values, apart, varied)
    styles = _styles([line[apart:] for line in lines])
    names = {line[apart:]: _joined(line, [i for i in varied if i >= apart]) for line in lines}
    shared = _joined(lines[0], [i for i in range(3) if i not in varied])

    columns = 1 if len(panels) == 1 else 2 if len(panels) in (2, 4) else 3
    width = plots.WIDTH if len(panels) <= 4 and columns < 3 else 2 * plots.WIDTH + 0.2
    rows = math.ceil(len(panels) / columns)
    labels = [wrapped(name, width - 0.7) for name in names.values()] if any(names.values()) else []
    widest = max((text_width(label) for label in labels), default=0)
    key_columns = max(1, min(len(labels), int(width / (widest + 0.6))))
    key_height = 0.17 * math.ceil(sum(label.count("\n") + 1 for label in labels) / key_columns)
    height = (2.2 if len(panels) == 1 else 1.5 * rows + 0.4) + key_height
    figure = Figure((width, height), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for index, (axes, (title, shown)) in enumerate(zip(grid, panels, strict=False)):
        for line, style in styles.items():
            _draw_line(axes, [p for p in shown if p.line[apart:] == line], x, steps, style)
        _label_steps(axes, steps, width / columns - 0.5)
        axes.set_title(wrapped(title, width / columns - 0.4), size="medium")
        axes.grid(axis="y")
        if index + columns >= len(panels):
            axes.set_xlabel(_axis_name(x, {line[0] for line in lines}))
    for unused in grid[len(panels) :]:
        unused.remove()
    if rows == 1:
        grid[0].set_ylabel(wrapped(axis, height - key_height - 0.6))
    else:
        figure.supylabel(wrapped(axis, height - key_height - 0.3), size="medium")
    if shared:
        figure.suptitle(wrapped(shared, width * 0.8), size="medium")
    if labels:
        handles = [Line2D([], [], **style) for style in styles.values()]
        where: Final = "outside lower center"
        figure.legend(handles, labels, loc=where, ncols=key_columns, frameon=False, columnspacing=1)
    return figure


def _axis_name(name: str, boards: set[str]) -> str:
    """Says what the sweep stands for, where the boards show it."""
    mines = {board.rpartition("/")[2] for board in boards if f"{{{name}}}" in board}
    if mines == {f"{{{name}}}"}:
        return "Mines" if name == "mines" else f"Mines, {name}"
    return f"Density {name}, %" if mines == {f"{{{name}}}%"} else name


def _panels(
    points: list[Point], values: dict[str, list[Value]], apart: int, varied: list[int]
) -> list[tuple[str, list[Point]]]:
    """Each panel's title and points. A line that a sweep does not move is in all its panels."""
    panels = []
    places = dict.fromkeys(point.line[:apart] for point in points)
    for place, *chosen in product(places, *values.values()):
        at = dict(zip(values, chosen, strict=True))
        shown = [
            point
            for point in points
            if point.line[:apart] == place and all(point.at.get(k, v) == v for k, v in at.items())
        ]
        words = [place[i] for i in varied if i < apart] + [f"{k} = {v}" for k, v in at.items()]
        if shown:
            panels.append((", ".join(words), shown))
    return panels


def _styles(lines: list[tuple[str, ...]]) -> dict[tuple[str, ...], dict]:
    """A colour and marker for each agent, and a dash for each mechanic, so grey print works."""
    agents = list(dict.fromkeys(line[-1] for line in lines))
    places = list(dict.fromkeys(line[:-1] for line in lines))
    colors = plots.colors_of(agents)
    styles = {}
    for line in lines:
        agent, place = agents.index(line[-1]), places.index(line[:-1])
        by_place = plots.PALETTE[place % len(plots.PALETTE)]
        dash = (place if len(places) > 1 else agent) % len(_DASHES)
        styles[line] = {
            "color": colors[line[-1]] if len(agents) > 1 else by_place,
            "marker": plots.MARKERS[(agent + place * len(agents)) % len(plots.MARKERS)],
            "linestyle": _DASHES[dash],
            # Curves often coincide, so the later markers are open and leave the first in sight.
            "markersize": 5 if dash else 3,
            "fillstyle": "none" if dash else "full",
            "markeredgewidth": 0.7,
            "linewidth": 1.1,
        }
    return styles


def _draw_line(axes: Axes, points: list[Point], x: str, steps: list[Value], style: dict) -> None:
    if not points:
        return
    if x not in points[0].at:  # played once, so it is level
        axes.axhline(points[0].value, **dict[str, Any](style, marker=""))
        axes.axhspan(points[0].low, points[0].high, color=style["color"], alpha=0.2, linewidth=0)
        return
    points = sorted(points, key=lambda point: steps.index(point.at[x]))
    is_scale = _are_numbers(steps)
    across = [float(p.at[x]) if is_scale else steps.index(p.at[x]) for p in points]
    lows, highs = [point.low for point in points], [point.high for point in points]
    if is_scale and len(points) > 1:
        axes.fill_between(across, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
    else:  # nothing lies between two words, so nothing joins them
        axes.vlines(across, lows, highs, style["color"])
        style = style | {"linestyle": "", "markersize": style["markersize"] + 1}
    axes.plot(across, [point.value for point in points], **style)


def _label_steps(axes: Axes, steps: list[Value], inches: float) -> None:
    texts = [str(step) for step in steps]
    is_crowded = len(steps) * (max(map(text_width, texts)) + 0.05) > inches
    if not _are_numbers(steps):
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


def _are_numbers(values: Sequence[Value]) -> bool:
    return not any(isinstance(value, str) for value in values)


def _joined(line: tuple[str, ...], parts: list[int]) -> str:
    return ", ".join(line[i] for i in parts if line[i])
