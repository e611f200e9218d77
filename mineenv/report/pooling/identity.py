"""Which series are of one board, mechanic and agent, and a name for each that no other has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from mineenv.storage.identity import (
    Identity,
    file_change,
    first_unlike,
    signature_change,
    value_change,
)
from mineenv.storage.manifest import KINDS, digest


class Played(NamedTuple):
    """What pooling needs to know of a series, from a run folder or a DataFrame."""

    labels: tuple[str, str, str]
    size: str
    first_click: str
    seed: Hashable
    run: str
    record: dict[str, Any]  # see `series_record`
    spec: str
    layouts: str | None
    sweep: dict[str, int | float | str]
    templates: Any
    replicates: str | None
    identity: Identity | None

    @classmethod
    def of(
        cls, labels: Any, size: str, first_click: str, seed: Any, run: str, record: dict[str, Any]
    ) -> "Played":
        return cls(
            labels,
            size,
            first_click,
            seed,
            run,
            record,
            record.get("agent_spec", labels[2]),
            record.get("layouts"),
            record.get("sweep", {}),
            tuple(record["templates"]) if "templates" in record else None,
            record.get("replicates"),
            Identity(**record["identity"]) if "identity" in record else None,
        )

    @property
    def board(self) -> Hashable:
        return self.size, self.first_click, self.layouts

    @property
    def deal(self) -> str:
        layouts = f", layouts {self.layouts[:6]}" if self.layouts else ""
        return f"first click {self.first_click}{layouts}"

    @property
    def block(self) -> Hashable:
        """Fixed layouts are the same games under any seed."""
        return self.layouts or self.seed

    def digests(self, kind: str) -> list[str]:
        """Of its agent or mechanic, by each format's identity up to its own.

        With no record of it, its label is taken at its word.
        """
        if kind not in self.record:
            return [self.labels[KINDS.index(kind)]]
        found = [each for each in self.record[kind] if each]
        if self.identity is not None:
            signature = getattr(self.identity, kind)
            found.append(digest([signature.settings, signature.files]))
        return found


# The first game that two series of one seed both hold, and played in two ways.
UnlikeGame = Callable[[Played, Played], int | None]


def distinct_labels(
    series: Sequence[Played], unlike_game: UnlikeGame, notes: list[str]
) -> list[tuple[str, str, str]]:
    """The board, mechanic and agent of each series. Those with all three equal may be pooled."""
    boards = _names("board", [(s.board, s.labels[0], s.deal) for s in series], notes, {})
    agent_keys = [(s.labels[2], key) for s, key in zip(series, _keys(series, "agent"), strict=True)]
    causes: dict[str, dict[str, str]] = {"mechanic": {}, "agent": {}}

    def variants(kind: str, keys: Sequence[Hashable], others: Sequence[Hashable]) -> list[Hashable]:
        def difference(old: Played, new: Played, is_alike: bool) -> str:
            if cause := _difference(kind, old, new, is_alike, unlike_game):
                label = new.labels[KINDS.index(kind)]
                causes[kind].setdefault(label, f"from {old.run} to {new.run}, {cause}")
            return cause

        first: dict[str, int] = {}
        for i, each in enumerate(series):  # only to name what sets their keys apart
            earlier = first.setdefault(each.labels[KINDS.index(kind)], i)
            if keys[earlier] != keys[i]:
                difference(series[earlier], each, False)
        return _variants(series, keys, others, difference)

    rules = variants("mechanic", _keys(series, "mechanic"), agent_keys)
    found = {"mechanic": _told_apart(series, rules), "agent": variants("agent", agent_keys, rules)}
    names = [
        _names(
            kind,
            [
                (key, s.labels[KINDS.index(kind)], s.run)
                for key, s in zip(keys, series, strict=True)
            ],
            notes,
            causes[kind],
        )
        for kind, keys in found.items()
    ]
    return list(zip(boards, *names, strict=True))


def _difference(
    kind: str, old: Played, new: Played, is_alike: bool, unlike_game: UnlikeGame
) -> str:
    """`is_alike` says that all else is the same in both, so that their games should be too."""
    if kind in old.record and kind in new.record:
        if old.identity and new.identity:
            if change := signature_change(kind, old.identity, new.identity):
                return change
        elif (pair := [*zip(old.digests(kind), new.digests(kind), strict=False)][-1])[0] != pair[1]:
            return "its source, options or files have changed"
    if is_alike and old.record.get("prepared") != new.record.get("prepared"):
        return "it prepared differently" if kind == "agent" else ""
    # Files and moves are the series', and so the mechanic's only where the agent is built in.
    is_rules_doing = all(
        each.record.get("users_rules") and each.record.get("agent_role") not in (None, "other")
        for each in (old, new)
    )
    if (kind == "mechanic") != is_rules_doing and (kind == "mechanic" or not is_alike):
        return ""
    if old.identity and new.identity:
        # Under other rules, an agent may read other files.
        outputs = old.identity.outputs + new.identity.outputs if is_alike else ["*"]
        if change := file_change(old.identity.files, new.identity.files, outputs):
            return change
    if not is_alike:
        return ""
    if old.seed == new.seed and (game := unlike_game(old, new)) is not None:
        return f"it played game {game} in another way"
    moves: list[list[str]] = [
        [] if each.record.get("unrepeatable") else each.record.get("moves", "").split(" ")
        for each in (old, new)
    ]
    if (game := first_unlike(*moves)) is not None:
        return f"it played game {game} of seed 0 in another way"
    if old.identity and new.identity and not all(map(any, moves)):
        return value_change(old.identity, new.identity)
    return ""


def _told_apart(series: Sequence[Played], mechanics: list[Hashable]) -> list[Hashable]:
    """Equal mechanics that one run gives several labels keep them, as an archive's entries do."""
    in_run: dict[tuple[Hashable, str], set[str]] = defaultdict(set)
    for s, key in zip(series, mechanics, strict=True):
        if not s.sweep:
            in_run[key, s.run].add(s.labels[1])
    kept = {(key, label) for (key, _), each in in_run.items() if len(each) > 1 for label in each}
    pairs = [(key, s.labels[1]) for s, key in zip(series, mechanics, strict=True)]
    return [pair if pair in kept else pair[0] for pair in pairs]


def _keys(series: Sequence[Played], kind: str) -> list[str]:
    """A series of an old format joins the one later identity that shares its own."""
    digests = [each.digests(kind) for each in series]
    for version in (1, 2):
        later = defaultdict(set)
        for each in digests:
            if len(each) > version:
                later[each[version - 1]].add(each[version])
        for each in digests:
            if len(each) == version and len(later[each[-1]]) == 1:
                each += later[each[-1]]
    return [each[-1] for each in digests]


def _variants(
    series: Sequence[Played],
    keys: Sequence[Hashable],
    others: Sequence[Hashable],
    difference: Callable[[Played, Played, bool], str],
) -> list[Hashable]:
    """Splits the series of one key wherever two of them differ. `others` holds the other key.

    A run's series stay together: they join the variant with which they share the most settings,
    of those from which none of them differs.
    """
    of_run: dict[tuple[Hashable, Hashable], dict[Hashable, Played]] = defaultdict(dict)
    for s, key, other in zip(series, keys, others, strict=True):
        of_run[key, (s.run, s.seed)][s.board, other] = s
    known: dict[Hashable, list[dict[Hashable, list[Played]]]] = defaultdict(list)
    numbers = {}
    for (key, run), own in of_run.items():
        variants = known[key]
        fitting = [
            i
            for i, variant in enumerate(variants)
            if not any(
                difference(old, new, setting in variant)
                for setting, new in own.items()
                for old in variant.get(setting) or next(iter(variant.values()))
            )
        ]
        if not fitting:
            fitting.append(len(variants))
            variants.append({})
        number = numbers[key, run] = max(fitting, key=lambda i: len(variants[i].keys() & own))
        for setting, new in own.items():
            variants[number].setdefault(setting, []).append(new)
    return [(key, numbers[key, (s.run, s.seed)]) for s, key in zip(series, keys, strict=True)]


def _names(
    kind: str, things: list[tuple[Any, str, str]], notes: list[str], causes: dict[str, str]
) -> list[str]:
    """From each thing's identity, label and origin: a name that no other identity has."""
    first: dict[Hashable, tuple[str, str]] = {}
    for identity, label, origin in things:
        first.setdefault(identity, (label, origin))
    uses = Counter(label for label, _ in first.values())
    names: dict[Hashable, str] = {}
    for identity, (label, origin) in first.items():
        name = f"{label} ({origin})" if uses[label] > 1 else label
        names[identity] = f"{name} #{len(names) + 1}" if name in names.values() else name
    notes += [
        f"{count} different {kind}s are called {label}. They are kept apart, and not pooled"
        + (f": {causes[label]}." if label in causes else ".")
        for label, count in uses.items()
        if count > 1
    ]
    return [names[identity] for identity, _, _ in things]
