"""Boards for `mineenv generate`. Board i is game i of a run with the same seed and rules."""

from collections.abc import Iterator

import numpy as np

from mineenv.arena.no_guess import NoGuessDealer
from mineenv.bench.series import Layout
from mineenv.game.compiled.engine import Engine
from mineenv.game.compiled.state import MINE
from mineenv.game.rules import Rules
from mineenv.game.seeding import draws, stream_key


def plain_layouts(rules: Rules, count: int, seed: int) -> Iterator[Layout]:
    engine, slot = Engine(rules), np.zeros(1, np.int64)
    for game in range(count):
        engine.start(slot, np.array([stream_key(seed, "board")]), slot + game)
        yield Layout(engine.mines(0), int(engine.boards.game_state["start"][0]))


def no_guess_layouts(rules: Rules, count: int, seed: int, needs: str | None) -> Iterator[Layout]:
    """Refuses a hopeless request at once, and not at the first board."""
    dealer, truth = NoGuessDealer(rules, needs), np.empty(rules.cells, np.int8)

    def layout(game_seed: np.uint64) -> Layout:
        start = dealer.deal(truth, game_seed)
        return Layout(np.flatnonzero(truth >= MINE), start)

    return map(layout, draws(stream_key(seed, "board"), np.arange(count)))
