"""A table, and how one is made from the summary's rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.summary import Row, Summary
from mineenv.report.sweeps import LABELS

Cell = str | FormattedEstimate
Columns = Mapping[str, Callable[[Row], Cell]]


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    names: int  # how many of the first columns hold names
    note: str = ""  # what a reader needs to know of the columns

    @property
    def explanation(self) -> str:
        """The note, for a table that stands alone."""
        if any(isinstance(cell, FormattedEstimate) for row in self.rows for cell in row):
            return f"{self.note} Brackets hold 95% intervals.".strip()
        return self.note

    def without(self, *headings: str) -> "Table":
        """Empty columns go too."""
        kept = [
            i
            for i, heading in enumerate(self.header)
            if any(row[i] for row in self.rows) and (i < self.names or heading not in headings)
        ]
        return self._replace(
            header=[self.header[i] for i in kept],
            rows=[[row[i] for i in kept] for row in self.rows],
            names=sum(i < self.names for i in kept),
        )


def table_of(
    summary: Summary,
    title: str,
    rows: list[Row],
    columns: Columns,
    *,
    keys: Sequence[str] = LABELS,
    names: int = 0,
    notes: Sequence[str] = (),
) -> Table:
    """Each row's labels under `keys`, then its `columns`, of which the first `names` are names.

    Swept values get columns of their own, and what all rows share moves to the title.
    """
    places = [summary.sweeps.place(row, keys) for row in rows]
    labels = [(key.title(), [p.families[i] for p in places]) for i, key in enumerate(keys)]
    if keys[0] == "board" and len(set(labels[0][1])) == 1:
        title = f"{title}: {labels.pop(0)[1][0]}"
        if (
            keys[1] == "mechanic"
            and summary.sweeps.has_one_mechanic
            and len(set(labels[0][1])) == 1
        ):
            title = f"{title}, {labels.pop(0)[1][0]}"
    swept = dict.fromkeys(name for place in places for name in place.values)
    labels[:0] = [(name, [str(p.values.get(name, "")) for p in places]) for name in swept]
    if len(summary.runs) > 1 and "Run" not in columns:
        columns = {**columns, "Runs": lambda row: "; ".join(row.get("runs", ()))}
    body = [
        [*(texts[i] for _, texts in labels), *(cell(row) for cell in columns.values())]
        for i, row in enumerate(rows)
    ]
    header = [*(heading for heading, _ in labels), *columns]
    return Table(title, header, body, len(labels) + names, " ".join(notes)).without()


def games_compared(row: Row) -> str:
    if row.get("identical"):
        return f"{row['games']:,} identical"
    return f"{row['games']:,} {'paired' if row['paired'] else 'unpaired'}"
