"""Labels taken apart again into what is fixed and what a sweep varies: `16x16/{n}` and n = 40."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample

Value = int | float | str
LABELS = ("board", "mechanic", "agent")
_NAME = re.compile(r"\{(\w+)\}")


class Swept(NamedTuple):
    template: str
    values: tuple[tuple[str, Value], ...]


class Place(NamedTuple):
    """Where a row lies in a sweep. Outside one, its own labels and no values."""

    families: tuple[str, ...]  # each label without its swept values
    values: dict[str, Value]


class Sweeps:
    def __init__(self, samples: Sequence[Sample]) -> None:
        found: dict[tuple[str, str], Swept] = {}
        first_names: dict[tuple[str, str], list[str]] = {}
        for sample in samples:
            for key, swept in _swept_labels(sample, first_names).items():
                found.setdefault((key, getattr(sample, key)), swept)
        # Two runs may fill one template alike and still differ. Only their labels tell them apart.
        uses = Counter((key, swept) for (key, _), swept in found.items())
        unclear = {(key, swept.template) for (key, swept), count in uses.items() if count > 1}
        self._swept = {at: s for at, s in found.items() if (at[0], s.template) not in unclear}
        short = {(at[0], s.template): _without_swept(s) for at, s in self._swept.items()}
        taken = Counter((key, name) for (key, _), name in short.items())
        taken.update({(key, getattr(sample, key)) for sample in samples for key in LABELS})
        self._families = {
            at: name if taken[at[0], name] == 1 else at[1] for at, name in short.items()
        }
        mechanics = {self.place({"mechanic": s.mechanic}, ["mechanic"]).families for s in samples}
        self.has_one_mechanic = bool(self) and len(mechanics) == 1

    def __bool__(self) -> bool:
        return bool(self._swept)

    def place(self, row: Row, keys: Sequence[str] = LABELS) -> Place:
        families: list[str] = []
        values: dict[str, Value] = {}
        for key in reversed(keys):
            swept = self._swept.get((key, row[key]))
            # Two runs may use one name for different things, and a row has room for one value.
            if swept and all(values.get(name, value) == value for name, value in swept.values):
                families.insert(0, self._families[key, swept.template])
                values = dict(swept.values) | values
            else:
                families.insert(0, row[key])
        return Place(tuple(families), values)

    def covers(self, board: str, mechanic: str) -> bool:
        """Whether this board and mechanic are one step of a sweep."""
        return ("board", board) in self._swept or ("mechanic", mechanic) in self._swept

    def board_name(self, board: str) -> str:
        """A board that was swept in per cent is labelled by its mines, but named in per cent."""
        swept = self._swept.get(("board", board))
        if swept is None or "%" not in swept.template:
            return board
        return _NAME.sub(lambda name: str(dict(swept.values)[name[1]]), swept.template)


def values_by_name(places: Iterable[Place]) -> dict[str, list[Value]]:
    """Numbers are sorted. The name for an x axis comes first: the numeric one with most values."""
    found: dict[str, list[Value]] = {}
    for name, value in dict.fromkeys(pair for place in places for pair in place.values.items()):
        found.setdefault(name, []).append(value)
    order = sorted(found, key=lambda name: (not are_numbers(found[name]), -len(found[name])))
    return {n: sorted(found[n]) if are_numbers(found[n]) else found[n] for n in order}


def are_numbers(values: Iterable[Value]) -> bool:
    return not any(isinstance(value, str) for value in values)


def _swept_labels(
    sample: Sample, first_names: dict[tuple[str, str], list[str]]
) -> dict[str, Swept]:
    """Runs that sweep one thing under two names have one sweep, which takes the first name."""
    templates = dict(zip(LABELS, sample.templates or (), strict=False))
    used = {key: [n for n in _NAME.findall(t) if n in sample.sweep] for key, t in templates.items()}
    renamed: dict[str, str] = {}
    for key, names in used.items():
        first = first_names.setdefault((key, _NAME.sub("{}", templates[key])), names)
        if not (set(first) - set(names)) & sample.sweep.keys():
            renamed |= {old: new for old, new in zip(names, first, strict=False) if old != new}
    return {
        key: Swept(
            _NAME.sub(lambda name: f"{{{renamed.get(name[1], name[1])}}}", templates[key]),
            tuple((renamed.get(name, name), sample.sweep[name]) for name in dict.fromkeys(names)),
        )
        for key, names in used.items()
        if names
    }


def _without_swept(swept: Swept) -> str:
    """`Net` for `Net (step={step})`, since `step` then has a column or an axis of its own."""
    settings = "|".join(rf"{name}=\{{{name}\}}" for name, _ in swept.values)
    text = re.sub(rf"(?<=[:,( ])(?:{settings})(?:, ?|(?=\))|$)", "", swept.template)
    return re.sub(r" \(\)$|, (?=\)$)|[:,]$", "", text)
