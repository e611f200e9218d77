"""How often the 95% intervals hold the truth, on the progress of real games.

    python -m benchmarks.intervals.interval_coverage [--trials N] [--seed S] [--repeats]

A large pool of games stands for the population, so its means are the truth. Each trial draws a run
from the pool, with replacement. The exit code is 1 if one of our intervals covers too rarely.
`--repeats` measures the intervals of replicates, spread differences and overall scores instead.
"""

import argparse
import sys
from collections import Counter

import numpy as np

from mineenv import HIDDEN, Rules
from mineenv.arena.arena import Arena
from mineenv.game.codes import LOST, WON
from mineenv.game.seeding import stream_key
from mineenv.report.statistics import stats
from mineenv.report.statistics.pairing import Pairs, best_gap
from mineenv.report.statistics.sample import Block, Sample
from mineenv.report.summary import Summary
from mineenv.solver.solver import Solver

POOL = 20_000
SETTINGS = [("beginner", "vanilla"), ("intermediate", "checkerboard"), ("expert", "vanilla")]
RUN_SIZES = (20, 100, 2000)
# Solvers that differ only in their opening are nearly tied, which is hardest for skill spread.
OPENINGS = [(2, 2), (2, 3), (3, 2), (3, 3)]
LEAST_COVERAGE = 0.92
YARDSTICKS = ("solver (Student)", "spread of 4 (Student)", "games alone")
REPEATS = [(1, 0, 2000), (3, 0, 200), (3, 0.3, 200), (3, 0.3, 2000), (10, 0.3, 2000)]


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
    pairs, luck = Pairs(), sample_of("", "random", random)
    gaps = [pairs[sample_of("", "solver", solver), luck] for solver in solvers]
    best, spread = best_gap(gaps, pairs, "progress")
    return {
        "win rate": stats.wilson((solvers[0] == 1).sum(), len(random)),
        "random": stats.bounded_mean(stats.moments(random), 0, 1),
        "solver": stats.bounded_mean(stats.moments(solvers[0]), 0, 1),
        "spread of 1": best_gap(gaps[:1], pairs, "progress")[1],
        "spread of 4": spread,
        "solver (Student)": stats.mean_interval(stats.moments(solvers[0])),
        "spread of 4 (Student)": stats.mean_interval(best.gaps),
    }


def coverage(random, solvers, games, trials, rng):
    truth, hits = intervals(random, solvers), Counter()
    for _ in range(trials):
        run = rng.integers(POOL, size=games)
        for name, found in intervals(random[run], solvers[:, run]).items():
            hits[name] += found.low <= truth[name].value <= found.high
    return {name: hits[name] / trials for name in truth}


def sample_of(mechanic, agent, progress, repeat=None):
    sample = Sample("board", mechanic, agent, agent, safe_cells=1, by_run={"run": None})
    sample.blocks[0] = Block(np.where(progress == 1, WON, LOST).astype(np.int8), progress)
    sample.add_clicks(np.ones(len(progress), int))
    if repeat is not None:
        sample.sweep, sample.replicate = {"seed": repeat}, "seed"
    return sample


def trained(pools, run, chances, rng):
    """An agent's samples. Each repeat plays a game as the solver with its chance, or as random."""
    for mechanic, (random, solver) in pools.items():
        for repeat, chance in enumerate(chances[mechanic]):
            progress = np.where(rng.random(len(run)) < chance, solver[run], random[run])
            yield sample_of(
                mechanic, "trained", progress, repeat if len(chances[mechanic]) > 1 else None
            )


def repeat_coverage(pools, repeats, spread, games, trials, rng):
    """A repeat's chance is 0.6, give or take `spread`, half of it apart on each mechanic."""
    gaps = [0.6 * (solver - random).mean() for random, solver in pools.values()]
    means = [random.mean() + gap for (random, _), gap in zip(pools.values(), gaps, strict=True)]
    random, solver = pools["vanilla"]
    wins = 0.6 * (solver == 1).mean() + 0.4 * (random == 1).mean()
    hits = Counter()
    for _ in range(trials):
        run, shared = rng.integers(POOL, size=games), rng.uniform(-0.5, 0.5, repeats)
        chances = {m: 0.6 + spread * (shared + rng.uniform(-0.5, 0.5, repeats)) for m in pools}
        samples = list(trained(pools, run, chances, rng))
        samples += [sample_of(m, "random", pool[0][run]) for m, pool in pools.items()]
        summary = Summary(samples, [])
        overall = next(row for row in summary.overall if row["agent"] == "trained")
        for name, (low, high), truth in [
            ("win rate", summary.results[0]["win_rate_ci"], wins),
            ("progress", summary.results[0]["progress_ci"], means[0]),
            ("skill spread", summary.skill_spread[0]["ci"], gaps[0]),
            ("spread difference", summary.spread_differences[0]["ci"], gaps[1] - gaps[0]),
            ("overall progress", overall["progress_ci"], np.mean(means)),
            ("games alone", stats.bounded_mean(summary.samples[0].progress, 0, 1)[1:], means[0]),
        ]:
            hits[name] += low <= truth <= high
    return {name: count / trials for name, count in hits.items()}


def print_repeat_coverage(trials, seed, rng):
    pools, ours = {}, []
    for mechanic in ("vanilla", "checkerboard"):
        rules = Rules("intermediate", mechanic)
        players = random_player(rng), solver_player(rules, OPENINGS[0])
        pools[mechanic] = [pool_progress(rules, seed, player) for player in players]
    for repeats, spread, games in REPEATS:
        shares = repeat_coverage(pools, repeats, spread, games, trials, rng)
        if not ours:
            print(f"| repeats | vary by | games | {' | '.join(shares)} |\n|{'---|' * 9}")
        cells = " | ".join(f"{100 * share:.1f}" for share in shares.values())
        print(f"| {repeats} | {spread} | {games:,} | {cells} |", flush=True)
        ours += [share for name, share in shares.items() if name not in YARDSTICKS]
    return ours


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", action="store_true")
    arguments = parser.parse_args()
    rng, ours = np.random.default_rng(arguments.seed), []
    if arguments.repeats:
        sys.exit(min(print_repeat_coverage(arguments.trials, arguments.seed, rng)) < LEAST_COVERAGE)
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
