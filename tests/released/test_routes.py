"""The routes of `mineenv play` keep their keys, and a link keeps its board."""

import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

import httpx
import pytest

from released.common import digest, expected, key_paths, missing
from support.commands import play, started

pytestmark = pytest.mark.quick

LAYOUT = [5, 3, 0, 2, 2, 0, 4, 2]  # an .mbf of 3 rows and 5 columns: mines at (0, 2) and (2, 4)
LINKS = [
    "seed=1",
    "board=beginner&seed=91",
    "board=8x11/13&mechanic=checkerboard&first_click=safe&seed=10",
    "board=expert&mechanic=ripple&neighborhood=knight&clues=parity&lives=3&seed=4",
    "board=expert&turbo=true&first_click=any&seed=2",
    "no_guess=true&seed=1",
]


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        play(["random"], "vanilla", "beginner", games=3, out=run)
        with started("play", "--port", 0, "--no-browser", "--run", run) as server:
            try:
                words = server.stdout.readline().split()
                address = next(word for word in words if word.startswith("http://127.0.0.1:"))
                with httpx.Client(base_url=address, trust_env=False, timeout=300) as client:
                    yield client
            finally:
                server.terminate()
                server.communicate()


def _ask(client, path, body=None):
    answer = client.request("GET" if body is None else "POST", f"api/{path}", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def keys(client):
    first = _ask(client, "games", {"choice": {"seed": 1}, "layout": LAYOUT, "replaces": None})
    game = f"games/{first['id']}"
    answers = {
        "options": _ask(client, "options"),
        "new game": first,
        "click": _ask(client, f"{game}/move", {"kind": "click", "cell": 1}),
        "odds or proof": _ask(client, f"{game}/answer"),
        "flag": _ask(client, f"{game}/move", {"kind": "flag", "cell": 14}),
        "flood": _ask(client, f"{game}/move", {"kind": "click", "cell": 10}),
        "proof": _ask(client, f"{game}/answer"),
        "game": _ask(client, game),
        "loss": _ask(client, f"{game}/move", {"kind": "click", "cell": 2}),
        "verdict": _ask(client, f"{game}/answer"),
        "position": _ask(client, "position", {"cells": [1, -1], "cols": 2, "mine_total": 1}),
        "stored games": _ask(client, "run/0?outcome=lost&start=1"),
        "stored game": _ask(client, "run/0/1"),
        "refusal": client.post("api/games", json={"choice": {"board": "none"}}).json(),
    }
    game = f"games/{_ask(client, 'games', {'choice': {'seed': 1}})['id']}"
    answers["step"] = _ask(client, f"{game}/step", {"agent": "pafg"})
    answers["recall"] = _ask(client, f"{game}/recall", {})
    return {name: key_paths(answer) for name, answer in answers.items()}


def linked_board(client, link):
    """The page sends a link's parameters as they are written."""
    first = _ask(client, "games", {"choice": dict(parse_qsl(link))})
    state = _ask(client, f"games/{first['id']}/move", {"kind": "click", "cell": 40})
    return digest([first["seed"], first["cells"], state["cells"], state["lives"]])


def record(cli):
    with serving() as client:
        return {"keys": keys(client), "links": {link: linked_board(client, link) for link in LINKS}}


@pytest.fixture(scope="module")
def client():
    with serving() as opened:
        yield opened


def test_routes_keep_their_keys(client):
    assert "text/html" in client.get("").headers["content-type"]
    assert missing(expected("routes")["keys"], keys(client)) == {}


@pytest.mark.parametrize("link", LINKS)
def test_a_link_deals_the_same_board(client, link):
    assert linked_board(client, link) == expected("routes")["links"][link]
