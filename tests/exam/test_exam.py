import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mineenv
from mineenv.exam.rules import drawn_rules
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.report.statistics.exam import over_rules
from support.commands import ROOT, program
from support.llm_server import ScriptedServer

SMALL = ["exam", "--rules", 2, "--jobs", 1]  # the third is on a large board
FIXTURE = ROOT / "tests/data/formats/exam-2"
PLAYERS = """
import numpy as np
import mineenv

class Careless(mineenv.Agent):
    "Reasons perfectly, but with a chance at each move opens any hidden cell."
    def __init__(self, chance: float):
        self.chance = chance
    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.odds = mineenv.Odds(rules)
    def act(self, observation):
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        if self.rng.random() < self.chance:
            return int(self.rng.choice(hidden))
        self.odds.observe(observation[None], [0])
        return int(hidden[self.odds.probabilities([0])[0].ravel()[hidden].argmin()])

class Choosy(Careless):
    def prepare(self, rules):
        if "straight lines" in rules.describe():
            raise mineenv.CannotPlay("That is too hard.")
"""


def scores(summary, part):
    return {row["agent"]: row for row in summary["exam"] if row["part"] == part}


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    (folder / "players.py").write_text(PLAYERS)
    (folder / "same.py").write_text(
        "class Adapted(Solver):\n    def opening(self, *_):\n        pass\n"
    )
    agents = [f"players.py:Careless:chance={chance},label={chance}" for chance in (0.05, 0.4, 0.8)]
    words = [
        word for agent in [*agents, "pafg-llm:adaptation=same.py"] for word in ("--agent", agent)
    ]
    done = program(*SMALL, *words, "--games", 5, "--json", "--out", "run", cwd=folder)
    assert done.code == 0, done.err
    return folder / "run", json.loads(done.out)


@pytest.mark.slow
def test_the_scale_and_players_of_rising_strength_come_out_in_order(sat):
    _, summary = sat
    for part in ("games", "puzzles"):
        score = {agent: row["score"] for agent, row in scores(summary, part).items()}
        unchanged = next(value for agent, value in score.items() if agent.startswith("pafg-llm"))
        assert score["bayes"] == 1 and max(score["trivial"], score["random"], unchanged) <= 1 / 3
    assert score["0.05"] > score["0.4"] > score["0.8"] > score["random"]
    assert not any(
        row["approximate_games"] for row in summary["results"] if row["agent"] == "bayes"
    )
    assert list(scores(summary, "puzzles")["0.4"]["by_depth"]) == ["2", "3", "4", "5"]


@pytest.mark.slow
def test_scores_and_leads_are_those_of_the_stored_games(sat):
    folder, summary = sat
    games = mineenv.load(folder).astype({"mechanic": str, "agent": str})
    games = games[games["mechanic"].str.contains("puzzle")]
    games = games.assign(rule=games["mechanic"].str[:15], won=games["outcome"] == "won")
    shares = games.groupby(["agent", "rule"])["won"].mean().groupby("agent").mean()
    found = {agent: row["score"] for agent, row in scores(summary, "puzzles").items()}
    assert found == pytest.approx(shares.to_dict())
    for row in summary["exam_differences"]:
        if row["part"] == "puzzles":
            assert row["value"] == pytest.approx(shares[row["agent"]] - shares[row["rival"]])


@pytest.mark.slow
def test_its_rules_are_files_and_every_format_has_the_leaderboard(sat, cli):
    folder, _ = sat
    saved = {file.stem: mineenv.Mechanic(file) for file in (folder / "rules").iterdir()}
    assert saved == {rule.mechanic.file.name: rule.mechanic for rule in drawn_rules(2, 0, True)}
    assert not any(map(user_parts, saved.values()))
    for kind in ("md", "latex", "text", "html"):
        assert "Puzzles: 2 rules" in cli("report", folder, "--format", kind).out
    assert "The rule: An open cell shows" in (folder / "report.html").read_text("utf-8")
    assert ",depth_5" in cli("report", folder, "--format", "csv", "--table", "exam").out


@pytest.mark.slow
def test_a_rule_that_an_agent_cannot_take_up_scores_nothing(cli, tmp_path):
    (tmp_path / "players.py").write_text(PLAYERS)
    done = cli(*SMALL, "--part", "puzzles", "--agent", "players.py:Choosy:chance=0", "--json")
    row = next(row for row in json.loads(done.out)["exam"] if "Choosy" in row["agent"])
    assert (row["unplayable_rules"], row["rules"], row["score"]) == (1, 2, 0.5)


@pytest.mark.slow
def test_a_model_is_told_the_words_takes_the_puzzles_and_resumes_after_its_budget(cli, tmp_path):
    server = ScriptedServer()
    agent = f"llm:model=m,base_url={server.url},cache={tmp_path / 'cache'},concurrency=1"
    words = [*SMALL, "--games", 2, "--out", "run", "--agent"]
    try:
        stopped = cli(*words, f"{agent},max_requests=15")
        assert stopped.code == 1 and "expect about 16 requests" in stopped.err
        shown = cli("report", "run", "--format", "text").out
        assert "(unranked: 1 rule)" in shown
        assert max(map(len, shown.split("Paired")[0].splitlines())) <= 100
        done = cli(*words, agent, "--json")
    finally:
        server.stop()
    rows = [row for row in json.loads(done.out)["exam"] if row["agent"].startswith("llm")]
    assert [(row["part"], row["rules"], row["complete"]) for row in rows] == [("puzzles", 2, True)]
    assert len(server.requests) == 16
    sent = json.dumps(server.requests)
    assert "The cell shows" in sent and "mines(" not in sent


@pytest.mark.slow
def test_a_failed_adaptation_is_paid_for_and_is_not_pooled_with_a_sound_one(cli, tmp_path):
    server = ScriptedServer()
    code = "```python\nclass Adapted(Solver):\n    def opening(self):\n        return 2, 2\n```"
    agent = f"pafg-llm:model=m,base_url={server.url},rounds=1,practice_games=1,label=m"
    try:
        for name, server.otherwise in (("sound", code), ("failed", "No idea.")):
            words = ["--rules", 1, "--games", 1, "--jobs", 1, "--part", "games", "--out", name]
            done = cli("exam", *words, "--agent", f"{agent},cache={tmp_path / 'cache' / name}")
            assert done.code == 0 and "no score" not in done.out + done.err
    finally:
        server.stop()
    summary = json.loads(cli("report", "sound", "failed", "--format", "json").out)
    rows = scores(summary, "games")
    assert [rows[f"m ({name})"]["unplayable_rules"] for name in ("sound", "failed")] == [0, 1]
    assert sum(row["counts"].get("requests", 0) for row in summary["usage"]) == 2


@pytest.mark.slow
def test_a_stored_exam_opens_extends_and_is_ranked_with_no_other_seed_or_version(cli):
    shutil.copytree(FIXTURE, "old")
    assert "bayes" in cli("report", "old", "--format", "text").out
    words = ["exam", "--rules", 1, "--jobs", 1]
    done = cli(*words, "--games", 2, "--out", "old")
    assert done.code == 0 and "15 are left" in done.err
    for way in ("no_guess=true", "puzzle=4"):  # other boards would not let these moves win
        label = f"rule-7429eba1e4:{way}"
        assert (
            "won" in cli("replay", "old", "--agent", "bayes", "--mechanic", label, "--game", 0).out
        )
    assert cli(*words, "--games", 1, "--seed", 5, "--out", "private").code == 0
    cli("report", "old", "private").refused("seed 0", "seed 5", "Report on each alone")
    cli("report", "old", FIXTURE.with_name("run-1")).refused("is no exam")
    cli("run", "--agent", "random", "--out", "old").refused("it is an exam of version 2")
    earlier = FIXTURE.with_name("exam-1")
    assert "bayes" in cli("report", earlier, "--format", "text").out
    cli("report", "old", earlier).refused("version 2", "version 1", "Report on each alone")


@pytest.mark.slow
def test_a_seed_gives_the_same_rules_which_bayes_solves_and_training_never_meets(cli):
    """If the names change, so must the exam's version."""
    done = cli("exam", "--rules", 3, "--games", 1, "--jobs", 1, "--json", "--out", "run")
    summary = json.loads(done.out)
    for part in ("games", "puzzles"):
        assert scores(summary, part)["bayes"]["by_tier"] == {"1": 1, "2": 1, "3": 1}
        assert scores(summary, part)["trivial"]["by_tier"]["3"] == 0
    assert not any(r["approximate_games"] for r in summary["results"] if r["agent"] == "bayes")
    standard = [mineenv.Mechanic(file).file for file in Path("run/rules").iterdir()]
    assert {(file.name, file.board) for file in standard} == {
        ("rule-7429eba1e4", "11x11/42"),
        ("rule-375d54d990", "40x7/98"),
        ("rule-5c0328b0c8", "240x7/588"),
    }
    training = mineenv.sample_mechanics(2, 0)
    assert training[:1] == mineenv.sample_mechanics(1, 0)
    assert max(file.name for file in standard) < "rule-8" <= min(m.file.name for m in training)
    assert len(list(mineenv.puzzles(training[0], depth=2, count=2))) == 2


@pytest.mark.parametrize("rules", [6, 24])
@pytest.mark.parametrize("shape", [(0.3, 0.3), (2, 2), (8, 0.3), (0.5, 6)])
def test_the_interval_covers_the_score_over_all_rules(rules, shape):
    generator, truth = np.random.default_rng(0), shape[0] / sum(shape)
    exams = generator.binomial(10, generator.beta(*shape, (1000, rules))) / 10
    intervals = (over_rules("score", each, 0)["ci"] for each in exams)
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.94


@pytest.mark.slow
def test_an_agents_luck_is_its_own_under_each_rule_and_depth(sat):
    """Careless tosses a coin first, so with shared seeds game i would end alike everywhere."""
    games = mineenv.load(sat[0]).astype({"mechanic": str, "agent": str})
    games = games[(games["agent"] == "0.4") & games["mechanic"].str.contains("puzzle")]
    wins = (games["outcome"] == "won").groupby(games["game"]).sum()  # of 8 each
    assert wins.between(2, 7).sum() >= 4
