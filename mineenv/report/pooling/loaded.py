"""Reads a DataFrame of games into series that pool like stored ones."""

import json
from typing import Any

import pandas as pd

from mineenv.agent.roles import role_of
from mineenv.game.codes import OUTCOMES
from mineenv.report.pooling.identity import Played
from mineenv.report.pooling.pooling import Loaded
from mineenv.report.statistics.sample import Games
from mineenv.storage.manifest import KINDS
from mineenv.support.errors import InputError

_LABELS = list(KINDS)
_IDENTITY = ["series", "rows", "cols", "mines"]
_DEFAULTS = {"seed": 0, "first_click": "", "run": "", "approximations": 0}


def has_identities(games: pd.DataFrame) -> bool:
    if not all(column in games for column in _IDENTITY):
        return False
    return bool(games[_IDENTITY].notna().to_numpy().all() and (games["series"] != "").all())


def series_of(games: pd.DataFrame, by_identity: bool) -> list[Loaded]:
    """Without identities, rows with equal labels count as one series."""
    games = games.assign(**{name: v for name, v in _DEFAULTS.items() if name not in games})
    games = _checked(games.assign(run=games["run"].astype(object).fillna("").astype(str)))
    keys = [*_LABELS, "seed", "first_click", "run", *(_IDENTITY if by_identity else [])]
    return [
        Loaded(
            _played(dict(zip(keys, values, strict=True))),
            rows["game"].to_numpy(),
            Games(
                rows["outcome"].map(OUTCOMES.index).to_numpy("int8"), rows["progress"].to_numpy()
            ),
            rows["clicks"].to_numpy(),
            rows["approximations"].to_numpy(),
        )
        for values, rows in games.groupby(keys, sort=False, observed=True)
    ]


def _played(facts: dict[str, Any]) -> Played:
    """A label that was changed in the DataFrame is taken at its word."""
    board, mechanic, agent = labels = tuple(facts[name] for name in _LABELS)
    try:
        record = json.loads(facts.get("series", "{}"))
        kept = [a == b for a, b in zip(labels, record.get("labels", [None] * 3), strict=True)]
        size = "{}x{}/{}".format(*(int(facts[key]) for key in _IDENTITY[1:])) if kept[0] else board
        dropped = [] if all(kept) else ["moves", "users_rules"]
        if not kept[1]:
            dropped.append("mechanic")
        if not kept[2]:
            dropped += ["agent", "prepared", "replicates"]
            record.get("identity", {}).update(files={}, values={}, at_start=None)
            if role_of(agent) in ("fixed", "adapted"):  # the name says which end of lift it is
                dropped.append("agent_spec")
        record = {key: value for key, value in record.items() if key not in dropped}
        first_click = str(facts["first_click"])
        return Played.of(
            (board, mechanic, agent), size, first_click, facts["seed"], facts["run"], record
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"A game's series is {facts['series']!r:.60}. Use mineenv.load's values, "
            "or drop that column."
        ) from None


def _checked(games: pd.DataFrame) -> pd.DataFrame:
    """Every row must count, once."""
    needed = [*_LABELS, "seed", "game", "outcome", "progress", "clicks"]
    if missing := set(needed) - set(games):
        raise InputError(f"The games have no column {min(missing)!r}. Use mineenv.load's columns.")
    for column in [*needed, "first_click"]:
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
    if games.duplicated([*_LABELS, "seed", "game", "first_click", "run"]).any():
        raise InputError("A game appears twice. Give each run's DataFrame or folder separately.")
    return games


def _is_count(values: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce")
    return (numbers >= 0) & (numbers % 1 == 0)
