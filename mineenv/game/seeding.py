"""Seeds. Layouts come from SplitMix64, written out here so that no library upgrade moves a mine.

A run's seed is hashed once for each purpose. The hash cannot be undone, so an agent's stream says
nothing of the board's, and neither training nor practice ever meets the games that a run scores.
"""

import hashlib
from typing import Literal

import numpy as np

from mineenv.jit.decorators import jit_entry, jit_inline_llvm

# "board" deals the games of a run. Whatever a learner may see, such as the environments' episodes,
# comes from "training-board". Pilots, checks and `practice` play "practice-board".
Purpose = Literal["board", "agent", "training-board", "practice-board", "practice-agent"]

# A part's seed is the word at RULE_WORD plus its slot's place here, in the game's stream. That is
# far past the words that deal the mines.
SEEDED_SLOTS = ("reveal", "clues", "behavior", "goal")
RULE_WORD = 7 << 40

_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def stream_key(seed: int, purpose: Purpose) -> np.uint64:
    digest = hashlib.blake2b(f"mineenv/{purpose}/{seed}".encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


@jit_inline_llvm
def draw(key: np.uint64, index: int) -> np.uint64:
    """Word number `index` of the stream `key`."""
    word = np.uint64(key) + (np.uint64(index) + np.uint64(1)) * _GAMMA
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@jit_inline_llvm
def draw_below(key: np.uint64, index: int, limit: int) -> int:
    """An integer below `limit`, which is at most 2**16; the bias is under 2**-32."""
    return np.int64((draw(key, index) >> np.uint64(16)) * np.uint64(limit) >> np.uint64(48))  # type: ignore[return-value]


@jit_entry
def _draw_each(keys: np.ndarray, indices: np.ndarray, words: np.ndarray) -> None:
    for i in range(len(words)):
        words[i] = draw(keys[i], indices[i])


def draws(keys: np.uint64 | np.ndarray, indices: int | np.ndarray) -> np.ndarray:
    """`draw` over arrays, which broadcast."""
    keys_each, indices_each = np.broadcast_arrays(keys, indices)
    words = np.empty(keys_each.size, np.uint64)
    _draw_each(keys_each.astype(np.uint64).ravel(), indices_each.astype(np.int64).ravel(), words)
    return words.reshape(keys_each.shape)


def rule_seeds(game_seeds: np.ndarray) -> np.ndarray:
    """For each game, a seed for the part in each of SEEDED_SLOTS: uint64 (games, slots)."""
    return draws(game_seeds[:, None], RULE_WORD + np.arange(len(SEEDED_SLOTS)))
