"""Stored games as a DataFrame, with enough of each series' identity to be pooled again."""

import json
import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any

from mineenv.storage.manifest import StoredSeries, digest, prepared_digest
from mineenv.storage.stored import StoredRun, name_apart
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
        for i, series in enumerate(run.manifest.series):
            if own := [table for _, table in run.tables(i, columns)]:
                tables += own
                facts.append(_facts(run, series))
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


def _facts(run: StoredRun, series: StoredSeries) -> dict[str, Any]:
    manifest = run.manifest
    record = {
        "labels": series.labels,
        "agent_spec": series.agent_spec,
        # Each identity has two versions, and a run of format 1 holds only the first.
        "agent": [digest(series.agent_identity), series.agent_parts and digest(series.agent_parts)],
        "mechanic": [
            digest(series.mechanic_identity),
            series.mechanic_parts and digest(series.mechanic_parts),
        ],
        "prepared": prepared_digest(series.prepared),
        "layouts": manifest.layouts,
        "sweep": series.sweep,
        "templates": series.templates,
        "replicates": manifest.replicates,
    }
    return {
        "seed": manifest.seed,
        "first_click": series.first_click or manifest.first_click,
        "rows": series.rows,
        "cols": series.cols,
        "mines": series.mines,
        "run": run.name,
        "series": json.dumps({k: v for k, v in record.items() if v}, separators=(",", ":")),
        **{f"sweep_{key}" if key in _TAKEN else key: v for key, v in series.sweep.items()},
    }
