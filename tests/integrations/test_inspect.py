"""Both tasks, with the real Inspect against the scripted server."""

import json
import subprocess
import sys

import pytest

import mineenv
from support.commands import play
from support.llm_server import Raw, ScriptedServer, completion

pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.stop()


@pytest.fixture
def inspect_eval(server, tmp_path, monkeypatch):
    """Runs a task as a user would, and returns its log."""
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")

    def run(task, **options):
        words = ["eval", task, "--model", "openai-api/local/m", "--log-format", "json"]
        words += ["--log-dir", "logs", "--display", "none", "--max-retries", "0"]
        words += [word for key, value in options.items() for word in ("-T", f"{key}={value}")]
        subprocess.run([sys.executable, "-m", "inspect_ai", *words], cwd=tmp_path, check=True)
        log = json.loads(next(tmp_path.glob("logs/*.json")).read_text())
        assert log["status"] == "success", log.get("error")
        return sorted(log["samples"], key=lambda sample: sample["id"])

    return run


def llm_games(server, tmp_path, mechanic, board, games):
    return play(
        f"llm:model=m,base_url={server.url},cache={tmp_path}", mechanic, board, games=games, seed=5
    )


def scores(samples, name):
    return [sample["scores"][name]["value"] for sample in samples]


def last_board(request):
    text = next(m["content"] for m in request["messages"][::-1] if m["content"].startswith("  "))
    return [line.split()[1:] for line in text.splitlines()[1:]]


def hidden_cells(board):
    return [(r, c) for r, row in enumerate(board) for c, word in enumerate(row) if word == "#"]


def test_puzzles_score_as_llm_does(server, inspect_eval, tmp_path):
    def answer(request):
        """Prose first. Then, by the board, a safe cell, a blind one, or more prose."""
        board = last_board(request)
        view = [[-1 if word in "#F" else int(word) for word in row] for row in board]
        style = len(hidden_cells(board)) % 3
        row, col = mineenv.analyze(view, 20).safe[0] if style else hidden_cells(board)[-1]
        is_prose = len(request["messages"]) == 2 or style == 2
        return f"I open ({row},{col})." if is_prose else f"Hm.\nAnswer: {row},{col}"

    server.otherwise = answer
    games = llm_games(server, tmp_path, "vanilla:puzzle=2", "9x9/20", 12)
    assert set(games["outcome"]) == {"won", "lost", "illegal"}
    asked, server.requests = server.requests, []
    samples = inspect_eval("mineenv/puzzles", depth=2, count=12, seed=5)
    assert scores(samples, "solved") == list(games["outcome"] == "won")
    ours, theirs = (
        sorted(json.dumps(r["messages"], sort_keys=True) for r in each)
        for each in (asked, server.requests)
    )
    assert ours == theirs


def test_whole_games_by_tool_calls_score_as_llm_does(server, inspect_eval, tmp_path):
    def answer(request):
        row, col = hidden_cells(last_board(request))[0]
        if "tools" not in request:
            return f"Answer: {row},{col}"
        if len(request["messages"]) == 2:
            return "Let me think."
        cell = {"row": 99 if len(request["messages"]) == 4 else row, "col": col}
        function = {"name": "open_cell", "arguments": json.dumps(cell)}
        body = completion("", "tool_calls").body
        body["choices"][0]["message"]["tool_calls"] = [
            {"id": "a", "type": "function", "function": function}
        ]
        return Raw(body)

    server.otherwise = answer
    mechanic = "checkerboard:lives=2,clues=parity"
    games = llm_games(server, tmp_path, mechanic, "4x5/2", 8)
    assert set(games["outcome"]) == {"won", "lost"}
    samples = inspect_eval("mineenv/play", mechanic=mechanic, board="4x5/2", count=8, seed=5)
    assert scores(samples, "solved") == list(games["outcome"] == "won")
    assert scores(samples, "progress") == pytest.approx(list(games["progress"]))
