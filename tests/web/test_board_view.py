"""Chords, held against every way to place mines around a clue."""

from itertools import combinations, product

import numpy as np
import pytest

from mineenv import Mechanic, Rules
from mineenv.game.codes import FLAG, HIDDEN
from mineenv.web.board_view import chord
from mineenv.web.play.live_game import LiveGame


@pytest.mark.parametrize("clues", ["count", "parity"])
def test_a_chord_opens_exactly_when_the_flags_leave_no_room_for_a_mine(clues):
    rules = Rules("3x3/1", Mechanic(clues=clues), "any")
    shown = {"count": lambda n: n, "parity": lambda n: n and 2 - n % 2}[clues]
    for flags, hidden, clue in product(range(5), range(1, 5), range(3)):
        view = np.zeros(9, np.int8)
        view[:flags], view[4], view[5 : 5 + hidden] = FLAG, clue, HIDDEN
        fitting = {sum(m) for m in product((0, 1), repeat=hidden) if shown(flags + sum(m)) == clue}
        opened, why_not = chord(rules, view, 4)
        assert opened == (list(range(5, 5 + hidden)) if fitting == {0} else [])
        assert bool(why_not) != bool(opened)


def test_a_chord_never_opens_a_mine_that_drifts_in_halfway():
    rules, stopped = Rules("6x6/9", "single:behavior=drifting,chance=1"), 0
    for seed in range(20):
        game = LiveGame(rules, seed)
        game.click(14)
        game.click(14)
        assert game.outcome == "playing"
        stopped += "The clue changed" in game.notice
    assert stopped


@pytest.mark.parametrize(
    "clues", ["split", "direction", "formula,clues.of=sight(2, r, d) + 2 * mines(ul, uu) % 3"]
)
def test_a_chord_under_a_table_opens_what_every_layout_that_fits_its_clue_leaves_clear(clues):
    rules, rng = Rules("3x4/2", f"single:clues={clues}", "any"), np.random.default_rng(0)
    others, blank = [cell for cell in range(12) if cell != 5], np.full((3, 4), HIDDEN)
    blank[1, 1] = 0
    layouts = [{*mines} for count in range(1, 7) for mines in combinations(others, count)]
    shows = [
        rules.imagine([divmod(m, 4) for m in each], blank).observation[1, 1] for each in layouts
    ]
    for _ in range(60):
        view = rng.choice([0, 0, FLAG, HIDDEN, HIDDEN, HIDDEN], 12)
        view[5] = rng.choice(shows)
        flags, hidden = ({*np.flatnonzero(view == code).tolist()} for code in (FLAG, HIDDEN))
        if not 1 <= len(flags) <= len(flags | hidden) <= 6:
            continue
        fitting = [
            mines
            for mines, shown in zip(layouts, shows, strict=True)
            if shown == view[5] and flags <= mines <= flags | hidden
        ]
        assert chord(rules, view, 5)[0] == (sorted(hidden.difference(*fitting)) if fitting else [])
