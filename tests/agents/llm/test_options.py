"""The options that change how `llm` is asked, its transcripts, and its cost."""

import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv.replay.transcript import instructions, passages
from mineenv_agents.llm.player import LlmPlayer
from support.commands import play
from support.llm_server import Raw, completion

RULES = mineenv.Rules("3x4/2", "single:lives=2")
HELLO = [{"role": "user", "content": "Hello"}]


def player(server, tmp_path, **options):
    agent = LlmPlayer("m", server.url, cache=tmp_path / "cache", **options)
    agent.reset(RULES, np.random.default_rng(0))
    return agent


def view(**shown):
    cells = np.full(12, mineenv.HIDDEN, np.int8)
    for name, code in shown.items():
        cells[int(name[1:])] = code
    return cells.reshape(3, 4)


def written(shown, board_format="grid"):
    return mineenv.Prompt(board_format).messages(RULES, shown)[-1]["content"]


def thinking(content, **more):
    body = completion(content).body
    body["choices"][0]["message"] |= more
    return Raw(body)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(-3, 8), min_size=12, max_size=12))
def test_every_format_shows_the_same_board(codes):
    shown = np.array(codes, np.int8).reshape(3, 4)
    marks = {mineenv.HIDDEN: "#", mineenv.FLAG: "F", mineenv.EXPLODED: "X"}
    words = [[marks.get(code, str(code)) for code in row] for row in shown.tolist()]
    grid, cells, data = (written(shown, name) for name in ("grid", "coordinates", "json"))
    assert [line.split()[1:] for line in grid.splitlines()[1:]] == words
    assert json.loads(data)["board"] == words
    found = re.findall(r"\((\d),(\d)\): (\S+)", cells)
    assert found == [(str(r), str(c), words[r][c]) for r in range(3) for c in range(4)]


@pytest.mark.parametrize(("history", "kept"), [(0, []), (1, [2]), (2, [1, 2]), ("all", [0, 1, 2])])
def test_history_keeps_the_latest_accepted_turns_of_one_game(server, tmp_path, history, kept):
    replies = [f'{{"cell": "0,{col}"}}' for col in range(4)]
    server.script = [replies[0], "No idea.", *replies[1:], replies[0]]
    agent = player(server, tmp_path, history=history)
    for move in range(4):
        assert agent.act(view(**{f"c{i}": 1 for i in range(move)})) == move
    sent = server.requests[-1]["messages"]
    assert [m["role"] for m in sent] == ["system", *["user", "assistant"] * len(kept), "user"]
    assert [m["content"] for m in sent[2::2]] == [replies[i] for i in kept]
    assert [e["sent"] for e in agent.transcript] == [r["messages"] for r in server.requests]
    agent.reset(RULES, np.random.default_rng(1))
    agent.act(view())
    assert len(server.requests[-1]["messages"]) == 2


def test_a_plan_skips_opened_cells_and_ends_at_a_mine(server, tmp_path):
    server.script = ['{"moves": ["0,0", "0,1", "0,2", "0,3"]}', '{"cell": "2,3"}']
    agent = player(server, tmp_path, moves=4)
    assert (agent.act(view()), agent.act(view(c0=0, c1=1)), len(server.requests)) == (0, 2, 1)
    assert agent.act(view(c0=0, c1=1, c2=mineenv.EXPLODED)) == 11
    assert [entry["move"] for entry in agent.transcript] == [0, 2]


def test_too_many_moves_or_an_illegal_one_plays_none(server, tmp_path):
    plans = [["0,1", "0,2", "0,3"], ["0,1", "0,0"], ["1,0"]]
    server.script = [json.dumps({"moves": plan}) for plan in plans]
    agent = player(server, tmp_path, moves=2)
    assert agent.act(view(c0=1)) == 4
    faults = ["The reply has 3 moves, and the most is 2.", "Cell (0, 0) is not hidden.", ""]
    assert [entry["fault"] for entry in agent.transcript] == faults
    assert "response_format" not in server.requests[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_prompt_is_filled_however_it_was_saved(server, tmp_path, encoding):
    path = tmp_path / "prompt.txt"
    path.write_bytes('Voilà {"a": {"b": 1}} \\boxed{x} {{y}}\r\n{board}\r\n'.encode(encoding))
    server.otherwise = '{"cell": "0,0"}'
    player(server, tmp_path, prompt=path).act(view())
    text = 'Voilà {"a": {"b": 1}} \\boxed{x} {y}\n' + written(view())
    assert server.requests[0]["messages"] == [{"role": "user", "content": text}]


@pytest.mark.parametrize("form", ['{"position": %s}', "Board%s", r"Look:\n%s"])
def test_a_place_is_filled_whatever_stands_beside_it(server, tmp_path, form):
    (tmp_path / "prompt.txt").write_text(form % "{board}")
    server.otherwise = '{"cell": "0,0"}'
    player(server, tmp_path, prompt=tmp_path / "prompt.txt").act(view())
    text = form % written(view())
    assert server.requests[0]["messages"] == [{"role": "user", "content": text}]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("prompt=typo.txt", "{rule}"),
        ("prompt=spaced.txt", "{ rules }"),
        ("prompt=absent.txt", "no prompt file"),
        ("history=-1", "history"),
        ("moves=0", "moves"),
        ("max_cost=1", "input_price"),
        ("input_price=1", "output_price"),
        ("input_price=nan,output_price=1", "cannot be nan"),
    ],
)
def test_bad_options_are_refused_before_any_request(server, tmp_path, monkeypatch, option, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "typo.txt").write_text("{rule}")
    (tmp_path / "spaced.txt").write_text("{ rules }")
    with pytest.raises(mineenv.InputError, match=re.escape(words)):
        play(f"llm:{server.options},{option}", "single", "5x5/6", games=1)
    assert not server.requests


def test_the_cost_counts_failed_replies_and_not_cached_ones_and_is_capped(server, tmp_path):
    server.script, server.otherwise = [""], "yes"
    prices = {"input_price": 1000, "output_price": 10_000, "max_cost": 0.5}
    client = mineenv.ChatClient("m", server.url, cache=tmp_path, **prices)
    costs = [client.ask(HELLO, scope).usage.get("dollars", 0) for scope in "aab"]
    assert costs == pytest.approx([0.34, 0, 0.17])  # 100 tokens in and 7 out, for each request
    with pytest.raises(mineenv.MineenvError, match=r"max_cost=0\.5 .* 0\.51 dollars"):
        client.ask(HELLO, "c")
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("answer", "name", "cost"),
    [
        (completion("four"), "dollars", 0.17),
        (completion("four", usage=None), "estimated_dollars", 0.022),  # 2 tokens each way
    ],
)
def test_a_cached_reply_keeps_its_cost_and_an_estimate_says_so(
    server, tmp_path, answer, name, cost
):
    server.script = [answer]
    options = {"cache": tmp_path, "input_price": 1000, "output_price": 10_000}
    first = mineenv.ChatClient("m", server.url, **options).ask(HELLO, "a").usage
    again = mineenv.ChatClient("m", server.url, **options, max_cost=0).ask(HELLO, "a").usage
    assert {key: n for key, n in first.items() if "dollars" in key} == {name: pytest.approx(cost)}
    assert again == {"cached_replies": 1, f"{name}_paid_earlier": pytest.approx(cost)}


def test_no_request_is_made_once_the_cost_equals_the_cap(server, tmp_path):
    server.otherwise = "yes"
    prices = {"input_price": 1000, "output_price": 0, "max_cost": 0.8}
    client = mineenv.ChatClient("m", server.url, cache=tmp_path, **prices)
    for scope in "abcdefgh":
        client.ask(HELLO, scope)
    with pytest.raises(mineenv.MineenvError, match="max_cost"):
        client.ask(HELLO, "i")


def test_a_run_that_the_cap_stopped_reports_its_whole_cost_when_resumed(server, cli):
    agent = f"llm:{server.options},input_price=1000,output_price=0"
    run = "--mechanic single:lives=5 --board 5x5/12 --games 3 --no-report --out run"
    assert "max_cost=0.25" in cli("run", "--agent", f"{agent},max_cost=0.25", *run.split()).err
    counts = json.loads(cli("run", "--agent", agent, *run.split(), "--json").out)["usage"][0]
    costs = [counts["counts"][name] for name in ("dollars", "dollars_paid_earlier")]
    assert sum(costs) == pytest.approx(len(server.requests) / 10)


@pytest.mark.parametrize(
    "answer",
    [
        thinking("yes", reasoning_content="hmm"),
        thinking("yes", reasoning="hmm", reasoning_details=[{"text": "hmm"}]),
        thinking("yes", reasoning=None, reasoning_details=[{"summary": "hmm"}, {"data": "x"}]),
        thinking([{"type": "thinking", "thinking": [{"text": "hmm"}]}, {"text": "yes"}]),
    ],
)
def test_reasoning_is_kept_and_cached(server, tmp_path, answer):
    server.script = [answer]
    client = mineenv.ChatClient("m", server.url, cache=tmp_path)
    replies = [client.ask(HELLO, "a") for _ in range(2)]
    assert [(reply.text, reply.reasoning) for reply in replies] == [("yes", "hmm")] * 2


@pytest.mark.parametrize("stored", ["3", '{"a": 1}', '[{"move": 0, "reply": 1, "sent": [2]}]'])
def test_any_agents_transcript_can_be_shown(stored):
    assert passages(stored)
    assert instructions(stored) == []


def test_replays_and_reports_show_what_was_said_as_text(server, cli, tmp_path):
    words, answer = "</pre><script>alert(1)</script>", server.otherwise
    server.otherwise = lambda request: thinking(answer(request), reasoning=f"{words}\x1b[2J")
    agent = f"llm:{server.options},label=m,input_price=1000,output_price=0"
    run = "--mechanic single --board 5x5/12 --games 1 --jobs 1 --out run"
    done = cli("run", "--agent", agent, *run.split())
    assert f"{len(server.requests) / 10:g} dollars" in done.out
    replayed = cli("replay", "run", "--agent", "m", "--game", "0").out
    assert replayed.count(f"The agent reasoned: {words}\\x1b[2J") == len(server.requests)
    assert replayed.count("You play Minesweeper") == 1
    parser, tags, texts = HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((tmp_path / "run" / "report.html").read_text())
    assert "script" not in tags
    assert words in "".join(texts)
    assert server.requests[-1]["messages"][-1]["content"] in "".join(texts)
