"""A bad agent costs only the game in which it is bad."""

import json
import shlex

import pytest

import mineenv
from support import users_agents
from support.commands import play, program
from support.users_agents import Faulty, FaultyBatch, Unforgetting, Unseeded

AGENTS = users_agents.__file__
OUTCOMES = {
    "raises": "error",
    "exits": "error",
    "cancels": "error",
    "dies": "error",
    "hangs": "timeout",
    "nonsense": "illegal",
    "negative": "illegal",
    "repeats": "stalled",
}


def faulty(cls, fault, **options):
    return play({"spec": cls, "options": {"fault": fault}}, "vanilla", games=8, **options)


@pytest.mark.parametrize("fault", OUTCOMES)
@pytest.mark.parametrize("cls", [Faulty, FaultyBatch])
def test_each_fault_is_recorded_with_the_progress_made(cls, fault):
    expected = faulty(cls, "raises")
    assert set(expected["outcome"]) == {"error", "resigned"}
    games = faulty(cls, fault, timeout=1.5 if fault == "hangs" else 100)
    assert list(games["outcome"]) == list(expected["outcome"].replace("error", OUTCOMES[fault]))
    assert list(games["progress"]) == list(expected["progress"])
    assert games["progress"].min() > 0


def test_an_exception_of_any_kind_keeps_its_traceback():
    assert "CancelledError" in faulty(Faulty, "cancels")["detail"].dropna().iloc[0]


def test_an_agent_cannot_change_the_rules_that_score_it():
    games = play([users_agents.Meddler, "pafg"], "vanilla", games=3)
    assert games["detail"][:3].str.contains("cannot assign to field 'mines'").all()
    assert list(games["progress"][3:]) == list(play("pafg", "vanilla", games=3)["progress"])
    with pytest.raises(AttributeError, match="cannot assign to field 'lives'"):
        mineenv.Rules().mechanic.lives = 9


def test_an_agent_that_closes_its_output_still_plays():
    assert list(play(users_agents.Tidy, "vanilla", games=9, jobs=2)["outcome"]) == ["lost"] * 9


def test_a_flag_is_legal_only_for_an_agent_that_says_so():
    games = play([users_agents.Flagger, users_agents.UndeclaredFlagger], "vanilla", games=2)
    assert list(games["outcome"]) == ["resigned"] * 2 + ["illegal"] * 2
    assert list(games["moves"].map(list)) == [[0, 511]] * 2 + [[0]] * 2


def test_the_summary_shows_the_first_traceback_and_a_command_that_repeats_it(cli):
    done = cli("run", "--agent", f"{AGENTS}:Faulty:fault=raises", "--games", 30, "--seed", 3)
    assert done.code == 0
    assert 'raise KeyError("no such cell")' in done.out
    command = next(line for line in done.out.splitlines() if line.startswith("To see it again"))
    again = json.loads(cli(*shlex.split(command)[5:], "--json", "--no-report").out)
    assert (again["results"][0]["error"], again["failures"][0]["game"] + 1) == (
        1,
        again["results"][0]["games"],
    )


def test_an_agent_that_fails_all_its_first_games_is_stopped_and_the_others_finish(cli):
    agents = ["--agent", f"{AGENTS}:Faulty:fault=nonsense,share=1", "--agent", "random"]
    done = cli("run", *agents, "--mechanic", "vanilla", "--games", 500, "--json", "--no-report")
    assert (done.code, [row["games"] for row in json.loads(done.out)["results"]]) == (1, [20, 500])
    assert "stopped early" in done.err


def test_json_stays_valid_whatever_an_agent_prints(tmp_path):
    done = program("run", "--agent", f"{AGENTS}:Noisy", "--games", 3, "--json", cwd=tmp_path)
    assert json.loads(done.out)["results"][0]["games"] == 3
    assert all(words in done.err for words in ("building", "thinking", "from C"))


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        (Unseeded, "in two ways"),
        (Unforgetting, "in two ways"),
        ({"spec": Faulty, "options": {"fault": "negative"}}, "illegal. It answered -5"),
        ({"spec": Faulty, "options": {"fault": "raises"}}, "KeyError"),
    ],
)
def test_the_conformance_check_finds_faults(agent, words):
    with pytest.raises(AssertionError, match=words):
        mineenv.check_agent(agent)


def test_the_check_of_a_mechanic_finds_faults():
    class Reckless(mineenv.RevealStrategy):
        def reveal(self, board, r, c):
            cells = [(r, c), *board.neighbors(r, c)]
            for row, col in cells:
                board.grid[row][col].is_revealed = True
            return cells

    class Fickle(mineenv.RevealStrategy):
        clicks = 0

        def reveal(self, board, r, c):
            type(self).clicks += 1
            spare = [
                (a, b)
                for a, b in board.neighbors(r, c)
                if not (board.grid[a][b].is_mine or board.grid[a][b].is_flagged)
            ]
            cells = [(r, c), *spare[: self.clicks < 30]]
            for row, col in cells:
                board.grid[row][col].is_revealed = True
            return cells

    for rule, words in ((Reckless, "opened a mine"), (Fickle, "in two ways")):
        with pytest.raises(AssertionError, match=words):
            mineenv.check_mechanic(rule)
