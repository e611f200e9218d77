"""Labels taken apart again into a template and its swept values: `16x16/{n}` and n = 40."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mineenv.report.summary import Row, Summary

Value = int | float | str
LABELS = ("board", "mechanic", "agent")


class Place(NamedTuple):
    """Where a row lies in a sweep. Outside one, its own labels and no values."""

    templates: tuple[str, ...]
    values: dict[str, Value]


class Sweeps:
    def __init__(self, summary: Summary) -> None:
        found: dict[tuple[str, str], tuple[str, tuple[tuple[str, Value], ...]]] = {}
        for sample in summary.samples:
            for key, template in zip(LABELS, sample.templates or (), strict=False):
                if used := tuple(i for i in sample.sweep.items() if f"{{{i[0]}}}" in template):
                    found[key, getattr(sample, key)] = template, used
        # Two runs may fill one template alike and still differ. Only their labels tell them apart.
        uses = Counter((key, *parts) for (key, _), parts in found.items())
        unclear = {(key, template) for (key, template, _), count in uses.items() if count > 1}
        self._parts = {at: parts for at, parts in found.items() if (at[0], parts[0]) not in unclear}

    def __bool__(self) -> bool:
        return bool(self._parts)

    def place(self, row: Row, keys: Sequence[str] = LABELS) -> Place:
        templates: list[str] = []
        values: dict[str, Value] = {}
        for key in reversed(keys):
            template, used = self._parts.get((key, row[key]), (row[key], ()))
            # Two runs may use one name for different things, and a row has room for one value.
            if any(values.get(name, value) != value for name, value in used):
                template, used = row[key], ()
            templates.insert(0, template)
            values = dict(used) | values
        return Place(tuple(templates), values)

    def covers(self, board: str, mechanic: str) -> bool:
        """Whether this board and mechanic are one step of a sweep."""
        return ("board", board) in self._parts or ("mechanic", mechanic) in self._parts
