"""What holds for every registered agent that needs no server, and for the examples."""

import pickle

import gymnasium as gym
import numpy as np
import pytest

import mineenv
from mineenv.agent.registry import agent_class, agent_names
from support.commands import ROOT, games_of, play
from support.engines import MECHANICS

AGENTS = [name for name in agent_names() if name not in ("llm", "program")]
EXAMPLES = [
    f"{ROOT}/agents/examples/{spec}" for spec in ("one_clue.py:OneClue", "batched.py:NearZeros")
]
OPTIONS = ["checkerboard:lives=3", "lattice:turbo=true,clues=parity", "ripple:no_guess=true"]


def move_by_move(cls):
    class Plain(cls):
        def act(self, observation):
            return super().act(observation)

    return Plain


@pytest.mark.parametrize("agent", AGENTS + EXAMPLES)
def test_it_passes_the_conformance_check(agent):
    mineenv.check_agent(agent, games=4)


@pytest.mark.parametrize("name", AGENTS)
def test_batches_and_single_moves_give_the_same_games(name):
    cls, mechanics = agent_class(name), ["vanilla", "checkerboard"]
    mechanics += [*OPTIONS[::2], "vanilla:turbo=true"] if name != "pafg-llm" else []
    batched, plain = (
        play(agent, mechanics, "9x12/20", games=60) for agent in (cls, move_by_move(cls))
    )
    assert games_of(batched, ["agent"]) == games_of(plain, ["agent"])


@pytest.mark.parametrize("name", ["random", "pafg", "ladder", "lookahead"])
def test_it_finishes_every_game_under_every_mechanic(name):
    able = [
        m
        for m in MECHANICS + OPTIONS
        if name != "lookahead" or mineenv.Rules(mechanic=m).plain_counts
    ]
    games = play(name, able, "7x8/6", games=4)
    assert len(games) == 4 * len(able)
    assert set(games["outcome"]) <= {"won", "lost"}
    assert ((games["outcome"] == "won") == (games["progress"] == 1)).all()


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("first_click", ["safe", "any", "given"])
def test_it_plays_boards_of_any_shape(name, first_click):
    boards = ["1x9/1", "9x1/2", "3x3/0", "5x5/21"] + ["1x1/0", "2x2/3"] * (first_click != "given")
    games = play(name, "vanilla", boards, games=10, first_click=first_click)
    assert set(games["outcome"]) <= {"won", "lost"}


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.quick
def test_its_stored_moves_give_the_same_end_in_the_environment(name):
    env = gym.make("mineenv/Minesweeper-v0", board="beginner", mechanic="checkerboard")
    for game in play(name, "checkerboard", "beginner", games=10, seed=4).itertuples():
        env.reset(seed=4, options={"game": game.game})
        steps = [env.step(int(move)) for move in game.moves]
        assert [step[2] for step in steps] == [False] * (game.clicks - 1) + [True]
        assert sum(step[1] for step in steps) == pytest.approx(game.progress)


@pytest.mark.quick
def test_an_agent_cannot_tell_two_layouts_apart_before_they_differ():
    seen, names = [], set()

    class Spy(mineenv.Agent):
        """Opens the cells in order, and notes all that it holds once the mines are dealt."""

        def act(self, observation):
            assert observation.base is None
            cell = np.flatnonzero(observation == mineenv.HIDDEN)[0]
            if cell == 1:
                held = {name: value for name, value in vars(self).items() if name != "rng"}
                seen.append((observation[0, 0], observation.tobytes(), pickle.dumps(held)))
                names.update(vars(self))
            return int(cell)

    games = play(Spy, "single", "beginner", games=20, first_click="safe")
    del seen[20:]  # the run then plays a few games again, to see that they repeat
    assert len(seen) == 20
    assert names == {"from_file", "prepared", "rng", "rules"}
    alike = [game for game, (clue, *_) in enumerate(seen) if clue == 0]
    assert games["clicks"][alike].nunique() > 3  # so their first mines lie in different cells
    assert len({seen[game] for game in alike}) == 1


def test_the_random_agent_is_uniform_and_blind_to_the_mines():
    games = play("random", "single", "3x3/3", games=18_000, first_click="any")
    firsts = np.bincount([moves[0] for moves in games["moves"]])
    assert firsts == pytest.approx([2000] * 9, abs=170)
    assert (games["clicks"] == 1).mean() == pytest.approx(1 / 3, abs=0.014)
