"""What the guesses of `lookahead` lose on expert, against the best ones, where those can be found.

    python -m benchmarks.strength.regret [--games N] [--seed S] [--layouts N] [--work N]

A guess's regret is the chance of winning with perfect play from its position, less that chance
once the guess is made. The regrets of a game's guesses add up, on average, to what the agent loses
to perfect play. They are exact, so a few thousand games measure hundredths of a point. Guesses
that the search cannot solve, which are most of those before the endgame, are only counted.
"""

import argparse
import math

import numpy as np
import pandas as pd

import mineenv
from mineenv.arena.arena import Arena
from mineenv.game.rules import tables_of
from mineenv.game.seeding import stream_key
from mineenv.jit.decorators import jit_entry
from mineenv.solver.casts import int64
from mineenv.solver.count.counting import count_layouts
from mineenv.solver.count.frontier import NOWHERE
from mineenv.solver.deduce.knowledge import known_at
from mineenv.solver.guess.choose import _set_region, new_guesser
from mineenv.solver.guess.endgame import _MINED, best_move, list_layouts
from mineenv.solver.guess.settings import settings_for
from mineenv_agents.lookahead import Lookahead

BATCH = 100


@jit_entry
def count_and_list(grid, knowledge, slot, counter, guesser):
    """Lists all the layouts, or none if they are too many, and returns how many it listed."""
    known, settings = known_at(knowledge, slot), guesser.settings
    count_layouts(grid, known, counter)
    size = _set_region(known, counter, guesser, NOWHERE, len(guesser.risks))
    if size == 0 or counter.result[0].log_layouts > math.log(settings.layouts + 0.5):
        return 0
    mines = int64(known.solver_state.mines_left)
    return list_layouts(grid, known, guesser.endgame, size, mines, settings.work)


@jit_entry
def search(endgame, layouts, hint, work):
    return best_move(endgame, layouts, hint, work)


def regret(guesser, layouts, cell):
    """As a share of the layouts; NaN if the search runs out of work."""
    endgame, work = guesser.endgame, guesser.settings.work
    best, chance = search(endgame, layouts, cell, work)
    if chance < 0:
        return math.nan
    if best == cell:
        return 0.0
    shown, won = endgame.shows[:layouts, endgame.cells.tolist().index(cell)], 0
    for number in np.unique(shown[shown != _MINED]):
        group = np.flatnonzero(shown == number)
        endgame.order[0, : len(group)] = group
        share = search(endgame, len(group), -1, 10 * work)[1]
        won += share * len(group) if share >= 0 else math.nan
    return chance - won / layouts


class Watched(Lookahead):
    def __init__(self, rules, layouts, work):
        super().__init__()
        self.grid = tables_of(rules).grid
        settings = settings_for(self.effort, rules.cells)._replace(layouts=layouts, work=work)
        self.larger, self.first_game, self.rows = (
            new_guesser(self.grid, rules.cols, settings),
            0,
            [],
        )

    def guess(self, observations, stuck):
        solver = self.solver
        cells, risks, methods = solver.look_ahead(stuck, self.effort)
        for slot, cell, risk, method in zip(stuck, cells, risks, methods, strict=True):
            listed = count_and_list(self.grid, solver._known, slot, solver._counter, self.larger)
            lost = regret(self.larger, listed, int(cell)) if listed else math.nan
            self.rows.append((self.first_game + slot, method, risk, 100 * lost))
        return cells


def guesses_of(games, seed, layouts, work):
    arena = Arena(mineenv.Rules("expert"), BATCH)
    agent = Watched(arena.rules, layouts, work)
    for agent.first_game in range(0, games, BATCH):
        live = np.arange(BATCH)
        arena.deal(live, np.full(BATCH, stream_key(seed, "board")), agent.first_game + live)
        agent.reset_batch(arena.rules, mineenv.Streams(np.zeros(BATCH, np.uint64)))
        while len(live := arena.playing(live)):
            arena.move(live, agent.act_batch(arena.observe(live), live).reshape(len(live), -1))
    return pd.DataFrame(agent.rows, columns=["game", "method", "risk", "regret"])


def row(name, guesses, games):
    solved = guesses.dropna()
    lost = np.bincount(solved.game, solved.regret, games)
    return (
        f"| {name} | {len(guesses):,} | {len(solved) / len(guesses):.0%} "
        f"| {solved.risk.sum() / guesses.risk.sum():.0%} "
        f"| {lost.mean():.3f} ± {1.96 * lost.std() / games**0.5:.3f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=9002)
    parser.add_argument("--layouts", type=int, default=40_000)
    parser.add_argument("--work", type=int, default=100_000_000)
    asked = parser.parse_args()
    games = math.ceil(asked.games / BATCH) * BATCH
    guesses = guesses_of(games, asked.seed, asked.layouts, asked.work)
    print(f"| Chosen by | Guesses in {games:,} games | Solved | Of their risk | Points lost |")
    print("|---|--:|--:|--:|--:|")
    for method, some in [*guesses.groupby("method"), ("**All**", guesses)]:
        print(row(method, some, games))


if __name__ == "__main__":
    main()
