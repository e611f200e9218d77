"""The environment's judge and the exported moves, against brute force and each other."""

import copy
import pickle
from itertools import combinations

import gymnasium as gym
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from mineenv import HIDDEN, InputError
from support.commands import ROOT, play

ID = "mineenv/Minesweeper-v0"
FORMATS = ROOT / "tests/data/formats"


def brute_force(view, mines):
    """Each hidden cell's chance of a mine, from every layout."""
    cells = list(np.ndindex(view.shape))
    hidden = [cell for cell in cells if view[cell] == HIDDEN]
    fitting = [
        layout
        for layout in combinations(hidden, mines)
        if all(
            view[row, col] == sum(max(abs(row - r), abs(col - c)) == 1 for r, c in layout)
            for row, col in cells
            if view[row, col] >= 0
        )
    ]
    return {cell: np.mean([cell in layout for layout in fitting]) for cell in hidden}


def test_risks_equal_brute_force_from_game_to_game():
    env = gym.make(ID, board="4x4/3", first_click="any", judge=True)
    rng, (view, info), risks = np.random.default_rng(0), env.reset(seed=0), set()
    for action in rng.integers(16, size=120):
        odds, cell = brute_force(view, 3), divmod(action, 4)
        view, _, ended, cut, info = env.step(action)
        wanted = (odds[cell], min(odds.values())) if cell in odds else (0, 0)
        assert (info["risk"], info["lowest_risk"]) == pytest.approx(wanted)
        risks.add(info["risk"])
        if ended or cut:
            view, info = env.reset()
            assert info["risk"] == info["lowest_risk"] == 0
    assert len(risks) > 8


@pytest.mark.parametrize("mechanic", ["vanilla", "clues=parity"])
def test_a_judged_environment_passes_the_check_and_can_be_copied(mechanic):
    env = gym.make(ID, board="6x6/6", mechanic=mechanic, flags=True, judge=True).unwrapped
    check_env(env, skip_render_check=True)
    assert all(isinstance(each, np.generic | np.ndarray) for each in env.reset(seed=1)[1].values())
    env.step(14)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    for action in range(36):
        step = env.step(action)
        assert all(data_equivalence(twin.step(action), step, exact=True) for twin in twins)


def test_rules_without_odds_are_refused():
    with pytest.raises(InputError, match="Leave out judge=True"):
        gym.make(ID, mechanic="behavior=drifting", judge=True)


@pytest.mark.parametrize("first_click", ["zero", "given"])
def test_exported_moves_are_the_environments_steps(cli, first_click):
    settings = {"first_click": first_click, "seed": 5, "games": 6, "out": "r"}
    play(["random", "ladder:level=trivial,guess=false"], "vanilla", "6x6/7", **settings)
    assert cli("export", "r", "--out", "moves.parquet").code == 0
    moves = pd.read_parquet("moves.parquet")
    env = gym.make(ID, board="6x6/7", first_click=first_click, judge=True)
    for _, game in moves.groupby(["agent", "game"]):
        for move in game.itertuples():
            if move.move == 0:
                env.reset(seed=move.seed, options={"game": move.game})
            _, reward, ended, _, info = env.step(move.action)
            wanted = [reward, info["risk"], info["lowest_risk"]]
            assert [move.reward, move.risk, move.lowest_risk] == pytest.approx(wanted)
            assert move.terminated == ended
        gave_up = move.outcome == "resigned"
        assert game["truncated"].tolist() == [False] * (len(game) - 1) + [gave_up]
    assert moves["truncated"].any()


@pytest.mark.parametrize("version", [1, 2])
def test_an_export_keeps_every_column_of_each_format(cli, version):
    stored = pq.read_table(FORMATS / f"moves-{version}.parquet")
    assert stored.schema.metadata[b"mineenv_moves_format"] == b"%d" % version
    words = ["--games", 1, "--mechanic", "checkerboard", "--out", "now.parquet"]
    assert cli("export", FORMATS / "run-1", *words).code == 0
    now = pq.read_table("now.parquet", columns=stored.column_names)
    pd.testing.assert_frame_equal(now.to_pandas(), stored.to_pandas())


def test_a_first_click_on_fixed_mines_is_not_taken_for_a_zero():
    env = gym.make(ID, board="5x5/3", mechanic="single:clues=liar", judge=True)
    env.reset(seed=0, options={"mines": [(0, 0), (3, 4), (4, 3)]})
    env.step(6)
    assert 0 < env.step(0)[4]["risk"] < 1
