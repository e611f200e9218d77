"""Defaults that must give the right number."""

import json
import time
from collections import Counter
from pathlib import Path

import pytest

import mineenv
from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment, plan
from support.commands import play


class OneCell(mineenv.RevealStrategy):
    def reveal(self, board, r, c):
        board.grid[r][c].is_revealed = True
        return [(r, c)]


@pytest.mark.parametrize(
    ("mechanic", "joins"),
    [("checkerboard", False), ("goal=flag-all", True), ("clues=parity", True), (OneCell, True)],
)
def test_bayes_joins_wherever_pafg_may_ignore_the_rules(mechanic, joins):
    series = plan(Experiment(mechanics=entries("mechanic", mechanic))).series
    assert [each.agent.label for each in series] == ["random", "pafg", "pafg-llm"] + [
        "bayes"
    ] * joins


class Counting:
    """Counts a call for each move, in the way that `way` names."""

    def __init__(self, way: str, concurrency: int = 0):
        self.way, self.concurrency, self.calls = way, concurrency, 0
        if way != "assigned":
            self.usage = self.counts = Counter(calls=0)

    def start(self):
        if self.way == "new":
            self.usage = self.counts = Counter()
        if self.way == "cleared":
            self.counts.clear()
        if self.way == "assigned anew":
            self.calls = 0

    def count(self, calls):
        self.calls += calls
        if self.way.startswith("assigned"):
            self.usage = {"calls": self.calls}
        else:
            self.counts["calls"] += calls


class Single(Counting, mineenv.Agent):
    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.start()

    def act(self, view):
        self.count(1)
        time.sleep(1e-4 * self.concurrency)
        return self.rng.choice((view.ravel() == -1).nonzero()[0])


class Batched(Counting, mineenv.BatchAgent):
    def reset_batch(self, rules, streams):
        super().reset_batch(rules, streams)
        self.start()

    def act_batch(self, views, games):
        self.count(len(games))
        return self.streams.choose(games, views == -1)


@pytest.mark.parametrize("way", ["running", "new", "cleared", "assigned", "assigned anew"])
@pytest.mark.parametrize(("cls", "threads"), [(Single, 0), (Single, 3), (Batched, 0)])
def test_a_games_usage_is_its_own_however_the_agent_counts(cls, threads, way):
    agent = {"spec": cls, "options": {"way": way, "concurrency": threads}}
    games = play(agent, "vanilla", "beginner", games=100)
    calls = [json.loads(usage)["calls"] for usage in games["usage"].dropna()]
    assert sum(calls) == games["clicks"].sum()
    assert cls is Batched or calls == list(games["clicks"])


LATE = {
    "own, in a new table": "self.usage = {'n': self.own}",
    "own, in one table": "self.usage['n'] = self.own",
    "total, in a new table": "self.usage = {'n': self.total}",
    "total, in one table": "self.usage['n'] = self.total",
    "added": "self.usage['n'] += self.own",
    "added, in a new table": "self.usage = {'n': self.usage['n'] + self.own}",
    "updated": "self.usage.update(n=self.own)",
}


class Late(mineenv.Agent):
    """Reports only once its game is over."""

    def __init__(self, way: str, per_move: float, per_game: float):
        self.way, self.per_move, self.per_game = way, per_move, per_game
        self.usage, self.total = Counter(n=0), 0

    def reset(self, rules, rng):
        super().reset(rules, rng)
        self.own = self.per_game

    def act(self, view):
        self.own += self.per_move
        return self.rng.choice((view.ravel() == -1).nonzero()[0])

    def on_end(self, view, outcome):
        self.total += self.own
        exec(LATE[self.way])


@pytest.mark.parametrize(("per_move", "per_game"), [(1, 0), (0, 1), (0.25, 0.5)])
@pytest.mark.parametrize("way", LATE)
def test_usage_that_is_reported_late_is_the_games_own(way, per_move, per_game):
    agent = {"spec": Late, "options": {"way": way, "per_move": per_move, "per_game": per_game}}
    for seed in range(4):
        games = play(agent, "vanilla", "beginner", games=12, seed=seed)
        counts = [json.loads(usage)["n"] for usage in games["usage"]]
        right = list(games["clicks"] * per_move + per_game)
        first = 0 if way.startswith("added") else 8  # these may fit both readings
        assert (sum(counts), counts[first:]) == (sum(right), right[first:])


class Budgeted(mineenv.Agent):
    """While the file `spent` exists, its budget ends in game 2, and the later games finish."""

    concurrency = 4

    def act(self, view):
        if Path("spent").exists() and self.rng.integers(2**31) == int(Path("spent").read_text()):
            time.sleep(0.2)
            raise mineenv.MineenvError("The budget is spent.")
        self.transcript = int(self.rng.integers(2**31))


def test_a_run_that_is_cut_short_counts_no_game_past_one_that_did_not_end(cli):
    whole = play(Budgeted, "vanilla", games=8)
    Path("spent").write_text(whole["transcript"][2])
    with pytest.raises(mineenv.MineenvError, match="budget"):
        play(Budgeted, "vanilla", games=8, out="run")
    assert len(list(Path("run/games").iterdir())) == 7
    assert list(mineenv.summarize("run")["games"]) == [2]
    with pytest.warns(UserWarning, match="holds 2 of 8"):
        assert list(mineenv.load("run")["game"]) == [0, 1]
    Path("spent").unlink()
    assert len(play(Budgeted, "vanilla", games=8, out="run")) == 8


class Echo(mineenv.Agent):
    def __init__(self, text: str = "", number: float = 0, anything=None):
        self.transcript = [text, number, anything]

    def act(self, view):
        return None


@pytest.mark.parametrize("in_table", [False, True])
@pytest.mark.parametrize(
    ("written", "texts"),
    [
        ('"64,32", "128,16"', ["64,32", "128,16"]),
        ("it's,'a,b'", ["it's", "a,b"]),
        ("3.9,3.10", ["3.9", "3.10"]),
        ("3.1,3.10", ["3.1", "3.10"]),
    ],
)
def test_a_swept_text_stays_as_written(written, texts, in_table):
    agent = (
        {"spec": Echo, "options": {"text": "{x}"}} if in_table else f"{__file__}:Echo:text={{x}}"
    )
    games = play(agent, "vanilla", games=1, sweep={"x": written})
    assert [json.loads(each)[0] for each in games["transcript"]] == list(games["x"]) == texts


def test_a_swept_number_stays_a_number():
    agent = {"spec": Echo, "options": {"number": "{x}", "anything": "{x}"}}
    games = play(agent, "vanilla", games=1, sweep={"x": "0.10,0.20"})
    assert list(games["x"]) == [0.1, 0.2]
    assert json.loads(games["transcript"][0]) == ["", 0.1, 0.1]


def test_what_a_shared_client_counts_is_counted_once():
    class Client(mineenv.Agent):
        concurrency = 3

        def __init__(self):
            self.usage = counts = Counter()
            self.ask = lambda: counts.update(calls=1)

        def act(self, view):
            self.ask()

    games = play(Client, "vanilla", games=50)
    assert sum(json.loads(usage)["calls"] for usage in games["usage"].dropna()) == 50


def test_a_clue_with_more_texts_than_codes_is_refused(cli):
    rule = f"clues={Path(__file__).parents[1] / 'support/odd_rules.py'}:Place"
    done = cli("run", "--agent", "random", "--mechanic", rule, "--board", "14x14/3", "--out", "run")
    assert (done.code, "more texts" in done.err, Path("run").exists()) == (2, True, False)
