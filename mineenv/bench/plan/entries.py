"""The agents, mechanics and boards that were asked for, and what a sweep makes of each."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from mineenv.bench.plan.sweeps import (
    MAX_SERIES,
    Value,
    filled_option,
    filled_text,
    names_in,
    read_sweeps,
    too_many,
)
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.specs import split_mechanic
from mineenv.plugins.specs import checked_label, join_label, split_spec
from mineenv.support.errors import InputError, match_name

Sweeps = Mapping[str, list[Value]]


@dataclass(frozen=True)
class RequestedSpec:
    """An agent, a mechanic or a board as it was asked for."""

    spec: Any
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str | None = None
    folder: Path | None = None  # that of the experiment file, if it came from one
    # Once a sweep has filled it: the values that it took, and its label with their names unfilled.
    values: Mapping[str, int | float | str] = field(default_factory=dict)
    template: str | None = None
    # A mechanic's own, which hold where the experiment names none.
    board: str | None = None
    first_click: str | None = None

    @property
    def names(self) -> list[str]:
        """The name in each `{NAME}` that is still unfilled."""
        found = [] if self.values else names_in([self.spec, dict(self.options), self.label])
        return list(dict.fromkeys(found))


def entries(kind: str, given: Any, folder: Path | None = None) -> list[RequestedSpec] | None:
    """Each item is a spec, a class, or a table with `spec` and optionally `options` and `label`."""
    if given is None:
        return None
    return [_entry(kind, item, folder) for item in as_list(given)]


def as_list(given: Any) -> list[Any]:
    is_one = isinstance(given, str | Mapping | type) or not hasattr(given, "__iter__")
    return [given] if is_one else list(given)


def check_sweeps(sweeps: Sweeps, *kinds: Sequence[RequestedSpec]) -> None:
    """Refuses an unused name, or too many series, before anything is filled or loaded."""
    if not sweeps:
        return
    written = {name for kind in kinds for entry in kind for name in entry.names}
    if unused := [name for name in sweeps if name not in written]:
        others = ", ".join(f"{{{name}}}" for name in sorted(written - sweeps.keys()))
        raise InputError(
            f"The sweep {unused[0]!r} is not used. Write {{{unused[0]}}} in an agent, mechanic or "
            "board" + (f", or name the sweep after {others}." if others else ".")
        )
    groups = [Counter(frozenset(sweeps.keys() & e.names) for e in kind).items() for kind in kinds]
    count = 0
    for chosen in product(*groups):
        names = {name for group, _ in chosen for name in group}
        count += math.prod(n for _, n in chosen) * math.prod(len(sweeps[name]) for name in names)
    if count > MAX_SERIES:
        raise too_many(f"This sweep has {count:,} series (agents × mechanics × boards)")


def fillings(entry: RequestedSpec, sweeps: Sweeps) -> list[dict[str, Value]]:
    """Each combination of the values that the entry names. One that names none has one filling."""
    names = [name for name in sweeps if name in entry.names]
    return [
        dict(zip(names, each, strict=True)) for each in product(*map(sweeps.__getitem__, names))
    ]


def filled(entry: RequestedSpec, values: Mapping[str, Value]) -> RequestedSpec:
    if not values:
        return entry
    return replace(
        entry,
        spec=filled_text(entry.spec, values) if isinstance(entry.spec, str) else entry.spec,
        options={key: filled_option(value, values) for key, value in entry.options.items()},
        label=entry.label and filled_text(entry.label, values),
        values={name: each.value for name, each in values.items()},
    )


def own_template(entry: RequestedSpec, swept: Sequence[str]) -> str:
    """The label that the user gave, with any swept name that it lacks, to tell the values apart."""
    label = entry.label or entry.options.get("label") or split_mechanic(entry.spec)[1]["label"]
    lacking = ", ".join(f"{name}={{{name}}}" for name in swept if name not in names_in(label))
    return f"{label} ({lacking})" if lacking else str(label)


def spec_template(entry: RequestedSpec, others: Sequence[RequestedSpec]) -> str:
    """The spec as written, without its files' names unless they vary or tell it from another."""
    whole, short = _spelled(entry)
    is_shared = sum(_spelled(other)[1] == short for other in others) > 1
    return whole if is_shared or set(names_in(whole)) != set(names_in(short)) else short


def _spelled(entry: RequestedSpec) -> tuple[str, str]:
    if isinstance(entry.spec, str):
        target, options = split_spec(entry.spec)
    elif isinstance(entry.spec, Mechanic):
        target, options = split_spec(entry.spec.file.name or entry.spec.name)
    else:
        target, options = getattr(entry.spec, "__name__", type(entry.spec).__name__), {}
    whole = join_label(target, {**options, **entry.options})
    return whole, re.sub(r"(^|=)[^=]*?\.py:", r"\1", whole)


def _entry(kind: str, item: Any, folder: Path | None) -> RequestedSpec:
    if not isinstance(item, Mapping):
        item = {"spec": item}
    keys = ("spec", *(() if kind == "board" else ("options", "label")), "values", "template")
    keys += ("board", "first_click") if kind == "mechanic" else ()
    table = {match_name(f"key of {kind}", key, keys): value for key, value in item.items()}
    if kind == "mechanic" and isinstance(table.get("spec"), PathLike):
        table["spec"] = str(table["spec"])
    if "spec" not in table or (folder is not None and not isinstance(table["spec"], str)):
        raise InputError(f'Each {kind} needs its spec as text, as in spec = "NAME"; got {item}.')
    if not isinstance(table.get("options", {}), Mapping):
        raise InputError(f"The options of {kind} {table['spec']} must be a table of key = value.")
    if "label" in table:
        checked_label(table["label"])
    if "values" in table or "template" in table:
        _check_filled(kind, table)
    return RequestedSpec(**table, folder=folder)


def _check_filled(kind: str, table: dict[str, Any]) -> None:
    """A run's own experiment file lists what its sweep gave."""
    values, template = table.get("values"), table.get("template")
    if not (
        isinstance(values, Mapping)
        and isinstance(template, str)
        and values
        and values.keys() <= set(names_in(template))
        and all(isinstance(value, int | float | str) for value in values.values())
    ):
        raise InputError(
            f"The {kind} {table['spec']} needs one value for each {{NAME}} of its template, "
            'as in values = { n = 20 }, template = "16x16/{n}".'
        )
    read_sweeps({name: [value] for name, value in values.items()})
