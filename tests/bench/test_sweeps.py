"""A sweep plays the games of the runs that it stands for, and remembers its values."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mineenv
from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment, plan
from mineenv.bench.plan.experiment_file import read_experiment
from mineenv.bench.plan.sweeps import read_sweeps
from mineenv.game.board import parse_board
from mineenv.storage.stored import StoredRun
from support.commands import ROOT, games_of, play


class Nth(mineenv.Agent):
    """Opens the hidden cell
    at a fixed place.

    This paragraph is not shown.
    """

    def __init__(self, place=0, table=None):
        self.place = place

    def act(self, observation):
        hidden = np.flatnonzero(observation == -1)
        return int(hidden[self.place % len(hidden)])


class Tagged(Nth):
    def __init__(self, label="plain"):
        super().__init__()


def planned(agents="random", mechanics="vanilla", boards="beginner", **more):
    kinds = entries("agent", agents), entries("mechanic", mechanics), entries("board", boards)
    return plan(Experiment(*kinds, **more)).series


def places(folder):
    manifest = StoredRun(folder).manifest
    return manifest.replicates, {s.labels: (s.sweep, s.templates) for s in manifest.series}


@pytest.mark.parametrize(
    ("written", "texts", "values"),
    [
        ("20..60:20", "20 40 60", [20, 40, 60]),
        ("0.1..0.3:0.1", "0.1 0.2 0.3", [0.1, 0.2, 0.3]),
        ("-1..1", "-1 0 1", [-1, 0, 1]),
        (" 1, 5..6 ,007,1e-3", "1 5 6 007 1e-3", [1, 5, 6, 7, 0.001]),
        ("hex,../a.pt,nan", "hex ../a.pt nan", ["hex", "../a.pt", "nan"]),
        (np.arange(1, 4) * 0.1, "0.1 0.2 0.3", [0.1, 0.2, 0.3]),
        (range(2), "0 1", [0, 1]),
        ([True, False], "true false", ["true", "false"]),
    ],
)
def test_values_keep_their_spelling_and_are_numbers_where_they_can_be(written, texts, values):
    found = read_sweeps({"n": written})["n"]
    assert [each.text for each in found] == texts.split()
    assert [(each.value, type(each.value)) for each in found] == [(v, type(v)) for v in values]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(-999, 999), st.integers(1, 999), st.integers(0, 30))
def test_a_decimal_range_holds_both_ends_and_gathers_no_rounding_error(first, step, steps):
    a, b, c = (Decimal(n).scaleb(-2) for n in (first, first + step * steps, step))
    found = [each.value for each in read_sweeps({"x": f"{a}..{b}:{c}"})["x"]]
    assert found == [(first + i * step) / 100 for i in range(steps + 1)]


def test_a_range_that_misses_its_end_says_so(capsys):
    assert [each.value for each in read_sweeps({"n": "0..10:4"})["n"]] == [0, 4, 8]
    assert "ends at 8" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("spec", "mines"), [("16x16/15%", 38), ("10x10/14.5 %", 15), ("16x30/20.625%", 99)]
)
def test_a_density_gives_the_nearest_number_of_mines(spec, mines):
    board = parse_board(spec)
    assert (board.mines, parse_board(board.name)) == (mines, board)


def test_a_sweep_plays_the_games_of_its_values_written_out():
    agents = ["random", "pafg:opening={o}"]
    sweep = {"n": "5..7:2", "o": ["corner", "centre"], "l": [1, 2]}
    swept = play(agents, "vanilla:lives={l}", "6x6/{n}", sweep=sweep, games=3)
    agents = ["random", "pafg:opening=corner", "pafg:opening=centre"]
    plain = play(agents, ["vanilla", "vanilla:lives=2"], ["6x6/5", "6x6/7"], games=3)
    assert games_of(swept) == games_of(plain)
    assert swept["n"].equals(swept["mines"]) and swept["n"].dtype == np.int64
    assert list(swept["l"] == 2) == list(swept["mechanic"].str.contains("lives=2"))
    assert list(swept["o"].isna()) == list(swept["agent"] == "random")


def test_one_name_takes_one_value_throughout_a_series():
    agents = ["random", {"spec": Nth, "options": {"place": "{k}", "table": {"a": ["{k}", "{x}"]}}}]
    series = planned(agents, boards=["6x6/{k}", "beginner"], sweep={"k": [1, 2]})
    assert [(s.rules.mines, s.agent.options.get("place"), s.sweep) for s in series] == [
        (1, None, {"k": 1}),
        (1, 1, {"k": 1}),
        (2, None, {"k": 2}),
        (2, 2, {"k": 2}),
        (10, None, {}),
        (10, 1, {"k": 1}),
        (10, 2, {"k": 2}),
    ]
    assert series[1].agent.options["table"] == {"a": [1, "{x}"]}
    assert series[4].templates is None


def test_labels_name_agents_and_mechanics_and_tell_swept_values_apart():
    agents = ["pafg:opening={o},label=P", {"spec": Tagged, "options": {"label": "x"}}]
    series = planned(agents, 'ripple:label="{l} lives",lives={l}', sweep={"o": "corner", "l": 2})
    assert [s.labels[1:] for s in series] == [
        ("2 lives", "P (o=corner)"),
        ("2 lives", "x"),
    ]
    assert series[0].templates == ("beginner", "{l} lives", "P (o={o})")
    assert series[0].agent.spec == "pafg:opening=corner"


def test_classes_of_one_name_in_two_files_never_share_a_template(tmp_path):
    for name in "ab":
        shutil.copy(__file__, tmp_path / f"{name}.py")
    specs = [f"{tmp_path / name}.py:Nth:place={{k}}" for name in "ab"]
    assert planned(specs[0], sweep={"k": 1})[0].templates[2] == "Nth:place={k}"
    assert len({s.templates for s in planned(specs, sweep={"k": "1,2"})}) == 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--sweep n=1,2", "'n' is not used"),
        ("--board 9x9/{m} --sweep n=1,2", "after {m}"),
        ("--board 9x9/{m}", "No sweep fills {m}"),
        ("--mechanic vanilla:lives={l}", "No sweep fills {l}"),
        ("--agent pafg:opening={o}", "No sweep fills {o}"),
        ("--board 9x9/{n} --sweep 1,2", "needs a name"),
        ("--board 9x9/{n} --sweep n=", "no values"),
        ("--board 9x9/{n} --sweep n=1,,2", "cannot take ''"),
        ("--board 9x9/{n} --sweep n=9..1", "is empty"),
        ("--board 9x9/{n} --sweep n=1..9:0", "is empty"),
        ("--board 9x9/{n} --sweep n=1..x", "no range"),
        ("--board 9x9/{n} --sweep n=1,1.0", "twice"),
        ("--board 9x9/{n} --sweep n=1 --sweep n=2", "twice"),
        ("--board 9x9/{n} --sweep n=1..1e99:1e-99", "up to 2,000"),
        ("--board {r}x{c}/1 --sweep r=9..99 --sweep c=9..18", "5,460 series"),
        ("--board 9x9/{n} --sweep n=10,81", "9x9/81"),
        ("--board 9x9/{d}% --sweep d=10,10.1", "d=10, d=10.1"),
        ("--board 9x9/100%", "mines"),
        ("--replicates s", "name of a sweep"),
        ("--board 9x9/{n} --sweep n=1,2 --replicates n", "agents alone"),
        ("--agent random:label=r{s} --sweep s=1 --replicates s", "One value"),
        ("--agent random:label=", "one line"),
        ("--agent random:label=A --agent pafg:label=A", "twice"),
    ],
)
def test_a_faulty_sweep_is_refused_before_anything_is_stored(cli, flags, words):
    cli("run", *flags.split(), "--out", "run").refused(words)
    assert not Path("run").exists()


def test_a_run_grows_into_a_sweep_and_its_own_file_plays_it_again(cli):
    def extend(name, values, games, **more):
        sweep = {name: values, "o": "corner,centre"}
        board = f"6x6/{{{name}}}"
        return play(
            "pafg:opening={o}", "vanilla", board, games=games, sweep=sweep, out="run", **more
        )

    play("random", "vanilla", "6x6/5", games=3, out="run")
    extend("n", "5", 3, replicates="o")
    shards = set(Path("run/games").iterdir())
    assert len(extend("n", "4,5", 4)) == 3 + 2 * 2 * 4
    assert shards < set(Path("run/games").iterdir())
    replicates, found = places("run")
    assert replicates == "o"
    assert found["6x6/5", "vanilla", "random"] == ({"n": 5}, ("6x6/{n}", "vanilla", "random"))
    with pytest.raises(mineenv.InputError, match=r"at n=4 and is now .* at m=4"):
        extend("m", "4,5", 4)
    assert cli("run", "run/experiment.toml", "--out", "again", "--jobs", 1, "--no-report").code == 0
    assert places("again")[0] == "o" and found.items() <= places("again")[1].items()
    before, again = (set(games_of(mineenv.load(run, details=True))) for run in ("run", "again"))
    assert before <= again


def test_a_file_of_format_2_sweeps_and_a_flag_replaces_one_name():
    experiment = read_experiment(ROOT / "tests/data/formats/experiment-2.toml")
    assert experiment.replicates == "o"
    assert [s.rules.mines for s in plan(experiment).series] == [4] * 3 + [7] * 3
    series = plan(experiment.overridden_by(Experiment(sweep={"d": "25"}))).series
    assert [(str(s), s.sweep) for s in series] == [
        ("random on 6x6/9 vanilla", {"d": 25}),
        ("from corner on 6x6/9 vanilla", {"d": 25, "o": "corner"}),
        ("from centre on 6x6/9 vanilla", {"d": 25, "o": "centre"}),
    ]


def test_a_run_with_no_sweep_still_writes_format_1_and_describes_its_agents(tmp_path):
    play([Nth, Tagged], "vanilla", "6x6/5", games=1, out=tmp_path)
    assert "format = 1\n" in (tmp_path / "experiment.toml").read_text()
    described = [series.agent_description for series in StoredRun(tmp_path).manifest.series]
    assert described == ["Opens the hidden cell at a fixed place.", ""]


def test_several_runs_load_into_one_frame_that_keeps_their_identities_through_csv(tmp_path):
    for day, place in (("mon", 1), ("tue", 2)):
        agent = {"spec": Nth, "options": {"place": place}, "label": "mine"}
        sweep = {"seed": [4, 5]}
        play(agent, "vanilla", "5x6/{seed}", games=2, sweep=sweep, out=tmp_path / day / "run")
    mineenv.load(tmp_path / "mon/run", tmp_path / "tue/run").to_csv(tmp_path / "games.csv")
    games = pd.read_csv(tmp_path / "games.csv")
    assert list(games["run"]) == ["mon/run"] * 4 + ["tue/run"] * 4
    assert set(zip(games["rows"], games["cols"], games["seed"], strict=True)) == {(5, 6, 0)}
    assert list(games["sweep_seed"]) == list(games["mines"]) == [4, 4, 5, 5] * 2
    assert len({tuple(json.loads(text)["agent"]) for text in games["series"]}) == 2
