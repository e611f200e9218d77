"""The summary as plain text, for a terminal: in short, or whole."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from mineenv.report.sections import sections, short_tables
from mineenv.report.sentences import caveats, estimates, rankings
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.sentences.findings import cautions, remarks
from mineenv.report.sentences.phrases import place_of, plural
from mineenv.report.summary import Summary
from mineenv.report.tables.table import Cell, Table
from mineenv.support.notices import printable

WIDTH = 100
_NOTES, _LONG_NAME = 2, 20
_BOLD, _DIM = "1", "2"  # ANSI codes


def as_short_text(summary: Summary, more: str, color: bool = False, compare: bool = False) -> str:
    """The results, the headline measures and two notes. `more` is the flag that gives the rest."""
    blocks = [_table(table, color) for table in short_tables(summary, compare)]
    notes = cautions(summary)
    if compare and not summary.is_exam:
        blocks.append(_wrapped(rankings.comparison(summary)))
    rest = f", and {plural(len(notes) - _NOTES, 'more note')}" if len(notes) > _NOTES else ""
    ending = f"Brackets hold 95% intervals. {more} gives every table{rest}."
    blocks += [_wrapped([*caveats.usage(summary), *notes[:_NOTES], ending]), *_failures(summary)]
    return "\n\n".join(blocks) + "\n"


def as_text(summary: Summary, color: bool = False) -> str:
    blocks = []
    for section in sections(summary):
        for table in section.tables:
            blocks.append(f"{_table(table, color)}\n{_wrapped([table.note])}".rstrip())
        blocks.append(_wrapped(section.notes))
    blocks += [
        _wrapped(remarks(summary), "- "),
        "Brackets hold 95% intervals.",
        *_failures(summary),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_text_table(table: Table) -> str:
    return f"{_table(table, False)}\n{_wrapped([table.explanation])}".rstrip() + "\n"


def _failures(summary: Summary) -> list[str]:
    return [
        printable(
            f"{row['agent']} on {place_of(summary, row)}: {estimates.counted(row['counts'])}, "
            f"counted against it.\nThe first was game {row['game']} ({row['outcome']}):\n"
            + "".join(f"    {line}\n" for line in row["detail"].splitlines())
            + f"To see it again: {row['command']}"
        )
        for row in caveats.totals(summary, summary.failures)
    ]


def _wrapped(sentences: Sequence[str], bullet: str = "") -> str:
    wrapper = textwrap.TextWrapper(
        WIDTH, bullet, "  " if bullet else "", break_long_words=False, break_on_hyphens=False
    )
    # A no-break space keeps each interval on one line.
    joined = (re.sub(r"(\[[-+\d.]+,) ", "\\1\xa0", printable(each)) for each in sentences)
    return "\n".join(map(wrapper.fill, joined)).replace(",\xa0", ", ")


def _table(table: Table, color: bool) -> str:
    """To fit, each value of its first column becomes a heading, or else long names get a line."""
    header, *rows = _aligned(table, color)
    if _width("  ".join(header)) <= WIDTH:
        lines = ["  ".join(row) for row in (header, *rows)]
    elif table.names > 1 and _width("  ".join(["", *header[1:]])) <= WIDTH:
        lines = ["  ".join(["", *header[1:]])]
        for name, group in groupby(rows, key=lambda row: row[0]):
            lines += [f"{header[0].strip()}: {name}", *("  ".join(["", *r[1:]]) for r in group)]
    else:
        lines = _with_long_names_apart(table, color)
    title, rule = _styled(printable(table.title), _BOLD, color), "─" * _width(lines[0])
    return "\n".join(line.rstrip() for line in [title, lines[0], rule, *lines[1:]])


def _with_long_names_apart(table: Table, color: bool) -> list[str]:
    """A long name ends its line, and its row goes on in the next."""
    short = [
        ["" if i < table.names and len(str(c)) > _LONG_NAME else c for i, c in enumerate(row)]
        for row in table.rows
    ]
    header, *rows = _aligned(table._replace(rows=short), color)
    lines = ["  ".join(header)]
    for whole, kept, padded in zip(table.rows, short, rows, strict=True):
        for i in range(table.names):
            if whole[i] != kept[i]:
                lines.append("  ".join([*padded[:i], printable(str(whole[i]))]))
                padded[:i] = (" " * _width(cell) for cell in padded[:i])
        lines.append("  ".join(padded))
    return lines


def _aligned(table: Table, color: bool) -> list[list[str]]:
    """The header and the rows, with every cell padded to its column."""
    columns = []
    for index, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        reach = max(len(c.interval) if isinstance(c, FormattedEstimate) else 0 for c in cells)
        parts = [_parts(heading, 0), *(_parts(cell, reach) for cell in cells)]
        width = max(_width("".join(each)) for each in parts)
        column = []
        for text, interval in parts:
            padding = " " * (width - _width(text + interval))
            text += _styled(interval, _DIM, color)
            column.append(text + padding if index < table.names else padding + text)
        columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)]


def _parts(cell: Cell, reach: int) -> tuple[str, str]:
    if isinstance(cell, FormattedEstimate):
        return cell.value, f" {cell.interval:>{reach}}"
    return printable(cell), ""


def _styled(text: str, code: str, color: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if color and text else text


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two columns."""
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text)
