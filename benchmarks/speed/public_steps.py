"""Times an environment through public names alone, so that it runs on any version of mineenv.

    python -m benchmarks.speed.public_steps {single,vector}-{safe,random}

It prints the CPU seconds of the best replay, and the package's file, for against_release.py.
"""

import sys

import gymnasium
import numpy as np

import mineenv
from benchmarks.speed.environments import (
    BOARDS,
    SINGLE_STEPS,
    VECTOR_STEPS,
    best_rate,
    pick,
    single_rate,
)

ID = "mineenv/Minesweeper-v0"
VECTOR_TRIES = 20
SAFE_STEPS = 50  # few enough that nearly every board is still in its first game


def single_seconds(player):
    env, rng = gymnasium.make(ID), np.random.default_rng(0)
    if player == "random":
        return SINGLE_STEPS / single_rate(env, lambda: int(pick(rng, env.unwrapped.action_masks())))
    # The environment deals a run's games in order, so a solver's stored moves fit them.
    games = mineenv.evaluate("pafg", "vanilla", games=400, jobs=1, details=True, progress=False)
    moves = iter(np.concatenate(list(games["moves"])).tolist())
    return SINGLE_STEPS / single_rate(env, lambda: next(moves))


def safe_cells():
    """Of each board's first game, begun at cell 0: found by opening all, with spare lives."""
    scouts = gymnasium.make_vec(ID, BOARDS, mechanic="single:lives=41")
    safe = np.zeros_like(scouts.reset(seed=0)[1]["action_mask"], bool)
    going = np.ones(BOARDS, bool)
    for cell in range(safe.shape[1]):
        views, _, ended, _, _ = scouts.step(np.full(BOARDS, cell))
        safe[:, cell] = going & (views.reshape(safe.shape)[:, cell] >= 0)
        going &= ~ended
    return safe


def vector_seconds(player):
    envs, rng = gymnasium.make_vec(ID, BOARDS), np.random.default_rng(0)
    allowed, steps = (safe_cells(), SAFE_STEPS) if player == "safe" else (True, VECTOR_STEPS)
    envs.reset(seed=0)
    moves = [np.zeros(BOARDS, np.int64)]
    for _ in range(steps):
        info = envs.step(moves[-1])[4]
        moves.append(pick(rng, (info["action_mask"] == 1) & allowed))

    def replay(_):
        for batch in moves:
            envs.step(batch)

    # A replay takes milliseconds, so only many of them outlast a slow spell of the machine.
    return 1 / max(best_rate(1, lambda: envs.reset(seed=0), replay) for _ in range(VECTOR_TRIES))


if __name__ == "__main__":
    kind, player = sys.argv[1].split("-")
    print({"single": single_seconds, "vector": vector_seconds}[kind](player), mineenv.__file__)
