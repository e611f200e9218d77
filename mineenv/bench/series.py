"""A series: one agent's numbered games under one set of rules."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from mineenv.agent.registry import ResolvedAgent
from mineenv.game.layout import Layout
from mineenv.game.rules import Rules

_FOR_READERS = ("note", "usage", "log")


@dataclass
class Series:
    rules: Rules
    mechanic_label: str
    entrant: ResolvedAgent
    seed: int
    timeout: float | None = None
    layouts: list[Layout] | None = None  # game i is played on layout i
    prepared: dict[str, Any] | None = None

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.rules.board.name, self.mechanic_label, self.entrant.label

    def __str__(self) -> str:
        return "{2} on {0} {1}".format(*self.labels)


class Task(NamedTuple):
    series: int  # its place in the run's list
    games: range
    practice: bool = False  # on the seeds that no run is scored on
    singly: bool = False  # even if the agent can play batches


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def prepared_digest(prepared: dict[str, Any] | None) -> str:
    return digest({key: v for key, v in (prepared or {}).items() if key not in _FOR_READERS})
