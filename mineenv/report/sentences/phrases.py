"""What the sentences of a report share. A large run gets no more of them than a small one."""

from collections.abc import Iterable

from mineenv.report.statistics.sample import Setting
from mineenv.report.summary import Row, Summary

FEW = 4  # up to this many of a kind get a sentence each, or are all named


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Iterable[str]) -> str:
    *first, last = every = list(dict.fromkeys(names))
    if len(every) > FEW:
        first, last = every[: FEW - 1], f"{len(every) - FEW + 1} more"
    return f"{', '.join(first)} and {last}" if first else last


def by_setting(rows: list[Row]) -> dict[Setting, list[Row]]:
    found: dict[Setting, list[Row]] = {}
    for row in rows:
        found.setdefault((row["board"], row["mechanic"]), []).append(row)
    return found


def capped(sentences: list[str], rest: str) -> list[str]:
    if len(sentences) <= FEW + 1:
        return sentences
    return [*sentences[:FEW], f"{len(sentences) - FEW:,} more {rest}."]


def place_name(summary: Summary, board: str, mechanic: str) -> str:
    """Leaves out what every game shares."""
    boards, mechanics = map(set, zip(*summary.groups, strict=True))
    if len(boards) == 1 or summary.is_exam:
        return mechanic
    board = summary.sweeps.board_name(board)
    return board if len(mechanics) == 1 else f"{board} {mechanic}"


def place_of(summary: Summary, row: Row) -> str:
    return place_name(summary, row["board"], row["mechanic"])


def places_of(summary: Summary, rows: Iterable[Row]) -> str:
    """A mechanic that holds on every board is named once."""
    settings = dict.fromkeys((row["board"], row["mechanic"]) for row in rows)
    partial = {mechanic for _, mechanic in summary.groups.keys() - settings.keys()}
    return listed(place_name(summary, *at) if at[1] in partial else at[1] for at in settings)


def settings_noun(summary: Summary) -> str:
    boards, mechanics = map(set, zip(*summary.groups, strict=True))
    if len(boards) == 1:
        return "mechanics"
    return "boards" if len(mechanics) == 1 else "pairings of board and mechanic"


def holds_zero(interval: list[float]) -> bool:
    return interval[0] <= 0 <= interval[1]
