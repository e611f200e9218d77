"""Shorthand for driving the arena, and the mechanics that contract tests run over."""

import random
from contextlib import suppress
from itertools import product

import numpy as np

from mineenv import InputError, Rules
from mineenv.arena.arena import Arena
from mineenv.game.layout import Layout, fixed_layout
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.seeding import stream_key

REVEALS, NEIGHBORHOODS, CLUES = (SLOTS[key].built_in for key in ("reveal", "neighborhood", "clues"))
MECHANICS = [
    f"{reveal}:neighborhood={neighborhood},clues={clues}"
    for reveal, neighborhood, clues in product(REVEALS, [*NEIGHBORHOODS][:4], [*CLUES][:3])
]
# Between them, every built-in part and setting. Each fits PARTS_BOARD under any first click.
PARTS_BOARD = "8x8/7"
EVERY_PART = [
    "vanilla:behavior=drifting",
    "checkerboard:behavior=drifting,clues=ranked,lives=3",
    "vanilla:behavior=chain-reaction,neighborhood=radius-2,lives=5,damage=2",
    "lattice:behavior=telegraphed,clues=parity",
    "vanilla:neighborhood=hex,no_guess=true",
    "ripple:neighborhood=hex,wrap=true,clues=split",
    "vanilla:neighborhood=knight,clues=noisy,goal=quota",
    "vanilla:neighborhood=von-neumann,clues=liar,turbo=true",
    "single:neighborhood=diagonal,clues=distance,goal=survive",
    "vanilla:clues=direction,wrap=true",
    "vanilla:clues=flags,flag_limit=2",
    "vanilla:goal=flag-all,lives=2",
]
FORMULA = "vanilla:clues=formula,of=(mines(knight) + 2 * mines(u, d)) % 3"
_OPTIONS = {
    "noisy": ("clues.chance", [0, 0.2, 0.7, 1]),
    "drifting": ("behavior.chance", [0, 0.3, 0.8, 1]),
    "telegraphed": ("behavior.share", [0, 0.2, 0.5, 1]),
    "quota": ("goal.share", [0.07, 0.5, 0.9, 1]),
    "survive": ("goal.moves", [1, 5, 20]),
}


def random_mechanics(count, seed=0, board=PARTS_BOARD):
    """Specs with a random built-in part in each slot, and random settings, that fit the board."""
    rng, specs = random.Random(seed), []
    while len(specs) < count:
        parts = {key: rng.choice([*slot.built_in]) for key, slot in SLOTS.items()}
        options = [_OPTIONS[name] for name in parts.values() if name in _OPTIONS]
        parts |= {key: rng.choice(values) for key, values in options}
        parts |= {"lives": rng.choice([1, 3, 9]), "damage": rng.choice([1, 1, 2])}
        parts |= {key: "true" for key in ("turbo", "wrap") if rng.random() < 0.3}
        if rng.random() < 0.3:
            parts["flag_limit"] = rng.choice([0, 2, 8])
        spec = f"{parts.pop('reveal')}:" + ",".join(f"{k}={v}" for k, v in parts.items())
        with suppress(InputError):  # a combination that makes no sense
            Rules(board, spec)
            specs.append(spec)
    return specs


RULE_SPACE = EVERY_PART + random_mechanics(8)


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
