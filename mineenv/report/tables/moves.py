"""Tables of what replaying the games showed: graded moves, and why games were lost."""

from functools import partial

from mineenv.report.sentences.estimates import counted, percent, share
from mineenv.report.sentences.phrases import listed
from mineenv.report.summary import Row, Summary
from mineenv.report.tables.table import Cell, Columns, Table, table_of
from mineenv.solver.levels import LEVELS

_UNGRADED = ("flags", "dead_clicks", "unreadable_moves")


def moves(summary: Summary) -> Table:
    columns: Columns = {
        "Safe-move rate": lambda row: (
            "" if row["safe_move_rate"] is None else percent(row, "safe_move_rate")
        ),
        "Excess risk": lambda row: "" if row["excess_risk"] is None else share(row, "excess_risk"),
        "Moves": lambda row: f"{row['moves']:,}",
        "First games": lambda row: f"{row['games']:,} of {row['games_played']:,}",
        "Left out": lambda row: counted({key: row[key] for key in _UNGRADED if row[key]}),
        "Estimated": lambda row: f"{n:,}" if (n := row["approximate_moves"]) else "",
    }
    note = (
        "Each agent's first games are replayed, and each move is judged by what it could see. "
        "Safe-move rate is the share of turns that opened a provably safe cell, where there was "
        "one. Excess risk is the chosen cell's chance of a mine, less the lowest on the board."
    )
    graded = [row for row in summary.moves if row["moves"]]
    return table_of(summary, "Graded moves", graded, columns, notes=[note])


def moves_by_level(summary: Summary) -> Table:
    def cell(level: str, row: Row) -> Cell:
        if level not in row["by_level"]:
            return ""
        found = {"safe_move_rate": row["by_level"][level], "games": row["games"]}
        return percent(found | {"safe_move_rate_ci": row["by_level_ci"][level]}, "safe_move_rate")

    graded = [row for row in summary.moves if row["by_level"]]
    columns = {level.title(): partial(cell, level) for level in LEVELS}
    note = "A move's level is the simplest kind of reasoning that proved any cell safe."
    return table_of(summary, "Safe-move rate by level", graded, columns, notes=[note])


def losses(summary: Summary) -> Table:
    columns: Columns = {
        "Losses judged": lambda row: f"{row['judged']:,} of {row['lost']:,}",
        "Blunder": lambda row: percent(row | {"games": row["judged"]}, "blunder"),
        "Forced guess": lambda row: percent(row | {"games": row["judged"]}, "forced_guess"),
    }
    note = (
        "The last move of each agent's first losses is a blunder if some cell was provably safe, "
        "or that one provably a mine. Otherwise it is a forced guess."
    )
    judged = [row for row in summary.losses if row["judged"]]
    return table_of(summary, "Why games were lost", judged, columns, notes=[note])


def ungraded(summary: Summary) -> list[str]:
    return _reasons(summary.moves, "not_graded", "Moves on {} are not graded: {}.")


def unjudged(summary: Summary) -> list[str]:
    return _reasons(summary.losses, "not_judged", "Losses on {} are not judged: {}.")


def _reasons(rows: list[Row], key: str, sentence: str) -> list[str]:
    mechanics: dict[str, list[str]] = {}
    for row in rows:
        if row[key]:
            mechanics.setdefault(row[key], []).append(row["mechanic"])
    return [sentence.format(listed(names), why) for why, names in mechanics.items()]
