"""Against a real server: set MINEENV_LIVE_URL and MINEENV_LIVE_MODEL."""

import json
import os

import pytest

import mineenv

URL, MODEL, KEY = map(os.environ.get, ("MINEENV_LIVE_URL", "MINEENV_LIVE_MODEL", "OPENAI_API_KEY"))
pytestmark = pytest.mark.skipif(
    not (URL and MODEL), reason="set MINEENV_LIVE_URL and MINEENV_LIVE_MODEL"
)


@pytest.fixture
def run(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY or "")

    def run_agent(name, more):
        spec = f"{name}:model={MODEL},base_url={URL},cache=cache,{more}"
        where = ["--board", "5x5/4", "--mechanic", "vanilla", "--games", 2, "--out", "run"]
        return cli("run", "--agent", spec, *where)

    return run_agent


def test_llm_finishes_its_games(run):
    assert run("llm", "concurrency=1,schema=true,attempts=2").code == 0
    games = mineenv.load("run", details=True)
    assert set(games["outcome"]) <= {"won", "lost", "illegal"}  # a weak model repeats a cell
    assert games["clicks"].min() > 0
    assert all(json.loads(usage)["prompt_tokens"] > 0 for usage in games["usage"])


def test_pafg_llm_adapts_or_fails_cleanly(run):
    done = run("pafg-llm", 'rounds=2,params={"max_tokens":500}')
    if done.code == 0:
        assert len(mineenv.load("run")) == 2
    else:
        assert (done.code, "no valid adaptation" in done.err.splitlines()[-1]) == (1, True)
