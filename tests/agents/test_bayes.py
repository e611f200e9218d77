"""bayes plays by the odds, toward the goal, and on nothing but what a player sees."""

from functools import partial

import numpy as np
import pytest

import mineenv
from mineenv import HIDDEN, Rules
from mineenv.arena.arena import Arena
from mineenv.game.codes import WON
from mineenv.game.seeding import stream_key
from mineenv_agents.bayes import Bayes
from support.commands import play
from support.variants import Eyesight, Negation


def won(games):
    assert set(games["outcome"]) <= {"won", "lost"}
    return (games["outcome"] == "won").mean()


@pytest.mark.parametrize("clues", ["parity", "ranked", "liar", "noisy"])
def test_its_predicted_hits_match_its_real_ones(clues):
    rules, agent, live = Rules("8x8/14", f"vanilla:clues={clues},lives=3"), Bayes(), np.arange(300)
    arena, risks, hits = Arena(rules, len(live)), [], 0
    arena.deal(live, np.full(len(live), stream_key(5, "board")), live)
    agent.reset_batch(rules, mineenv.Streams(np.zeros(len(live), np.uint64)))
    arena.move(live, agent.act_batch(arena.observe(live), live))
    while len(live := arena.playing(live)):
        plans = agent.act_batch(arena.observe(live), live)
        safe = agent.odds.proved(live)[0].reshape(len(live), -1)
        for game, cell, is_safe in zip(live, plans[:, 0], safe, strict=True):
            is_mine = cell in arena.layout(game).mines
            assert not (is_mine and is_safe[cell])
            if not is_safe[cell]:
                risks.append(agent.odds.probabilities([game]).item(cell))
                hits += is_mine
        arena.move(live, plans)
    risks = np.array(risks)
    assert hits > 100
    assert abs(hits - risks.sum()) < 3.5 * np.sqrt((risks * (1 - risks)).sum())


@pytest.mark.parametrize(
    "options", ["clues=parity", "clues=ranked", "clues=noisy", "behavior=drifting"]
)
def test_what_is_hidden_never_changes_its_move(options):
    """Games differ in their mines and the rule's stream, yet equal histories give equal moves."""
    moves_after, repeats = {}, 0
    games = play("bayes", f"vanilla:{options}", "3x4/2", games=150, first_click="safe")
    arena = Arena(Rules("3x4/2", f"vanilla:{options}", "safe"))
    keys = np.full(1, stream_key(0, "board"))
    for game in games.itertuples():
        arena.deal(np.array([0]), keys, np.array([game.game]))
        history = b""
        for move in game.moves:
            history += arena.observe(0).tobytes()
            repeats += history in moves_after and len(history) > 12
            assert moves_after.setdefault(history, move) == move
            arena.move(0, int(move))
    assert repeats > 100


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ("goal=flag-all", 0.8),
        ("goal=flag-all,behavior=drifting", 0.8),
        ("goal=flag-all,behavior=telegraphed", 0.8),
        ("goal=survive:moves=150", 1),
        ("behavior=drifting", 0.8),
        ("behavior=drifting,clues=distance,lives=3", 0.15),
        ("behavior=drifting,flag_limit=3,lives=3", 0.5),
        ("behavior=drifting,turbo=true", 0.5),
    ],
)
def test_it_plays_toward_the_goal(options, least, capfd):
    if ":" in options:
        mechanic = mineenv.Mechanic(goal=options.removeprefix("goal="))
    else:
        mechanic = f"vanilla:{options}"
    assert won(play("bayes", [mechanic], "beginner", games=30)) >= least
    assert "failed in a batch" not in capfd.readouterr().err


def test_it_flags_only_proved_mines_unless_it_may_wait():
    plain, waiting = (
        play(agent, "vanilla:behavior=drifting", "8x8/16", games=60)
        for agent in ("bayes", "bayes:wait=true")
    )
    assert won(waiting) > won(plain)
    for moves in plain["moves"]:
        assert len(set(moves[moves >= 64])) == (moves >= 64).sum()  # no flag came off


def test_it_says_what_it_ignores_and_why_it_moved():
    agent = Bayes()
    assert agent.prepare(Rules("beginner", "vanilla:clues=parity")) is None
    assert "ignores" in agent.prepare(Rules("beginner", "vanilla:behavior=drifting"))["note"]
    agent.reset(Rules("1x3/1", first_click="any"), np.random.default_rng(0))
    agent.act(np.array([[HIDDEN, 1, HIDDEN]], np.int8))
    assert "50.0%" in agent.reason


class LessFlags(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        around = [board.grid[row][col] for row, col in board.neighbors(r, c)]
        return str(board.grid[r][c].adjacent_mines - sum(cell.is_flagged for cell in around))


class SafeCellsLeft(mineenv.InfoStrategy):
    def encode(self, board, r, c):
        around = [board.grid[row][col] for row, col in board.neighbors(r, c)]
        return sum(not (cell.is_mine or cell.is_revealed) for cell in around)


@pytest.mark.parametrize("clues", [LessFlags, SafeCellsLeft])
def test_a_count_in_disguise_is_played_as_the_count(clues):
    plain, disguised = (
        play("bayes", [mineenv.Mechanic(clues=each, goal="flag-all", lives=2)], "8x8/12", games=12)
        for each in ("count", clues)
    )
    assert [list(moves) for moves in disguised["moves"]] == [list(m) for m in plain["moves"]]


def test_where_clues_change_it_looks_after_every_click():
    agent = Bayes()
    agent.reset_batch(
        Rules("beginner", "vanilla:clues=ranked"), mineenv.Streams(np.zeros(1, np.uint64))
    )
    assert agent.act_batch(np.full((1, 9, 9), HIDDEN, np.int8), np.arange(1)).shape == (1, 1)


@pytest.mark.parametrize("option", [{"no_guess": True}, {"puzzle": 3}])
@pytest.mark.parametrize("budget", [2000, 1])
def test_it_wins_what_needs_no_guess_even_past_its_budget(option, budget, monkeypatch):
    monkeypatch.setattr(mineenv, "Odds", partial(mineenv.Odds, budget=budget))
    mechanic = mineenv.Mechanic("single", clues=Negation, **option)
    rules, agent, live = Rules("9x9/22", mechanic), Bayes(), np.arange(4)
    arena = Arena(rules, len(live))
    arena.deal(live, np.full(len(live), stream_key(0, "board")), live)
    agent.reset_batch(rules, mineenv.Streams(np.zeros(len(live), np.uint64)))
    while len(live := arena.playing(live)):
        arena.move(live, agent.act_batch(arena.observe(live), live))
    assert (arena.status(np.arange(4)).outcome == WON).all() and not agent.approximations.any()


def test_it_wins_under_a_clue_that_sees_far():
    assert won(play("bayes", [mineenv.Mechanic(clues=Eyesight)], "12x12/20", games=30)) >= 0.9
