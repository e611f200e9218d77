"""Skill spread and lift stay honest where pafg cannot read the rules."""

import json

import pytest

import mineenv
from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment, plan
from mineenv.report.sentences.findings import findings
from mineenv.report.summary import Summary

CAPPED = """
import mineenv

class Capped(mineenv.ClueEncoding):
    def encode(self, count):
        return min(count, 5)
"""
ADAPTED = """
class Adapted(Solver):
    def allowed_counts(self, shown):
        return [shown] if shown < 5 else [5, 6, 7, 8]
"""


@pytest.fixture
def capped(tmp_path):
    (tmp_path / "capped.py").write_text(CAPPED)
    return f"vanilla:clues={tmp_path}/capped.py:Capped"


def play(agents, mechanics, out, games=60):
    return mineenv.evaluate(agents, mechanics, games=games, jobs=1, out=out, progress=False)


def test_bayes_joins_the_defaults_only_where_pafg_is_blind():
    blind = ["vanilla:clues=parity", "vanilla:behavior=drifting"]
    mechanics = entries("mechanic", ["vanilla", "checkerboard", "vanilla:lives=3", *blind])
    series = plan(Experiment(mechanics=mechanics)).series
    assert [each.mechanic_label for each in series if each.agent.label == "bayes"] == blind
    named = plan(Experiment(agents=entries("agent", ["pafg"]), mechanics=mechanics)).series
    assert {each.agent.label for each in named} == {"pafg"}


def test_capped_counts_keep_the_skill_spread_of_vanilla(tmp_path, capped):
    play(None, ["vanilla", capped], tmp_path / "run")
    summary = Summary.of_runs([tmp_path / "run"])
    plain, changed = summary.skill_spread
    assert changed["best_agent"] == "bayes"
    assert changed["value"] == pytest.approx(plain["value"], abs=0.04) and changed["value"] > 0.55
    assert [(row["agent"], row["ignores"]) for row in summary.results if row["ignores"]] == [
        ("pafg", "the clues")
    ]
    said = " ".join(findings(summary))
    assert "pafg ignores the clues" in said and "--agent bayes" not in said


def test_a_trivial_adaptation_has_a_large_lift_and_no_gain_over_bayes(tmp_path, capped, cli):
    (tmp_path / "adapted.py").write_text(ADAPTED)
    agents = ["random", "pafg", f"pafg-llm:adaptation={tmp_path}/adapted.py,label=adapted", "bayes"]
    games = play(agents, [capped], tmp_path / "run")
    mean = games.groupby("agent", observed=True)["progress"].mean()
    (row,) = mineenv.llm_lift(tmp_path / "run").to_dict("records")
    for key, other in (("value", "pafg"), ("over_random", "random"), ("over_bayes", "bayes")):
        assert row[key] == pytest.approx(mean["adapted"] - mean[other])
    assert row["value"] > 0.7 and row["over_bayes_low"] <= 0 <= row["over_bayes_high"]
    text = cli("report", tmp_path / "run", "--format", "md").out
    assert "| LLM lift | Over random | Over bayes |" in text and "| Ignores |" in text


def test_a_spread_with_no_sighted_agent_is_flagged_in_older_runs_too(tmp_path):
    play(["random", "pafg"], ["vanilla:clues=parity,behavior=drifting"], tmp_path / "run", 5)
    file = tmp_path / "run/manifest.json"
    manifest = json.loads(file.read_text())
    for _ in ("as stored", "without the field"):
        said = " ".join(findings(Summary.of_runs([tmp_path / "run"])))
        assert "pafg ignores the clues and how mines move" in said and "--agent bayes" in said
        assert "that of random, is at least" in said
        for series in manifest["series"]:
            for key in ("unread_by_pafg", "agent_ignores"):
                series.pop(key, None)
        file.write_text(json.dumps(manifest))


def test_a_table_printed_alone_warns_of_a_spread_that_ladder_understates(tmp_path, cli):
    play(["random", "pafg", "ladder"], ["vanilla", "vanilla:clues=noisy"], tmp_path / "run", 10)
    assert Summary.of_runs([tmp_path / "run"]).skill_spread[1]["best_agent"] == "ladder"
    for table, said in (
        ("skill_spread", "at least "),
        ("overview", "pafg ignores the clues on vanilla:clues=noisy."),
    ):
        for kind in ("md", "latex"):
            assert said in cli("report", tmp_path / "run", "--table", table, "--format", kind).out


def test_bayes_joining_the_defaults_leaves_the_overall_scores_whole(tmp_path):
    mechanics = ["vanilla", "vanilla:clues=parity", "checkerboard:clues=parity"]
    games = play(None, mechanics, tmp_path / "run", 10)
    overall = {row["agent"]: row for row in Summary.of_runs([tmp_path / "run"]).overall}
    assert overall.keys() == {"random", "pafg", "pafg-llm"}
    assert overall["pafg"]["progress"] == pytest.approx(
        games[games["agent"] == "pafg"]["progress"].mean()
    )


@pytest.mark.parametrize(("agents", "warns"), [(["random", "pafg"], True), (None, False)])
def test_evaluate_warns_where_pafg_is_blind_and_bayes_is_absent(capped, capsys, agents, warns):
    mineenv.evaluate(agents, [capped], games=2, jobs=1)
    assert ("pafg ignores part of the rules" in capsys.readouterr().err) == warns


def test_no_warning_asks_for_bayes_where_it_played_and_got_no_further(tmp_path):
    # With more lives than mines, every agent clears every board.
    agents, run = ["random", "pafg", "bayes"], tmp_path / "run"
    games = mineenv.evaluate(agents, "vanilla:clues=parity,lives=9", "4x4/2", games=5, out=run)
    assert set(games["progress"]) == {1}
    assert [row["warning"] for row in Summary.of_runs([run], best="pafg").skill_spread] == [""]
