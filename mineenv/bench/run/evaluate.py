"""`mineenv.evaluate`: a run, from Python."""

import tempfile
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mineenv.agent.roles import agent_for
from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment
from mineenv.bench.run.runner import ExecutionOptions, Runner
from mineenv.storage.games_frame import games_frame
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.stored import StoredRun
from mineenv.support.files import user_path
from mineenv.support.notices import tell

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    agents: Any = None,
    mechanics: Any = None,
    boards: Any = None,
    *,
    games: int | None = None,
    seed: int = 0,
    first_click: str | None = None,
    precision: float | None = None,
    timeout: float | None = None,
    layouts: str | PathLike[str] | None = None,
    sweep: Mapping[str, Any] | None = None,
    replicates: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    details: bool = False,
    progress: bool = True,
) -> "pd.DataFrame":
    """Plays agents × mechanics × boards, and returns a DataFrame with a row for each game.

    The arguments and their defaults are those of `mineenv run`. An agent is a spec, a class, or
    `{"spec": ..., "options": {...}, "label": ...}`. Nothing is kept on disk without `out`. With
    `jobs=1` and no timeout, games are played in this process, where a debugger can follow them.
    `sweep={"n": [20, 40]}` fills each `{n}` in the agents, mechanics and boards.
    """
    experiment = Experiment(
        agents=entries("agent", agents),
        mechanics=entries("mechanic", mechanics),
        boards=entries("board", boards),
        first_click=first_click,
        games=games,
        precision=precision,
        seed=seed,
        timeout=timeout,
        layouts=None if layouts is None else Path(layouts),
        sweep=sweep,
        replicates=replicates,
    )
    runner = Runner(experiment, ExecutionOptions(jobs, scheduler, progress, inline=True))
    with ExitStack() as stack:
        if out is None:
            out = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mineenv-"))) / "run"
        for problem in runner.run(user_path(out), command="mineenv.evaluate(...)"):
            warnings.warn(problem, stacklevel=2)
        run = StoredRun(out)
        if progress:
            _tell_of_ignored_rules(run.manifest.series)
        return games_frame([run], details)


def _tell_of_ignored_rules(series: list[StoredSeries]) -> None:
    """A DataFrame of games cannot carry the warning that tables and reports give."""
    ignored = {(each.mechanic, each.agent_role): each.unread_by_pafg for each in series}
    if mechanics := [
        mechanic
        for (mechanic, role), parts in ignored.items()
        if parts and role == "fixed" and (mechanic, "general") not in ignored
    ]:
        tell(
            f"{agent_for('fixed')} ignores part of the rules on {', '.join(mechanics)}, so skill "
            f"spread may be far too low there, and lift too high. Play {agent_for('general')} too."
        )
