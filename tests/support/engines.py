"""Shorthand for driving the engine, and the mechanics that contract tests run over."""

from itertools import product

import numpy as np

from mineenv import Rules
from mineenv.game.compiled.engine import Engine, fixed_layout
from mineenv.game.parts import CLUES, NEIGHBORHOODS, REVEALS
from mineenv.game.seeding import stream_key

MECHANICS = [
    f"{reveal}:neighborhood={neighborhood},clues={clues}"
    for reveal, neighborhood, clues in product(REVEALS, NEIGHBORHOODS, CLUES)
]


def fixed_engine(rows, cols, mines, mechanic="vanilla"):
    engine = Engine(Rules(f"{rows}x{cols}/{len(mines)}", mechanic, "any"), keep_moves=True)
    engine.start_fixed(0, fixed_layout(engine.rules, mines))
    return engine


def dealt_engine(rules, games, seed=0):
    """Game i of the run `seed` in slot i."""
    engine = Engine(rules, games)
    slots = np.arange(games)
    engine.start(slots, np.full(games, stream_key(seed, "board")), slots)
    return engine


def play(engine, *actions):
    """Plays the actions as one plan on every board."""
    slots = np.arange(len(engine.views))
    engine.play(slots, np.tile(np.array(actions, np.int64), (len(slots), 1)))


def click(engine, row, col):
    play(engine, row * engine.rules.cols + col)


def flag(engine, row, col):
    play(engine, engine.rules.cells + row * engine.rules.cols + col)


def pick(rng, allowed):
    """A random allowed index along the last axis."""
    return (rng.random(allowed.shape) + allowed).argmax(axis=-1)
