"""Describes a series as a run stores it."""

import inspect
import os

from mineenv.agent.roles import ignored_by_fixed_solver, role_of
from mineenv.bench.series import Series
from mineenv.game.mechanic.identity import imported_parts
from mineenv.game.mechanic.mechanic import needs_trust
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.plugins.content import content_of, digest_of, option_content
from mineenv.plugins.module_values import plain_values
from mineenv.plugins.sources import code_of, is_built_in, shared_modules, snapshot_of
from mineenv.storage.identity import Identity, Signature
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.old_runs.identities import old_identities
from mineenv.storage.rebuild import mechanic_signature


def identity_before_play(series: Series) -> Identity:
    agent, mechanic = series.agent, series.rules.mechanic
    code = code_of(agent.cls, agent.options, movable=True)
    modules = shared_modules(snapshot_of([agent.cls, agent.options, imported_parts(mechanic)]))
    return Identity(
        agent=Signature(settings=agent.settings(option_content), code=code),
        mechanic=mechanic_signature(mechanic),
        values={
            name: digest_of(content_of(value).encode())  # it may be a secret
            for name, value in plain_values(modules).items()
            if not (isinstance(value, str) and os.path.isabs(value))  # noqa: PTH117
        },
    )


def _description(cls: type) -> str:
    """The class's own introduction or docstring. An inherited one is another agent's."""
    text = vars(cls).get("introduction") or cls.__doc__ or ""
    return " ".join(inspect.cleandoc(text).split("\n\n")[0].split())


def stored_series(series: Series, games: int) -> StoredSeries:
    rules = series.rules
    board, mechanic, agent = series.labels
    return StoredSeries(
        board=board,
        mechanic=mechanic,
        agent=agent,
        rows=rules.rows,
        cols=rules.cols,
        mines=rules.mines,
        games=series.games or games,
        exam=series.exam,
        first_click=series.first_click,
        mechanic_spec=mechanic_spec(rules.mechanic),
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
        identity=identity_before_play(series),
        **old_identities(series.agent, rules.mechanic),
    )
