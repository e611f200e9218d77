"""Graded moves, their export, and the search for blunders and failures."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import mineenv
from mineenv.replay import judged_moves as graded
from mineenv.report.moves import grade_totals as grades
from mineenv.report.statistics import stats
from mineenv.report.summary import Summary
from mineenv.solver.deduce import knowledge
from mineenv.solver.levels import LEVELS
from support.commands import play

LADDER = list(knowledge.LEVELS)


class Careless(mineenv.Agent):
    """Where a cell is provably safe, it takes one 70% of the time, and otherwise a risk."""

    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.solver = mineenv.Solver(rules)

    def act(self, observation):
        hidden = observation.ravel() == mineenv.HIDDEN
        self.solver.observe(observation, [0])
        risks = self.solver.probabilities([0]).ravel()
        safe, risky = np.flatnonzero(hidden & (risks == 0)), np.flatnonzero(hidden & (risks > 0))
        if len(safe) and self.rng.random() < 0.7:
            return int(self.rng.choice(safe))
        return int(risky[risks[risky].argmin()])


class Fumbler(mineenv.Agent):
    """Flags, opens, opens the same cell again, and then leaves the board or resigns."""

    uses_flags = True

    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.moves = iter([rules.cells + 80, 0, 0, 9999 if rng.random() < 0.3 else None])

    def act(self, observation):
        return next(self.moves)


def graded_rows(*folders):
    return grades.grade_moves(Summary.of_runs(folders))


def test_an_agent_that_is_safe_70_percent_of_the_time_scores_that(tmp_path):
    play(Careless, "vanilla", "9x9/12", games=400, out=tmp_path)
    (row,) = graded_rows(tmp_path)
    low, high = row["safe_move_rate_ci"]
    assert 0.66 < low < 0.7 < high < 0.74
    assert row["excess_risk_ci"][0] > 0


def test_a_ladder_level_is_perfect_up_to_itself_and_poor_above(tmp_path):
    assert LEVELS[:-1] == tuple(LADDER)
    agents = [f"ladder:level={level}" for level in LADDER]
    play(agents, "vanilla:turbo=true,lives=5", "9x9/20", games=300, out=tmp_path)
    for rung, row in enumerate(graded_rows(tmp_path)):
        for level in LADDER[1 : rung + 1]:
            assert row["by_level"][level] == 1
        for level in LADDER[rung + 1 :]:
            assert row["by_level_ci"][level][1] < 0.8


def test_what_only_the_model_proves_is_beyond_the_ladder(tmp_path):
    play("ladder", "vanilla:clues=ranked", "6x6/5", games=60, out=tmp_path)
    (row,) = graded_rows(tmp_path)
    assert row["by_level"].pop("beyond") < 1
    assert set(row["by_level"].values()) == {1}


@pytest.mark.parametrize("games", [10, 100])
def test_the_interval_covers_when_moves_of_a_game_go_together(games):
    rng, covered = np.random.default_rng(5), 0
    for _ in range(400):
        counts = rng.geometric(1 / 30, games)
        found = stats.pooled_mean(rng.binomial(counts, rng.beta(1.4, 0.6, games)), counts)
        covered += found.low <= 0.7 <= found.high
    assert 0.93 < covered / 400 < 0.999


@pytest.mark.parametrize("first_click", ["zero", "any", "given"])
def test_the_export_agrees_with_the_answer_sheet_and_the_summary(cli, monkeypatch, first_click):
    monkeypatch.setattr(graded, "BATCH_CELLS", 150)  # so that batches, and long games, are split
    games = play(["random", "pafg"], "vanilla", "6x6/7", games=12, first_click=first_click, out="r")
    assert cli("export", "r", "--out", "moves.parquet").code == 0
    moves = pq.read_table("moves.parquet").to_pandas()
    assert moves["action"].tolist() == [move for game in games["moves"] for move in game]
    assert moves["move"].tolist() == [n for clicks in games["clicks"] for n in range(clicks)]
    weighed = moves[moves["verdict"] != "opening"]
    assert len(moves) - len(weighed) == 24 * (first_click == "zero")
    for move in weighed.itertuples():
        risks = mineenv.analyze(move.view.reshape(6, 6), 7).probabilities.ravel()
        hidden = np.flatnonzero(move.view == mineenv.HIDDEN)
        assert move.risk == pytest.approx(risks[move.action])
        assert move.lowest_risk == pytest.approx(risks[hidden].min())
        assert move.safe_cells.tolist() == hidden[risks[hidden] == 0].tolist()
        assert (move.level in LEVELS) == bool(len(move.safe_cells))
    for row in graded_rows("r"):
        own = weighed[weighed["agent"] == row["agent"]]
        assert row["excess_risk"] == pytest.approx((own["risk"] - own["lowest_risk"]).mean())
        assert row["by_level"] == (own["risk"] == 0).groupby(own["level"]).mean().to_dict()


def test_the_sample_is_the_first_games_and_none_counts_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(grades, "SAMPLE_MOVES", 100)
    games = play("pafg", "vanilla", "beginner", games=30, out=tmp_path / "a")
    play("pafg", "vanilla", "beginner", games=20, out=tmp_path / "b")
    (row,) = graded_rows(tmp_path / "a", tmp_path / "b")
    taken = int((games["clicks"].cumsum() < 100).sum()) + 1
    assert (row["games"], row["games_played"]) == (taken, 30)
    assert row["moves"] == games["clicks"][:taken].sum() - taken


def test_repeats_weigh_equally_and_their_spread_widens_the_interval(tmp_path):
    sweep = {"sweep": {"a": ["trivial", "complete"]}}
    for name, more in {"apart": {}, "joined": {"replicates": "a"}}.items():
        play("ladder:level={a}", "vanilla", "9x9/15", games=50, out=tmp_path / name, **sweep | more)
    rates = [row["safe_move_rate"] for row in graded_rows(tmp_path / "apart")]
    (joined,) = graded_rows(tmp_path / "joined")
    assert joined["safe_move_rate"] == pytest.approx(np.mean(rates))
    assert joined["safe_move_rate_ci"][0] < min(rates) - 0.1


def test_every_format_has_the_grades_or_says_why_not(cli):
    drifting = "vanilla:behavior=drifting,label=drifting"
    words = "--agent random --mechanic vanilla --board beginner --games 20 --mechanic"
    summary = json.loads(
        cli("run", *words.split(), drifting, "--jobs", 1, "--out", "r", "--json").out
    )
    still, moving = summary["moves"]
    assert (moving["safe_move_rate"], moving["by_level"]) == (None, {})
    for kind in ("md", "latex", "html"):
        text = cli("report", "r", "--format", kind).out
        assert f"{100 * still['safe_move_rate']:.1f}" in text
        assert "not graded: its mines move" in text
    row, _ = csv.DictReader(io.StringIO(cli("report", "r", "--format=csv", "--table=moves").out))
    assert float(row["trivial"]) == still["by_level"]["trivial"]
    assert "no risk" in cli("export", "r", "--out", "m.parquet", "--mechanic", "drifting").err
    assert set(pq.read_table("m.parquet")["verdict"].to_pylist()) == {"opening", "not_judged"}
    cli("replay", "r", "--agent=random", "--mechanic=drifting", "--blunders").refused("mines move")
    cli("export", "r", "--out", "moves.csv").refused(".parquet")
    cli("export", "r", "--out", "r/games/m.parquet").refused("own games")


FAR_CLUES = """
import mineenv

class Far(mineenv.InfoStrategy):
    symbols = range(10)

    def encode(self, board, r, c):
        far = sum(cell.is_mine for row in board.grid[:5] for cell in row)
        return board.grid[r][c].adjacent_mines + far % 2
"""


def test_a_clue_with_no_table_is_not_judged(cli):
    Path("far.py").write_text(FAR_CLUES)
    words = "--agent random --mechanic single:clues=far.py:Far --board beginner --games 2 --jobs 1"
    (row,) = json.loads(cli("run", *words.split(), "--no-report", "--out=r", "--json").out)["moves"]
    assert "not known exactly" in row["not_graded"]
    assert "no risk" in cli("export", "r", "--out", "m.parquet", "--trust-code").err


def test_replay_goes_to_blunders_and_failures(cli):
    games = play(["random", "pafg", Fumbler], "vanilla", "9x9/20", games=12, out="r")
    cli("export", "r", "--out", "m.parquet", "--agent", "random")
    blunders = pq.read_table("m.parquet").to_pandas().query("verdict == 'blunder' and game >= 2")
    first = blunders[blunders["game"] == blunders["game"].min()]
    lines = cli("replay", "r", "--agent", "random", "--blunders", "--game", 2).out.splitlines()
    assert lines[0].startswith(f"Game {first['game'].min()} of")
    shown = [line.split(".")[0] for line in lines if line.startswith("Move")]
    assert shown == [f"Move {move + 1}" for move in first["move"]]
    assert cli("replay", "r", "--agent", "pafg", "--blunders").out.startswith("No blunders")
    failed = games.query("outcome == 'illegal'")["game"].min()
    text = cli("replay", "r", "--agent", "Fumbler", "--failures").out
    assert text.startswith(f"Game {failed} of")
    assert "Outcome: illegal" in text
    cli("replay", "r", "--agent", "pafg").refused("--game", "--blunders")
    row = graded_rows("r")[2]
    assert (row["moves"], row["flags"], row["dead_clicks"]) == (0, 12, 12)


def test_skill_spread_rows_warn_where_the_best_agent_is_blind(cli):
    play(["random", "pafg"], ["vanilla", "vanilla:clues=parity"], "beginner", games=20, out="r")
    table = cli("report", "r", "--format", "csv", "--table", "skill_spread").out
    as_json = json.loads(cli("report", "r", "--format", "json").out)["skill_spread"]
    for plain, parity in (csv.DictReader(io.StringIO(table)), as_json):
        assert plain["warning"] == ""
        assert "far too low" in parity["warning"]
