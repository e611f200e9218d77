"""Conformance checks for users' agents. A failed check raises AssertionError."""

from collections import defaultdict
from contextlib import ExitStack, closing
from typing import Any

from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment, plan
from mineenv.bench.run.preparation import build_agents, prepared_by
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.payload import WorkerPayload, pack
from mineenv.bench.workers.supervisor import WorkerSupervisor
from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.plugins.reads import Reads
from mineenv.storage.shard import read_table
from mineenv.support.notices import tell_compiling

_SECONDS_A_GAME = 60


def check_agent(
    agent: Any, mechanics: Any = None, boards: Any = "beginner", games: int = 10
) -> None:
    """Checks that an agent makes legal moves, and that a seed alone decides its games.

    The games are played in order, and then one by one, backwards, in a new process.
    """
    asked = Experiment(
        agents=entries("agent", [agent]),
        mechanics=entries("mechanic", mechanics),
        boards=entries("board", boards),
        games=games,
        timeout=_SECONDS_A_GAME,
    )
    series = plan(asked).series
    with ExitStack() as cleanup:
        built = build_agents(series, cleanup, defaultdict(Reads))
        for each in series:
            each.prepared = prepared_by(built[each.agent.label], each)
    payload = pack(series, remote=False)
    forwards = [Task(i, range(games)) for i in range(len(series))]
    singly = [Task(i, range(g, g + 1), singly=True) for i, run, *_ in forwards for g in run]
    first, again = _moves(payload, series, forwards), _moves(payload, series, singly[::-1])
    for (index, game), moves in sorted(first.items()):
        if moves != again[index, game]:
            raise AssertionError(
                f"{series[index]} played game {game} in two ways under one seed. Take all "
                "randomness from self.rng or self.streams, and clear each game's state in reset. "
                "A program does both at each line that starts with game."
            )


def _moves(
    payload: WorkerPayload, series: list[Series], tasks: list[Task]
) -> dict[tuple[int, int], list]:
    moves = {}
    with closing(WorkerSupervisor(payload, tell_compiling)) as supervisor:
        while tasks:
            task, *tasks = tasks
            shard = supervisor.play(task)
            if shard.warning:
                raise AssertionError(shard.warning)
            for game in read_table(shard.data, ["game", "outcome", "moves", "detail"]).to_pylist():
                if OUTCOMES.index(game["outcome"]) in FAILURES:
                    raise AssertionError(
                        f"{series[task.series]}: game {game['game']} ended as {game['outcome']}. "
                        f"{game['detail'] or 'It repeats moves that change nothing.'}"
                    )
                moves[task.series, game["game"]] = game["moves"]
            rest = [game for game in task.games if game not in shard.games]
            tasks += [task._replace(games=range(game, game + 1)) for game in rest]
    return moves
