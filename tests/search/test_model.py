import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from mineenv.game.mechanic.slots import SLOTS
from mineenv.llm import client
from mineenv.search import loop, model
from mineenv.search.model import ModelProposer
from mineenv.search.records import Candidate
from mineenv.search.trials import Trial
from mineenv.support.errors import InputError, MineenvError
from support.llm_server import ScriptedServer, completion, refusal

OTHER_SLOTS = {key: slot.default for key, slot in SLOTS.items() if key != "clues"}
SEARCH = ["search", "--board", "8x8/10", "--games", 16, "--jobs", 1, "--out", "found", "--json"]
SEARCH += [word for key, name in OTHER_SLOTS.items() for word in ("--fix", f"{key}={name}")]


def clue(name, body, base="ClueEncoding", words='"""It bends the <b>count</b>."""'):
    source = f"class {name}({base}):\n    {words}\n\n    def encode(self, count):\n        {body}\n"
    return f"Here it is:\n```python\n{source}```\n"


SOUND = clue("Capped", "return min(count, 1)")
BROKEN = clue("Halved", "return count // 0")
MENDED = clue("Halved", "return count // 2")
LOOPING = clue("Endless", "while True:\n            count += 1")


@pytest.fixture
def server(tmp_path, monkeypatch):
    scripted = ScriptedServer()
    scripted.otherwise = refusal(500, "down")
    scripted.spec = f"org/model:7b:base_url={scripted.url},cache={tmp_path / 'cache'}"
    monkeypatch.setattr(client, "sleep", lambda seconds: None)
    yield scripted
    scripted.stop()


def propose(server, options=""):
    proposer = ModelProposer(server.spec + options, OTHER_SLOTS)
    return proposer.propose(1, Candidate(0, {}, "6x6/4"), np.random.default_rng(0))


def last_words(request):
    return request["messages"][-1]["content"]


def test_a_search_takes_sound_and_repaired_parts_and_survives_a_loop(cli, server, few_workers):
    server.script = [SOUND, BROKEN, MENDED, LOOPING, LOOPING]
    command = [*SEARCH, "--iterations", 4, "--model"]
    spec = f"{server.spec},every=1,repairs=1"

    stopped = cli(*command, f"{spec},max_requests=2")
    assert (stopped.code, stopped.out) == (1, "")
    assert "The budget max_requests=2 is spent" in stopped.err.splitlines()[-1]

    done = cli(*command, spec)
    assert (done.code, len(server.requests)) == (0, 5), done
    assert server.requests[0]["model"] == "org/model:7b"
    assert "ZeroDivisionError" in last_words(server.requests[2])
    assert "Look for a loop" in last_words(server.requests[4])
    assert "3 requests" in done.err

    _, sound, mended, looping = json.loads(Path("found/search.json").read_text())["proposals"]
    assert sound["mechanic"]["clues"]["source"] in SOUND
    assert mended["mechanic"]["clues"]["source"] in MENDED
    page = Path("found/report.html").read_text()
    assert "Rule Endless ran for too long" in looping and "Rule Endless ran for too long" in page
    assert "&lt;b&gt;count" in page and "<b>" not in page
    files = [Path(elite["file"]) for elite in json.loads(done.out)["elites"]]
    written = [file for file in files if "clues" in tomllib.loads(file.read_text())]
    assert cli("mechanics", "check", written[0]).code == 0

    assert (cli(*command, spec).out, len(server.requests)) == (done.out, 5)


def test_with_no_model_named_no_request_is_made(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-that-is-never-sent")
    unplayed = Trial(fault=("unplayed", "Its games would only make this test slow."))
    monkeypatch.setattr(loop, "play", lambda due, *rest: dict.fromkeys(due, unplayed))
    monkeypatch.setattr(loop.shutil, "rmtree", lambda folder: None)
    assert (cli(*SEARCH, "--iterations", 6).code, server.requests) == (0, [])


@pytest.mark.parametrize(
    ("reply", "finding"),
    [
        ("I would halve the count.", "has no whole ```python block"),
        (completion(SOUND[:60], "length"), "was cut off"),
        (clue("Bad", "return (count"), "is not Python"),
        (clue("Mute", "return count", words=""), "no docstring"),
        (clue("Plain", "return count", base="object"), "no part of a mechanic"),
        (clue("Ring", "pass", "Neighborhood", "offsets = [(0, 1)]"), "another kind of part"),
        (clue("Writer", "return open('written.txt', 'w').write('x')"), "Rule Writer"),
    ],
)
def test_findings_go_back_to_the_model(server, tmp_path, monkeypatch, reply, finding):
    monkeypatch.chdir(tmp_path)
    server.script = [reply, "```python\nclass Draft: ...\n```\n" + SOUND.replace("\n", "\r\n")]
    assert propose(server, ',params={"max_tokens":500}').mechanic["clues"]["source"] in SOUND
    assert finding in last_words(server.requests[1])
    assert not Path("written.txt").exists()


def test_a_goal_that_cannot_be_met_is_refused_after_the_last_repair(server):
    server.otherwise = (
        '```python\nclass Never(WinCondition):\n    """No game is won."""\n\n'
        '    def evaluate(self, board, game, action):\n        return "lost"\n```'
    )
    proposer = ModelProposer(server.spec, SLOTS.keys() - {"goal"})
    why = proposer.propose(1, Candidate(0, {}, "6x6/4"), np.random.default_rng(0))
    assert ("cannot be won" in why, len(server.requests)) == (True, 3)


def test_a_slow_check_costs_only_its_part(server, monkeypatch):
    monkeypatch.setattr(model, "_CHECK_SECONDS", -1)
    server.script = [SOUND]
    assert "too slow" in propose(server, ",repairs=0")


def test_a_dead_server_stops_the_search_and_is_no_failed_proposal(server):
    with pytest.raises(MineenvError, match="failed 5 times running"):
        propose(server)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (",repair=1", "Did you mean 'repairs'"),
        (",every=0", "every must be a whole number"),
        (",every=1,EVERY=2", "twice"),
        (",model=other", "Unknown option"),
        (",max_cost=1", "needs both input_price and output_price"),
    ],
)
def test_a_bad_option_is_refused(server, options, words):
    with pytest.raises(InputError, match=words):
        ModelProposer(server.spec + options)
