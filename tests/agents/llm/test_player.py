import json
import threading

import pytest

import mineenv
from support.commands import games_of, play
from support.llm_server import Raw, completion, first_hidden, refusal

KEY = "sk-a-secret-for-tests"
OK = completion("").body


def llm_games(server, more="", games=1, board="5x5/6", **options):
    return play(f"llm:{server.options}{more}", "single", board, games=games, **options)


def usage(games):
    return json.loads(games["usage"][0])


@pytest.mark.quick
def test_it_plays_the_models_moves_and_a_rerun_is_free_and_identical(server):
    first = llm_games(server, ',params={"seed":5}', games=6)
    asked = len(server.requests)
    assert set(first["outcome"]) <= {"won", "lost"}
    assert all(list(moves) == list(range(len(moves))) for moves in first["moves"])
    assert asked == first["clicks"].sum()  # equal boards in different games are asked anew
    assert usage(first)["prompt_tokens"] == 100 * first["clicks"][0]
    request = server.requests[0]
    assert (request["model"], request["seed"]) == ("org/model:7b", 5)
    assert "There is no flood" in request["messages"][0]["content"]
    assert "response_format" not in request
    again = llm_games(server, ',params={"seed":5}', games=6)
    assert (games_of(again), len(server.requests)) == (games_of(first), asked)
    llm_games(server, ',params={"seed":6}')
    assert len(server.requests) > asked


@pytest.mark.quick
def test_the_client_alone_caches_by_scope_and_counts_retries_against_its_budget(server, tmp_path):
    server.script, server.otherwise = [refusal(503, "busy"), "first"], "second"
    client = mineenv.ChatClient("m", server.url, max_requests=3, cache=str(tmp_path))
    hello = [{"role": "user", "content": "Hello"}]
    replies = [client.ask(hello, scope) for scope in "aba"]
    assert [reply.text for reply in replies] == ["first", "second", "first"]
    assert [reply.usage.get("requests") for reply in replies] == [2, 1, None]
    with pytest.raises(mineenv.MineenvError, match="max_requests=3"):
        client.ask(hello, "c")
    assert len(server.requests) == 3


def test_a_damaged_cache_entry_is_asked_again(server, tmp_path):
    first = llm_games(server)
    next((tmp_path / "cache").rglob("*.json")).write_text('{"format": 1, "te')
    again = llm_games(server)
    assert (games_of(again), usage(again)["requests"]) == (games_of(first), 1)


@pytest.mark.parametrize(
    ("bad", "feedback"),
    [
        ("Good luck!", "does not end with an answer"),
        ('{"row": 9, "col": 0}', "off the board"),
        ('{"row": -1, "col": 0}', "off the board"),
        ('{"cell": "0,0"}', "not hidden"),
    ],
)
def test_a_bad_move_gets_feedback_and_the_third_ends_the_game(server, bad, feedback):
    server.script = [first_hidden, bad, first_hidden, bad, bad, bad]
    game = llm_games(server).iloc[0]
    assert (game["outcome"], list(game["moves"]), len(server.requests)) == ("illegal", [0, 1], 6)
    assert feedback in server.requests[2]["messages"][-1]["content"]
    assert [entry["move"] for entry in json.loads(game["transcript"])] == [0, 1, 1, 2, 2, 2]


FAULTS = [
    Raw(OK | {"choices": None, "error": {"message": "upstream", "code": 502}}),
    Raw(OK | {"choices": []}),
    Raw(OK | {"choices": [None]}),
    Raw([]),
    Raw(b"<html>Bad gateway</html>", headers=[("Content-Type", "text/html")]),
    Raw(b'{"choices": [{"mess'),
    Raw(b"{", headers=[("Content-Length", "50")]),
    Raw(b"<html>down</html>", 503),
    Raw(OK, drip=0.05),
    refusal(429, "slow down", [("Retry-After", "0.01")]),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_is_no_move(server, fault):
    server.script = [fault]
    games = llm_games(server, ",deadline=2" * bool(fault.drip))
    assert games["outcome"][0] in ("won", "lost")
    assert len(json.loads(games["transcript"][0])) == games["clicks"][0] == len(server.requests) - 1


def test_content_in_parts_and_missing_usage(server):
    parts = [{"type": "text", "text": '{"cell": '}, {"type": "text", "text": '"2,2"}'}]
    server.script = [completion(parts, usage=None)]
    games = llm_games(server)
    assert (games["moves"][0][0], usage(games)["replies_without_token_counts"]) == (12, 1)


@pytest.mark.parametrize("name", ["response_format", "max_tokens", "temperature"])
def test_a_refused_parameter_is_given_up_once_and_openly(server, name, capsys):
    refused = refusal(400, "Unsupported parameter.", param=name)
    server.otherwise = lambda request: refused if name in request else first_hidden(request)
    games = llm_games(server, ',schema=true,params={"temperature":0}')
    assert len(server.requests) == games["clicks"][0] + 1
    assert f"refuses {name}" in capsys.readouterr().err
    if name == "max_tokens":
        assert server.requests[-1]["max_completion_tokens"] == 4096
    else:
        assert usage(games)[f"replies_without_{name}"] == games["clicks"][0]


@pytest.mark.parametrize(
    ("fault", "words", "requests"),
    [
        (refusal(401, f"Incorrect API key: {KEY}"), "OPENAI_API_KEY", 1),
        (refusal(429, "quota", type="insufficient_quota"), "quota", 1),
        (refusal(402, "no credit"), "credit", 1),
        (Raw({"error": {"message": "no credit", "code": 402}}), "credit", 1),
        (refusal(404, "no such model"), "Check model", 2),
        (refusal(400, "exceeds the available context size"), "smaller board", 2),
        (refusal(429, "later", [("Retry-After", "3600")]), "3600 s", 1),
        (refusal(429, "slow down"), "8 times", 8),
        (Raw(b"<html>", 200), "not JSON", 5),
    ],
)
def test_a_lasting_fault_stops_the_run_and_keeps_its_games(
    cli, server, monkeypatch, tmp_path, fault, words, requests
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script, server.otherwise = [f"my key is {KEY}"] * 3, fault
    command = ["run", "--agent", f"llm:{server.options},concurrency=1", "--mechanic", "single"]
    command += ["--games", 2, "--out", "run", "--no-report"]
    done = cli(*command)
    announcement, error = done.err.splitlines()[-2:]
    assert (done.code, len(server.requests)) == (1, 3 + requests)
    assert "Expect a request a move" in announcement
    assert words in error
    assert set(server.keys) == {f"Bearer {KEY}"}
    with pytest.warns(match="partial"):
        kept = mineenv.load("run", details=True)
    assert list(kept["outcome"]) == ["illegal"]
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file())
    assert KEY not in done.err + kept["transcript"][0] + stored.decode("latin-1")
    server.otherwise = first_hidden
    assert cli(*command).code == 0
    assert len(mineenv.load("run")) == 2


def test_even_a_short_key_is_kept_out_of_an_error(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k-123")
    server.otherwise = refusal(401, "bad key k-123")
    with pytest.raises(mineenv.MineenvError, match=r"bad key \[key\]"):
        llm_games(server)


def test_a_dead_server_is_no_loss(server):
    server.stop()
    with pytest.raises(mineenv.MineenvError, match="Check that it is up"):
        llm_games(server)


@pytest.mark.parametrize(
    ("budget", "requests"), [("max_requests=7", 7), ("max_total_tokens=300,concurrency=1", 3)]
)
@pytest.mark.quick
def test_it_stops_at_its_budget_and_goes_on_with_a_larger_one(server, tmp_path, budget, requests):
    with pytest.raises(mineenv.MineenvError, match="budget"):
        llm_games(server, f",{budget}", games=8, out=tmp_path / "run")
    assert len(server.requests) == requests
    games = llm_games(server, games=8, out=tmp_path / "run")
    assert len(server.requests) == games["clicks"].sum()  # nothing was paid for twice


def test_games_run_together_up_to_the_limit(server):
    together, active, peak = threading.Barrier(3, timeout=30), [], []

    def answer(request):
        active.append(1)
        peak.append(len(active))
        together.wait()
        active.pop()
        return "?"

    server.otherwise = answer
    assert len(llm_games(server, ",concurrency=3,attempts=1", games=6)) == 6
    assert max(peak) == 3


def test_an_address_from_a_file_gets_the_key_only_if_the_user_names_it_too(
    cli, server, monkeypatch, tmp_path
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / "e.toml").write_text(f'agents = ["llm:{server.options}"]\ngames = 1')
    assert cli("run", "e.toml", "--no-report").code == 0
    assert KEY not in "".join(server.keys)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert cli("run", "e.toml", "--no-report", "--seed", 1).code == 0
    assert KEY in server.keys[-1]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("llm", "needs the option 'model'"),
        ("llm:model=m", "OPENAI_API_KEY"),
        ("llm:model=m,base_url=http://me:hunter2@127.0.0.1:1/v1", "no password"),
        ('llm:model=m,params={"api_key":"hunter2"}', "OPENAI_API_KEY"),
        ("llm:model=m,attempts=0", "attempts"),
        ("pafg-llm:model=m,deadline=0", "deadline"),
        ("pafg-llm:deadline=0", "deadline"),
        ("pafg-llm:max_requests=-1", "max_requests"),
        ("llm:model=m,base_url=http://127.0.0.1:1/v1?key=hunter2", "no query"),
        ("pafg-llm:base_url=http://127.0.0.1:1/v1", "model=NAME"),
    ],
)
def test_bad_options(cli, spec, words):
    done = cli("run", "--agent", spec)
    done.refused(words)
    assert "hunter2" not in done.err
