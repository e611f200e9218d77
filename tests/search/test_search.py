import json
import shutil
from dataclasses import replace

import pytest

from mineenv.bench.run.runner import ExecutionOptions
from mineenv.search import loop, trials
from mineenv.search.journal import read_journal
from mineenv.search.loop import Settings, run_search
from mineenv.search.records import Candidate, Score
from mineenv.search.scoring import SCORINGS, SKILL
from mineenv.search.space import Space
from mineenv.search.trials import Trial
from mineenv.support.errors import InputError
from support.commands import ROOT, play, started, wait_until

FIXTURE = ROOT / "tests/data/formats/search-1"
FIXES = ["clues=count", "goal=clear", "behavior=static"]
FLAGS = ["--board", "9x9/12", "--games", 32, *(word for fix in FIXES for word in ("--fix", fix))]
SETTINGS = Settings(Space.of_flags("9x9/12", [], FIXES), 0, 32, scoring=SKILL)
WIDE = {"name": "radius-2"}
FAILS = """
class Fails(MineBehavior):
    def on_post_action(self, board, game, action):
        raise ValueError("no such luck")
"""


@pytest.fixture
def in_process(monkeypatch):
    """Options that spare the start of a worker for each run. Only a worker can be timed out."""
    monkeypatch.setattr(trials, "_GAME_SECONDS", None)
    return ExecutionOptions(jobs=1, progress=False, inline=True)


class Scripted:
    every = 1

    def __init__(self, *changes):
        self.changes = changes

    def propose(self, iteration, parent, generator):
        return parent.child(iteration, "model", **self.changes[iteration - 1])


def test_each_fault_is_set_aside_with_its_reason_and_costs_only_itself(tmp_path, in_process):
    cases = [
        ({"behavior": {"class": "Fails", "source": FAILS}}, "broken", "no such luck"),
        ({"clues": {"name": "flags"}, "reveal": {"name": "single"}}, "cannot be won", "won any"),
        ({"lives": 25}, "won without reading a clue", "random won 8 of 8"),
        ({"goal": {"name": "survive"}}, "won without reading a clue", "flag"),
        ({"behavior": {"name": "chain-reaction"}}, "plays like a simpler one", "With behavior"),
        ({"clues": {"name": "noisy"}, "neighborhood": WIDE, "lives": 3}, "too slow", "exactly"),
        ({}, "repeats another", "iteration 0"),
    ]
    settings = replace(SETTINGS, space=Space.of_flags("12x12/24", [], []))
    proposer = Scripted(*(changes for changes, _, _ in cases))
    result = run_search(settings, len(cases) + 1, tmp_path, in_process, proposer)
    assert [each.kind for each in result.set_aside] == [kind for _, kind, _ in cases]
    assert all(case[2] in each.reason for each, case in zip(result.set_aside, cases, strict=True))

    (elite,) = result.elites
    games = play(["random", "bayes"], "vanilla", "12x12/24", games=32, seed=result.final_seed)
    means = games.groupby("agent", observed=True)["progress"].mean()
    assert elite.score.skill_spread == pytest.approx(means["bayes"] - means["random"])
    assert elite.score.measures[0] == pytest.approx(means["random"])


def test_reasoning_is_scored_by_wins_and_the_flood_alone_fills_no_cell(tmp_path, in_process):
    floods = [{"reveal": {"name": name}} for name in ("single", "checkerboard", "ripple")]
    changes = [*floods, {"goal": {"name": "flag-all"}}, {"clues": {"name": "liar"}}]
    changes.append({"clues": {"name": "noisy"}, "lives": 6, **floods[0]})
    settings = Settings(Space.of_flags("9x9/16", [], []), 0, 64)
    result = run_search(settings, 7, tmp_path, in_process, Scripted(*changes))
    *alike, unprovable = (each.kind for each in result.set_aside)
    assert (set(alike), unprovable) == ({"plays like a simpler one"}, "mostly guesswork")
    assert {each.candidate.iteration: each.cell[0] for each in result.elites} == {0: 0, 5: 1}
    for elite in result.elites:
        asked = {"games": 64, "seed": result.final_seed}
        games = play(["trivial", "bayes"], elite.candidate.rules().mechanic, "9x9/16", **asked)
        wins = games["outcome"].eq("won").groupby(games["agent"], observed=True).mean()
        assert elite.score.score == pytest.approx(wins["bayes"] - wins["trivial"])
        assert elite.score.score_ci[0] < elite.score.score < elite.score.score_ci[1]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "score"), [(1, "skill"), (2, "reasoning")])
def test_a_stored_search_resumes_with_its_own_score(cli, tmp_path, version, score):
    shutil.copytree(FIXTURE.with_name(f"search-{version}"), tmp_path / "s")
    stored = read_journal(tmp_path / "s/search.json")
    found = json.loads(cli("search", *FLAGS, "--iterations", 3, "--out", "s", "--json").out)
    assert found["score"] == score
    assert [axis["name"] for axis in found["axes"]] == [a.name for a in SCORINGS[score].axes]
    assert read_journal(tmp_path / "s/search.json") == stored
    assert {each["score"] == each["skill_spread"] for each in found["elites"]} == {score == "skill"}


def test_only_the_same_moves_make_two_mechanics_alike(tmp_path, in_process):
    """With five lives bayes wins every game, and random reads no clue, so both end alike."""
    changes = {"plain": {}, "liar": {"clues": {"name": "liar"}}}
    candidates = {k: Candidate(0, {"lives": 5} | v, "12x12/20") for k, v in changes.items()}
    found = trials.play(candidates, 8, 0, tmp_path, in_process, SKILL)
    assert len({(each.score.skill_spread, each.score.win_rate) for each in found.values()}) == 1
    assert not found["liar"].plays_like(found["plain"])


def test_a_users_part_is_tried_first_and_once(tmp_path, monkeypatch):
    def unplayed(candidates, games, seed, folder, options, scoring):
        folder.mkdir(parents=True)
        return dict.fromkeys(candidates, Trial(fault=("unplayed", "")))

    monkeypatch.setattr(loop, "play", unplayed)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "fails.py").write_text(FAILS)
    with pytest.raises(InputError, match=r"^Unknown class .* Did you mean 'Fails'"):
        Space.of_flags("9x9/12", ["~/fails.py:fails"], [])
    settings = replace(SETTINGS, space=Space.of_flags("9x9/12", ["~/fails.py:Fails"], []))
    result = run_search(settings, 3, tmp_path / "found", ExecutionOptions())
    start, own, other = (each.candidate.mechanic for each in result.set_aside)
    assert (start, own) == ({}, {"behavior": {"class": "Fails", "source": FAILS}})
    assert other != own


def test_bayes_counts_the_guesses_that_the_odds_show():
    def guesses(mechanic, games):
        frame = play("bayes:count_guesses=true", mechanic, "8x8/14", games=games)
        usages = [json.loads(u) if isinstance(u, str) else u for u in frame["usage"].dropna()]
        return sum(each["guesses"] for each in usages), frame

    assert guesses("no_guess=true", 10)[0] == 0
    counted, frame = guesses("vanilla", 40)
    assert 0 < (frame["outcome"] == "lost").sum() < counted < frame["clicks"].sum() / 4


def test_a_lucky_holder_loses_its_cell(tmp_path, monkeypatch):
    """The start scores 0.9 in its first contest and 0.1 later. Its rival always scores 0.6."""
    seeds = []

    def scripted(candidates, games, seed, folder, options, scoring):
        folder.mkdir(parents=True)
        seeds.append(seed)
        start = 0.9 if len(seeds) <= 2 else 0.1
        spreads = {label: 0.6 if each.mechanic else start for label, each in candidates.items()}
        return {
            k: Trial(Score(x, (0, 1), 0, (0, 0), games, (0.3, 1)), None, k)
            for k, x in spreads.items()
        }

    monkeypatch.setattr(loop, "play", scripted)
    monkeypatch.setattr(loop, "GENERATION", 1)
    result = run_search(SETTINGS, 2, tmp_path, ExecutionOptions(), Scripted({"lives": 2}))
    assert [each.candidate.iteration for each in result.elites] == [1]
    assert result.final_seed not in seeds[:-1]


@pytest.mark.slow
def test_a_killed_search_ends_as_the_stored_one_does_when_extended(
    cli, tmp_path, request, few_workers
):
    """The stored search was made on one job, with 3 iterations."""
    words = ["search", *FLAGS, "--iterations", 4, "--json", "--score", "skill"]
    with started(*words, "--jobs", 2, "--out", "killed", cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.glob("killed/runs/*/*/games/*.parquet")))
        process.kill()
    shutil.copytree(FIXTURE, tmp_path / "stored")
    resumed = cli(*words, "--jobs", 2, "--out", "killed")
    extended = run_search(SETTINGS, 4, tmp_path / "stored", request.getfixturevalue("in_process"))
    found = [(e["iteration"], e["ci"], e["measures"]) for e in json.loads(resumed.out)["elites"]]
    assert len(found) > 1
    assert found == [
        (e.candidate.iteration, [*e.score.ci], [*e.score.measures]) for e in extended.elites
    ]


def test_a_stored_search_opens_and_refuses_other_settings(cli, tmp_path):
    journal = read_journal(FIXTURE / "search.json")
    assert [each.iteration for each in journal.proposals] == [0, 1, 2]
    assert all(trial.score or trial.fault for trial in journal.trials.values())
    shutil.copytree(FIXTURE, tmp_path / "s")
    cli("search", *FLAGS, "--seed", 1, "--out", "s").refused("seed was 0 and is now 1")
    cli("search", *FLAGS, "--score", "reasoning", "--out", "s").refused("score was skill")
    cli("search", *FLAGS, "--fix", "lives=1", "--out", "s").refused("'fixed'")
    cli("search", *FLAGS, "--iterations", 2, "--out", "s").refused("has 3 iterations")
    for text, said in [('{"format": 3}', "Upgrade"), ("{", "JSON"), ('{"format": 1}', "damaged")]:
        (tmp_path / "s/search.json").write_text(text)
        cli("search", *FLAGS, "--out", "s").refused(said)
