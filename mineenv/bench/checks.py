"""Conformance checks for users' agents and mechanics. A failed check raises AssertionError."""

from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.bench.entries import entries
from mineenv.bench.experiment import Experiment, plan
from mineenv.bench.preparation import build_agents, prepared_by
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.payload import WorkerPayload, pack
from mineenv.bench.workers.supervisor import WorkerSupervisor
from mineenv.errors import InputError, RuleError
from mineenv.game.codes import FAILURES, FLAG, HIDDEN, OUTCOMES, PLAYING
from mineenv.game.mechanic import parse_mechanic
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.notices import tell, tell_compiling
from mineenv.storage.shard import read_table

_SECONDS_A_GAME = 60
_BOARDS = ("beginner", "intermediate", "7x13/8", "1x9/1")
_STRIP = _BOARDS[-1]
_GAMES_A_BOARD = 8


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
        built = build_agents(series, cleanup)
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
                "randomness from self.rng or self.streams, and clear each game's state in reset."
            )


def check_mechanic(mechanic: Any) -> None:
    """Plays a mechanic to the end on boards of several shapes, among flags, and then again.

    A sound mechanic need not fit a single row, nor have no-guess layouts on every board. Such
    boards are left out, with a notice.
    """
    parsed = parse_mechanic(mechanic)
    refusals = {}
    for board in _BOARDS:
        rules = None
        try:
            rules = Rules(board, parsed, "safe")
            Arena(rules)
        except InputError as error:
            if rules is None and board != _STRIP:
                raise
            refusals[board] = error
            continue
        try:
            first, again = _views_of_games(rules), _views_of_games(Rules(board, parsed, "safe"))
        except RuleError as error:
            raise AssertionError(f"On board {board}: {error}") from error
        if first != again:
            raise AssertionError(
                f"On board {board}, {parsed.name} answered the same clicks in two ways. Make it "
                "depend on the board alone, with no randomness and no shared state."
            )
    if refusals.keys() >= set(_BOARDS) - {_STRIP}:
        raise refusals[_BOARDS[0]]
    for board, refusal in refusals.items():
        tell(f"Board {board} was not checked, since the mechanic cannot be played on it: {refusal}")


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


def _views_of_games(rules: Rules) -> list[bytes]:
    arena, rng, seen = Arena(rules), np.random.default_rng(0), []
    for game in range(_GAMES_A_BOARD):
        arena.deal(0, stream_key(0, "practice-board"), game)
        view = arena.observe(0).ravel()
        while arena.status(0).outcome == PLAYING:
            unopened = np.flatnonzero((view == HIDDEN) | (view == FLAG))
            cell = rng.choice(np.setdiff1d(unopened, arena.layout(0).mines))
            toggles = view[cell] == FLAG or rng.random() < 0.3
            arena.move(0, cell + rules.cells * toggles)
            view = arena.observe(0).ravel()
            seen.append(view.tobytes())
    return seen
