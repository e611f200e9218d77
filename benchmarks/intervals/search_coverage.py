"""Checks the intervals of some elites, on disjoint blocks of one long run.

    python -m benchmarks.intervals.search_coverage

Each block is as long as a search's final run. The true score is taken from all blocks together.
"""

from itertools import combinations

import numpy as np

import mineenv
from mineenv.report.statistics.stats import bounded_mean, moments

BLOCKS, GAMES, SEED = 50, 400, 12
ELITES = [  # those of the default search that are quick to play
    ("vanilla", "12x12/20"),
    ("lives=5", "12x12/20"),
    ("neighborhood=hex", "12x12/23"),
    ("neighborhood=von-neumann", "12x12/29"),
]


def gaps(mechanic, board):
    """The progress of bayes less that of random, as (blocks, games)."""
    games = mineenv.evaluate(
        ["random", "bayes"], [mechanic], boards=[board], games=BLOCKS * GAMES, seed=SEED
    )
    progress = games.pivot(index="game", columns="agent", values="progress")
    return (progress["bayes"] - progress["random"]).to_numpy().reshape(BLOCKS, GAMES)


def main():
    scores = {}
    for mechanic, board in ELITES:
        blocks = gaps(mechanic, board)
        value, low, high = np.array([bounded_mean(moments(each), -1, 1) for each in blocks]).T
        covering = ((low <= blocks.mean()) & (blocks.mean() <= high)).sum()
        print(f"{mechanic} on {board}: {covering} of {BLOCKS} intervals hold {blocks.mean():.3f}")
        scores[mechanic] = value
    for a, b in combinations(scores, 2):
        print(f"Correlation of errors, {a} and {b}: {np.corrcoef(scores[a], scores[b])[0, 1]:.2f}")


if __name__ == "__main__":
    main()
