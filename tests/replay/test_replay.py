import json
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

import mineenv
from mineenv.replay.replay import Replay, find_source
from mineenv.report.moves.losses import judge_losses
from mineenv.report.summary import Summary
from mineenv.solver.explain.judge import Verdict
from mineenv.storage.stored import StoredRun
from support import rules as users_rules
from support.commands import play
from support.positions import all_layouts, is_closed


@pytest.mark.parametrize("mechanic", ["vanilla", "single:lives=2", "lattice:turbo=true"])
def test_risks_and_verdicts_equal_brute_force(tmp_path, mechanic):
    games = play("random", mechanic, "3x4/3", games=60, first_click="any", out=tmp_path / "run")
    source, blunders = find_source(StoredRun(tmp_path / "run"), "RANDOM", None, None), 0
    for game in games.itertuples():
        replay = Replay(source, game.game)
        for step in replay.steps():
            risks = all_layouts(replay.rules, step.before).mean(axis=0)
            found = step.judgement
            assert found.risk == pytest.approx(risks[step.cell])
            had_choice = risks[is_closed(step.before)].min() == 0 or found.risk == 1
            if_risky = Verdict.BLUNDER if had_choice else Verdict.FORCED_GUESS
            assert found.verdict == (if_risky if found.risk else Verdict.SAFE)
        blunders += game.outcome == "lost" and found.verdict == Verdict.BLUNDER
    (row,) = judge_losses(Summary.of_runs([tmp_path / "run"]))
    assert row["judged"] == (games["outcome"] == "lost").sum()
    assert 0 < row["blunder"] == pytest.approx(blunders / row["judged"])


def test_the_reports_commands_replay_what_they_say(cli):
    play(["random", "pafg"], games=40, out="my run")
    rows = json.loads(cli("report", "my run", "--format", "json").out)["losses"]
    assert [row["forced_guess"] for row in rows if row["agent"] == "pafg"] == [1, 1]
    series = [each.labels for each in StoredRun("my run").manifest.series]
    for row, kind in zip(rows, ["blunder", "forced guess"] * 2, strict=True):
        command, in_browser = (
            shlex.split(row[f"{kind.replace(' ', '_')}_{way}"][0])[1:]
            for way in ("replays", "in_browser")
        )
        place = series.index((row["board"], row["mechanic"], row["agent"]))
        assert in_browser == [
            "play",
            "--run",
            str(Path("my run").resolve()),
            "--game",
            f"{place}:{command[-1]}",
        ]
        last_move = [line for line in cli(*command).out.splitlines() if line.startswith("Move")][-1]
        assert "hits a mine" in last_move and kind in last_move


def test_a_gif_has_a_frame_for_each_move_and_the_end(cli):
    games = play("pafg", "vanilla", "beginner", games=2, out="run")
    assert cli("replay", "run", "--agent", "pafg", "--game", 1, "--gif", "a.gif").code == 0
    with Image.open("a.gif") as gif:
        assert gif.n_frames == games["clicks"][1] + 1
    cli("replay", "run", "--agent", "pafg", "--game", 2).refused("holds 2")
    cli("replay", "run", "--agent", "pagf", "--game", 0).refused("'pafg'")


def test_moves_are_not_judged_where_mines_move(cli):
    play("random", "vanilla:behavior=drifting", games=3, out="run")
    assert "its mines move" in cli("replay", "run", "--agent", "random", "--game", 0).out
    assert "not judged: its mines move" in cli("report", "run", "--format", "html").out


def test_code_named_in_a_run_is_never_run_unasked(cli, tmp_path):
    shutil.copy(users_rules.__file__, "rule.py")
    play("random", "rule.py:DepthFirst", games=3, out="run")
    replay = ["replay", "run", "--agent", "random", "--game", 0]
    assert "risk " in cli(*replay, "--trust-code").out
    (tmp_path / "rule.py").write_text("open('was run', 'w').close()")
    manifest = tmp_path / "run/manifest.json"
    manifest.write_text(manifest.read_text().replace('"users_rules": true', '"users_rules": false'))
    cli(*replay).refused("--trust-code")
    assert "would run a user" in cli("report", "run", "--format", "html").out
    assert len(mineenv.load("run")) == 3
    assert not (tmp_path / "was run").exists()


def test_a_rule_whose_source_reads_like_options_is_found_and_an_old_mismatch_is_explained(cli):
    source = "class Far(ClueEncoding):\n    def encode(self, count):\n"
    source += "        a, b = 1, 2\n        a, b = b, a\n        return count\n"
    Path("far.toml").write_text(f"[clues]\nclass = 'Far'\nsource = '''\n{source}'''\n")
    play("random", ["vanilla", "far.toml"], "6x6/4", games=1, out="r")
    assert cli("replay", "r", "--agent", "random", "--mechanic", "far", "--game", 0).code == 0
    replay = Replay(source := find_source(StoredRun("r"), "random", "far", None), 0)
    source.run.manifest.invocations[0].versions["pydantic-monty"] = "1.7"
    replay.record["opened"] += 1
    with pytest.raises(mineenv.MineenvError, match="old sandbox had played it wrongly"):
        list(replay.steps())
