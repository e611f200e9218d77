"""Describes a series as a run stores it."""

import inspect
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

from mineenv.agent.roles import ignored_by_fixed_solver, role_of
from mineenv.bench.series import Series
from mineenv.game.mechanic.identity import imported_parts
from mineenv.game.mechanic.mechanic import needs_trust
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.plugins.content import content_of, digest_of, is_plain, option_content
from mineenv.plugins.module_values import module_values
from mineenv.plugins.reads import digest_now, is_users_file
from mineenv.plugins.references import References
from mineenv.plugins.sources import code_of, is_built_in, snapshot_of
from mineenv.plugins.specs import deciding_options
from mineenv.storage.folders import files_in
from mineenv.storage.identity import Identity, Signature
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.old_runs.identities import old_identities
from mineenv.storage.rebuild import mechanic_signature


def identity_before_play(series: Series) -> Identity:
    agent = series.agent
    code = code_of(agent.cls, agent.options)
    return Identity(
        agent=Signature(settings=agent.settings(option_content), code=code),
        mechanic=mechanic_signature(series.rules.mechanic),
        values=_values(series) if series.runs_users_code else {},
    )


def _values(series: Series) -> dict[str, str]:
    """What may decide its moves, or may be a log's name or a device."""
    options = deciding_options(series.agent.cls, series.agent.options)
    found = References([series.agent.cls, options, imported_parts(series.rules.mechanic)])
    in_modules = module_values(snapshot_of(found.modules))
    values = {f"{module}.{name}": [v] for module, name, v in in_modules if is_plain(v)}
    digests = {
        f"the value of {name}": digest_of(content_of(held).encode())  # it may be a secret
        for name, held in (values | found.named).items()
        if not any(isinstance(v, CodeType) or _is_place(v) for v in held)
    }
    if not is_built_in(series.agent.cls):  # C code, as in safetensors, opens its files unseen
        for path in (Path(v) for v in options.values() if isinstance(v, str | Path)):
            with suppress(OSError, ValueError):  # most text is no path
                files = (file for file in files_in(path) if is_users_file(str(file)))
                home = path.absolute().parent
                digests |= {f"the file {f.relative_to(home)}": digest_now(f) for f in files}
    return digests


def _is_place(value: Any) -> bool:
    """It may move. A prompt can start with a slash too, as in "/no_think"."""
    is_path = isinstance(value, Path) or (isinstance(value, str) and " " not in value)
    return is_path and Path(value).is_absolute()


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
