import time
import uuid
from pathlib import Path

import gymnasium as gym
import pytest

import mineenv
from mineenv.web.play.agent_session import AgentSession
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.live_game import LiveGame
from mineenv.web.play.lobby import Lobby


class Logged(mineenv.BatchAgent):
    """Each instance writes the calls that it gets to a file of its own."""

    def __init__(self, folder: str, concurrency: int = 0, pause: float = 0):
        self.file, self.concurrency = Path(folder) / f"{uuid.uuid4()}.log", concurrency
        self.pause = pause
        self.log("built")

    def log(self, word):
        with self.file.open("a") as file:
            print(word, file=file)

    def act_batch(self, observations, games):
        time.sleep(self.pause)
        return self.streams.choose(games, observations == mineenv.HIDDEN)

    def on_end(self, observation, outcome):
        assert (observation == mineenv.EXPLODED).any() == (outcome == "lost")
        self.log(outcome)

    def close(self):
        self.log("closed")


def logged(folder, **options):
    return {"spec": Logged, "options": {"folder": str(folder), **options}, "label": "logged"}


def outcomes_heard(folder):
    """Also checks that each instance was closed once, and last."""
    logs = [file.read_text().split() for file in folder.glob("*.log")]
    assert logs
    assert all(log[-1] == "closed" and log.count("closed") == 1 for log in logs)
    return sorted(word for log in logs for word in log[1:-1])


@pytest.mark.parametrize(
    ("jobs", "concurrency"), [(1, 0), (1, 3), pytest.param(2, 0, marks=pytest.mark.slow)]
)
def test_a_run_ends_each_game_and_closes_each_instance(tmp_path, jobs, concurrency):
    agent, boards = logged(tmp_path, concurrency=concurrency), ["4x4/1", "4x4/2", "5x5/2"]
    games = mineenv.evaluate([agent], ["vanilla"], boards, games=25, jobs=jobs)
    assert outcomes_heard(tmp_path) == sorted(games["outcome"])


@pytest.mark.slow
def test_a_worker_that_hangs_closes_before_it_is_killed(tmp_path):
    games = mineenv.evaluate([logged(tmp_path, pause=60)], ["vanilla"], games=1, timeout=0.2)
    assert list(games["outcome"]) == ["timeout"]
    assert outcomes_heard(tmp_path) == []


def test_a_refused_run_closes_what_it_built(tmp_path):
    with pytest.raises(mineenv.InputError, match="effort"):
        mineenv.evaluate([logged(tmp_path), "lookahead:effort=0"], games=1, jobs=1)
    assert outcomes_heard(tmp_path) == []


def test_the_play_page_ends_and_closes_its_agents(tmp_path):
    catalogue, lobby = Catalogue([f"{__file__}:Logged:folder={tmp_path}"], []), Lobby()
    game = LiveGame(mineenv.Rules("beginner"), seed=0)
    session = AgentSession(game, catalogue)
    name = lobby.add(game, session, None)
    while not session.step(catalogue.options()["agents"][-1]).result()["stop"]:
        pass
    lobby.add(game, AgentSession(game, catalogue), replaces=name)
    catalogue.close()
    assert outcomes_heard(tmp_path) == [game.outcome]


def test_a_hook_that_fails_is_reported_and_changes_no_outcome(capsys):
    class Careless(mineenv.Agent):
        def act(self, observation):
            return 0

        def on_end(self, observation, outcome):
            super().on_end(observation, outcome)
            raise KeyError("in on_end")

        def close(self):
            super().close()
            raise KeyError("in close")

    env = gym.make("mineenv/Minesweeper-v0", board="3x3/0")
    assert mineenv.run_episode(env, Careless).outcome == "won"
    games = mineenv.evaluate([Careless], ["vanilla"], ["3x3/0"], games=2, jobs=1)
    assert set(games["outcome"]) == {"won"}
    said = capsys.readouterr().err
    assert (said.count("in on_end"), said.count("in close")) == (2, 4)
