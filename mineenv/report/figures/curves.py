"""The curves of a sweep, and of an agent's levels of reasoning."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from mineenv.plugins.specs import split_spec
from mineenv.report.figures.chart import Chart, Curves, Line, Point
from mineenv.report.figures.colors import PALETTE, agent_colors
from mineenv.report.sentences import measures
from mineenv.report.summary import Row, Summary
from mineenv.report.sweeps import LABELS, Place, Value, values_by_name
from mineenv.solver.levels import LEVELS

_LINES_A_PANEL = 8  # with more, each board and mechanic gets a panel
_MOST_SETTINGS = 10  # with more, each setting of an agent gets a panel, and not a line


class Plotted(NamedTuple):
    """A row's estimate, at its place in the sweeps."""

    line: tuple[str, ...]  # its board, its mechanic, and who or what is measured
    values: dict[str, Value]
    agent: str
    own: set[str]  # the names among `values` that give it a line, and not a panel, of its own
    numbers: tuple[float, ...]


def sweep_curves(summary: Summary) -> list[Chart]:
    """A measure that no sweep moves has none."""
    if not summary.sweeps:
        return []

    def plotted(rows: list[Row], key: str, scale: int = 1, part: str = "") -> list[Plotted]:
        found = []
        for row in rows:
            setting = summary.sweeps.place(row, LABELS[:2])
            numbers = tuple(scale * n for n in (row[key], *row[f"{key}_ci".removeprefix("value_")]))
            if "agent" in row:
                line, values = summary.sweeps.place(row)
                own = values.keys() - setting.values.keys()
                found.append(Plotted(line, values, row["agent"], own, numbers))
            else:
                own = set() if part else set(setting.values)
                found.append(Plotted((*setting.families, part), setting.values, "", own, numbers))
        return found

    cleared = [row for row in summary.results if row["headline"] == "progress"]
    wanted = {
        "win-rate": ("Win rate, %", plotted(summary.results, "win_rate", 100)),
        "progress": ("Progress", plotted(cleared, "progress")),
    }
    for measure in (*measures.spreads(summary), *measures.lifts(summary)):
        points = plotted(measure.comparable, "value", 100 if measure.in_points else 1)
        wanted[measure.kind] = measure.axis, points
    if changes := measures.spread_difference(summary).rows:
        points = plotted(changes, "value")
        if len({point.line for point in points}) == 1:  # there is room for its two parts
            parts = {"value": "in all", "from_best": "from the best agent"}
            parts["from_random"] = f"from {changes[0]['baseline_agent']}"
            points = [p for key, part in parts.items() for p in plotted(changes, key, part=part)]
        against = " or ".join(dict.fromkeys(row["baseline"] for row in changes))
        wanted["spread-difference"] = f"Skill spread less {against}'s", points
    colors = agent_colors(summary)
    return [
        _curves(f"sweep-{kind}", axis, x, shown, colors)
        for kind, (axis, points) in wanted.items()
        for x, shown in _by_x_axis(points)
    ]


def _values(points: list[Plotted]) -> dict[str, list[Value]]:
    return values_by_name(Place(point.line, point.values) for point in points)


def _by_x_axis(points: list[Plotted]) -> Iterator[tuple[str, list[Plotted]]]:
    """Sweeps that have nothing in common get a figure each."""
    while values := _values(points):
        x = next(iter(values))
        moved = [point for point in points if x in point.values]
        names, boards = _values(moved).keys(), {point.line[0] for point in moved}
        # What x does not move is level, if it was played on the same boards.
        fits = [x in p.values or (p.values.keys() <= names and p.line[0] in boards) for p in points]
        yield x, [point for point, fit in zip(points, fits, strict=True) if fit]
        points = [p for p, fit in zip(points, fits, strict=True) if not (fit and p.values)]


def _curves(kind: str, axis: str, x: str, points: list[Plotted], colors: dict[str, str]) -> Curves:
    """An agent's settings are lines on one axis. Other sweeps make the panels."""
    unfolded = [_as_own_line(point, x) for point in points]
    if len({point.line[2] for point in unfolded}) <= _MOST_SETTINGS:
        points = unfolded
    values = _values(points)
    steps = values.pop(x)
    keys = list(dict.fromkeys(point.line for point in points))
    apart = 2 if len(keys) > _LINES_A_PANEL and len({key[2] for key in keys}) > 1 else 0
    varied = [i for i in range(3) if len({key[i] for key in keys}) > 1]
    lines = _lines(points, apart, varied, colors)
    panels = []
    for place, *chosen in product(dict.fromkeys(key[:apart] for key in keys), *values.values()):
        at = dict(zip(values, chosen, strict=True))
        shown: dict[Line, list[Point]] = {}
        for p in points:  # a line that a sweep does not move is in all its panels
            if p.line[:apart] == place and all(p.values.get(k, v) == v for k, v in at.items()):
                shown.setdefault(lines[p.line[apart:]], []).append(
                    Point(p.values.get(x), *p.numbers)
                )
        words = [place[i] for i in varied if i < apart] + [f"{k} = {v}" for k, v in at.items()]
        if shown:
            panels.append((", ".join(words), shown))
    title = ", ".join(keys[0][i] for i in range(3) if i not in varied and keys[0][i])
    return Curves(kind, (), title, axis, _axis_name(x, {key[0] for key in keys}), steps, panels)


def _as_own_line(point: Plotted, x: str) -> Plotted:
    if not (own := point.own - {x}):
        return point
    name = point.agent
    if x in point.own or not name:
        settings = ", ".join(f"{k} = {v}" for k, v in point.values.items() if k in own)
        name = f"{point.line[2]} ({settings})" if name else settings
    values = {k: v for k, v in point.values.items() if k not in own}
    return point._replace(line=(*point.line[:2], name), values=values)


def _lines(
    points: list[Plotted], apart: int, varied: list[int], colors: dict[str, str]
) -> dict[tuple[str, ...], Line]:
    """A colour and marker for each agent, and a dash for each mechanic, so grey print works."""
    by_agent: dict[str, str] = {}
    for point in points:
        if point.line[2] not in by_agent:
            free = [c for c in (colors.get(point.agent), *PALETTE) if c not in by_agent.values()]
            by_agent[point.line[2]] = next(
                filter(None, free), PALETTE[len(by_agent) % len(PALETTE)]
            )
    agents, places = list(by_agent), list(dict.fromkeys(point.line[apart:2] for point in points))
    lines = {}
    for key in dict.fromkeys(point.line for point in points):
        agent, place = agents.index(key[2]), places.index(key[apart:2])
        lines[key[apart:]] = Line(
            ", ".join(key[i] for i in varied if i >= apart and key[i]),
            by_agent[key[2]] if len(agents) > 1 else PALETTE[place % len(PALETTE)],
            agent + place * len(agents),
            place if len(places) > 1 else agent,
        )
    return lines


def _axis_name(name: str, boards: set[str]) -> str:
    """Says what the sweep stands for, where the boards show it."""
    mines = {board.rpartition("/")[2] for board in boards if f"{{{name}}}" in board}
    if mines == {f"{{{name}}}"}:
        return "Mines" if name == "mines" else f"Mines, {name}"
    return f"Density {name}, %" if mines == {f"{{{name}}}%"} else name


def skill_curves(summary: Summary) -> list[Chart]:
    """The win rates of an agent that has the option `level`, with a line for each mechanic."""
    specs = [split_spec(sample.spec) for group in summary.groups.values() for sample in group]
    levelled = {name for name, options in specs if options.get("level") in LEVELS}
    mechanics = list(dict.fromkeys(mechanic for _, mechanic in summary.groups))
    steps = [level for level in LEVELS if level != "beyond"]
    charts: dict[tuple[str, str, str], dict[Line, list[Point]]] = {}
    for (name, options), row in zip(specs, summary.results, strict=True):
        level = options.get("level", steps[-1])
        is_swept = summary.sweeps.covers(row["board"], row["mechanic"])
        if name in levelled and level in steps and not is_swept:
            manner = "never guessing" if options.get("guess") == "false" else "guessing when stuck"
            number = mechanics.index(row["mechanic"])
            line = Line(row["mechanic"], PALETTE[number % len(PALETTE)], number, number)
            point = Point(level, *(100 * n for n in (row["win_rate"], *row["win_rate_ci"])))
            charts.setdefault((row["board"], manner, name), {}).setdefault(line, []).append(point)
    return [
        Curves(
            "skill-curve",
            (board, manner),
            f"Skill curve: {board}, {manner}",
            "Win rate, %",
            "Level of reasoning",
            steps,
            [("", lines)],
            is_ordered=True,
            reach=(0, 100),
        )
        for (board, manner, _), lines in charts.items()
        if max(map(len, lines.values())) > 1
    ]
