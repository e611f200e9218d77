"""Reasoning spread, win lift, and one headline measure for each mechanic."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mineenv
from mineenv.report.sections import sections
from mineenv.report.sentences.findings import findings
from mineenv.report.summary import Summary
from support.commands import play

CAPPED = """
import mineenv

class Capped(mineenv.ClueEncoding):
    def encode(self, count):
        return min(count, 5)
"""


def won(games):
    return (games["outcome"] == "won").groupby([games["mechanic"], games["agent"]]).mean()


def test_reasoning_spread_is_the_best_win_rate_less_trivials_and_ignores_the_flood(cli):
    agents = ["random", "trivial:label=one clue", "pafg"]
    rates = won(play(agents, ["vanilla", "single"], "9x9/16", games=200, out="run"))
    flood, single = json.loads(cli("report", "run", "--format", "json").out)["reasoning_spread"]
    for row in (flood, single):
        own = rates[row["mechanic"]]
        assert row["value"] == pytest.approx(own["pafg"] - own["one clue"])
        assert row["best_agent"] == "pafg" and 0 < row["ci"][0] < row["value"] < row["ci"][1]
    assert mineenv.skill_spread("run", measure="reasoning")["value"][0] == flood["value"]
    assert flood["ci"][0] < single["value"] < flood["ci"][1]
    for kind in ("md", "latex", "html", "text"):
        text = cli("report", "run", "--format", kind).out
        assert text.count("[{:.3f}, {:.3f}]".format(*flood["ci"])) >= 2  # a finding, and a table


def test_luck_alone_gives_no_reasoning_spread(tmp_path):
    play(["random", "trivial"], "vanilla", "beginner", games=5, out=tmp_path)
    assert Summary.of_runs([tmp_path]).reasoning_spread == []


def test_no_range_chart_or_table_mixes_progress_with_wins(cli):
    cleared, early = ["vanilla", "checkerboard", "single"], "vanilla:goal=survive,goal.moves=9"
    play(["random", "pafg", "bayes"], [early, *cleared], "9x9/16", games=20, out="run")
    summary = Summary.of_runs(["run"])
    assert len(summary.skill_spread) == 4  # as published
    assert not any("survive" in line for line in findings(summary) if "Skill spread" in line)
    parts = {section.title: repr(section) for section in sections(summary)}
    assert "survive" not in parts["Skill spread"] + parts["How far games got"]
    assert "survive" in parts["Win spread"] and "checkerboard" not in parts["Win spread"]
    assert "Progress" not in cli("report", "run", "--format", "md", "--table", "overall").out


def made_up(**scores):
    """Each agent's progress in each game. A game that is cleared is won."""
    rows = [
        {"agent": agent, "game": game, "outcome": "won" if at == 1 else "lost", "progress": at}
        for agent, each in scores.items()
        for game, at in enumerate(each)
    ]
    return pd.DataFrame(rows).assign(board="b", mechanic="m", clicks=3)


@pytest.mark.parametrize(("lost_at", "headline"), [(0.98, "win_rate"), (0.3, "progress")])
def test_win_lift_leads_where_progress_is_near_its_ceiling(lost_at, headline):
    games = made_up(**{"pafg": [0.2] * 40, "pafg-llm": [1] * 10 + [lost_at] * 30})
    (row,) = mineenv.llm_lift(games).to_dict("records")
    assert (row["win_lift"], row["headline"]) == (0.25, headline)
    assert 0 < row["win_lift_low"] < 0.25 < row["win_lift_high"]


def test_lift_in_progress_is_not_shown_where_progress_is_not_the_goal(cli):
    Path("same.py").write_text(
        "class Adapted(Solver):\n    def allowed_counts(self, shown):\n        return [0, 1, 2]\n"
    )
    agents = ["pafg", "pafg-llm:adaptation=same.py,label=adapted"]
    rates = won(play(agents, "vanilla:goal=quota,goal.share=0.9", "9x9/14", games=20, out="run"))
    lift = 100 * (rates.xs("adapted", level=1).item() - rates.xs("pafg", level=1).item())
    text = cli("report", "run", "--format", "md").out
    assert f"a win lift of {lift:+.1f}" in text and "LLM lift is" not in text
    assert "| LLM lift |" not in text


def test_no_interval_passes_what_its_two_sides_leave_room_for(tmp_path):
    agents, sweep = ["random", "pafg", "ladder:level={v},guess=false"], {"v": "trivial,complete"}
    both = ["vanilla", "checkerboard"]
    play(agents, both, "6x6/8", sweep=sweep, replicates="v", games=40, out=tmp_path)
    summary = Summary.of_runs([tmp_path])
    results = {(row["mechanic"], row["agent"]): row for row in summary.results}
    for row in summary.skill_spread:
        assert row["ci"][1] <= 1 - results[row["mechanic"], "random"]["progress_ci"][0] + 1e-9
    for row in summary.head_to_head:
        a, b = (results[row["mechanic"], row[side]] for side in ("agent", "rival"))
        for gap, score in (("win_difference", "win_rate"), ("progress_difference", "progress")):
            low, high = row[f"{gap}_ci"]
            assert a[f"{score}_ci"][0] - b[f"{score}_ci"][1] - 1e-9 <= low <= row[gap]
            assert a[f"{score}_ci"][1] - b[f"{score}_ci"][0] + 1e-9 >= high >= row[gap]
    assert all(0 <= row["clicks_ci"][0] <= row["clicks_ci"][1] <= 4 * 36 for row in summary.results)


def test_spreads_of_few_games_stay_possible():
    rng = np.random.default_rng(0)
    for games in (1, 2, 3, 5, 10, 30):
        table = made_up(random=rng.uniform(0.7, 0.9, games), a=[1] * games, b=rng.random(games))
        luck = mineenv.summarize(table).set_index("agent").loc["random"]
        spread = mineenv.skill_spread(table).iloc[0]
        assert -luck["progress_high"] <= spread["low"] <= spread["value"] <= spread["high"]
        assert spread["high"] <= 1 - luck["progress_low"] + 1e-9


def test_a_bare_run_is_short_and_full_gives_the_rest(cli):
    words = "run", "--games", "100", "--jobs", "1", "--no-report", "--out", "run"
    lines = cli(*words).out.splitlines()
    assert len(lines) < 25 and max(map(len, lines)) <= 100
    assert any("Skill spread" in line for line in lines) and "Graded moves" not in str(lines)
    full = cli(*words, "--full").out
    assert "Graded moves" in full and full.startswith(cli("report", "run", "--format", "text").out)
    assert "too much to be chance" in " ".join(cli("report", "run").out.split())


def test_a_reports_commands_work_from_any_folder(cli, tmp_path, monkeypatch):
    Path("capped.py").write_text(CAPPED)
    play("random", "vanilla:clues=capped.py:Capped", "6x6/8", games=3, out="run")
    html = cli("report", "run", "--format", "html", "--trust-code").out
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    blocks = "\n".join(re.findall(r"<pre>(mineenv .*?)</pre>", html, re.S)).replace("&#39;", "'")
    commands = [shlex.split(line)[1:] for line in blocks.splitlines() if line]
    assert {words[0] for words in commands} == {"play", "replay", "run"}
    for words in commands:
        if words[0] == "play":
            assert Path(words[2], "manifest.json").exists() and "--trust-code" in words
        else:
            assert cli(*words, *(["--jobs", "1"] if words[0] == "run" else [])).code == 0


def test_the_starter_wins_often_and_leaves_room(cli):
    cli("agents", "new", "hunch")
    rates = won(play(["agents/hunch.py:Hunch", "pafg"], "vanilla", "9x9/14", games=100))["vanilla"]
    assert 0.3 < rates["Hunch"] < rates["pafg"] - 0.05
