"""Pools stored runs into samples: no game twice, and no two agents under one name."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from mineenv.errors import InputError
from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.plugins.sources import IN_SCRIPT
from mineenv.report.statistics import stats
from mineenv.report.statistics.sample import ABSENT, Block, Failure, Games, Sample, Source, Tally
from mineenv.storage.manifest import digest, prepared_digest
from mineenv.storage.stored import StoredRun

_COLUMNS = ("outcome", "opened", "clicks", "seconds", "approximations", "usage", "detail")


def pool_runs(runs: Sequence[StoredRun]) -> tuple[list[Sample], list[str]]:
    """The samples, and what a reader must know of how they were put together."""
    name_apart(runs)
    sources = [Source(run, place) for run in runs for place in range(len(run.shards))]
    notes = [note for run in runs for note in _notes_on(run)]
    sources = [source for source in sources if source.run.played(source.place)]
    if not sources:
        raise InputError(f"{runs[0].folder} holds no game. Repeat its command to play them.")
    boards = _names("board", [(_board_key(s), s.series.board, _deal(s)) for s in sources], notes)
    keys = _keys([(s.series.mechanic_identity, s.series.mechanic_parts) for s in sources])
    mechanics = [(k, s.series.mechanic, _folder(s)) for k, s in zip(keys, sources, strict=True)]
    variants = zip(_variants(sources, keys), sources, strict=True)
    agents = [(variant, s.series.agent, _folder(s)) for variant, s in variants]
    names = zip(boards, _names("mechanic", mechanics, notes), _names("agent", agents, notes))  # noqa: B905
    samples: dict[tuple[str, str, str], Sample] = {}
    repeats: Counter[str] = Counter()
    for labels, source in zip(names, sources, strict=True):
        series = source.series
        sample = samples.setdefault(labels, Sample(*labels, series.agent_spec, series.safe_cells))
        _add(sample, source, repeats)
    if repeats["games"]:
        notes.append(f"{repeats['games']:,} games are stored more than once, and count once.")
    if repeats["unlike"]:
        notes.append(f"{repeats['unlike']:,} of them ended differently; the first run's count.")
    if len({run.manifest.timeout for run in runs}) > 1:
        notes.append("These runs were played with different timeouts.")
    return list(samples.values()), notes + _notes_on_scripts(samples.values())


def _notes_on(run: StoredRun) -> list[str]:
    notes, played, asked = [], 0, 0
    for place, series in enumerate(run.manifest.series):
        name = "{2} on {0} {1}".format(*series.labels)
        if series.unrepeatable:
            notes.append(series.repeat_warning)
        if series.unsupported_reason:
            notes.append(f"{name} has no score. {series.unsupported_reason}")
        elif series.stopped:
            notes.append(f"{name} was stopped early. {series.stopped}")
        else:
            played, asked = played + min(run.played(place), series.games), asked + series.games
    if played < asked:
        notes.insert(0, f"Run {run.name} is partial: it holds {played:,} of {asked:,} games.")
    return notes


def _board_key(source: Source) -> Hashable:
    return source.series.size, source.run.manifest.first_click, source.run.manifest.layouts


def _deal(source: Source) -> str:
    manifest = source.run.manifest
    layouts = f", layouts {manifest.layouts[:6]}" if manifest.layouts else ""
    return f"first click {manifest.first_click}{layouts}"


def _folder(source: Source) -> str:
    return source.run.name


def _keys(identities: list[tuple[str, dict[str, str] | None]]) -> list[str]:
    """A series with only the first version of identity joins the one later one that shares it."""
    later: dict[str, set[str]] = defaultdict(set)
    for first, parts in identities:
        if parts:
            later[first].add(digest(parts))
    found = [{digest(parts)} if parts else later[first] for first, parts in identities]
    return [
        min(keys) if len(keys) == 1 else first
        for keys, (first, _) in zip(found, identities, strict=True)
    ]


def _notes_on_scripts(samples: Iterable[Sample]) -> list[str]:
    """Code with no file is known only by what could be found in it."""
    names = [
        name
        for sample in samples
        if len(sample.sources) > 1
        for source in sample.sources
        for name, code in [
            (sample.agent, source.series.agent_code),
            (sample.mechanic, source.series.mechanic_code),
        ]
        if any(key.startswith(IN_SCRIPT) for key in code)
    ]
    return [
        f"{name} was defined in a script or notebook. Its runs are pooled since no change was "
        "found in it, but not every change can be."
        for name in dict.fromkeys(names)
    ]


def _variants(sources: list[Source], mechanics: list[str]) -> list[Hashable]:
    """Series are one agent's if label, code and options agree, and what was prepared does too.

    A run's series stay together: they join an earlier run's only if no rules were prepared for
    differently, and they prefer the variant with which they share the most rules.
    """
    keys = _keys([(digest(s.series.agent_identity), s.series.agent_parts) for s in sources])
    agents: list[Hashable] = [(s.series.agent, key) for s, key in zip(sources, keys, strict=True)]
    of_run: dict[tuple[Hashable, StoredRun], dict[Hashable, str]] = defaultdict(dict)
    for source, agent, mechanic in zip(sources, agents, mechanics, strict=True):
        of_run[agent, source.run][_board_key(source), mechanic] = prepared_digest(
            source.series.prepared
        )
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
    return [(agent, numbers[agent, s.run]) for s, agent in zip(sources, agents, strict=True)]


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


def _add(sample: Sample, source: Source, repeats: Counter[str]) -> None:
    run, manifest = source.run, source.run.manifest
    sample.sources.append(source)
    series, tally = source.series, Tally()
    sample.description = sample.description or series.agent_description
    if series.sweep and not sample.sweep:
        sample.sweep, sample.templates = dict(series.sweep), series.templates
        sample.replicate = manifest.replicates if manifest.replicates in series.sweep else None
    # Fixed layouts are the same games under any seed.
    block = sample.room(manifest.layouts or manifest.seed, run.shards[source.place][-1].games.stop)
    for games, table in run.tables(source.place, _COLUMNS):
        outcome, opened = outcome_codes(table["outcome"]), numbers(table["opened"])
        tally = tally.plus(Games(outcome, opened / sample.safe_cells))
        held = Block(*(array[games.start : games.stop] for array in block))
        new = held.outcome == ABSENT
        repeats["games"] += int((~new).sum())
        repeats["unlike"] += int(
            (~new & ((held.outcome != outcome) | (held.opened != opened))).sum()
        )
        held.outcome[new], held.opened[new] = outcome[new], opened[new]
        sample.add_clicks(numbers(table["clicks"])[new])
        sample.seconds = stats.merge(sample.seconds, stats.moments(numbers(table["seconds"])[new]))
        sample.approximate_games += int(np.count_nonzero(numbers(table["approximations"])[new]))
        if table["usage"].null_count < len(table):
            for usage, is_new in zip(table["usage"].to_pylist(), new, strict=True):
                sample.usage.update(json.loads(usage) if usage and is_new else {})
        if sample.failure is None and (failed := np.isin(outcome, FAILURES)).any():
            row = int(failed.argmax())
            detail = table["detail"][row].as_py() or ""
            sample.failure = Failure(source, games[row], OUTCOMES[outcome[row]], detail)
    sample.by_run[run.name] = tally


def name_apart(runs: Sequence[StoredRun]) -> None:
    """Names each run by the shortest end of its path that no other has, such as `mon/run`."""
    paths = [run.folder.resolve().parts for run in runs]
    for run, path in zip(runs, paths, strict=True):
        others, length = set(paths) - {path}, 1
        while any(other[-length:] == path[-length:] for other in others):
            length += 1
        run.name = PurePath(*path[-length:]).as_posix()


def numbers(column: Any) -> np.ndarray:
    """An Arrow column without nulls. Its own `to_numpy` would import pandas."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def outcome_codes(column: Any) -> np.ndarray:
    parts = []
    for chunk in column.chunks:
        codes = np.array([OUTCOMES.index(name) for name in chunk.dictionary.to_pylist()], np.int8)
        parts.append(codes[np.from_dlpack(chunk.indices).astype(np.intp)])
    return np.concatenate(parts)
