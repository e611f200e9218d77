"""Pools stored runs into samples: no game twice, and no two agents under one name."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.report.pooling.identity import Played, distinct_labels
from mineenv.report.statistics import stats
from mineenv.report.statistics.sample import ABSENT, Failure, Games, Sample, Tally
from mineenv.storage.games_frame import series_record
from mineenv.storage.identity import UNSTEADY
from mineenv.storage.shard import outcome_codes
from mineenv.storage.stored import Source, StoredRun, name_apart
from mineenv.support.errors import InputError

_COLUMNS = (
    *("outcome", "progress", "opened", "clicks", "seconds"),
    *("approximations", "unlisted", "usage", "detail"),
)


class Loaded(NamedTuple):
    """A series that is already in memory, as in a DataFrame."""

    identity: Played
    numbers: np.ndarray
    games: Games
    clicks: np.ndarray
    approximations: np.ndarray


def pool_runs(given: Sequence[StoredRun | Loaded]) -> tuple[list[Sample], list[str]]:
    """The samples, and what a reader must know of how they were put together."""
    runs = [run for run in given if isinstance(run, StoredRun)]
    name_apart(runs)
    notes = [note for run in runs for note in _notes_on(run)]
    parts: list[Source | Loaded] = []
    for each in given:
        if isinstance(each, Loaded):
            parts.append(each)
        else:
            parts += [Source(each, i) for i in range(len(each.shards)) if each.played(i)]
    if runs and not parts:
        raise InputError(f"{runs[0].folder} holds no game. Repeat its command to play them.")
    known = [part.identity if isinstance(part, Loaded) else _played(part) for part in parts]
    samples: dict[tuple[str, str, str], Sample] = {}
    repeats: Counter[str] = Counter()
    part_of = dict(zip(map(id, known), parts, strict=True))
    names = distinct_labels(known, lambda a, b: _unlike_game(part_of[id(a)], part_of[id(b)]), notes)
    for labels, identity, part in zip(names, known, parts, strict=True):
        cells = 1 if isinstance(part, Loaded) else part.series.safe_cells
        sample = samples.setdefault(labels, Sample(*labels, identity.spec, cells))
        if identity.sweep and not sample.sweep:
            sample.sweep, sample.templates = dict(identity.sweep), identity.templates
            sample.replicate = identity.replicates if identity.replicates in sample.sweep else None
        if isinstance(part, Loaded):
            _add_loaded(sample, part, repeats)
        else:
            _add_stored(sample, part, identity, repeats)
    _share_sweeps(samples, list(zip(names, known, strict=True)))
    if repeats["games"]:
        notes.append(f"{repeats['games']:,} games are stored more than once, and count once.")
    if repeats["unlike"]:
        notes.append(f"{repeats['unlike']:,} of them ended differently; the first run's count.")
    if len({run.manifest.timeout for run in runs}) > 1:
        notes.append("These runs were played with different timeouts.")
    return list(samples.values()), notes


def _share_sweeps(
    samples: dict[tuple[str, str, str], Sample], series: list[tuple[tuple[str, str, str], Played]]
) -> None:
    """What one run swept has its values in every run's rows, so that none drops out of a curve."""
    places: dict[tuple[int, str], tuple[str, dict[str, Any]]] = {}
    for labels, identity in series:
        for i, template in enumerate(identity.templates or ()):
            values = {k: v for k, v in identity.sweep.items() if f"{{{k}}}" in template}
            if values and identity.replicates not in values:
                places.setdefault((i, labels[i]), (template, values))
    for labels, sample in samples.items():
        for i, label in enumerate(labels):
            template, values = places.get((i, label), (label, {}))
            own = list(sample.templates or labels)
            is_swept = any(f"{{{name}}}" in own[i] for name in sample.sweep)
            if values and not is_swept and sample.sweep | values == values | sample.sweep:
                own[i] = template
                sample.sweep, sample.templates = sample.sweep | values, (own[0], own[1], own[2])


def _notes_on(run: StoredRun) -> list[str]:
    notes, played, asked = [], 0, 0
    for place, series in enumerate(run.manifest.series):
        if series.unrepeatable:
            notes.append(series.repeat_warning)
        if series.unsupported_reason:
            if not series.exam:  # there it scores 0, and the exam says so
                notes.append(f"{series.name} has no score. {series.unsupported_reason}")
        elif series.rule_error:
            notes.append(
                f"Mechanic {series.mechanic} was stopped on {series.board}, and any results cover "
                f"only the games that finished before its rule failed. {series.rule_error}"
            )
        elif series.stopped:
            notes.append(f"{series.name} was stopped early. {series.stopped}")
        else:
            played, asked = played + min(run.played(place), series.games), asked + series.games
    if played < asked:
        notes.insert(0, f"Run {run.name} is partial: it holds {played:,} of {asked:,} games.")
    return list(dict.fromkeys(notes))


def _played(source: Source) -> Played:
    series, manifest = source.series, source.run.manifest
    first_click, record = series.first_click or manifest.first_click, series_record(source)
    return Played.of(
        series.labels, series.size, first_click, manifest.seed, source.run.name, record
    )


def _unlike_game(one: Source | Loaded, other: Source | Loaded) -> int | None:
    """The first game that both hold, and that went two ways. A DataFrame has no moves."""
    with_moves = isinstance(one, Source) and isinstance(other, Source)
    last = min(
        int(each.numbers.max()) + 1 if isinstance(each, Loaded) else each.run.played(each.place)
        for each in (one, other)
    )
    ours, theirs = _traces(one, last, with_moves), _traces(other, last, with_moves)
    unlike = np.flatnonzero((ours != theirs) & (ours != 0) & (theirs != 0))
    return int(unlike[0]) if len(unlike) else None


def _traces(part: Source | Loaded, last: int, with_moves: bool) -> np.ndarray:
    """A hash of each game before `last`, or 0 if it is missing or may depend on the machine."""
    traces = np.zeros(last, np.uint32)

    def put(at: np.ndarray, games: Games, clicks: np.ndarray, moves: Any = 0) -> None:
        trace = (np.rint(games.progress * 1e5).astype(np.int64) * 65_599 + clicks) * 31 + moves
        kept = (at < last) & ~np.isin(games.outcome, [OUTCOMES.index(name) for name in UNSTEADY])
        traces[at[kept]] = ((trace * 31 + games.outcome) % (2**32 - 5) + 1)[kept]

    if isinstance(part, Loaded):
        put(part.numbers, part.games, part.clicks)
        return traces
    for shard in part.run.shards[part.place]:
        if shard.games.start < last:
            table = part.run.read(shard, ["outcome", "progress", "clicks", "moves"])
            games = Games(outcome_codes(table["outcome"]), numbers(table["progress"]))
            clicks, moves = numbers(table["clicks"]), 0
            if with_moves and clicks.any():
                moves = _move_hashes(np.from_dlpack(table["moves"].combine_chunks().values), clicks)
            put(np.arange(shard.games.start, shard.games.stop), games, clicks, moves)
    return traces


def _move_hashes(moves: np.ndarray, clicks: np.ndarray) -> Any:
    """For each game of these moves, which lie end to end."""
    ends = np.cumsum(clicks)
    turns = np.arange(1, len(moves) + 1) - np.repeat(ends - clicks, clicks)
    sums = np.concatenate([[0], np.cumsum((moves + 1) * (turns**2 * 40_503 % 1_000_003))])
    return sums[ends] - sums[ends - clicks]


def _add_stored(sample: Sample, source: Source, identity: Played, repeats: Counter[str]) -> None:
    run, cells, tally = source.run, source.series.safe_cells, Tally()
    sample.sources.append(source)
    sample.ends_early = source.series.ends_early
    sample.description = sample.description or source.series.agent_description
    sample.room(identity.block, run.shards[source.place][-1].games.stop)
    for games, table in run.tables(source.place, _COLUMNS):
        outcome = outcome_codes(table["outcome"])
        played = Games(outcome, numbers(table["progress"]))
        if sample.safe_cells != 1 and (played.progress != numbers(table["opened"]) / cells).any():
            sample.hold_progress()  # a rule has changed the number of safe cells
        tally = tally.plus(played)
        new = _place(sample, identity, np.arange(games.start, games.stop), played, repeats)
        sample.add_clicks(numbers(table["clicks"])[new])
        sample.seconds = stats.merge(sample.seconds, stats.moments(numbers(table["seconds"])[new]))
        sample.approximate_games += int(np.count_nonzero(numbers(table["approximations"])[new]))
        if "unlisted" in table.column_names:
            sample.unlisted += int(numbers(table["unlisted"])[new].sum())
        if table["usage"].null_count < len(table):
            for usage, is_new in zip(table["usage"].to_pylist(), new, strict=True):
                sample.usage.update(json.loads(usage) if usage and is_new else {})
        if sample.failure is None and (failed := np.isin(outcome, FAILURES)).any():
            row = int(failed.argmax())
            detail = table["detail"][row].as_py() or ""
            sample.failure = Failure(source, games[row], OUTCOMES[outcome[row]], detail)
    sample.by_run[identity.run] = tally


def _add_loaded(sample: Sample, part: Loaded, repeats: Counter[str]) -> None:
    identity = part.identity
    sample.hold_progress()
    sample.ends_early |= bool(identity.record.get("ends_early"))
    sample.room(identity.block, int(part.numbers.max()) + 1)
    new = _place(sample, identity, part.numbers, part.games, repeats)
    sample.add_clicks(part.clicks[new])
    sample.approximate_games += int(np.count_nonzero(part.approximations[new]))
    sample.by_run[identity.run] = sample.by_run.get(identity.run, Tally()).plus(part.games)


def _place(
    sample: Sample, identity: Played, at: np.ndarray, games: Games, repeats: Counter[str]
) -> np.ndarray:
    """Puts games in their block, by number, and returns which of them it did not hold yet."""
    outcome, opened = sample.blocks[identity.block]
    new = outcome[at] == ABSENT
    drift = np.abs(opened[at] / sample.safe_cells - games.progress)
    repeats["games"] += int((~new).sum())
    repeats["unlike"] += int((~new & ((outcome[at] != games.outcome) | (drift > 1e-9))).sum())
    cells = games.progress[new] * sample.safe_cells
    outcome[at[new]] = games.outcome[new]
    opened[at[new]] = cells if sample.safe_cells == 1 else np.rint(cells)
    return new


def numbers(column: Any) -> np.ndarray:
    """An Arrow column without nulls. Its own `to_numpy` would import pandas."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])
