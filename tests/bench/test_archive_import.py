"""`mechanics import`, on rules of our own in RuleSweeper's format."""

import json
from pathlib import Path

import pytest

import mineenv

ROW_GOAL = '''
class TopRow(WinCondition):
    """Open the top row."""

    def evaluate(self, board, game, action):
        return "won" if all(c.is_mine or c.is_revealed for c in board.grid[0]) else None
'''
BROKEN = """
class Broken(MineBehavior):
    def on_post_action(self, board, game, action):
        board.shuffle()
"""


def entry(code=(), **config):
    """As in the oldest archives, only the board is always there."""
    keys = dict(zip(("code_kind", "code_key", "code_source"), code, strict=False))
    return {"config_snapshot": {"rows": 6, "cols": 7, "mine_count": 8} | config, **keys}


def imported(cli, entries):
    Path("archive.json").write_text(json.dumps(entries), "utf-8")
    return cli("mechanics", "import", "archive.json", "--out", "rules")


def test_entries_keep_their_numbers_and_play_on_their_own_boards(cli):
    done = imported(
        cli,
        [
            entry(win_condition="gen-0000000a"),
            entry(mine_behavior="gen-0000dead"),
            entry(("win_condition", "gen-0000000a", ROW_GOAL), win_condition="gen-0000000a"),
            entry(("mine_behavior", "gen-0000000b", BROKEN), mine_behavior="gen-0000000b"),
            entry(mine_count=99),
            None,
            entry(
                rows=5, safe_first_click=False, starting_health=3, mine_damage=2, flag_limit=None
            ),
        ],
    )
    assert "Wrote 3 of 7" in done.out
    skipped = [line for line in done.err.splitlines() if line.startswith("Skipped")]
    reasons = {"001": "gen-0000dead", "003": "shuffle", "004": "99", "005": "config_snapshot"}
    for line, (number, words) in zip(skipped, reasons.items(), strict=True):
        assert line.startswith(f"Skipped {number}") and words in line
    assert mineenv.Rules(mechanic="rules/006.toml") == mineenv.Rules(
        "5x7/8", "lives=3,damage=2", "safe"
    )
    command = ["run", "rules/experiment.toml", "--agent", "random", "--games", 2, "--jobs", 1]
    assert cli(*command, "--out", "run", "--no-report").code == 0
    played = mineenv.load("run").groupby(["mechanic", "board"], observed=True).size().to_dict()
    assert played == {("000", "6x7/8"): 2, ("002", "6x7/8"): 2, ("006", "5x7/8"): 2}


def test_the_archives_names_become_ours(cli):
    names = {
        "reveal_strategy": "cascade",
        "info_strategy": "noisy-count",
        "neighborhood": "radius-2-moore",
        "mine_behavior": "drifting",
        "win_condition": "survival",
    }
    imported(cli, [entry(**names, flag_limit=0)])
    assert mineenv.Mechanic("rules/000.toml") == mineenv.Mechanic(
        clues="noisy", neighborhood="radius-2", behavior="drifting", goal="survive", flag_limit=0
    )


def test_no_edited_file_is_replaced(cli):
    assert imported(cli, [entry()]).code == imported(cli, [entry()]).code == 0
    Path("rules/000.toml").write_text("lives = 9")
    imported(cli, [entry(), entry()]).refused("000.toml exists")
    assert Path("rules/000.toml").read_text() == "lives = 9"
    assert not Path("rules/001.toml").exists()


@pytest.mark.parametrize("entries", [[], {"config_snapshot": {}}, [1, 2], "text"])
def test_other_json_is_refused(cli, entries):
    imported(cli, entries).refused("holds no mechanic")


def test_equal_entries_keep_their_own_rows_in_a_report(cli):
    imported(cli, [entry(), entry(), entry(mine_count=9)])
    command = ["run", "rules/experiment.toml", "--agent", "random", "--games", 2, "--jobs", 1]
    results = json.loads(cli(*command, "--no-report", "--json").out)["results"]
    rows = [(row["mechanic"], row["board"], row["games"]) for row in results]
    assert rows == [("000", "6x7/8", 2), ("001", "6x7/8", 2), ("002", "6x7/9", 2)]
