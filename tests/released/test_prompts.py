"""Prompts keep their words: a reply is cached under its prompt, and a new word costs money."""

import tempfile

import pytest

import mineenv
from released.common import digest, expected, located
from released.test_games import BUILT_IN, USERS
from support.commands import play
from support.llm_server import ScriptedServer

pytestmark = pytest.mark.quick

MECHANICS = [
    "vanilla",
    "checkerboard:clues=parity",
    "ripple:neighborhood=knight,clues=ranked,lives=2",
    "@parts.py:Rings:rings=2",
    "single:neighborhood=@parts.py:Torus,clues=@parts.py:Capped,turbo=true",
]
ADAPTATION = """```python
class Adapted(Solver):
    def opening(self):
        return (1, 1)
```"""


def _requests(agent, mechanic, script, board="5x6/6"):
    server = ScriptedServer()
    server.script = list(script)
    try:
        with tempfile.TemporaryDirectory() as cache:
            spec = f"{agent},model=scripted,base_url={server.url},cache={cache}"
            play([spec], [located(mechanic)], board, games=1, seed=2)
    finally:
        server.stop()
    return [
        {key: each.get(key) for key in ("messages", "response_format")} for each in server.requests
    ]


def _sorted(value):
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(each) for each in value] if isinstance(value, list) else value


def player_prompts(mechanic):
    """A game in which one reply names no cell, one an open cell, and one a cell off the board."""
    script = ["No idea.", '{"cell": "2,2"}', '{"cell": "2,2"}', '{"cell": "9,9"}']
    requests = _sorted(_requests("llm:concurrency=1", mechanic, script))
    return {
        "first retry": requests[1]["messages"],
        "later retries": requests[4]["messages"][1:],
        "first schema": digest(requests[0]["response_format"]),
        "whole game": digest(requests),
    }


def large_board_prompt():
    """Past 1,000 hidden cells, the schema bounds the row and column."""
    first = _sorted(_requests("llm:attempts=1", "vanilla", ["No idea."], "32x33/200")[0])
    return {"messages": digest(first["messages"]), "schema": first["response_format"]}


def adaptation_prompt(mechanic):
    first = _sorted(_requests("pafg-llm:rounds=1,practice_games=1", mechanic, [ADAPTATION])[0])
    return first if mechanic == MECHANICS[3] else digest(first)  # one in full, to read


def descriptions():
    rules = {spec: mineenv.Rules("beginner", located(spec)) for spec in BUILT_IN + USERS}
    rules |= {click: mineenv.Rules("expert", first_click=click) for click in ("safe", "any")}
    return {key: each.describe() for key, each in rules.items()}


def record(cli):
    return {
        "llm": {mechanic: player_prompts(mechanic) for mechanic in MECHANICS},
        "large board": large_board_prompt(),
        "pafg-llm": {mechanic: adaptation_prompt(mechanic) for mechanic in MECHANICS},
        "descriptions": descriptions(),
    }


@pytest.mark.parametrize("mechanic", MECHANICS)
def test_llm_sends_the_same_words(mechanic):
    assert player_prompts(mechanic) == expected("prompts")["llm"][mechanic]


def test_llm_sends_the_same_schema_for_a_large_board():
    assert large_board_prompt() == expected("prompts")["large board"]


@pytest.mark.parametrize("mechanic", MECHANICS)
def test_pafg_llm_opens_with_the_same_words(mechanic):
    assert adaptation_prompt(mechanic) == expected("prompts")["pafg-llm"][mechanic]


def test_rules_are_described_in_the_same_words():
    assert descriptions() == expected("prompts")["descriptions"]
