"""What an agent reports about a game. Its outcome is settled, so reading this never raises."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from mineenv.agent.base import Agent
from mineenv.agent.usage import UsageMeter
from mineenv.support.errors import one_line

_MOST_APPROXIMATIONS = 2**31 - 1


class GameReport(NamedTuple):
    """The texts are JSON."""

    approximations: int = 0
    transcript: str | None = None
    usage: str | None = None


def game_report(
    agent: Agent, usage: UsageMeter, moves: int, warn: Callable[[str], None]
) -> GameReport:
    return GameReport(
        read_field(agent, "approximations", _total, warn) or 0,
        read_field(agent, "transcript", _json, warn),
        usage.own(moves, warn),
    )


def read_field(
    agent: Agent, name: str, convert: Callable[[Any], Any], warn: Callable[[str], None]
) -> Any:
    """None if the agent has not set it, or if it cannot be stored."""
    try:
        value = getattr(agent, name)
        return None if value is None else convert(value)
    except Exception as error:
        warn(f"its {name} cannot be stored, which changes no outcome: {one_line(error)}.")
        return None


def _json(value: Any) -> str:
    return json.dumps(_plain(value))


def _total(counts: Any) -> int:
    total = counts if type(counts) is int else int(np.sum(counts))  # NumPy is slow on a plain int
    if not 0 <= total <= _MOST_APPROXIMATIONS:
        raise ValueError(f"a count is from 0 to {_MOST_APPROXIMATIONS:,}")
    return total


def _plain(value: Any) -> Any:
    """The nearest thing that JSON can hold."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {_key(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def _key(key: Any) -> Any:
    plain = _plain(key)
    return json.dumps(plain) if isinstance(plain, list | dict) else plain
