"""Stored games as a DataFrame, with enough of each series' identity to be pooled again."""

import json
import warnings
from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from mineenv.storage.manifest import digest, prepared_digest
from mineenv.storage.stored import Source, StoredRun, name_apart
from mineenv.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("board", "mechanic", "agent", "game", "outcome", "progress", "clicks", "approximations")
DETAILS = ("seconds", "moves", "transcript", "usage")
_OF_SERIES = ("seed", "first_click", "rows", "cols", "mines", "run", "series")
_TAKEN = {*COLUMNS, "detail", *DETAILS, *_OF_SERIES}


def load(
    run: str | PathLike[str], *more: str | PathLike[str], details: bool = False
) -> "pd.DataFrame":
    """Stored runs as a DataFrame with a row for each game. A partial run gives a warning.

    `details` adds each game's `seconds`, `moves`, `transcript` and `usage`.
    """
    folders = [*(run if isinstance(run, list | tuple) else [run]), *more]
    if not folders or not all(isinstance(folder, str | PathLike) for folder in folders):
        raise InputError("Give one or more run folders to load.")
    runs = list({each.folder.resolve(): each for each in map(StoredRun, folders)}.values())
    for stored in runs:
        played = sum(map(stored.played, range(len(stored.shards))))
        if played < (asked := sum(series.games for series in stored.manifest.series)):
            message = f"{stored.folder} is partial: it holds {played:,} of {asked:,} games."
            warnings.warn(message, stacklevel=2)
    return games_frame(runs, details)


def games_frame(runs: list[StoredRun], details: bool) -> "pd.DataFrame":
    import pandas as pd
    import pyarrow as pa

    columns = [*COLUMNS, "detail", *(DETAILS if details else ())]
    tables, facts, counts = [], [], []
    name_apart(runs)
    for run in runs:
        for i in range(len(run.shards)):
            if own := [table for _, table in run.tables(i, columns)]:
                tables += own
                facts.append(_facts(Source(run, i)))
                counts.append(sum(map(len, own)))
    if not tables:
        return pd.DataFrame(columns=[*columns, *_OF_SERIES])
    whole = pa.concat_tables(tables)
    for name in ("board", "mechanic", "agent", "outcome"):  # as text, which compares and groups
        whole = whole.set_column(columns.index(name), name, whole[name].cast(pa.string()))
    # As a category, the long text of `series` is held once and not once for each game.
    shared = pd.DataFrame(facts).astype({"series": "category"})
    shared = shared.loc[shared.index.repeat(counts)].reset_index(drop=True)
    return pd.concat([whole.to_pandas(), shared], axis=1)


def series_record(source: Source) -> dict[str, Any]:
    """All that pooling needs to know of a series, as JSON can hold it."""
    series, manifest = source.series, source.run.manifest
    identity = None
    if series.identity is not None:
        files = series.identity.files.items()
        identity = series.identity.model_dump(exclude={"moves", "files"}, exclude_defaults=True)
        identity["files"] = {f"{content}/{PurePath(path).name}": content for path, content in files}
        identity["python"] = series.identity.python
    record = {
        "labels": series.labels,
        "agent_spec": series.agent_spec,
        "agent_role": series.agent_role,
        "identity": identity,
        # The identities of formats 1 and 2.
        "agent": [digest(series.agent_identity), series.agent_parts and digest(series.agent_parts)],
        "mechanic": [
            digest(series.mechanic_identity),
            series.mechanic_parts and digest(series.mechanic_parts),
        ],
        "ends_early": series.ends_early,
        "users_rules": series.users_rules,
        "unrepeatable": series.unrepeatable,
        "prepared": prepared_digest(series.prepared),
        "layouts": manifest.layouts,
        "sweep": series.sweep,
        "templates": series.templates,
        "replicates": manifest.replicates,
    }
    if series.users_rules or series.agent_role in ("", "other"):
        record["moves"] = " ".join(source.fixed_moves())
    return {key: value for key, value in record.items() if value}


def _facts(source: Source) -> dict[str, Any]:
    run, series, manifest = source.run, source.series, source.run.manifest
    return {
        "seed": manifest.seed,
        "first_click": series.first_click or manifest.first_click,
        "rows": series.rows,
        "cols": series.cols,
        "mines": series.mines,
        "run": run.name,
        "series": json.dumps(series_record(source), separators=(",", ":")),
        **{f"sweep_{key}" if key in _TAKEN else key: v for key, v in series.sweep.items()},
    }
