"""The summary, against pandas, SciPy and statsmodels on the games themselves."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import mineenv
from mineenv.report.statistics import significance
from mineenv.report.summary import Summary
from support import users_agents
from support.commands import play

AGENTS = ["random", "pafg", "pafg:opening=corner", "pafg-llm", "ladder"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    return folder, play(AGENTS, games=400, out=folder)


def made_up(**wins):
    rows = [
        {"agent": agent, "game": game, "outcome": "won" if won else "lost", "progress": won or 0.5}
        for agent, each in wins.items()
        for game, won in enumerate(each)
    ]
    return pd.DataFrame(rows).assign(board="b", mechanic="m", clicks=3)


def test_results(run):
    folder, games = run
    table = mineenv.summarize(folder)
    pd.testing.assert_frame_equal(table.assign(note=""), mineenv.summarize(games))
    assert "bundled" in table.set_index("agent")["note"]["pafg-llm"].iloc[0]
    assert len(table) == 10
    for row in table.itertuples():
        own = games[(games["agent"] == row.agent) & (games["mechanic"] == row.mechanic)]
        wins = (own["outcome"] == "won").sum()
        assert (row.games, row.wins, row.lost) == (400, wins, 400 - wins)
        assert (row.win_rate_low, row.win_rate_high) == pytest.approx(
            proportion_confint(wins, 400, method="wilson")
        )
        assert row.progress == pytest.approx(own["progress"].mean())
        assert (row.clicks_low, row.clicks_high) == pytest.approx(
            stats.ttest_1samp(own["clicks"], 0).confidence_interval()
        )


def test_skill_spread_and_lift_follow_their_definitions(run):
    folder, games = run
    means = games.pivot_table("progress", "agent", "mechanic")
    for row in mineenv.skill_spread(folder).itertuples():
        column = means[row.mechanic]
        assert row.value == pytest.approx(column.drop("random").max() - column["random"])
        assert column[row.best_agent] == pytest.approx(column.max())
    assert list(mineenv.llm_lift(folder)["value"]) == [0, 0]
    across = mineenv.compare(folder, across="mechanics").set_index("agent")["progress_difference"]
    assert across.to_dict() == pytest.approx((means["checkerboard"] - means["vanilla"]).to_dict())


def test_head_to_head(run):
    folder, games = run
    table = mineenv.compare(folder).query("mechanic == 'vanilla'")
    won = (
        games.query("mechanic == 'vanilla'").pivot(index="game", columns="agent", values="progress")
        == 1
    )
    assert len(table) == 10
    for row in table.itertuples():
        a, b = won[row.agent], won[row.rival]
        assert row.p == pytest.approx(mcnemar([[0, (a & ~b).sum()], [(b & ~a).sum(), 0]]).pvalue)
        assert row.win_difference == pytest.approx(a.mean() - b.mean())
    assert list(table["p_holm"]) == pytest.approx(multipletests(table["p"], method="holm")[1])


@pytest.mark.parametrize(
    ("a", "b", "p"),
    [
        ([0] * 9, [0] * 9, 1),
        ([1] * 9, [1] * 9, 1),
        ([1], [0], 1),
        ([1] * 9, [0] * 9, 2 / 512),
        ([1, 0], [1, 0], 1),
    ],
)
def test_edge_cases(a, b, p):
    row = mineenv.compare(made_up(a=a, b=b)).iloc[0]
    assert row["p"] == pytest.approx(p)
    assert (
        -1 <= row["win_difference_low"] <= row["win_difference"] <= row["win_difference_high"] <= 1
    )
    assert (row["games_needed"] is None) == (a == b or row["decided"])


def test_the_games_said_to_decide_it_do_so_about_four_times_in_five():
    games = significance.games_to_decide(0.02, 0.10, rivals=1)
    splits = np.random.default_rng(0).multinomial(games, [0.06, 0.04, 0.9], 2000)
    assert 0.76 < np.mean([significance.mcnemar(a, b) < 0.05 for a, b, _ in splits]) < 0.85


def test_runs_with_one_seed_are_paired_and_no_game_counts_twice(run, tmp_path):
    folder, _ = run
    play(["pafg", "lookahead"], games=600, out=tmp_path / "today")
    summary = Summary.of_runs([folder, tmp_path / "today", folder])
    counts = {row["agent"]: row["games"] for row in summary.results}
    assert (counts["pafg"], counts["lookahead"], counts["random"]) == (600, 600, 400)
    assert all(row["paired"] for row in summary.head_to_head)
    assert "stored more than once" in " ".join(summary.notes)
    assert "share only some games" in " ".join(summary.notes)


def test_runs_with_other_seeds_are_pooled_or_compared_unpaired(tmp_path):
    play(["random", "pafg"], "vanilla", games=300, seed=1, out=tmp_path / "a")
    play(["pafg", "ladder"], "vanilla", games=200, seed=2, out=tmp_path / "b")
    summary = Summary.of_runs([tmp_path / "a", tmp_path / "b"])
    results = {row["agent"]: row for row in summary.results}
    assert results["pafg"]["games"] == 500
    row = next(row for row in summary.head_to_head if not row["paired"])
    assert (row["agent"], row["rival"]) == ("ladder", "random")
    wins = results["ladder"]["wins"]
    assert row["win_difference_ci"] == pytest.approx(
        confint_proportions_2indep(wins, 200, 0, 300, method="newcomb")
    )
    assert row["p"] == pytest.approx(stats.fisher_exact([[wins, 200 - wins], [0, 300]]).pvalue)
    assert "unpaired" in " ".join(summary.notes)
    low, high = summary.skill_spread[0]["ci"]
    assert low < 0.632 < high


def test_things_that_only_share_a_name_are_never_pooled(tmp_path):
    file = Path(shutil.copy(users_agents.__file__, tmp_path / "mine.py"))
    play([f"{file}:Uniform", "random"], "vanilla", games=5, out=tmp_path / "old")
    file.write_text(file.read_text() + "\nCHANGED = True\n")
    play(f"{file}:Uniform", "vanilla", games=5, seed=1, out=tmp_path / "new")
    play("random", "vanilla", games=5, first_click="safe", out=tmp_path / "safe")
    table = mineenv.summarize(*(tmp_path / name for name in ("old", "new", "safe")))
    assert list(table["agent"]) == ["Uniform (old)", "random", "Uniform (new)", "random"]
    assert list(table["board"].unique()) == [
        f"intermediate (first click {rule})" for rule in ("zero", "safe")
    ]


def test_games_that_are_there_twice_are_refused(run):
    with pytest.raises(mineenv.InputError, match="twice"):
        mineenv.summarize(pd.concat([run[1]] * 2))
