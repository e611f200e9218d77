"""Spread differences, overall scores, repeats and combined runs, against the games themselves."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mineenv
from mineenv.game.codes import LOST, WON
from mineenv.report.statistics.sample import Block, Sample
from mineenv.report.summary import Summary
from support.commands import play


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mon") / "run"
    return folder, play(["random", "pafg", "pafg-llm"], games=600, out=folder)


def reach(values):
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return (high - low) / 2


def test_spread_differences_and_overall_scores_treat_a_game_as_the_unit(run):
    folder, games = run
    table = games.pivot(index="game", columns=["agent", "mechanic"], values="progress")
    best, luck = (table[a]["checkerboard"] - table[a]["vanilla"] for a in ("pafg", "random"))
    row = mineenv.skill_spread(folder, across="mechanics").iloc[0]
    assert (row["mechanic"], row["baseline"], row["paired"]) == ("checkerboard", "vanilla", True)
    assert [row["value"], row["from_best"], row["from_random"]] == pytest.approx(
        [(best - luck).mean(), best.mean(), -luck.mean()]
    )
    # The pseudo-game widens Student's interval, but by less than pairing narrows it.
    unpaired = sum(reach(table[a][m]) ** 2 for a, m in table if a != "pafg-llm") ** 0.5
    assert reach(best - luck) < (row["high"] - row["low"]) / 2 < 0.9 * unpaired
    row = mineenv.summarize(folder, by="agent").set_index("agent").loc["random"]
    each = table["random"].mean(axis=1)
    assert (row["progress"], row["games"], row["series"]) == pytest.approx((each.mean(), 1200, 2))
    assert (row["progress_high"] - row["progress_low"]) / 2 == pytest.approx(reach(each), rel=0.1)


def test_the_best_agent_and_the_baseline_can_be_named(run):
    usual, turned = (
        mineenv.skill_spread(run[0], **k) for k in ({}, {"best": "random", "baseline": "pafg"})
    )
    assert list(turned["value"]) == pytest.approx(list(-usual["value"]))
    with pytest.raises(mineenv.InputError, match="No agent here is called 'pfag'"):
        mineenv.skill_spread(run[0], best="pfag")
    with pytest.raises(mineenv.InputError, match="Name two agents"):
        mineenv.skill_spread(run[0], best="random")


def test_a_small_run_never_takes_over_a_headline(run, tmp_path):
    play("ladder", games=10, out=tmp_path / "small")
    alone, both = Summary.of_runs([run[0]]), Summary.of_runs([tmp_path / "small", run[0]])
    for table in ("skill_spread", "spread_differences"):
        assert getattr(both, table) == getattr(alone, table)
    assert both.overall[:-1] == alone.overall and both.overall[-1]["agent"] == "ladder"
    assert "ladder" not in (both.head_to_head[0]["agent"], both.head_to_head[0]["rival"])


def test_identical_means_the_same_moves_and_not_only_the_same_scores(run, tmp_path):
    assert [row["identical"] for row in Summary.of_runs([run[0]]).llm_lift] == [True, True]
    games = play(["pafg", "pafg:opening=corner"], "vanilla", "9x9/1", games=3, out=tmp_path / "r")
    assert set(games["outcome"]) == {"won"}
    assert not Summary.of_runs([tmp_path / "r"]).head_to_head[0]["identical"]


def test_frames_and_folders_mix_and_each_row_names_its_runs(tmp_path):
    mon, tue = tmp_path / "mon" / "run", tmp_path / "tue" / "run"
    first = play("pafg", "vanilla", games=20, out=mon)
    second = play("pafg", "vanilla", games=30, seed=1, out=tue)
    apart = mineenv.summarize(mon, tue, by="run")
    assert dict(zip(apart["run"], apart["wins"], strict=True)) == {
        "mon/run": (first["outcome"] == "won").sum(),
        "tue/run": (second["outcome"] == "won").sum(),
    }
    whole = mineenv.summarize(mon, tue)
    assert list(whole["runs"]) == ["mon/run; tue/run"]
    saved = pd.read_csv(io.StringIO(second.to_csv()), keep_default_na=False)
    for mix in [(first, tue), (mon, saved), (first, saved, mon), (mineenv.load(mon, tue),)]:
        mixed = mineenv.summarize(*mix)
        pd.testing.assert_frame_equal(mixed.drop(columns="runs"), whole.drop(columns="runs"))
    other = play({"spec": "random", "label": "pafg"}, "vanilla", games=5, seed=2)
    assert list(mineenv.summarize(mon, other)["games"]) == [20, 5]
    with pytest.raises(mineenv.InputError, match="To mix with run folders"):
        mineenv.summarize(mon, second.drop(columns="series"))


def test_repeats_become_one_agent_and_swept_values_columns(tmp_path):
    sweep = {"at": "inset,corner", "n": "10,12"}
    agents, out = ["random", "pafg:opening={at}"], tmp_path / "run"
    games = play(agents, "vanilla", "9x9/{n}", games=20, sweep=sweep, replicates="at", out=out)
    table = mineenv.summarize(out)
    pd.testing.assert_frame_equal(table, mineenv.summarize(games))
    assert table[["n", "replicates", "games"]].to_numpy().tolist() == [
        [n, count, 20 * count] for n in (10, 12) for count in (1, 2)
    ]
    assert list(mineenv.skill_spread(out)["n"]) == [10, 12]
    assert list(mineenv.summarize(out, by="replicate")["replicate"]) == ["inset", "corner"] * 2


def sample_of(mechanic, agent, won, repeat=None):
    sample = Sample("b", mechanic, agent, agent, safe_cells=1, by_run={"run": None})
    sample.blocks[0] = Block(np.where(won, WON, LOST).astype(np.int8), won.astype(float))
    sample.add_clicks(np.ones(len(won), int))
    if repeat is not None:
        sample.sweep, sample.replicate = {"seed": repeat}, "seed"
    return sample


def test_intervals_cover_the_variation_between_repeats():
    rng, hits, trials = np.random.default_rng(0), Counter(), 150
    for _ in range(trials):
        hardness, samples = rng.random(400), []
        for mechanic, skill in (("easy", 0.7), ("hard", 0.5)):
            for agent in ("a", "b"):
                skills = enumerate(rng.normal(skill, 0.1, 4))
                samples += [sample_of(mechanic, agent, hardness < s, i) for i, s in skills]
            samples.append(sample_of(mechanic, "random", hardness < 0.1))
        summary = Summary(samples, [])
        for name, (low, high), truth in [
            ("win rate", summary.results[0]["win_rate_ci"], 0.7),
            ("difference", summary.head_to_head[0]["win_difference_ci"], 0),
            ("spread", summary.skill_spread[0]["ci"], 0.6),
            ("spread difference", summary.spread_differences[0]["ci"], -0.2),
            ("overall", next(r for r in summary.overall if r["agent"] == "a")["progress_ci"], 0.6),
            ("one repeat", summary.by_replicate[0]["win_rate_ci"], 0.7),
        ]:
            hits[name] += low <= truth <= high
        hits["no false finding"] += summary.head_to_head[0]["p"] >= 0.05
    assert hits.pop("one repeat") < 0.6 * trials
    assert min(hits.values()) >= 0.91 * trials, hits
