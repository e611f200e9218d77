"""`mineenv.practice`: games on seeds that no run is ever scored on."""

from typing import TYPE_CHECKING

from mineenv.agent.base import Agent
from mineenv.agent.registry import ResolvedAgent
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.task_runner import TaskRunner
from mineenv.errors import RuleError, whole_number
from mineenv.game.rules import Rules
from mineenv.notices import tell
from mineenv.storage.shard import read_table

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("game", "outcome", "progress", "clicks", "detail")


def practice(agent: Agent, rules: Rules, games: int) -> "pd.DataFrame":
    """Plays an agent that is already built, in this process. For tuning inside `prepare`.

    Every call deals the same games. The rows have `game`, `outcome`, `progress`, `clicks` and
    `detail`.
    """
    import pandas as pd

    name = type(agent).__name__
    series = Series(rules, rules.mechanic.name, ResolvedAgent(type(agent), {}, name, name), seed=0)
    runner, frames = TaskRunner(series, agent, WorkerStatus()), []
    warning = ""
    left = range(whole_number("The number of games", games, 1))
    while left:
        shard = runner.play(Task(0, left, practice=True))
        if shard.rule_error:
            raise RuleError(shard.rule_error)
        frames.append(read_table(shard.data, _COLUMNS).to_pandas())
        left, warning = left[len(shard.games) :], shard.warning
    if warning:
        tell(warning)
    return pd.concat(frames, ignore_index=True).astype({"outcome": str})
