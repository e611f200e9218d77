"""What the sentences of a report share. A large run gets no more of them than a small one."""

from mineenv.report.sentences import estimates
from mineenv.report.sentences.introduction import plural
from mineenv.report.statistics.sample import Setting, well_played
from mineenv.report.summary import Row, Summary

FEW = 4  # up to this many of a kind get a sentence each


def by_setting(rows: list[Row]) -> dict[Setting, list[Row]]:
    found: dict[Setting, list[Row]] = {}
    for row in rows:
        found.setdefault((row["board"], row["mechanic"]), []).append(row)
    return found


def without_small_runs(summary: Summary, rows: list[Row]) -> list[Row]:
    """Leaves out the boards and mechanics that only a small run played."""
    large = {(sample.board, sample.mechanic) for sample in well_played(summary.samples)}
    return [row for row in rows if (row["board"], row["mechanic"]) in large]


def capped(sentences: list[str], rest: str) -> list[str]:
    if len(sentences) <= FEW + 1:
        return sentences
    return [*sentences[:FEW], f"{len(sentences) - FEW:,} more {rest}."]


def place_of(summary: Summary, row: Row) -> str:
    has_one_board = len({board for board, _ in summary.groups}) == 1
    return str(row["mechanic"]) if has_one_board else f"{row['board']} {row['mechanic']}"


def wins_of(row: Row) -> str:
    repeats = f" over {row['replicates']} repeats" * (row["replicates"] > 1)
    return f"{estimates.percent(row, 'win_rate')} of {plural(row['games'], 'game')}{repeats}"


def holds_zero(interval: list[float]) -> bool:
    return interval[0] <= 0 <= interval[1]
