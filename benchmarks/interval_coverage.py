"""How often the 95% intervals hold the truth, on the progress of real games.

    python benchmarks/interval_coverage.py [--trials N] [--seed S]

A large pool of games stands for the population, so its means are the truth. Each trial draws a run
from the pool, with replacement. The exit code is 1 if one of our intervals covers too rarely.
"""

import argparse
import sys
from collections import Counter

import numpy as np

from mineenv import HIDDEN, Rules
from mineenv.arena.arena import Arena
from mineenv.game.seeding import stream_key
from mineenv.report.statistics import stats
from mineenv.solver.solver import Solver

POOL = 20_000
SETTINGS = [("beginner", "vanilla"), ("intermediate", "checkerboard"), ("expert", "vanilla")]
RUN_SIZES = (20, 100, 2000)
# Solvers that differ only in their opening are nearly tied, which is hardest for skill spread.
OPENINGS = [(2, 2), (2, 3), (3, 2), (3, 3)]
LEAST_COVERAGE = 0.92
YARDSTICKS = ("solver (Student)", "spread of 4 (Student)")


def pool_progress(rules, seed, choose):
    arena, games = Arena(rules, POOL), np.arange(POOL)
    arena.deal(games, np.full(POOL, stream_key(seed, "board")), games)
    while len(games := arena.playing(games)):
        arena.move(games, choose(arena.observe(games).reshape(len(games), -1), games))
    return arena.status(np.arange(POOL)).opened / arena.safe_cells


def random_player(rng):
    return lambda views, _: (rng.random(views.shape) + (views == HIDDEN)).argmax(1)[:, None]


def solver_player(rules, opening):
    solver = Solver(rules, POOL)

    def choose(views, games):
        if (views == HIDDEN).all():
            return np.full((len(games), 1), opening[0] * rules.cols + opening[1])
        stuck = solver.count(solver.pairs(solver.observe(views, games)))
        plans = solver.safe_cells(games)
        plans[np.searchsorted(games, stuck), 0] = solver.safest(stuck)[0]
        return plans

    return choose


def intervals(random, solvers):
    """Each interval of one run. Of the whole pool, their values are the truth."""
    gaps = [stats.difference_moments(solver, random) for solver in solvers]
    best, spread = stats.skill_spread(
        gaps, lambda i, j: stats.difference_moments(solvers[i], solvers[j])
    )
    return {
        "win rate": stats.wilson((solvers[0] == 1).sum(), len(random)),
        "random": stats.bounded_mean(stats.moments(random), 0, 1),
        "solver": stats.bounded_mean(stats.moments(solvers[0]), 0, 1),
        "spread of 1": stats.skill_spread(gaps[:1], None)[1],
        "spread of 4": spread,
        "solver (Student)": stats.mean_interval(stats.moments(solvers[0])),
        "spread of 4 (Student)": stats.mean_interval(gaps[best]),
    }


def coverage(random, solvers, games, trials, rng):
    truth, hits = intervals(random, solvers), Counter()
    for _ in range(trials):
        run = rng.integers(POOL, size=games)
        for name, found in intervals(random[run], solvers[:, run]).items():
            hits[name] += found.low <= truth[name].value <= found.high
    return {name: hits[name] / trials for name in truth}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, ours = np.random.default_rng(arguments.seed), []
    for board, mechanic in SETTINGS:
        rules = Rules(board, mechanic)
        random = pool_progress(rules, arguments.seed, random_player(rng))
        solvers = np.array(
            [pool_progress(rules, arguments.seed, solver_player(rules, at)) for at in OPENINGS]
        )
        for games in RUN_SIZES:
            shares = coverage(random, solvers, games, arguments.trials, rng)
            if not ours:
                print(f"| board | games | {' | '.join(shares)} |\n|{'---|' * (len(shares) + 2)}")
            cells = " | ".join(f"{100 * share:.1f}" for share in shares.values())
            print(f"| {board}, {mechanic} | {games:,} | {cells} |", flush=True)
            ours += [share for name, share in shares.items() if name not in YARDSTICKS]
    sys.exit(min(ours) < LEAST_COVERAGE)


if __name__ == "__main__":
    main()
