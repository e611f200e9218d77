"""Plays a few stored games again, to catch the changes and the randomness that no digest shows."""

from typing import Any

from mineenv.agent.base import Agent
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.executors import Executor
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.game.rules import Rules, tables_of
from mineenv.plugins.sources import is_built_in
from mineenv.storage.shard import read_table
from mineenv.storage.stored import StoredRun

_MOST_GAMES = 16
_SECONDS = 0.5  # no further game is chosen once those chosen took this long
_COMPARED = ["outcome", "opened", "moves"]
_UNSTEADY = ("timeout", "error")  # these can depend on the machine

Games = dict[int, dict[str, Any]]  # by number


def needs_check(series: Series, agent: Agent) -> bool:
    """Built-in agents and parts have revisions, and an agent that waits on a server costs money."""
    is_ours = is_built_in(series.agent.cls) and not user_parts(series.rules.mechanic)
    is_ours = is_ours and not agent.files_to_run(series.agent.options)
    return not (is_ours or agent.concurrency)


def rules_vary(rules: Rules) -> bool:
    """Parts are asked once, for a table that all games share, so games cannot show this."""

    def answers(each: Rules) -> tuple[bytes, bytes]:
        return tables_of(each).shown.tobytes(), tables_of(each).grid.neighbors.tobytes()

    tries = 3 if user_parts(rules.mechanic) else 0
    again = (Rules(rules.board, rules.mechanic, rules.first_click) for _ in range(tries))
    return any(answers(each) != answers(rules) for each in again)


def first_games(run: StoredRun, index: int) -> Games:
    """None of a series that reports usage, since its games may be paid for."""
    games: Games = {}
    seconds = 0.0
    for numbers, table in run.tables(index, [*_COMPARED, "seconds", "usage"]):
        if numbers.start >= _MOST_GAMES:
            break
        for number, game in zip(numbers, table.slice(0, _MOST_GAMES).to_pylist(), strict=False):
            if game["usage"]:
                return {}
            if game["outcome"] not in _UNSTEADY and number < _MOST_GAMES and seconds < _SECONDS:
                games[number] = {key: game[key] for key in _COMPARED}
                seconds += game["seconds"]
    return games


def play_again(executor: Executor, series: int, games: Games) -> Games:
    """Backwards, so that whatever an agent keeps from game to game shows."""
    again = {}
    for number in reversed(games):
        shard = executor.submit(Task(series, range(number, number + 1), again=True)).result()
        again[number] = read_table(shard.data, _COMPARED).to_pylist()[0]
    return again


def first_difference(one: Games, other: Games) -> int | None:
    unlike = (n for n in one if one[n] != other[n])
    return min(
        (n for n in unlike if "timeout" not in (one[n]["outcome"], other[n]["outcome"])),
        default=None,
    )
