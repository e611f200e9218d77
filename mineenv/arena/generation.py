"""Boards for `mineenv generate`. With a seed, board i is game i of a run with that seed."""

from collections.abc import Iterator

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.arena.dealing import no_guess_dealer
from mineenv.arena.no_guess import CountDealer
from mineenv.game.engines.state import MINE
from mineenv.game.layout import Layout
from mineenv.game.rules import Rules
from mineenv.game.seeding import draws, stream_key
from mineenv.support.errors import InputError


def _key(seed: int | None) -> np.uint64:
    return stream_key(0, "training-board") if seed is None else stream_key(seed, "board")


def plain_layouts(rules: Rules, count: int, seed: int | None) -> Iterator[Layout]:
    arena = Arena(rules)
    for game in range(count):
        arena.deal(0, _key(seed), game)
        yield arena.layout(0)


def no_guess_layouts(
    rules: Rules, count: int, seed: int | None, needs: str | None
) -> Iterator[Layout]:
    """Refuses a hopeless request at once, and not at the first board."""
    if needs is not None and not rules.mechanic.traits.clue_is_function_of_count:
        raise InputError(
            "The levels of --needs are those of counts. Use --no-guess with this clue."
        )
    dealer = no_guess_dealer(rules) if needs is None else CountDealer(rules, needs=needs)
    truth = np.empty(rules.cells, np.int8)

    def layout(game_seed: np.uint64) -> Layout:
        start = dealer.deal(truth, game_seed)
        return Layout(np.flatnonzero(truth >= MINE), start)

    return map(layout, draws(_key(seed), np.arange(count)))
