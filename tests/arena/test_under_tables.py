"""No-guess boards and Turbo under clues that do not follow from the count."""

import numpy as np
import pytest
from typer.testing import CliRunner

import mineenv
from mineenv import FLAG, HIDDEN, InputError, Mechanic, Rules
from mineenv.arena.dealing import can_deal
from mineenv.arena.generation import no_guess_layouts
from mineenv.cli.main import app
from mineenv.game.codes import PLAYING, WON
from mineenv.game.layout import Layout
from mineenv.storage.layouts import read_layouts
from support.engines import dealt_arena, statuses
from support.invented import Invented, assignments, clue_fits, provably_safe, safe_in
from support.variants import VARIANTS, Multiple

CLUES = [*VARIANTS, "liar", "split", "distance", "direction", *map(Invented, range(4))]


class Shy(mineenv.InfoStrategy):
    """A count that is hidden beside a flag."""

    def encode(self, board, r, c):
        return "" if board.grid[r - 1][c].is_flagged else board.grid[r][c].adjacent_mines


@pytest.mark.parametrize("clues", CLUES)
def test_brute_force_clears_a_no_guess_board(clues):
    rules = Rules("4x5/5", Mechanic("single", clues=clues, no_guess=True))
    arena = dealt_arena(rules, 4)
    for slot in range(4):
        assert len(arena.layout(slot).mines) == 5
        while arena.status(slot).outcome == PLAYING:
            safe = np.flatnonzero(provably_safe(rules, arena.observe(slot)))
            assert len(safe)
            arena.move(np.array([slot]), safe[None])
    assert (statuses(arena).outcome == WON).all()


@pytest.mark.parametrize("clues", [*VARIANTS, "liar"])
def test_bayes_clears_dense_no_guess_boards(clues):
    mechanic = Mechanic(clues=clues, no_guess=True)
    results = mineenv.evaluate(["bayes"], [mechanic], boards=["8x8/17"], games=8, jobs=1)
    assert (results["outcome"] == "won").all()


def test_generated_boards_are_the_games_of_a_run_and_can_be_laid_again():
    rules = Rules("7x7/14", Mechanic(clues="liar", no_guess=True))
    arena, layouts = dealt_arena(rules, 5), [*no_guess_layouts(rules, 5, 0, None)]
    assert [arena.layout(i).mines.tolist() for i in range(5)] == [m.tolist() for m, _ in layouts]
    arena.deal(np.arange(5), mineenv.game.seeding.stream_key(0, "board"), np.arange(5), layouts)
    with pytest.raises(InputError, match="starts at a zero"):
        arena.deal(0, 0, 0, [Layout(np.arange(14), 14)])


def test_generate_takes_a_mechanic(tmp_path):
    spec = "single:clues=split"
    command = ["generate", "--mechanic", spec, "--board", "7x7/16", "--count", "4", "--no-guess"]
    for name, seed in (("scored", ["--seed", "0"]), ("training", [])):
        assert (
            CliRunner().invoke(app, [*command, *seed, "--out", f"{tmp_path / name}"]).exit_code == 0
        )
    arena = dealt_arena(Rules("7x7/16", f"{spec},no_guess=true"), 4)
    for game, (mines, start) in enumerate(read_layouts(tmp_path / "scored").games):
        assert (sorted(mines), start) == (list(arena.layout(game).mines), arena.layout(game).start)
    for game, (mines, _) in enumerate(read_layouts(tmp_path / "training").games):
        assert len({*mines} & {*arena.layout(game).mines}) < 12


def test_what_cannot_be_promised_is_refused_with_its_reason():
    assert not can_deal(Rules("8x8/20", "clues=noisy,no_guess=true"), effort=0.01)
    for setting in ("no_guess", "turbo"):
        with pytest.raises(InputError, match=f"{setting} needs .* Shy .* reads is_flagged"):
            Rules("beginner", Mechanic(clues=Shy, **{setting: True}))
    assert (
        "its neighbours open" in Rules("5x5/3", Mechanic(clues=Multiple, no_guess=True)).describe()
    )


@pytest.mark.parametrize("clues", [*VARIANTS, "distance", "direction", Invented(5)])
def test_turbo_does_all_that_single_clues_prove_and_never_hits_a_mine(clues):
    rules = Rules("4x5/5", Mechanic(clues=clues, turbo=True), "given")
    arena = dealt_arena(rules, 12)
    for slot in range(12):
        view, status = arena.observe(slot), arena.status(slot)
        assert status.lives == 1
        assert set(np.flatnonzero(view == FLAG)) <= set(arena.layout(slot).mines)
        if status.outcome == PLAYING:
            ways = assignments(view)
            for fit in clue_fits(rules, view, ways):
                assert not safe_in(view, ways[fit]).any()
                assert not (ways[fit].all(axis=0) & (view == HIDDEN).ravel()).any()
