"""Stored runs, replays and summaries under behaviours, goals and text clues."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv.replay.replay import Replay
from mineenv.report.figures.curves import sweep_curves
from mineenv.report.formats.plain import as_json, as_markdown
from mineenv.report.moves.losses import judge_losses
from mineenv.report.sentences.findings import cautions, findings
from mineenv.report.summary import Summary
from mineenv.storage.shard import checksums
from mineenv.storage.stored import Source, StoredRun
from mineenv.support.errors import MineenvError, RuleError
from support.engines import PARTS_BOARD, RULE_SPACE

ODD = Path(__file__).parents[1] / "support" / "odd_rules.py"


def odd(slot, name):
    return f"vanilla:{slot}={ODD}:{name}"


def play(out, agents, mechanics, board="6x6/5", games=6, **more):
    return mineenv.evaluate(
        agents, mechanics, board, games=games, jobs=1, out=out, progress=False, **more
    )


class First(mineenv.Agent):
    def act(self, observation):
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return int(hidden[0]) if len(hidden) else None


def replayed(folder, place, game):
    replay = Replay(Source(StoredRun(folder), place), game, trust_code=True)
    return replay, [replay.start, *(step.after for step in replay.steps())][-1]


def test_progress_counts_the_safe_cells_at_the_end(tmp_path):
    games = play(tmp_path, ["random", First], odd("behavior", "Breeds"), "8x8/10")
    shares = []
    for place in range(2):
        for game in range(6):
            replay, view = replayed(tmp_path, place, game)
            shares.append((view >= 0).sum() / (64 - len(replay.mines)))
    assert games["progress"].tolist() == pytest.approx(shares)
    assert min(pq.read_table(tmp_path / "games")["safe"].to_pylist()) < 54
    means = [np.mean(shares[:6]), np.mean(shares[6:])]
    for source in (tmp_path, games):
        assert mineenv.summarize(source)["progress"].tolist() == pytest.approx(means)


def test_a_replay_gives_the_stored_game_under_every_part(tmp_path):
    games = play(tmp_path, "random", RULE_SPACE, PARTS_BOARD, games=3)
    assert set(games["outcome"]) <= {"won", "lost", "resigned"}
    for number, progress in enumerate(games["progress"]):
        replay, view = replayed(tmp_path, *divmod(number, 3))
        assert (view >= 0).sum() / 57 == progress
        if replay.record["outcome"] == "lost":
            assert {*map(tuple, np.argwhere(view == mineenv.EXPLODED))} <= {*replay.mines} != set()


def test_a_replay_tells_of_each_hit_though_the_mine_drifts_away(tmp_path):
    games = play(
        tmp_path, "random", "vanilla:behavior=drifting,behavior.chance=1,lives=3", "9x9/25", games=3
    )
    for game in games.loc[games["outcome"] == "lost", "game"].tolist() or [None]:
        steps = Replay(Source(StoredRun(tmp_path), 0), game).steps()
        assert sum("hits a mine" in step.describe() for step in steps) == 3


def test_a_replay_is_drawn_with_its_clue_texts_and_no_loss_is_misjudged(tmp_path, cli):
    mechanics = [
        "vanilla:neighborhood=hex,clues=split",
        "vanilla:behavior=drifting",
        "vanilla:goal=quota",
    ]
    play(tmp_path / "run", "random", mechanics, "9x9/25", games=2)
    words = "replay", tmp_path / "run", "--agent", "random", "--game", 0
    assert "0|0" in cli(*words).out
    assert cli(*words, "--gif", tmp_path / "a.gif").code == 0
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")
    rows = judge_losses(Summary.of_runs([tmp_path / "run"]))
    assert [(row["judged"], bool(row["not_judged"])) for row in rows] == [
        (2, False),
        (0, True),
        (0, True),
    ]


def test_a_replay_notices_another_final_view(tmp_path):
    play(tmp_path, "random", "vanilla", "9x9/20")
    replay = Replay(Source(StoredRun(tmp_path), 0), 0)
    _, final = replayed(tmp_path, 0, 0)
    # A flag changes the view, and neither the outcome nor the count of open cells.
    replay.record["moves"].insert(1, 81 + int(np.flatnonzero(final == mineenv.HIDDEN)[0]))
    with pytest.raises(MineenvError, match="does not end as the stored game"):
        list(replay.steps())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 479), st.integers(-4, 127).filter(lambda code: code != -1))
def test_any_changed_cell_changes_the_checksum(cell, code):
    views = np.full((2, 16, 30), -1, np.int8)
    views[1].flat[cell] = code
    before, after = checksums(views).tolist()
    cells = views[1].view(np.uint8).ravel().tolist()
    assert before != after == sum(c * 0x9E3779B1 ** (i + 1) for i, c in enumerate(cells)) % 2**32


def test_a_broken_rule_stops_its_mechanic_alone(tmp_path):
    mechanics = [odd("behavior", "Fails") + ",label=bad", "vanilla"]
    with pytest.warns(UserWarning, match="Mechanic bad was stopped.*Fails") as caught:
        games = play(tmp_path, ["random", First], mechanics, games=200)
    assert len(caught) == 1 and "\n" not in str(caught[0].message)
    counts = games["mechanic"].value_counts()
    assert counts["vanilla"] == 400 and 0 < counts["bad"] < 200
    assert set(games["outcome"]) <= {"won", "lost"}
    assert sum("Fails" in note for note in Summary.of_runs([tmp_path]).notes) == 1
    with pytest.raises(RuleError, match="Fails"):
        play(None, "random", mechanics[0], games=200)


def test_a_batch_keeps_the_games_before_the_one_whose_rule_failed(tmp_path):
    whole = play(None, "random", "vanilla", games=200, details=True)
    # The behaviour acts after every move but the last, and changes nothing until it fails.
    failing = next(game for game, moves in enumerate(whole["moves"]) if 35 in moves[:-1])
    with pytest.raises(RuleError, match="Fails"):
        play(tmp_path, "random", odd("behavior", "Fails"), games=200)
    with pytest.warns(UserWarning, match="is partial"):
        kept = mineenv.load(tmp_path, details=True)["moves"]
    assert failing and list(map(list, kept)) == list(map(list, whole["moves"][:failing]))


def test_a_run_says_when_a_solver_cannot_win_for_lack_of_flags(cli):
    words = "run", "--agent", "pafg", "--board", "6x6/5", "--games", 1, "--jobs", 1, "--no-report"
    for more, is_said in (("", True), (",turbo=true", False)):
        done = cli(*words, "--mechanic", f"vanilla:goal=flag-all{more}", "--out", f"run{is_said}")
        assert (done.code, "places none" in done.err) == (0, is_said)


def test_a_report_counts_the_games_that_were_cleared_and_not_won(tmp_path):
    games = play(tmp_path, "pafg", "vanilla:goal=survive,goal.moves=10", games=20)
    cleared = sum((games["progress"] == 1) & (games["outcome"] == "resigned"))
    assert 0 < cleared < 20
    summary = Summary.of_runs([tmp_path])
    for sentences in (findings(summary), cautions(summary)):
        assert f"still not won: pafg in {cleared} of 20." in " ".join(sentences)


def test_a_sweep_under_an_early_goal_plots_win_spread(tmp_path):
    mechanic = "vanilla:goal=quota,goal.share={s}"
    play(tmp_path, ["random", First], mechanic, games=20, sweep={"s": [0.7, 0.9]})
    summary = Summary.of_runs([tmp_path])
    charts = {chart.kind: chart for chart in sweep_curves(summary)}
    assert charts.keys() == {"sweep-win-rate", "sweep-win-spread"}
    (points,) = charts["sweep-win-spread"].panels[0][1].values()
    expected = [100 * row["value"] for row in summary.win_spread]
    assert [point.value for point in points] == pytest.approx(expected)


def test_a_rules_time_is_not_the_agents():
    games = play(None, First, odd("behavior", "Dawdles"), "6x6/12", games=1, details=True)
    assert games["clicks"][0] > 1 and games["seconds"][0] < 0.1


def test_texts_without_a_code_are_counted():
    run = Path(__file__).parents[1] / "data/formats/run-2-rules/run"
    shown = sum(pq.read_table(run / "games")["unlisted"].to_pylist())
    assert shown and any(n.startswith(f"{shown} of the") for n in Summary.of_runs([run]).notes)


def test_win_spread_comes_with_an_early_goal(tmp_path):
    games = play(tmp_path / "a", ["random", First], ["vanilla:goal=quota", "vanilla"], games=60)
    summary = Summary.of_runs([tmp_path / "a"])
    rows = json.loads(as_json(summary))["win_spread"]
    assert len(rows) == 2
    for row in rows:
        own = games[games["mechanic"] == row["mechanic"]]
        rates = (own["outcome"] == "won").groupby(own["agent"]).mean()
        assert row["value"] == pytest.approx(rates[row["best_agent"]] - rates["random"])
        assert row["ci"][0] < row["value"] < row["ci"][1]
    frame = mineenv.skill_spread(games, measure="win_rate")
    assert frame["value"].tolist() == pytest.approx([row["value"] for row in rows])
    assert frame["headline"].tolist() == ["win_rate", "progress"]
    assert mineenv.skill_spread(games, across="mechanics").empty
    assert "## Win spread" in as_markdown(summary)
    play(tmp_path / "b", ["random", First], "vanilla")
    assert "Win spread" not in as_markdown(Summary.of_runs([tmp_path / "b"]))
