"""Which series are of one board, mechanic and agent, and a name for each that no other has."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from mineenv.storage.manifest import digest, prepared_digest
from mineenv.storage.stored import Source

Digests = tuple[str, str | None]  # by the first version of identity, and by the later if known


class Identity(NamedTuple):
    """What pooling needs to know of a series, from a run folder or a DataFrame."""

    labels: tuple[str, str, str]
    spec: str
    size: str
    first_click: str
    layouts: str | None
    seed: Hashable
    mechanic: Digests
    agent: Digests
    prepared: str
    run: str
    sweep: dict[str, int | float | str]
    templates: tuple[str, str, str] | None
    replicates: str | None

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


def identity_of(source: Source) -> Identity:
    series, manifest = source.series, source.run.manifest
    return Identity(
        series.labels,
        series.agent_spec,
        series.size,
        series.first_click or manifest.first_click,
        manifest.layouts,
        manifest.seed,
        (digest(series.mechanic_identity), _later(series.mechanic_parts)),
        (digest(series.agent_identity), _later(series.agent_parts)),
        prepared_digest(series.prepared),
        source.run.name,
        series.sweep,
        series.templates,
        manifest.replicates,
    )


def distinct_labels(series: Sequence[Identity], notes: list[str]) -> list[tuple[str, str, str]]:
    """The board, mechanic and agent of each series. Those with all three equal may be pooled."""
    boards = _names("board", [(s.board, s.labels[0], s.deal) for s in series], notes)
    keys = _keys([s.mechanic for s in series])
    told_apart = _told_apart(series, keys)
    mechanics = [(key, s.labels[1], s.run) for key, s in zip(told_apart, series, strict=True)]
    agents = [(v, s.labels[2], s.run) for v, s in zip(_variants(series, keys), series, strict=True)]
    names = _names("mechanic", mechanics, notes), _names("agent", agents, notes)
    return list(zip(boards, *names, strict=True))


def _told_apart(series: Sequence[Identity], mechanics: list[str]) -> list[Hashable]:
    """Equal mechanics that one run gives several labels keep them, as an archive's entries do."""
    in_run: dict[tuple[str, str], set[str]] = defaultdict(set)
    for s, key in zip(series, mechanics, strict=True):
        if not s.sweep:
            in_run[key, s.run].add(s.labels[1])
    kept = {(key, label) for (key, _), each in in_run.items() if len(each) > 1 for label in each}
    pairs = [(key, s.labels[1]) for s, key in zip(series, mechanics, strict=True)]
    return [pair if pair in kept else pair[0] for pair in pairs]


def _later(parts: dict[str, str] | None) -> str | None:
    return digest(parts) if parts else None


def _keys(identities: list[Digests]) -> list[str]:
    """A series with only the first version of identity joins the one later one that shares it."""
    known: dict[str, set[str]] = defaultdict(set)
    for first, later in identities:
        if later:
            known[first].add(later)
    found = [{later} if later else known[first] for first, later in identities]
    return [
        min(keys) if len(keys) == 1 else first
        for keys, (first, _) in zip(found, identities, strict=True)
    ]


def _variants(series: Sequence[Identity], mechanics: list[str]) -> list[Hashable]:
    """Series are one agent's if label, code and options agree, and what was prepared does too.

    A run's series stay together: they join an earlier run's only if no rules were prepared for
    differently, and they prefer the variant with which they share the most rules.
    """
    keys = _keys([s.agent for s in series])
    agents: list[Hashable] = [(s.labels[2], key) for s, key in zip(series, keys, strict=True)]
    of_run: dict[tuple[Hashable, Hashable], dict[Hashable, str]] = defaultdict(dict)
    for s, agent, mechanic in zip(series, agents, mechanics, strict=True):
        of_run[agent, (s.run, s.seed)][s.board, mechanic] = s.prepared
    known: dict[Hashable, list[dict[Hashable, str]]] = defaultdict(list)
    numbers = {}
    for (agent, run), prepared in of_run.items():
        variants = known[agent]
        fitting = [i for i, each in enumerate(variants) if each | prepared == prepared | each]
        if not fitting:
            fitting.append(len(variants))
            variants.append({})
        numbers[agent, run] = max(fitting, key=lambda i: len(variants[i].keys() & prepared.keys()))
        variants[numbers[agent, run]] |= prepared
    return [(a, numbers[a, (s.run, s.seed)]) for s, a in zip(series, agents, strict=True)]


def _names(kind: str, things: list[tuple[Any, str, str]], notes: list[str]) -> list[str]:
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
        f"{count} different {kind}s are called {label}. They are kept apart, and not pooled."
        for label, count in uses.items()
        if count > 1
    ]
    return [names[identity] for identity, _, _ in things]
