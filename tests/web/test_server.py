import asyncio
import mimetypes
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from fastapi import HTTPException

from mineenv import FLAG, HIDDEN, Rules
from mineenv.web.play import lobby
from mineenv.web.play.agent_session import AgentSession
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.live_game import LiveGame
from mineenv.web.server import routes
from support import users_agents
from support.commands import play

# 3 rows and 5 columns, with mines at (0, 2) and (2, 4)
LAYOUT = [5, 3, 0, 2, 2, 0, 4, 2]


@pytest.fixture
def client(address):
    with httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=120) as opened:
        yield opened


class Game:
    def __init__(self, client, layout=None, **choice):
        self.client = client
        self.first = client.post("games", json={"choice": choice, "layout": layout}).json()
        self.path = f"games/{self.first['id']}"

    def move(self, kind, cell):
        return self.client.post(f"{self.path}/move", json={"kind": kind, "cell": cell}).json()

    def step(self, agent):
        return self.client.post(f"{self.path}/step", json={"agent": agent}).json()

    def get(self, more=""):
        return self.client.get(self.path + more).json()


def test_two_layouts_that_look_alike_get_the_same_answers_until_the_end(client):
    games = [Game(client, layout, seed=1) for layout in (LAYOUT, [5, 3, 0, 2, 2, 0, 4, 0])]
    said = [[game.move("click", 1), game.get(), game.get("/answer")] for game in games]
    for ours, theirs in zip(*said, strict=True):
        assert {key for key in ours if ours[key] != theirs[key]} <= {"id", "seconds"}
    assert said[0][1]["mines"] is None
    assert games[0].move("click", 2)["mines"] == [2, 14]


def test_a_click_on_a_satisfied_number_opens_the_rest_and_only_then(client):
    game = Game(client, LAYOUT, mechanic="single")
    game.move("click", 1)
    assert game.move("click", 1)["cells"].count(HIDDEN) == 14
    game.move("flag", 2)
    assert game.move("click", 1)["cells"][:8] == [0, 1, FLAG, HIDDEN, HIDDEN, 0, 1, 1]


@pytest.mark.parametrize("agent", ["pafg", "pafg-llm", "ladder"])
def test_an_agent_takes_over_among_wrong_flags(client, agent):
    game = Game(client, board="beginner", mechanic="checkerboard", seed=1)
    state = game.move("click", 20)
    for cell in [cell for cell, value in enumerate(state["cells"]) if value == HIDDEN][::2]:
        game.move("flag", cell)
    while state["outcome"] == "playing":
        state = game.step(agent)
        assert not state["turn"]["stop"]
    assert state["outcome"] == "won"


def test_a_seed_is_game_0_of_the_run_with_that_seed(client):
    game, moves = Game(client, seed=9), []
    while (turn := game.step("random")["turn"])["cell"] is not None:
        moves.append(turn["cell"])
    assert moves == list(play("random", "vanilla", games=1, seed=9)["moves"][0])


def test_an_agent_that_cannot_go_on_says_why(client):
    game = Game(client, clues="parity", mechanic="ripple")
    assert "No adaptation is bundled" in game.step("pafg-llm")["turn"]["said"]
    assert "plain counts" in game.step("lookahead")["turn"]["said"]
    game.move("click", 0)
    assert "KeyError" in game.step("Faulty:fault=raises,share=1.0")["turn"]["said"]


def test_a_slow_agent_holds_up_no_other_game_and_can_be_overtaken(client):
    slow, other = Game(client, seed=1), Game(client, seed=1)
    other.step("pafg")  # so that nothing is left to load
    with ThreadPoolExecutor() as pool:
        thinking = pool.submit(slow.step, "Uniform:pause=3.0")
        time.sleep(0.7)
        assert (other.move("flag", 255)["moves"], slow.move("click", 0)["moves"]) == (2, 1)
        assert not thinking.done()
        assert thinking.result()["turn"]["said"] == "You took the game back."
    assert slow.get()["moves"] == 1


@pytest.mark.parametrize(
    "choice",
    [
        {"mechanic": "support.rules:DepthFirst"},
        {"mechanic": "vanilla:clues=parity"},
        {"clues": f"{users_agents.__file__}:Uniform"},
        {"neighborhood": "os:system"},
        {"board": "65x64/10"},
        {"board": "3x3/8"},
        {"lives": 0},
        {"seed": -1},
        {"agent": "random"},
    ],
)
def test_a_request_can_choose_only_what_is_offered(client, choice):
    answer = client.post("games", json={"choice": choice})
    assert (answer.status_code, type(answer.json()["detail"])) == (400, str)


def test_bad_requests(client):
    game = Game(client)
    for agent in ("llm:model=x", "pafg:opening=corner", f"{users_agents.__file__}:Noisy"):
        assert "Unknown agent" in game.step(agent)["detail"]
    assert all("off the board" in game.move("click", cell)["detail"] for cell in (-1, 256))
    assert "byte 5" in client.post("games", json={"layout": LAYOUT[:5]}).json()["detail"]
    assert client.get("games/unknown").status_code == 404
    assert client.get("run/9").status_code == 400
    assert client.post("games", content=b"{").status_code == 400
    assert client.post("games", content=b" " * 70_000).status_code == 413
    assert client.post("games", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.post("games", json={}, headers=headers).status_code == 403


def test_a_full_lobby_drops_an_idle_game_but_never_one_in_progress(monkeypatch):
    monkeypatch.setattr(lobby, "MOST_GAMES", 2)
    room, games = lobby.Lobby(), [LiveGame(Rules(), seed) for seed in range(4)]
    games[0].click(0)
    games[2].click(0)
    names = [room.add(game, AgentSession(game, None), None) for game in games[:3]]
    assert room.find(names[0])[0] is games[0]
    for refused in (
        lambda: room.find(names[1]),
        lambda: room.add(games[3], AgentSession(games[3], None), None),
    ):
        with pytest.raises(HTTPException):
            refused()


def test_a_runs_games_are_filtered_and_paged(client):
    first = client.get("run/0", params={"outcome": "lost"}).json()
    second = client.get("run/0", params={"outcome": "lost", "start": first["next"]}).json()
    assert [game["game"] for game in first["games"] + second["games"]] == list(range(100))
    assert client.get("run/0", params={"outcome": "error"}).json() == {"games": [], "next": None}


def test_a_taken_port(cli, address):
    cli("play", "--no-browser", "--port", address.rstrip("/").rsplit(":")[-1]).refused(
        "is taken", code=1
    )


def test_scripts_have_their_type_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    script = next((Path(routes.__file__).parents[1] / "static").rglob("*.js"))
    path = script.as_posix().partition("/static")[2]
    with closing(Catalogue([], [])) as catalogue:
        app = routes.build_app(catalogue, None, "127.0.0.1")
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
        with ThreadPoolExecutor(1) as thread:  # the browser tests keep a loop in this one
            answer = thread.submit(asyncio.run, client.get(path)).result()
    assert answer.headers["content-type"].startswith("text/javascript")


def test_every_built_in_part_can_be_played_and_asked_about(client):
    fields = {field["name"]: field for field in client.get("options").json()["fields"]}
    for slot in ("clues", "behavior", "goal"):
        for part in fields[slot]["choices"]:
            game = Game(client, board="9x9/20", seed=1, **{slot: part})
            state = game.move("click", 40)
            assert state["cells"][40] >= 0, part
            answer = game.get("/answer")
            assert answer.keys() >= {"title", "text"}, (part, answer)
            if part in ("drifting", "telegraphed"):
                assert "risks" not in answer
