"""A series: one agent's numbered games under one set of rules."""

import inspect
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from mineenv.agent.registry import ResolvedAgent
from mineenv.agent.roles import ignored_by_fixed_solver, role_of
from mineenv.game.layout import Layout
from mineenv.game.mechanic.identity import identity_of
from mineenv.game.mechanic.mechanic import needs_trust, user_parts
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.game.rules import Rules
from mineenv.plugins.sources import code_of, is_built_in
from mineenv.support.notices import series_name

if TYPE_CHECKING:
    from mineenv.storage.manifest import StoredSeries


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

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.rules.board.name, self.mechanic_label, self.agent.label

    def __str__(self) -> str:
        return series_name(self.labels)


class Task(NamedTuple):
    series: int  # its index in the run's list
    games: range
    practice: bool = False  # on the seeds that no run is scored on
    singly: bool = False  # even if the agent can play batches
    again: bool = False  # only to compare with the stored games, so `on_end` is not told


def _description(cls: type) -> str:
    """The class's own introduction or docstring. An inherited one is another agent's."""
    text = vars(cls).get("introduction") or cls.__doc__ or ""
    return " ".join(inspect.cleandoc(text).split("\n\n")[0].split())


def stored_series(series: Series, games: int) -> "StoredSeries":
    from mineenv.storage.manifest import StoredSeries  # spares each worker importing pydantic
    from mineenv.storage.old_runs import first_identity_of

    rules = series.rules
    board, mechanic, agent = series.labels
    return StoredSeries(
        board=board,
        mechanic=mechanic,
        agent=agent,
        rows=rules.rows,
        cols=rules.cols,
        mines=rules.mines,
        games=games,
        first_click=series.first_click,
        mechanic_spec=mechanic_spec(rules.mechanic),
        mechanic_identity=first_identity_of(rules.mechanic),
        mechanic_parts=identity_of(rules.mechanic),
        mechanic_description=rules.mechanic.describe(),
        users_rules=needs_trust(rules.mechanic),
        ends_early=not rules.mechanic.traits.ends_when_clear,
        unread_by_pafg=ignored_by_fixed_solver(rules),
        agent_spec=series.agent.spec,
        agent_description=_description(series.agent.cls),
        agent_role=role_of(series.agent.target) or "other" if is_built_in(series.agent.cls) else "",
        agent_ignores=series.agent.cls.ignores(rules),
        sweep=series.sweep,
        templates=series.templates,
        agent_identity=series.agent.first_identity(),
        agent_parts=series.agent.identity(),
        agent_code=code_of(series.agent.cls, series.agent.options),
        mechanic_code={
            k: v
            for p in user_parts(rules.mechanic)
            for k, v in code_of(type(p), options_of(p)).items()
        },
    )
