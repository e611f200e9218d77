"""The summary as DataFrames. Each function takes run folders, or games from `mineenv.evaluate`."""

from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mineenv.errors import InputError, match_name
from mineenv.game.codes import OUTCOMES
from mineenv.report.formats import flattened
from mineenv.report.statistics.sample import Block, Sample
from mineenv.report.statistics.summary import Row, Summary

Runs: TypeAlias = str | PathLike[str] | pd.DataFrame
_LABELS = ["board", "mechanic", "agent"]
_GAP = ["value", "low", "high", "games", "paired"]


def summarize(*runs: Runs) -> pd.DataFrame:
    """A row for each board, mechanic and agent. Intervals are in `..._low` and `..._high`."""
    return _frame(_summary(runs).results, _LABELS)


def compare(*runs: Runs, across: str = "agents") -> pd.DataFrame:
    """Head to head for each pair of agents; or, across "mechanics", each agent against itself."""
    by_agent = match_name("comparison", across, ("agents", "mechanics")) == "agents"
    summary = _summary(runs)
    return _frame(summary.head_to_head if by_agent else summary.across_mechanics, _LABELS)


def skill_spread(*runs: Runs) -> pd.DataFrame:
    """A row for each board and mechanic that `random` and another agent played."""
    return _frame(_summary(runs).skill_spread, ["board", "mechanic", "best_agent", *_GAP])


def llm_lift(*runs: Runs) -> pd.DataFrame:
    """A row for each `pafg-llm` that played beside `pafg`."""
    return _frame(_summary(runs).llm_lift, [*_LABELS, *_GAP])


def _frame(rows: list[Row], columns_if_empty: list[str]) -> pd.DataFrame:
    return pd.DataFrame(map(flattened, rows), columns=None if rows else columns_if_empty)


def _summary(runs: tuple[Any, ...]) -> Summary:
    if len(runs) == 1 and isinstance(runs[0], list | tuple):
        runs = tuple(runs[0])
    if runs and all(isinstance(run, str | PathLike) for run in runs):
        return Summary.of_runs(runs)
    if len(runs) == 1 and isinstance(runs[0], pd.DataFrame):
        return Summary(_samples(runs[0]), [])
    raise InputError("Give one or more run folders, or one DataFrame of games.")


def _samples(games: pd.DataFrame) -> list[Sample]:
    """A DataFrame holds no identities, so rows with equal labels count as one series."""
    if missing := {*_LABELS, "game", "outcome", "progress", "clicks"} - set(games):
        raise InputError(f"The games have no column {min(missing)!r}. Use mineenv.load's columns.")
    games = games if "seed" in games else games.assign(seed=0)
    if games.duplicated([*_LABELS, "seed", "game"]).any():
        raise InputError("A game appears twice. To combine runs, give their folders instead.")
    samples = []
    for labels, rows in games.groupby(_LABELS, sort=False, observed=True):
        sample = Sample(*labels, spec=labels[2], safe_cells=1)  # type: ignore[misc]
        for seed, part in rows.groupby("seed"):
            numbers = part["game"].to_numpy()
            block = Block(np.zeros(numbers.max() + 1, np.int8), np.zeros(numbers.max() + 1))
            block.outcome[numbers] = part["outcome"].map(OUTCOMES.index)
            block.opened[numbers] = part["progress"]
            sample.blocks[seed] = block
        sample.add_clicks(rows["clicks"].to_numpy())
        if "approximations" in rows:
            sample.approximate_games = int(np.count_nonzero(rows["approximations"]))
        samples.append(sample)
    return samples
