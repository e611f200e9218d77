"""A series: one agent's numbered games under one set of rules."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from mineenv.agent.registry import ResolvedAgent
from mineenv.game.layout import Layout
from mineenv.game.mechanic.mechanic import needs_trust
from mineenv.game.rules import Rules
from mineenv.plugins.reads import Reads
from mineenv.plugins.sources import is_built_in
from mineenv.storage.exam_item import ExamItem
from mineenv.support.notices import series_name


@dataclass
class Series:
    rules: Rules
    mechanic_label: str
    agent: ResolvedAgent
    seed: int
    timeout: float | None = None
    layouts: list[Layout] | None = None  # game i is played on layout i
    prepared: dict[str, Any] | None = None
    sweep: dict[str, int | float | str] = field(default_factory=dict)
    templates: tuple[str, str, str] | None = None  # the labels, with each {NAME} unfilled
    first_click: str | None = None  # its mechanic's own, if that is not the run's
    games: int | None = None  # if not the plan's
    exam: ExamItem | None = None
    rule_reads: Reads = field(default_factory=Reads)  # what building its rules read

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.rules.board.name, self.mechanic_label, self.agent.label

    @property
    def runs_users_code(self) -> bool:
        """In this process, where it can be watched."""
        return not is_built_in(self.agent.cls) or needs_trust(self.rules.mechanic)

    def __str__(self) -> str:
        return series_name(self.labels)


class Task(NamedTuple):
    series: int  # its index in the run's list
    games: range
    practice: bool = False  # on the seeds that no run is scored on
    singly: bool = False  # even if the agent can play batches
    # A check reaches no server, and tells no user's `on_end`. "again" repeats stored games, and
    # "fixed" has a new instance play the first games of the fixed seed.
    check: Literal["", "again", "fixed"] = ""
