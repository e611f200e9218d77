"""The summary as DataFrames. Each function takes any mix of run folders and frames of games."""

from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from mineenv.report.formats.plain import flattened
from mineenv.report.pooling.loaded import has_identities, series_of
from mineenv.report.pooling.pooling import Loaded, pool_runs
from mineenv.report.summary import Row, Summary
from mineenv.storage.manifest import KINDS
from mineenv.storage.stored import StoredRun, name_apart
from mineenv.support.errors import InputError, match_name

Runs: TypeAlias = str | PathLike[str] | pd.DataFrame
_LABELS = list(KINDS)
_TABLES = {"series": "results", "agent": "overall", "run": "by_run", "replicate": "by_replicate"}
_SPREADS = {
    "progress": "skill_spread",
    "win_rate": "every_win_spread",
    "reasoning": "reasoning_spread",
}
_GAP = ["value", "low", "high", "games", "paired"]


def summarize(*runs: Runs, by: str = "series") -> pd.DataFrame:
    """A row for each board, mechanic and agent. Intervals are in `..._low` and `..._high`.

    By "agent", one row for each over all boards and mechanics. By "run" or "replicate", the parts
    of each row that pools several.
    """
    table = _TABLES[match_name("grouping", by, tuple(_TABLES))]
    return _frame(getattr(_summary(runs), table), ["agent"] if table == "overall" else _LABELS)


def compare(*runs: Runs, across: str = "agents") -> pd.DataFrame:
    """Head to head for each pair of agents; or, across "mechanics", each agent against itself."""
    by_agent = match_name("comparison", across, ("agents", "mechanics")) == "agents"
    summary = _summary(runs)
    return _frame(summary.head_to_head if by_agent else summary.across_mechanics, _LABELS)


def skill_spread(
    *runs: Runs,
    across: str = "agents",
    best: str | None = None,
    baseline: str | None = None,
    measure: str = "progress",
) -> pd.DataFrame:
    """A row for each board and mechanic that `baseline` and another agent played.

    Across "mechanics", each spread less the first mechanic's, split into `from_best` and
    `from_random`. `best` names the agent to use in place of the one that got furthest.
    With `measure="win_rate"`, it gives win spread, and with "reasoning", reasoning spread.
    """
    by_agent = match_name("comparison", across, ("agents", "mechanics")) == "agents"
    measure = match_name("measure", measure, tuple(_SPREADS))
    if measure != "progress" and not by_agent:
        raise InputError("Only skill spreads are compared across mechanics. Leave out `across`.")
    summary = _summary(runs, best, baseline)
    if by_agent:
        found = getattr(summary, _SPREADS[measure])
        return _frame(found, ["board", "mechanic", "best_agent", *_GAP])
    columns = ["board", "mechanic", "baseline", *_GAP, "from_best", "from_random"]
    return _frame(summary.spread_differences, columns)


def llm_lift(*runs: Runs) -> pd.DataFrame:
    """A row for each `pafg-llm` that played beside `pafg`."""
    return _frame(_summary(runs).llm_lift, [*_LABELS, *_GAP])


def _frame(rows: list[Row], columns_if_empty: list[str]) -> pd.DataFrame:
    return pd.DataFrame(map(flattened, rows), columns=None if rows else columns_if_empty)


def _summary(
    runs: tuple[Any, ...], best: str | None = None, baseline: str | None = None
) -> Summary:
    if len(runs) == 1 and isinstance(runs[0], list | tuple):
        runs = tuple(runs[0])
    if not runs or not all(isinstance(run, str | PathLike | pd.DataFrame) for run in runs):
        raise InputError("Give one or more run folders or DataFrames of games.")
    given = [run if isinstance(run, pd.DataFrame) else StoredRun(run) for run in runs]
    stored = [run for run in given if isinstance(run, StoredRun)]
    by_identity = all(has_identities(run) for run in given if isinstance(run, pd.DataFrame))
    if stored and not by_identity:
        raise InputError(
            "To mix with run folders, every game needs its series, rows, cols and mines. "
            "Keep those columns of mineenv.load, or load the folders too."
        )
    name_apart(stored)
    parts: list[StoredRun | Loaded] = []
    taken = {run.name for run in stored}
    for place, run in enumerate(given, 1):
        if isinstance(run, StoredRun):
            parts.append(run)
            continue
        own = series_of(run, by_identity)
        parts += [_renamed(s, place) if s.identity.run in taken else s for s in own]
        taken |= {series.identity.run for series in own}
    return Summary(*pool_runs(parts), stored, best, baseline)


def _renamed(series: Loaded, place: int) -> Loaded:
    """Every DataFrame from `evaluate` without a folder names its run alike."""
    run = f"{series.identity.run} #{place}".strip()
    return series._replace(identity=series.identity._replace(run=run))
