"""Tables of each agent's own scores. Progress is left out where it is not the goal."""

from mineenv.report.sentences import caveats
from mineenv.report.sentences.estimates import duration, percent, share
from mineenv.report.sentences.phrases import by_setting, listed, place_name, settings_noun
from mineenv.report.summary import Row, Summary, standing
from mineenv.report.tables.table import Cell, Columns, Table, table_of

_OTHER_OUTCOMES = ("resigned", "stalled", "illegal", "error", "timeout")


def leaderboard(summary: Summary) -> Table:
    """The results, with the best first on each board and mechanic."""
    groups = by_setting(summary.results).values()
    rows = [row for group in groups for row in sorted(group, key=standing)]
    table = results(summary, rows)
    return table._replace(note=" ".join([table.note, *_small_runs(rows)]).strip())


def by_run(summary: Summary) -> Table:
    columns = {"Run": lambda row: row["run"], **_rates(summary)}
    return table_of(summary, "Each run apart", summary.by_run, columns, names=1)


def by_replicate(summary: Summary) -> Table:
    columns = {"Replicate": lambda row: str(row["replicate"]), **_rates(summary)}
    return table_of(summary, "Each repeat apart", summary.by_replicate, columns, names=1)


def timing(summary: Summary) -> Table:
    return table_of(summary, "Timing", summary.timing, {"Time a game": duration})


def overall(summary: Summary) -> Table:
    scope = summary.overall_scope
    if not summary.overall:
        return Table("Overall", [], [], 0)
    where = f"the {len(scope.settings)} {settings_noun(summary)}"
    if len(scope.settings) < len(summary.groups):
        where = ", ".join(place_name(summary, *each) for each in scope.settings)
    notes = [f"The mean over {where}, each with equal weight.", *_small_runs(summary.overall)]
    if scope.left_out:
        notes.append(f"Not all of them were played by {listed(scope.left_out)}.")
    title = "Overall, for the agents that played everything" if scope.left_out else "Overall"
    table = table_of(summary, title, summary.overall, _rates(summary), keys=["agent"], notes=notes)
    is_mixed = any(mechanic in summary.early_goals for _, mechanic in scope.settings)
    return table.without("Progress") if is_mixed else table


def overview(summary: Summary) -> Table:
    """Win rates with a row for each agent, and a column for each board and mechanic."""
    rates: dict[str, dict[tuple[str, str], str]] = {}
    for row in summary.results:
        rate = percent(row, "win_rate").value
        rates.setdefault(row["agent"], {})[row["board"], row["mechanic"]] = rate
    rows: list[list[Cell]] = [
        [agent, *(played.get(setting, "") for setting in summary.groups)]
        for agent, played in rates.items()
    ]
    boards = {board for board, _ in summary.groups}
    title = f"Win rates: {boards.pop()}" if len(boards) == 1 else "Win rates"
    header = ["Agent", *(place_name(summary, *setting) for setting in summary.groups)]
    notes = caveats.ignored_rules(summary) + caveats.no_model(summary)
    return Table(title, header, rows, 1, " ".join(notes))


def results(summary: Summary, rows: list[Row] | None = None) -> Table:
    rates = dict(_rates(summary))
    games = rates.pop("Games")
    columns: Columns = {
        **rates,
        "Clicks": lambda row: f"{row['clicks']:.1f}",
        "Games": games,
        "Repeats": lambda row: str(row["replicates"]) if row["replicates"] > 1 else "",
        "Other outcomes": lambda row: ", ".join(
            f"{row[name]:,} {name}" for name in _OTHER_OUTCOMES if row[name]
        ),
        "Ignores": lambda row: row["ignores"],
    }
    table = table_of(summary, "Results", rows or summary.results, columns)
    if summary.early_goals and "Progress" in table.header:
        return table._replace(note="Progress is given where the goal is to clear the board.")
    return table


def _rates(summary: Summary) -> Columns:
    return {
        "Win rate": lambda row: percent(row, "win_rate"),
        "Progress": lambda row: (
            "" if row.get("mechanic") in summary.early_goals else share(row, "progress")
        ),
        "Games": lambda row: f"{row['games']:,}",
    }


def _small_runs(rows: list[Row]) -> list[str]:
    small = [row["agent"] for row in rows if row["small_run"]]
    return [f"Listed last, for playing far fewer games: {listed(small)}."] if small else []
