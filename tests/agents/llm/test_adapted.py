import json

import numpy as np
import pytest

import mineenv
from mineenv_agents.llm import adaptation, hooked
from mineenv_agents.llm.hooks import Hooks
from support.commands import games_of, play
from support.llm_server import completion
from support.positions import scattered_position, stuck_positions
from support.rules import DepthFirst

PARITY = "vanilla:clues=parity"


def candidate(hook, *body):
    lines = "".join(f"        {line}\n" for line in body)
    return f"Here it is:\n```python\nclass Adapted(Solver):\n    def {hook}:\n{lines}```"


GOOD = candidate("allowed_counts(self, shown)", "return range(shown, 9, 2) if shown else [0]")
WEAK = candidate("allowed_counts(self, shown)", "return None if shown else [0]")


def adapted(server, rounds, out):
    agent = f"pafg-llm:{server.options},rounds={rounds},practice_games=20"
    return play(agent, PARITY, "beginner", games=20, out=out)


def stored(out):
    return json.loads(next(out.glob("prepared/*.json")).read_text())


def test_the_best_candidate_is_kept_stored_and_replayed_with_no_server(server, tmp_path):
    server.script = [WEAK, GOOD, WEAK]
    games = adapted(server, 3, tmp_path / "a")
    kept = stored(tmp_path / "a")
    assert kept["code"] in GOOD
    assert (kept["model"], kept["usage"]["requests"]) == ("org/model:7b", 3)
    assert [entry["reply"] for entry in kept["log"]] == [WEAK, GOOD, WEAK]
    assert "1 if an odd number" in server.requests[0]["messages"][0]["content"]
    assert "unadapted solver makes 0." in server.requests[1]["messages"][-1]["content"]
    server.stop()
    assert games_of(adapted(server, 3, tmp_path / "b")) == games_of(games)  # from the cache
    file = next((tmp_path / "a").glob("prepared/*.json"))
    replayed = play(f"pafg-llm:adaptation={file}", PARITY, "beginner", games=20, jobs=2)
    assert games_of(replayed, ["agent"]) == games_of(games, ["agent"])


@pytest.mark.parametrize(
    ("bad", "kind", "feedback"),
    [
        ("I cannot.", "unreadable", "no class named Adapted"),
        (completion(GOOD[:-20], "length"), "unreadable", "ran out of tokens"),
        (candidate("opening(self", "pass"), "wrong", "SyntaxError"),
        (candidate("helper(self)", "pass"), "wrong", "defines none"),
        (candidate("opening(self)", "return 1 / 0"), "wrong", "line 3: return 1 / 0"),
        (candidate("opening(self)", "return (-1, 0)"), "wrong", "on the 9x9 board"),
        (candidate("allowed_counts(self, n)", "return ['1']"), "wrong", "list of counts"),
        (candidate("read_view(self, view, mines)", "return {(8, 9): [0]}"), "wrong", "board"),
        (candidate("choose_guess(self, view, cells)", "return (2, 2)"), "wrong", "a hidden cell"),
        (candidate("allowed_counts(self, shown)", "return [shown]"), "contradictory", "hooks"),
        (candidate("opening(self)", "return super().opening()"), "wrong", "super"),
        (candidate("opening(self)", "import numpy"), "unsupported", "numpy"),
        (candidate("choose_guess(self, v, c)", "while True: pass"), "over_limit", "too long"),
        (
            candidate("opening(self)", "a = []", "while True: a.append('x' * 99999)"),
            "over_limit",
            "more memory",
        ),
        (candidate("opening(self)", "return open('FILE').read()"), "forbidden", "a file"),
        (candidate("opening(self)", "open('FILE', 'w').write('x')"), "forbidden", "a file"),
        (candidate("opening(self)", "import os", "return os.environ"), "wrong", "environ({})"),
    ],
)
def test_a_bad_candidate_is_explained_and_repaired(server, tmp_path, bad, kind, feedback):
    private = tmp_path / "private.txt"
    private.write_text("the test's own")
    server.script = [bad.replace("FILE", str(private)) if isinstance(bad, str) else bad, GOOD]
    if not isinstance(bad, str):
        server.script.insert(0, bad)  # the first only raises the cap on tokens
    adapted(server, 2, tmp_path / "run")
    assert feedback in server.requests[-1]["messages"][-1]["content"]
    kept = stored(tmp_path / "run")
    assert (kept["usage"][f"{kind}_candidates"], kept["code"] in GOOD) == (1, True)
    assert private.read_text() == "the test's own" not in json.dumps(server.requests)


def test_with_no_valid_candidate_there_is_no_score(cli, server):
    server.otherwise = "Sorry."
    agents = ["--agent", "pafg", "--agent", f"pafg-llm:{server.options}"]
    done = cli("run", *agents, "--mechanic", "vanilla", "--games", 5, "--json", "--no-report")
    summary = json.loads(done.out)
    assert (done.code, [row["agent"] for row in summary["results"]]) == (1, ["pafg"])
    assert "no valid adaptation in 3 rounds" in done.err.splitlines()[-1]
    assert summary["llm_lift"] == []


def test_the_source_of_a_users_rule_is_in_the_prompt(server):
    server.otherwise = candidate("opening(self)", "return 0, 0")
    play(f"pafg-llm:{server.options},rounds=1,practice_games=2", DepthFirst, "beginner", games=1)
    assert "def flood(self, board" in server.requests[0]["messages"][0]["content"]


def test_practice_never_deals_a_game_of_a_run():
    from mineenv_agents.pafg import Pafg

    practice = mineenv.practice(Pafg(), mineenv.Rules(), 200)
    assert (practice["clicks"] == play("pafg", "vanilla", games=200)["clicks"]).mean() < 0.1


def test_no_state_passes_between_calls_and_hooks_get_the_safest_cells():
    code = """
calls = []
class Adapted(Solver):
    def choose_guess(self, view, candidates):
        print("x" * 10_000)
        calls.append(1)
        return candidates[len(calls) - 1]
"""
    hooks, view = Hooks(code, mineenv.Rules("1x4/1", first_click="any")), np.full((1, 4), -1)
    assert [hooks.choose_guess(view, np.array([[0.4, 0.3, 0.1, 0.2]])) for _ in "ab"] == [2, 2]


def test_slow_hooks_run_out_of_a_games_time(tmp_path, monkeypatch):
    monkeypatch.setattr(hooked, "SECONDS_A_GAME", 0.0)
    file = tmp_path / "slow.py"
    file.write_text("class Adapted(Solver):\n  def choose_guess(self, v, c): return c[0]")
    games = play(f"pafg-llm:adaptation={file}", PARITY, games=2)
    assert set(games["outcome"]) == {"error"}
    assert "in one game" in games["detail"][0]


@pytest.mark.parametrize("mechanic", [PARITY, "checkerboard:clues=parity", "vanilla:clues=ranked"])
def test_the_bundled_adaptations_give_real_lift(mechanic):
    games = play(["pafg", "pafg-llm"], mechanic, "beginner", games=100)
    assert set(games["outcome"]) <= {"won", "lost"}
    assert mineenv.llm_lift(games)["low"][0] > 0.2


@pytest.mark.parametrize("reveal", ["vanilla", "checkerboard"])
def test_the_ranked_adaptation_never_rules_out_a_true_count(reveal):
    rules = mineenv.Rules("9x9/16", f"{reveal}:clues=ranked", "given")
    hooks, narrowed = Hooks(adaptation.bundled(rules)["code"], rules), 0
    for view, mines in stuck_positions(rules, 12):
        known = mines & (np.indices(view.shape).sum(0) % 3 == 0)
        for cell, counts in hooks.read_view(view, known).items():
            assert sum(mines[near] for near in rules.neighbors(*cell)) in counts
            narrowed += len(counts) == 1
    assert narrowed > 100


@pytest.mark.parametrize("neighborhood", ["moore", "knight", "radius-2"])
def test_hooks_see_the_games_neighbours(neighborhood):
    rules = mineenv.Rules("4x6/2", f"vanilla:neighborhood={neighborhood}", "any")
    view, _ = scattered_position(mineenv.Rules("4x6/2"), 1.0)
    code = """
class Adapted(Solver):
    def read_view(self, view, mines):
        cells = [(r, c) for r in range(4) for c in range(6) if view[r][c] >= 0]
        return {cell: [r * 6 + c for r, c in self.neighbors(*cell)] for cell in cells}
"""
    for cell, around in Hooks(code, rules).read_view(view, view < -5).items():
        assert [divmod(number, 6) for number in around] == rules.neighbors(*cell)


def test_a_mechanic_with_no_bundled_adaptation(cli):
    cli("run", "--agent", "pafg-llm", "--mechanic", "ripple").refused("model=NAME")
    done = cli("run", "--mechanic", "ripple", "--games", 5, "--json", "--no-report")
    assert [row["agent"] for row in json.loads(done.out)["results"]] == ["random", "pafg"]
    assert "Leaving out pafg-llm" in done.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"kind": "mineenv adaptation", "format": 2}', "Upgrade"),
        ('{"kind": "mineenv adaptation", "format": 1, "code": "1 +"}', "SyntaxError"),
        ('{"kind": ', "Cannot read"),
        ("[]", "no adaptation"),
    ],
)
def test_a_bad_adaptation_file(cli, tmp_path, text, words):
    (tmp_path / "a.json").write_text(text)
    cli("run", "--agent", "pafg-llm:adaptation=a.json").refused(words)
