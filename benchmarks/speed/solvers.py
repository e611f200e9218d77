"""The solvers on one core, beside ms-toollib (Rust) in the same run.

    python -m benchmarks.speed.solvers

Games are timed as the whole of `mineenv run`: its start, the stored results and the summary.
A shared machine's speed drifts, so the two programs take turns, and every round must pass.
The exit code is 1 if a target is missed.
"""

import time

import ms_toollib
import numpy as np

import mineenv
from benchmarks.measuring import Targets, best_seconds, command_cost, use_one_core
from mineenv.arena.arena import Arena
from mineenv.arena.generation import no_guess_layouts
from mineenv.game.seeding import stream_key

GAMES = {"intermediate": (500_000, 8), "expert": (150_000, 4)}  # and the target ratio
ROUNDS = 3


def games_a_second(agent, board, games):
    run = ["run", "--agent", agent, "--mechanic", "vanilla", "--board", board, "--no-report"]
    command_cost(*run, "--games", 200, watch_memory=False)  # compiles, if need be
    return games / command_cost(*run, "--games", games, "--jobs", 1, watch_memory=False).seconds


def is_solvable_a_second(rules):
    size = rules.rows, rules.cols, rules.mines
    boards = [ms_toollib.laymine_op(*size, 2, 2) for _ in range(8000)]
    return len(boards) / best_seconds(lambda: [ms_toollib.is_solvable(b, 2, 2) for b in boards], 1)


def expert_mid_games(count=400):
    """Where the trivial rules first stall once a third of the board is open."""
    rules, games = mineenv.Rules("expert", first_click="given"), np.arange(4 * count)
    arena, solver, found = Arena(rules, len(games)), mineenv.Solver(rules, len(games)), {}
    arena.deal(games, np.full(len(games), stream_key(0, "board")), games)
    while len(games := arena.playing(games)):
        stuck = solver.observe(arena.observe(games), games)
        for game in stuck[arena.status(stuck).opened > 127].tolist():
            found.setdefault(game, arena.observe(game))
        stuck = solver.count(stuck)
        plans = solver.safe_cells(games)
        plans[np.searchsorted(games, stuck), 0] = solver.safest(stuck)[0]
        arena.move(games, plans)
    return [found[game] for game in sorted(found)[:count]]


def compare(targets, what, ours, peer, theirs, least):
    print(f"{what}: {ours:,.0f} a second; {peer}: {theirs:,.0f}")
    targets.check("  ratio", ours / theirs, least)


def main():
    use_one_core()
    targets = Targets()
    for board, (games, least) in GAMES.items():
        for number in range(1, ROUNDS + 1):
            ours = games_a_second("pafg", board, games)
            theirs = is_solvable_a_second(mineenv.Rules(board))
            what = f"pafg, {board} games, round {number}"
            compare(targets, what, ours, "is_solvable", theirs, least)
    targets.check(
        "lookahead, expert games a second", games_a_second("lookahead", "expert", 10_000), 100
    )

    rules = mineenv.Rules("expert", first_click="given")
    ours = 2000 / best_seconds(lambda: list(no_guess_layouts(rules, 2000, 0, None)))
    deal = ms_toollib.laymine_solvable
    theirs = 300 / best_seconds(lambda: [deal(16, 30, 99, 8, 15, 100_000) for _ in range(300)])
    compare(targets, "No-guess expert boards", ours, "laymine_solvable", theirs, 4)

    views = expert_mid_games()
    grids = [np.where(view < 0, 10, view).tolist() for view in views]
    ours = len(views) / best_seconds(lambda: [mineenv.analyze(view, 99) for view in views])
    count = ms_toollib.cal_probability_onboard
    theirs = len(views) / best_seconds(lambda: [count(grid, 99) for grid in grids])
    compare(targets, "Exact probabilities, expert", ours, "cal_probability_onboard", theirs, 5)

    times = []
    for view in views * 2:  # the first pass loads what is needed
        began = time.perf_counter()
        mineenv.analyze(view, 99).deductions  # noqa: B018
        times.append(time.perf_counter() - began)
    targets.check("Slowest full explanation, ms", 1000 * max(times[len(views) :]), most=1000)
    targets.exit()


if __name__ == "__main__":
    main()
