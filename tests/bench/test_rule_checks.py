"""`mechanics new` and `mechanics check`, for every kind of part."""

import itertools

import pytest

import mineenv
from mineenv.bench.checks import rules as rule_checks
from mineenv.bench.checks import watchdog as rule_watchdog


@pytest.fixture(autouse=True)
def one_small_board(monkeypatch):
    monkeypatch.setattr(rule_checks, "_BOARDS", ("5x6/5",))


@pytest.mark.parametrize("part", ["behaviour", "win_condition", "InfoStrategy"])
def test_a_starter_passes_its_check(cli, part):
    assert cli("mechanics", "new", "my-rule", "--part", part).code == 0
    assert "can be won" in cli("mechanics", "check", "mechanics/my_rule.py:MyRule").out


class Patient(mineenv.WinCondition):
    def evaluate(self, board, game, action):
        if game.player.metrics()["moves"] > 1 and action["action"] == "reveal":
            return "lost"
        return "won" if game.player.metrics()["moves"] == 60 else None


class FlagsAlone(mineenv.WinCondition):
    def evaluate(self, board, game, action):
        if game.player.metrics()["moves"] > 1 and action["action"] == "reveal":
            return "lost"
        return "won" if all(board.grid[r][c].is_flagged for r, c in board.mines()) else None


@pytest.mark.parametrize(
    "mechanic", [Patient, FlagsAlone, "behavior=telegraphed,goal=flag-all,clues=ranked"]
)
def test_the_checks_player_waits_or_flags_where_the_goal_needs_it(mechanic, capfd):
    mineenv.check_mechanic(mechanic)
    assert "won no game" not in capfd.readouterr().err


class Never(mineenv.WinCondition):
    def evaluate(self, board, game, action):
        return None


class FailsAfterAHit(mineenv.MineBehavior):
    def on_post_action(self, board, game, action):
        if action["hit_mine"]:
            board.explode()


class SharesState(mineenv.InfoStrategy):
    symbols = range(7)
    calls = itertools.count()

    def encode(self, board, r, c):
        return next(self.calls) % 7


class Loops(mineenv.MineBehavior):
    def on_post_action(self, board, game, action):
        while True:
            board.mines()


@pytest.mark.parametrize(
    ("mechanic", "words"),
    [
        (mineenv.Mechanic(goal=Never), "Never cannot be won"),
        (mineenv.Mechanic(behavior=FailsAfterAHit, lives=3), "FailsAfterAHit.*explode"),
        (mineenv.Mechanic(clues=SharesState), "in two ways"),
        (mineenv.Mechanic(behavior=Loops), "Loops.*endless loop"),
    ],
)
def test_a_faulty_rule_is_named_with_its_position(mechanic, words, monkeypatch):
    monkeypatch.setattr(rule_watchdog, "SECONDS_A_CALL", 0.5)
    with pytest.raises(AssertionError, match=words) as failure:
        mineenv.check_mechanic(mechanic)
    last_rows = str(failure.value).splitlines()[-5:]
    assert [row[0] for row in last_rows] == list("01234")
    assert "[" in "".join(last_rows)
