"""The summary's tables, for the terminal, HTML, Markdown and LaTeX alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mineenv.report.sentences.estimates import (
    FormattedEstimate,
    clicks,
    counted,
    duration,
    p_value,
    percent,
    share,
)
from mineenv.report.sentences.introduction import listed
from mineenv.report.summary import Row, Summary
from mineenv.report.swept import LABELS, Sweeps
from mineenv.solver.levels import LEVELS

_OTHER_OUTCOMES = ("resigned", "stalled", "illegal", "error", "timeout")
_UNGRADED = ("flags", "dead_clicks", "unreadable_moves")


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str | FormattedEstimate]]
    names: int  # how many of the first columns hold names
    note: str = ""  # what a reader needs to know of the columns

    @property
    def explanation(self) -> str:
        """The note, for a table that stands alone."""
        cells = (cell for row in self.rows for cell in row)
        has_intervals = any(isinstance(cell, FormattedEstimate) for cell in cells)
        return (self.note + " Brackets hold 95% intervals." * has_intervals).strip()


Cells = list[str | FormattedEstimate]


def repeats(row: Row) -> str:
    return str(row["replicates"]) if row["replicates"] > 1 else ""


def other_outcomes(row: Row) -> str:
    return ", ".join(f"{row[name]:,} {name}" for name in _OTHER_OUTCOMES if row[name])


def rows_of(rows: list[Row], board: str, mechanic: str | None = None) -> list[Row]:
    return [row for row in rows if row["board"] == board and mechanic in (None, row["mechanic"])]


def leaderboard(summary: Summary, board: str, mechanic: str) -> Table:
    times = {row["agent"]: row for row in rows_of(summary.timing, board, mechanic)}
    results = rows_of(summary.results, board, mechanic)
    rows: list[Cells] = [
        [
            row["agent"],
            percent(row, "win_rate"),
            share(row, "progress"),
            clicks(row),
            duration(times[row["agent"]]),
            f"{row['games']:,}",
            repeats(row),
            other_outcomes(row),
            row["ignores"],
            _runs(summary, row),
        ]
        for row in sorted(results, key=lambda r: (r["small_run"], -r["win_rate"], -r["progress"]))
    ]
    header = ["Agent", "Win rate", "Progress", "Clicks", "Time a game", *_SCORES[3:], "Runs"]
    return without_empty_columns(Table(f"{board}, {mechanic}", header, rows, 1))


def results(summary: Summary) -> Table:
    """Every leaderboard in one table."""
    return _listed(summary, "Results", summary.results, LABELS, _SCORES, _scores)


def by_run(summary: Summary) -> Table:
    return _apart(summary, "Each run apart", summary.by_run, "run")


def by_replicate(summary: Summary) -> Table:
    return _apart(summary, "Each repeat apart", summary.by_replicate, "replicate")


def timing(summary: Summary) -> Table:
    header = ["Time a game"]
    return _listed(summary, "Timing", summary.timing, LABELS, header, lambda row: [duration(row)])


def overall(summary: Summary) -> Table:
    rows = sorted(summary.overall, key=lambda row: (-row["win_rate"], -row["progress"]))
    table = _listed(summary, "Overall", rows, ["agent"], _RATES, _rates)
    note = "Each board and mechanic that all these agents played has equal weight."
    return table._replace(note=note)


def overview(summary: Summary) -> Table:
    """Win rates with a row for each agent, and a column for each mechanic and board."""
    varied = [key for key in LABELS[:2] if len({row[key] for row in summary.results}) > 1]
    places = [dict(zip(LABELS, group, strict=False)) for group in summary.groups]
    header = [", ".join(place[key] for key in varied or ["mechanic"]) for place in places]
    rates: dict[str, dict[tuple[str, str], str]] = {}
    for row in summary.results:
        rate = percent(row, "win_rate").value
        rates.setdefault(row["agent"], {})[row["board"], row["mechanic"]] = rate
    rows: list[Cells] = [
        [agent, *(played.get(group, "") for group in summary.groups)]
        for agent, played in rates.items()
    ]
    title = "Win rates" if "board" in varied else f"Win rates: {places[0]['board']}"
    return Table(title, ["Agent", *header], rows, 1, _ignored_note(summary).strip())


def skill_spread(summary: Summary) -> Table:
    def cells(row: Row) -> Cells:
        return [row["best_agent"], share(row, "value"), _basis(row)]

    header = ["Best agent", "Skill spread", "Games"]
    table = _listed(summary, "Skill spread", summary.skill_spread, LABELS[:2], header, cells, 1)
    return table._replace(note=_spread_note(summary))


def win_spread(summary: Summary) -> Table:
    def cells(row: Row) -> Cells:
        return [row["best_agent"], percent(row, "value", "+"), _basis(row)]

    header = ["Best agent", "Win spread, points", "Games"]
    table = _listed(summary, "Win spread", summary.win_spread, LABELS[:2], header, cells, 1)
    return table._replace(note=f"Win spread is the best win rate less that of {summary.baseline}.")


def spread_differences(summary: Summary) -> Table:
    def cells(row: Row) -> Cells:
        parts = [share(row, key, "+") for key in ("value", "from_best", "from_random")]
        return [row["baseline"], *parts, _basis(row)]

    header = ["Against", "Difference", "From the best agent", f"From {summary.baseline}", "Games"]
    rows = summary.spread_differences
    table = _listed(summary, "Difference in skill spread", rows, LABELS[:2], header, cells, 1)
    return table._replace(note=f"{_spread_note(summary)} The two parts add up to the difference.")


def llm_lift(summary: Summary) -> Table:
    def cells(row: Row) -> Cells:
        return [share(row, "value", "+"), gain(row, "random"), gain(row, "bayes"), _basis(row)]

    header = ["LLM lift", "Over random", "Over bayes", "Games"]
    table = _listed(summary, "LLM lift", summary.llm_lift, LABELS, header, cells)
    note = "LLM lift is the progress of pafg-llm less that of pafg."
    if "Over bayes" in table.header:
        note += " The agent bayes adapts to the rules with no language model."
    return table._replace(note=note + _ignored_note(summary))


def gain(lift: Row, over: str) -> str | FormattedEstimate:
    """Empty if that agent did not play. Games identical to pafg's say nothing of this gap."""
    key = f"over_{over}"
    return "" if lift[key] is None else share(lift | {"identical": False}, key, "+")


def head_to_head(summary: Summary, board: str, mechanic: str) -> Table:
    rows: list[Cells] = [
        [row["agent"], *_duel(row), _runs(summary, row)]
        for row in rows_of(summary.head_to_head, board, mechanic)
    ]
    title = f"Head to head: {board}, {mechanic}"
    return without_empty_columns(Table(title, ["Agent", *_DUEL, "Runs"], rows, 2))


def all_head_to_head(summary: Summary) -> Table:
    return _listed(summary, "Head to head", summary.head_to_head, LABELS, _DUEL, _duel, 1)


def across_mechanics(summary: Summary, board: str | None = None) -> Table:
    def cells(row: Row) -> Cells:
        return [row["baseline"], *_differences(row)]

    rows = [row for row in summary.across_mechanics if board in (None, row["board"])]
    rows.sort(key=lambda row: row["agent"])
    keys, header = ["board", "agent", "mechanic"], ["Against", *_DIFFERENCES]
    return _listed(summary, "Across mechanics", rows, keys, header, cells, 1)


def losses(rows: list[Row], summary: Summary | None = None) -> Table:
    """Given the summary, a sweep's values get columns of their own."""

    def cells(row: Row) -> Cells:
        causes = [percent(row | {"games": row["judged"]}, k) for k in ("blunder", "forced_guess")]
        return [f"{row['judged']:,} of {row['lost']:,}", *causes]

    judged = [row for row in rows if row["judged"]]
    header = ["Losses judged", "Blunder", "Forced guess"]
    return _listed(summary, "Why games were lost", judged, LABELS, header, cells)


def moves(summary: Summary) -> Table:
    def cells(row: Row) -> Cells:
        rate = "" if row["safe_move_rate"] is None else percent(row, "safe_move_rate")
        left_out = {key: row[key] for key in _UNGRADED if row[key]}
        games = f"{row['games']:,} of {row['games_played']:,}"
        counts = [f"{row['moves']:,}", games, counted(left_out)]
        estimated = f"{row['approximate_moves']:,}" if row["approximate_moves"] else ""
        return [rate, share(row, "excess_risk"), *counts, estimated]

    header = ["Safe-move rate", "Excess risk", "Moves", "First games", "Left out", "Estimated"]
    graded = [row for row in summary.moves if row["moves"]]
    note = (
        "Safe-move rate is the share of moves that opened a provably safe cell, where there was "
        "one. Excess risk is the chosen cell's chance of a mine, less the lowest on the board."
    )
    table = _listed(summary, "Graded moves", graded, LABELS, header, cells)
    return table._replace(note=" ".join([note, *ungraded(summary)]))


def moves_by_level(summary: Summary) -> Table:
    def cell(row: Row, level: str) -> str | FormattedEstimate:
        if level not in row["by_level"]:
            return ""
        found = {"safe_move_rate": row["by_level"][level], "games": row["games"]}
        return percent(found | {"safe_move_rate_ci": row["by_level_ci"][level]}, "safe_move_rate")

    def cells(row: Row) -> Cells:
        return [cell(row, level) for level in LEVELS]

    graded = [row for row in summary.moves if row["by_level"]]
    header = [level.title() for level in LEVELS]
    table = _listed(summary, "Safe-move rate by level", graded, LABELS, header, cells)
    note = "A move's level is the simplest kind of reasoning that proved any cell safe."
    return table._replace(note=note)


def ungraded(summary: Summary) -> list[str]:
    """A sentence for each reason why moves were not graded."""
    by_reason: dict[str, list[Row]] = {}
    for row in summary.moves:
        if row["not_graded"]:
            by_reason.setdefault(row["not_graded"], []).append(row)
    return [
        f"Moves on {_mechanics(rows)} are not graded: {why}." for why, rows in by_reason.items()
    ]


# What `--table` can name, apart from the losses, which need games to be replayed.
BY_NAME: dict[str, Callable[[Summary], Table]] = {
    "results": results,
    "overview": overview,
    "overall": overall,
    "skill_spread": skill_spread,
    "win_spread": win_spread,
    "spread_differences": spread_differences,
    "llm_lift": llm_lift,
    "head_to_head": all_head_to_head,
    "across_mechanics": across_mechanics,
    "by_run": by_run,
    "by_replicate": by_replicate,
    "timing": timing,
    "moves": moves,
    "moves_by_level": moves_by_level,
}


def every_table(summary: Summary, lost: list[Row]) -> list[Table]:
    if Sweeps(summary):
        boards, duels = [results(summary)], [all_head_to_head(summary)]
    else:
        boards = [leaderboard(summary, *group) for group in summary.groups]
        duels = [head_to_head(summary, *group) for group in summary.groups]
    tables = [
        *boards,
        overall(summary),
        skill_spread(summary),
        win_spread(summary),
        spread_differences(summary),
        llm_lift(summary),
        *duels,
        across_mechanics(summary),
        by_run(summary),
        by_replicate(summary),
        moves(summary),
        moves_by_level(summary),
        losses(lost, summary),
    ]
    return [table for table in tables if table.rows]


def without_empty_columns(table: Table) -> Table:
    kept = [i for i in range(len(table.header)) if any(row[i] for row in table.rows)]
    rows = [[row[i] for i in kept] for row in table.rows]
    return table._replace(header=[table.header[i] for i in kept], rows=rows)


_DIFFERENCES = ("Win rate, points", "Progress", "Games")
_DUEL = ("Against", *_DIFFERENCES, "p (Holm)", "Win rates differ?")
_RATES = ("Win rate", "Progress", "Games")
_SCORES = ("Win rate", "Progress", "Clicks", "Games", "Repeats", "Other outcomes", "Ignores")


def _rates(row: Row) -> Cells:
    return [percent(row, "win_rate"), share(row, "progress"), f"{row['games']:,}"]


def _apart(summary: Summary, title: str, rows: list[Row], key: str) -> Table:
    def cells(row: Row) -> Cells:
        return [str(row[key]), *_rates(row)]

    return _listed(summary, title, rows, LABELS, [key.title(), *_RATES], cells, 1)


def _scores(row: Row) -> Cells:
    estimates = percent(row, "win_rate"), share(row, "progress")
    counts = f"{row['games']:,}", repeats(row)
    return [*estimates, f"{row['clicks']:.1f}", *counts, other_outcomes(row), row["ignores"]]


def _duel(row: Row) -> Cells:
    return [row["rival"], *_differences(row), p_value(row["p_holm"]), _verdict(row)]


def _spread_note(summary: Summary) -> str:
    note = f"Skill spread is the best agent's progress less that of {summary.baseline}."
    if low := summary.understated_spreads:
        note += (
            f" It may be far too low on {_mechanics(low)}, where that agent makes no full use of "
            "the rules."
        )
    return note


def _ignored_note(summary: Summary) -> str:
    """For a table with no column that says so, since it may be printed alone in a paper."""
    by_agent: dict[str, list[Row]] = {}
    for row in summary.results:
        if row["ignores"]:
            by_agent.setdefault(row["agent"], []).append(row)
    return "".join(
        f" The agent {agent} ignores part of the rules on {_mechanics(rows)}."
        for agent, rows in by_agent.items()
    )


def _mechanics(rows: list[Row]) -> str:
    return listed(list(dict.fromkeys(row["mechanic"] for row in rows)))


def _differences(row: Row) -> Cells:
    gaps = percent(row, "win_difference", "+"), share(row, "progress_difference", "+")
    return [*gaps, _basis(row)]


def _runs(summary: Summary, row: Row) -> str:
    return "; ".join(row.get("runs", ())) if len(summary.runs) > 1 else ""


def _basis(row: Row) -> str:
    if row.get("identical"):
        return f"{row['games']:,} identical"
    return f"{row['games']:,} {'paired' if row['paired'] else 'unpaired'}"


def _verdict(row: Row) -> str:
    if row["decided"]:
        return "yes"
    if row["games_needed"] is None:  # with repeats, no number of games need decide it
        return "undecided" if row["win_difference"] else "no difference seen"
    return f"undecided: try {row['games_needed']:,} games"


def _listed(
    summary: Summary | None,
    title: str,
    rows: list[Row],
    keys: Sequence[str],
    header: Sequence[str],
    cells: Callable[[Row], Cells],
    names: int = 0,
) -> Table:
    """Each row's labels under `keys`, then its `cells`, of which the first `names` are names.

    Swept values get columns of their own, and a board that all rows share moves to the title.
    """
    if not rows:
        return Table(title, [], [], 0)
    sweeps = Sweeps(summary or Summary([], []))
    places = [sweeps.place(row, keys) for row in rows]
    columns = [(key.title(), [p.templates[i] for p in places]) for i, key in enumerate(keys)]
    if keys[0] == "board" and len(set(columns[0][1])) == 1:
        title = f"{title}: {columns.pop(0)[1][0]}"
    swept = dict.fromkeys(name for place in places for name in place.values)
    columns[:0] = [(name, [str(p.values.get(name, "")) for p in places]) for name in swept]
    body = [[*(texts[i] for _, texts in columns), *cells(row)] for i, row in enumerate(rows)]
    heads = [*(name for name, _ in columns), *header, "Runs"]
    for line, row in zip(body, rows, strict=True):
        line.append("" if summary is None or "run" in row else _runs(summary, row))
    return without_empty_columns(Table(title, heads, body, len(columns) + names))
