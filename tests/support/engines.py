"""Shorthand for driving the arena, and the mechanics that contract tests run over."""

from itertools import product

import numpy as np

from mineenv import Rules
from mineenv.arena.arena import Arena
from mineenv.game.layout import Layout, fixed_layout
from mineenv.game.seeding import stream_key
from mineenv.game.slots import SLOTS

REVEALS, NEIGHBORHOODS, CLUES = (SLOTS[key].built_in for key in ("reveal", "neighborhood", "clues"))
MECHANICS = [
    f"{reveal}:neighborhood={neighborhood},clues={clues}"
    for reveal, neighborhood, clues in product(REVEALS, [*NEIGHBORHOODS][:4], [*CLUES][:3])
]


def fixed_arena(rows, cols, mines, mechanic="vanilla", **options):
    arena = Arena(Rules(f"{rows}x{cols}/{len(mines)}", mechanic, "any"), keep_moves=True, **options)
    arena.deal(0, 0, 0, [Layout(fixed_layout(arena.rules, mines))])
    return arena


def dealt_arena(rules, games, seed=0, **options):
    """Game i of the run `seed` in slot i."""
    arena = Arena(rules, games, **options)
    arena.deal(np.arange(games), stream_key(seed, "board"), np.arange(games))
    return arena


def views(arena):
    return arena.observe(np.arange(arena.size))


def statuses(arena):
    return arena.status(np.arange(arena.size))


def play(arena, *actions):
    """Plays the actions as one plan on every board."""
    arena.move(np.arange(arena.size), np.tile(np.array(actions, np.int64), (arena.size, 1)))


def click(arena, row, col):
    play(arena, row * arena.rules.cols + col)


def flag(arena, row, col):
    play(arena, arena.rules.cells + row * arena.rules.cols + col)


def pick(rng, allowed):
    """A random allowed index along the last axis."""
    return (rng.random(allowed.shape) + allowed).argmax(axis=-1)
