"""Agents' random streams: one for each game, whether it is played alone or in a batch."""

import math
from typing import Any

import numpy as np

from mineenv.game.seeding import draws, stream_key

_STATE_WORDS = np.arange(4)
# For each byte and n from 1, the place of its nth true bit from the end, as `np.packbits` counts.
_TRUE_BITS = np.array(
    [[0, *sorted(range(7, -1, -1), key=lambda i: not byte & 128 >> i)] for byte in range(256)]
)
_FOR_GENERATOR = 1 << 40  # a word far past any that `Streams.random` reaches


def agent_seeds(run_seed: int, games: Any, practice: bool = False) -> np.ndarray:
    """The agent's seed for each of these games of a run."""
    key = stream_key(run_seed, "practice-agent" if practice else "agent")
    return draws(np.full(np.shape(games), key, np.uint64), games)  # quicker than broadcasting


def game_generator(seed: np.uint64) -> np.random.Generator:
    """The `rng` of the game with this agent seed.

    The state is set by hand so that `first_words` can tell its first output without building it.
    """
    bits = np.random.SFC64(int(seed))
    state = draws(np.full(4, seed, np.uint64), _STATE_WORDS)
    state[3] = 0  # SFC64's counter
    bits.state = {**bits.state, "state": {"state": state}}
    return np.random.Generator(bits)


def first_words(seeds: np.ndarray) -> np.ndarray:
    return draws(seeds, 0) + draws(seeds, 1)


class Streams:
    """A random stream for each game of a batch. No game's draws depend on another's.

    `len(streams)` is the number of games, which are numbered from 0.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys
        self._drawn = np.zeros(len(keys), np.int64)
        self._generators: dict[int, np.random.Generator] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def random(self, games: Any) -> np.ndarray:
        """The next number in [0, 1) from the stream of each of these distinct games."""
        words = draws(self._keys[games], self._drawn[games])
        self._drawn[games] += 1
        return (words >> np.uint64(11)) * 2.0**-53

    def choose(self, games: Any, allowed: np.ndarray) -> np.ndarray:
        """For each game, a uniform pick among the true cells of its mask; -1 if there are none."""
        masks = allowed.reshape(len(games), math.prod(allowed.shape[1:]))
        # Running totals are slow, so they are taken over bytes of eight cells.
        packed, rows = np.packbits(masks.astype(bool, copy=False), axis=1), np.arange(len(masks))
        so_far = np.cumsum(np.bitwise_count(packed), axis=1, dtype=np.uint16)
        skipped = (self.random(games) * so_far[:, -1]).astype(np.uint16)
        byte = (so_far > skipped[:, None]).argmax(axis=1)
        in_byte = _TRUE_BITS[packed[rows, byte], so_far[rows, byte] - skipped]
        return np.where(so_far[:, -1] > 0, 8 * byte + in_byte, -1)

    def generator(self, game: int) -> np.random.Generator:
        """One game's own NumPy generator, for any other kind of draw."""
        if game not in self._generators:
            self._generators[game] = game_generator(draws(self._keys[game], _FOR_GENERATOR).flat[0])
        return self._generators[game]
