"""The summary's numbers, rounded once, for the terminal, HTML, Markdown and LaTeX alike."""

from typing import NamedTuple

from mineenv.report.statistics.summary import Row, Summary

_OTHER_OUTCOMES = ("resigned", "stalled", "illegal", "error", "timeout")
_MANY_GAMES = 100_000  # from this many games, estimates get one more digit


class FormattedEstimate(NamedTuple):
    """A number and its interval, as text."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".strip()


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str | FormattedEstimate]]
    names: int  # how many of the first columns hold names


def percent(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    return _formatted(row, key, 100, 1 + (row["games"] >= _MANY_GAMES), sign, "" if sign else "%")


def share(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    return _formatted(row, key, 1, 3 + (row["games"] >= _MANY_GAMES), sign, "")


def other_outcomes(row: Row) -> str:
    return ", ".join(f"{row[name]:,} {name}" for name in _OTHER_OUTCOMES if row[name])


def counted(counts: dict[str, float]) -> str:
    """Ten digits hide the rounding errors of a sum of floats."""
    return ", ".join(
        f"{count:{',' if isinstance(count, int) else ',.10g'}} {name.replace('_', ' ')}"
        for name, count in counts.items()
    )


def rows_of(rows: list[Row], board: str, mechanic: str | None = None) -> list[Row]:
    return [row for row in rows if row["board"] == board and mechanic in (None, row["mechanic"])]


def leaderboard(summary: Summary, board: str, mechanic: str) -> Table:
    times = {row["agent"]: row for row in rows_of(summary.timing, board, mechanic)}
    results = rows_of(summary.results, board, mechanic)
    rows: list[list[str | FormattedEstimate]] = [
        [
            row["agent"],
            percent(row, "win_rate"),
            share(row, "progress"),
            _formatted(row, "clicks", 1, 1, "", ""),
            _duration(times[row["agent"]]),
            f"{row['games']:,}",
            other_outcomes(row),
        ]
        for row in sorted(results, key=lambda row: (-row["win_rate"], -row["progress"]))
    ]
    header = ["Agent", "Win rate", "Progress", "Clicks", "Time a game", "Games", "Other outcomes"]
    return without_empty_columns(Table(f"{board}, {mechanic}", header, rows, 1))


def skill_spread(summary: Summary) -> Table:
    return _gap_table("Skill spread", "Best agent", "best_agent", summary.skill_spread, "")


def llm_lift(summary: Summary) -> Table:
    return _gap_table("LLM lift", "Agent", "agent", summary.llm_lift, "+")


def head_to_head(summary: Summary, board: str, mechanic: str) -> Table:
    rows: list[list[str | FormattedEstimate]] = [
        [row["agent"], row["rival"], *_differences(row), p_value(row["p_holm"]), _verdict(row)]
        for row in rows_of(summary.head_to_head, board, mechanic)
    ]
    header = ["Agent", "Against", *_DIFFERENCES, "p (Holm)", "Win rates differ?"]
    return Table(f"Head to head: {board}, {mechanic}", header, rows, 2)


def across_mechanics(summary: Summary, board: str) -> Table:
    rows: list[list[str | FormattedEstimate]] = [
        [row["agent"], row["mechanic"], row["baseline"], *_differences(row)]
        for row in sorted(rows_of(summary.across_mechanics, board), key=lambda row: row["agent"])
    ]
    header = ["Agent", "Mechanic", "Against", *_DIFFERENCES]
    return Table(f"Across mechanics: {board}", header, rows, 3)


def losses(rows: list[Row]) -> Table:
    cells: list[list[str | FormattedEstimate]] = [
        [row["board"], row["mechanic"], row["agent"], f"{row['judged']:,} of {row['lost']:,}"]
        + [percent(row | {"games": row["judged"]}, key) for key in ("blunder", "forced_guess")]
        for row in rows
        if row["judged"]
    ]
    header = ["Board", "Mechanic", "Agent", "Losses judged", "Blunder", "Forced guess"]
    return _without_lone_board(Table("Why games were lost", header, cells, 3))


def every_table(summary: Summary, lost: list[Row]) -> list[Table]:
    boards = dict.fromkeys(board for board, _ in summary.groups)
    tables = [
        *(leaderboard(summary, *group) for group in summary.groups),
        skill_spread(summary),
        llm_lift(summary),
        *(head_to_head(summary, *group) for group in summary.groups),
        *(across_mechanics(summary, board) for board in boards),
        losses(lost),
    ]
    return [table for table in tables if table.rows]


def without_empty_columns(table: Table) -> Table:
    kept = [i for i in range(len(table.header)) if any(row[i] for row in table.rows)]
    rows = [[row[i] for i in kept] for row in table.rows]
    return table._replace(header=[table.header[i] for i in kept], rows=rows)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


_DIFFERENCES = ("Win rate, points", "Progress", "Games")


def _differences(row: Row) -> list[str | FormattedEstimate]:
    gaps = percent(row, "win_difference", "+"), share(row, "progress_difference", "+")
    return [*gaps, _basis(row)]


def _basis(row: Row) -> str:
    return f"{row['games']:,} {'paired' if row['paired'] else 'unpaired'}"


def _verdict(row: Row) -> str:
    if row["decided"]:
        return "yes"
    if row["games_needed"] is None:
        return "no difference seen"
    return f"undecided: try {row['games_needed']:,} games"


def _gap_table(title: str, who: str, key: str, rows: list[Row], sign: str) -> Table:
    cells: list[list[str | FormattedEstimate]] = [
        [row["board"], row["mechanic"], row[key], share(row, "value", sign), _basis(row)]
        for row in rows
    ]
    return _without_lone_board(Table(title, ["Board", "Mechanic", who, title, "Games"], cells, 3))


def _without_lone_board(table: Table) -> Table:
    if len({row[0] for row in table.rows}) != 1:
        return table
    rows = [row[1:] for row in table.rows]
    return Table(f"{table.title}: {table.rows[0][0]}", table.header[1:], rows, table.names - 1)


def _duration(row: Row) -> FormattedEstimate:
    seconds = row["seconds"]
    scale, unit = (1, " s") if seconds >= 1 else (1e3, " ms") if seconds >= 1e-3 else (1e6, " µs")
    return _formatted(row, "seconds", scale, 1, "", unit)


def _formatted(
    row: Row, key: str, scale: float, digits: int, sign: str, unit: str
) -> FormattedEstimate:
    def text(number: float) -> str:
        return f"{number * scale:{sign}.{digits}f}"

    ends = row["ci" if key == "value" else f"{key}_ci"]
    value = text(row[key])
    if key in ("win_rate", "progress"):  # do not round to exactly 0% or 100%
        step = 10**-digits / scale
        ends = [min(ends[0], 1 - step), max(ends[1], step)]
        if 0 < row[key] < 1:
            value = {text(0): f"<{text(step)}", text(1): f">{text(1 - step)}"}.get(value, value)
    return FormattedEstimate(
        value + unit, "" if None in ends else f"[{text(ends[0])}, {text(ends[1])}]"
    )
