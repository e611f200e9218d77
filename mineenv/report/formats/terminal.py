"""The summary that `mineenv run` prints."""

import textwrap

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from mineenv.report.formats import tables
from mineenv.report.formats.tables import Table
from mineenv.report.sentences import estimates
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.sentences.findings import cautions
from mineenv.report.summary import Summary
from mineenv.report.swept import Sweeps
from mineenv.support.notices import printable


def print_summary(summary: Summary) -> None:
    console = Console(width=100_000, highlight=False)  # a narrow window must not cut a number
    boards = dict.fromkeys(board for board, _ in summary.groups)
    overviews = (
        [tables.results(summary)]
        if Sweeps(summary)
        else [_overview(summary, board) for board in boards]
    )
    comparisons = (
        tables.overall,
        tables.skill_spread,
        tables.win_spread,
        tables.spread_differences,
        tables.llm_lift,
        tables.moves,
    )
    for table in [*overviews, *(compared(summary) for compared in comparisons)]:
        if table.rows:
            console.print(Text(printable(table.title), "bold"))
            console.print(_rich_table(table), "", sep="\n")
    print("Brackets hold 95% intervals.")
    for row in summary.usage:
        print(printable(f"{_name(row)} used {estimates.counted(row['counts'])}."))
    for note in [*cautions(summary), *summary.notes, *tables.ungraded(summary)]:
        print(printable(note))
    for row in summary.failures:
        print(printable(f"\n{_name(row)}: {estimates.counted(row['counts'])}, counted against it."))
        print(f"The first was game {row['game']} ({row['outcome']}):")
        if row["detail"]:
            print(textwrap.indent(printable(row["detail"]), "    "))
        print(printable(f"To see it again: {row['command']}"))


def _overview(summary: Summary, board: str) -> Table:
    results = tables.rows_of(summary.results, board)
    is_even = len({row["games"] for row in results}) == 1
    rows: list[list[str | FormattedEstimate]] = [
        [
            row["mechanic"],
            row["agent"],
            "" if is_even else f"{row['games']:,}",
            tables.repeats(row),
            estimates.percent(row, "win_rate"),
            estimates.share(row, "progress"),
            f"{row['clicks']:.1f}",
            tables.other_outcomes(row),
            row["ignores"],
        ]
        for row in results
    ]
    header = [
        "Mechanic",
        "Agent",
        "Games",
        "Repeats",
        "Win rate",
        "Progress",
        "Clicks",
        "Other outcomes",
        "Ignores",
    ]
    games = results[0]["games"]
    title = f"{board}: {games:,} game{'s' * (games != 1)} each" if is_even else board
    return tables.without_empty_columns(Table(title, header, rows, 2))


def _rich_table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for index, name in enumerate(table.header):
        drawn.add_column(name, justify="left" if index < table.names else "right", no_wrap=True)
    widths = [
        max(len(cell.interval) if isinstance(cell, FormattedEstimate) else 0 for cell in column)
        for column in zip(*table.rows, strict=True)
    ]
    for row in table.rows:
        drawn.add_row(*map(_cell, row, widths))
    return drawn


def _cell(cell: str | FormattedEstimate, width: int) -> Text:
    if isinstance(cell, FormattedEstimate):
        return Text.assemble(cell.value, " ", (cell.interval.rjust(width), "dim"))
    return Text(printable(cell))


def _name(row: dict) -> str:
    return "{agent} on {board} {mechanic}".format(**row)
