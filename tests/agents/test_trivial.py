"""trivial applies one clue at a time, and guesses uniformly."""

from collections import Counter

import numpy as np
import pytest

from mineenv import Mechanic, RevealStrategy, Rules
from mineenv_agents.pafg import Pafg
from mineenv_agents.trivial import Trivial
from support.positions import grid


def choices(text, mines):
    view, agent, found = grid(text), Trivial(), Counter()
    rules = Rules(f"{view.shape[0]}x{view.shape[1]}/{mines}", "single", "any")
    for seed in range(200):
        agent.reset(rules, np.random.default_rng(seed))
        found[agent.act(view)] += 1
    return found


def test_it_opens_what_one_clue_proves():
    assert set(choices("1.1...", 2)) == {3}


def test_it_guesses_uniformly_where_two_clues_are_needed():
    found = choices("121 ... ...", 3)
    assert set(found) == {3, 4, 5, 6, 7, 8} and min(found.values()) > 15


def test_it_never_guesses_a_proved_mine():
    assert set(choices("1....", 2)) == {2, 3, 4}


class Alone(RevealStrategy):
    def reveal(self, board, r, c):
        board.grid[r][c].is_revealed = True
        return [(r, c)]


@pytest.mark.parametrize(
    ("mechanic", "is_ignored"),
    [("checkerboard", False), ("vanilla:goal=flag-all", True), (Mechanic(Alone), True)],
)
def test_pafg_declares_what_it_may_not_use(mechanic, is_ignored):
    assert bool(Pafg.ignores(Rules("beginner", mechanic))) == is_ignored
