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
    games = _checked(games if "seed" in games else games.assign(seed=0))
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


def _checked(games: pd.DataFrame) -> pd.DataFrame:
    """Every row must count, once. A board played under several first clicks is several boards."""
    needed = [*_LABELS, "seed", "game", "outcome", "progress", "clicks"]
    if missing := set(needed) - set(games):
        raise InputError(f"The games have no column {min(missing)!r}. Use mineenv.load's columns.")
    for column in [*needed, *{"first_click"}.intersection(games)]:
        if gaps := int(games[column].isna().sum()):
            raise InputError(
                f"{gaps:,} of {len(games):,} games have no {column}. Fill it in; if they came from "
                "a CSV file, read it with keep_default_na=False."
            )
    for column, is_sound in (
        ("outcome", lambda values: values.isin(OUTCOMES[1:])),
        ("progress", lambda values: pd.to_numeric(values, errors="coerce").between(0, 1)),
        ("game", _is_count),
        ("clicks", _is_count),
    ):
        if len(odd := games[column][~is_sound(games[column])]):
            raise InputError(f"A game's {column} is {odd.iloc[0]!r}. Use mineenv.load's values.")
    games = games.astype(
        {"progress": float, "game": int, "clicks": int} | dict.fromkeys(_LABELS, str)
    )
    if "first_click" in games:
        is_mixed = games.groupby("board")["first_click"].transform("nunique") > 1
        apart = games["board"] + " (first click " + games["first_click"].astype(str) + ")"
        games = games.assign(board=apart.where(is_mixed, games["board"]))
    if games.duplicated([*_LABELS, "seed", "game"]).any():
        raise InputError("A game appears twice. To combine runs, give their folders instead.")
    return games


def _is_count(values: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce")
    return (numbers >= 0) & (numbers % 1 == 0)
