"""Chooses the number of games from a pilot.

The pilot plays practice seeds and is then thrown away. So the number of games is fixed before the
first scored game, and cannot depend on how those go: the intervals stay unbiased.
"""

import math
from itertools import combinations

import numpy as np

from mineenv.storage.shard import Shard

_Z = 1.959964
_LARGEST_PILOT = 2000
_CAUTION = 3.0  # standard errors by which the pilot may have understated a variance


def pilot_size(precision: float) -> int:
    return min(max(_games(0.25, precision) // 4, 30), _LARGEST_PILOT)


def games_needed(pilots: list[list[list[Shard]]], precision: float) -> int:
    """Games that hold win rates, progress and paired differences in progress to ± `precision`.

    `pilots` has, for each board and mechanic, each agent's shards.
    """
    variances = [0.0]
    for agents in pilots:
        progress = [_column(shards, "progress") for shards in agents]
        # Under some goals a game is won before the board is clear, so progress cannot tell.
        wins = [_column(shards, "outcome") == "won" for shards in agents]
        variances += [min(_upper_variance(each), 0.25) for each in wins + progress]
        variances += [min(_upper_variance(a - b), 1.0) for a, b in combinations(progress, 2)]
    # Even where every game ends alike, an interval reaches about 4 / games.
    return max(_games(max(variances), precision), math.ceil(4 / precision))


def _games(variance: float, precision: float) -> int:
    return math.ceil(_Z**2 * variance / precision**2)


def _upper_variance(values: np.ndarray) -> float:
    """With a few imagined extreme games, for those that a short pilot missed."""
    squares = np.append(np.square(values - values.mean()), [1.0, 1.0])
    return float(squares.mean() + _CAUTION * squares.std() / math.sqrt(len(squares)))


def _column(shards: list[Shard], name: str) -> np.ndarray:
    ordered = sorted(shards, key=lambda shard: shard.games.start)
    return np.concatenate([shard.read(name).to_pylist() for shard in ordered])
