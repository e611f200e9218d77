"""What each idea of `lookahead` adds on expert, and what its effort buys, on the tuning seed.

    python -m benchmarks.strength.lookahead [--games N] [--first-click RULE]

Every variant plays the same boards. To sharpen the differences, each game's luck is taken out:
at a guess, the mine's chance less whether it was there. That has mean zero, so it adds no bias.
"""

import argparse
import multiprocessing
import time

import numpy as np

import mineenv
from mineenv.arena.arena import Arena
from mineenv.game.codes import WON
from mineenv.game.rules import tables_of
from mineenv.game.seeding import stream_key
from mineenv.solver.guess.choose import new_guesser
from mineenv.solver.guess.settings import settings_for
from mineenv_agents.lookahead import Lookahead

TUNING_SEED = 9001
BATCH = 500
LUCK = 0.75  # about the chance of winning after a guess; any value leaves the mean as it is
EFFORT = Lookahead().effort
VARIANTS = {
    "The default": {},
    "Opening at (2, 2)": {"opening": 2 * 30 + 2},
    "No look-ahead": {"candidates": 0},
    "One move ahead, not two": {"finalists": 0},
    "No exact search": {"layouts": 0},
    "No care for 50/50s": {"fifty_fifties": False},
    "No care for dead cells": {"skips_dead": False},
    "effort=1": {"effort": 1},
    "effort=2": {"effort": 2},
    "effort=6": {"effort": 6},
}


class Variant(Lookahead):
    def __init__(self, arena, effort=EFFORT, opening=None, **changes):
        super().__init__(effort)
        settings = settings_for(effort, arena.rules.cells)._replace(**changes)
        self.guesser = new_guesser(tables_of(arena.rules).grid, arena.rules.cols, settings)
        self.arena, self.cell, self.luck = arena, opening, np.zeros(BATCH)

    def first(self):
        return self.cell or super().first()

    def guess(self, observations, stuck):
        self.solver._guessers[self.effort] = self.guesser
        cells, risks, _ = self.solver.look_ahead(stuck, self.effort)
        hits = [c in self.arena.layout(s).mines for s, c in zip(stuck, cells, strict=True)]
        self.luck[stuck] += risks - hits
        return cells


def play(changes, games, first_click):
    """Each game's result less its luck, and the games played a second."""
    arena = Arena(mineenv.Rules("expert", first_click=first_click), BATCH)
    agent, results, times = Variant(arena, **changes), [], []
    for first in range(0, games, BATCH):
        live, began = np.arange(BATCH), time.process_time()
        arena.deal(live, np.full(BATCH, stream_key(TUNING_SEED, "board")), first + live)
        agent.reset_batch(arena.rules, mineenv.Streams(np.zeros(BATCH, np.uint64)))
        agent.luck[:] = 0
        while len(live := arena.playing(live)):
            arena.move(live, agent.act_batch(arena.observe(live), live).reshape(len(live), -1))
        results.append((arena.status(np.arange(BATCH)).outcome == WON) - LUCK * agent.luck)
        times.append(time.process_time() - began)
    return 100 * np.concatenate(results), BATCH / np.mean(times[1:] or times)  # the first compiles


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=60_000)
    parser.add_argument("--first-click", default="zero")
    asked = parser.parse_args()
    work = [(changes, asked.games, asked.first_click) for changes in VARIANTS.values()]
    with multiprocessing.get_context("spawn").Pool() as pool:
        played = pool.starmap(play, work, 1)
    print("| Variant | Win rate against the default, points | Games a second |\n|---|--:|--:|")
    for name, (results, speed) in zip(VARIANTS, played, strict=True):
        gaps = results - played[0][0]
        reach = 1.96 * gaps.std() / len(gaps) ** 0.5
        print(f"| {name} | {f'{gaps.mean():+.2f} ± {reach:.2f}' if reach else ''} | {speed:,.0f} |")


if __name__ == "__main__":
    main()
