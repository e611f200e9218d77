"""What `bayes` wins, and how fast, on built-in mechanics or on a RuleSweeper archive.

    python -m benchmarks.strength.bayes [--games N] [--seed S]
    python -m benchmarks.strength.bayes --archive ARCHIVE.json [--games N] [--seed S]

Tune on seed 1; the targets are for seed 0. Those of an archive are for the paper's 51 mechanics,
on two cores. The exit code is 1 if one is missed.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import mineenv
from benchmarks.measuring import Targets, command_cost
from mineenv.arena.arena import Arena
from mineenv.game.seeding import stream_key
from mineenv_agents.bayes import Bayes

LEAST_WINS = {
    "vanilla:clues=parity": 56,
    "vanilla:clues=ranked": 57,
    "vanilla:clues=liar": 77,
    "vanilla:clues=split": 99.5,
    "vanilla:clues=noisy,lives=4": 67,
    "vanilla:behavior=drifting": 96,
}
LEVEL_WITH_PAFG = ("vanilla", "checkerboard")
TIMED_GAMES = 256


def wins(agent, mechanic, games, seed):
    played = mineenv.evaluate([agent], [mechanic], games=games, seed=seed, jobs=1, progress=False)
    return 100 * (played["outcome"] == "won").to_numpy()


def milliseconds(mechanic, seed):
    """CPU time for a game in one batch, the engine's included, once all is compiled and probed."""
    rules, agent, live = mineenv.Rules(mechanic=mechanic), Bayes(), np.arange(TIMED_GAMES)
    arena = Arena(rules, TIMED_GAMES)
    agent.reset_batch(rules, mineenv.Streams(np.zeros(TIMED_GAMES, np.uint64)))
    began = time.process_time()
    arena.deal(live, np.full(TIMED_GAMES, stream_key(seed, "board")), live)
    while len(live := arena.playing(live)):
        arena.move(live, agent.act_batch(arena.observe(live), live))
    return 1000 * (time.process_time() - began) / TIMED_GAMES


def built_in(targets, games, seed):
    for mechanic in (*LEAST_WINS, *LEVEL_WITH_PAFG):
        ours = wins("bayes", mechanic, games, seed)
        if mechanic in LEAST_WINS:
            targets.check(f"{mechanic}, % won", ours.mean(), least=LEAST_WINS[mechanic])
        else:
            gaps = ours - wins("pafg", mechanic, games, seed)
            reach = 1.96 * gaps.std() / games**0.5
            what = f"{mechanic}, {ours.mean():.2f}% won, points ahead of pafg"
            targets.check(what, gaps.mean(), least=-round(reach, 2))
        targets.check("  ms a game", milliseconds(mechanic, seed), most=10)


def archive(targets, path, games, seed):
    with tempfile.TemporaryDirectory() as folder:
        command_cost("mechanics", "import", path.resolve(), "--out", "rules", folder=folder)
        files = sorted(Path(folder, "rules").glob("[0-9]*.toml"))
        run = ["run", *(word for file in files for word in ("--mechanic", file))]
        run += ["--games", games, "--seed", seed, "--jobs", 2, "--no-report"]
        for agent, least in (("bayes", 91), ("bayes:wait=true", 95)):
            out = Path(folder, str(least))
            cost = command_cost(*run, "--agent", agent, "--out", out, folder=folder)
            rate = 100 * (mineenv.load(out)["outcome"] == "won").mean()
            targets.check(f"{agent} on {len(files)} mechanics, % won", rate, least=least)
            targets.check(f"  {games} games of each, s", cost.seconds, most=600)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--archive", type=Path)
    parser.add_argument("--games", type=int)
    parser.add_argument("--seed", type=int, default=0)
    asked, targets = parser.parse_args(), Targets()
    if asked.archive:
        archive(targets, asked.archive, asked.games or 100, asked.seed)
    else:
        built_in(targets, asked.games or 2000, asked.seed)
    targets.exit()


if __name__ == "__main__":
    main()
