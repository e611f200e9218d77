"""`mineenv.practice`: games on seeds that no run is ever scored on."""

from typing import TYPE_CHECKING

import numpy as np

from mineenv.agent.base import Agent
from mineenv.agent.registry import ResolvedAgent
from mineenv.arena.arena import Arena
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.status import WorkerStatus
from mineenv.bench.workers.task_runner import TaskRunner
from mineenv.game.rules import Rules
from mineenv.storage.shard import read_table
from mineenv.support.errors import RuleError, whole_number
from mineenv.support.notices import tell

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("game", "outcome", "progress", "clicks", "detail")


def practice(agent: Agent, rules: Rules, games: int, *, with_mines: bool = False) -> "pd.DataFrame":
    """Plays an agent that is already built, in this process. For tuning inside `prepare`.

    Every call deals the same games. The rows have `game`, `outcome`, `progress`, `clicks` and
    `detail`. `with_mines` plays the games singly, and adds `mines`: a bool (rows, cols) array of
    where they were when the game ended.
    """
    import pandas as pd

    name = type(agent).__name__
    series = Series(rules, rules.mechanic.name, ResolvedAgent(type(agent), {}, name, name), seed=0)
    runner, frames = TaskRunner(series, agent, WorkerStatus()), []
    warning = ""
    layouts: list[np.ndarray] = []

    def keep_mines(arena: Arena) -> None:
        layouts.append(np.zeros((rules.rows, rules.cols), bool))
        layouts[-1].flat[arena.layout(0).mines] = True

    runner.after_single_game = keep_mines if with_mines else None
    left = range(whole_number("The number of games", games, 1))
    while left:
        shard = runner.play(Task(0, left, practice=True, singly=with_mines))
        if shard.rule_error:
            raise RuleError(shard.rule_error)
        frames.append(read_table(shard.data, _COLUMNS).to_pandas())
        left, warning = left[len(shard.games) :], shard.warning
    if warning:
        tell(warning)
    played = pd.concat(frames, ignore_index=True).astype({"outcome": str})
    return played.assign(mines=pd.Series(layouts, dtype=object)) if with_mines else played
