"""Seeded games are those of the release, in runs and in the Gymnasium environments."""

import json
import random

import gymnasium as gym
import numpy as np
import pytest

import mineenv
from released.common import digest, expected, games_digest, located, millionths
from support.commands import play

BUILT_IN = [
    *("vanilla", "checkerboard", "lattice", "ripple", "single"),
    *(f"vanilla:neighborhood={name}" for name in ("von-neumann", "knight", "radius-2")),
    "vanilla:clues=parity",
    "vanilla:clues=ranked",
    "vanilla:lives=3",
    "vanilla:turbo=true",
    "vanilla:no_guess=true",
    "checkerboard:clues=ranked,lives=2,turbo=true",
    "lattice:neighborhood=knight,clues=parity,lives=2,turbo=true",
    "ripple:neighborhood=von-neumann,lives=2",
]
EXTENDED = [
    *(f"clues={name}" for name in ("split", "noisy", "liar", "distance", "direction", "flags")),
    *(f"behavior={name},lives=3" for name in ("drifting", "chain-reaction", "telegraphed")),
    *(f"goal={name}" for name in ("quota", "flag-all", "survive")),
    *("neighborhood=hex", "neighborhood=diagonal", "wrap=true", "lives=5,damage=2,flag_limit=3"),
]
USERS = [
    "@parts.py:Rings:rings=2",
    "@parts.py:Rings:turbo=true",
    "@parts.py:Rings:clues=ranked",
    "@parts.py:Rightward:lives=3",
    "@parts.py:Rightward:clues=ranked,lives=2,turbo=true",
    "vanilla:neighborhood=@parts.py:Torus",
    "checkerboard:neighborhood=@parts.py:Lopsided,clues=ranked,lives=2,turbo=true",
    "@parts.py:Capped:cap=1",
    "vanilla:clues=@parts.py:Capped,lives=2,turbo=true",
    "@parts.py:Rings:neighborhood=@parts.py:Torus,clues=@parts.py:Capped",
]
# Agent, mechanic, board, first click and the number of games.
RUNS = [
    *((a, m, "8x11/13", "zero", 20) for a in ("random", "pafg") for m in BUILT_IN + USERS),
    *((a, m, "8x11/13", "zero", 20) for a in ("random", "pafg", "ladder") for m in EXTENDED),
    *(
        (agent, mechanic, "8x11/13", first_click, 20)
        for agent in ("random", "pafg")
        for mechanic in ("vanilla", "@parts.py:Rings")
        for first_click in ("safe", "any")
    ),
    *(("pafg", "vanilla", board, "zero", 30) for board in ("beginner", "intermediate", "expert")),
    ("pafg", "checkerboard:no_guess=true", "expert", "zero", 5),
    ("lookahead", "vanilla", "expert", "zero", 20),
    ("lookahead", "checkerboard:lives=2", "8x11/20", "safe", 20),
    *(("ladder", mechanic, "8x11/16", "zero", 10) for mechanic in BUILT_IN[:2] + USERS[:1]),
    *(
        (f"ladder:level={level},guess={guess}", "vanilla", "8x11/16", "zero", 20)
        for level in ("trivial", "domination", "gradient", "multistep")
        for guess in ("true", "false")
    ),
    ("ladder", "vanilla:clues=parity", "6x7/6", "zero", 5),
    *(
        ("pafg-llm", f"{reveal}:clues={clues}", "6x7/6", "zero", 3 if clues == "ranked" else 20)
        for reveal in ("vanilla", "checkerboard")
        for clues in ("count", "parity", "ranked")
    ),
    *(
        (agent, "checkerboard:lives=2", "8x11/13", "zero", 20)
        for agent in ("@strider.py:Strider:stride=3", "@others.py:Batched", "@others.py:Flagger")
    ),
]
SINGLE = [
    *({"mechanic": mechanic, "flags": True} for mechanic in BUILT_IN + USERS),
    {},
    {"reward": "win", "turbo": True},
    {"first_click": "safe"},
    {"first_click": "any"},
]
VECTOR = [
    {"autoreset_mode": mode, "mechanic": mechanic, "flags": flags}
    for mode in ("NextStep", "SameStep", "Disabled")
    for mechanic, flags in [
        ("vanilla", False),
        ("checkerboard:clues=ranked,lives=2,turbo=true", True),
        ("vanilla:no_guess=true", True),
        ("@parts.py:Rings:lives=2", True),
    ]
]


def name(case):
    words = [f"{k}={v}" for k, v in case.items()] if isinstance(case, dict) else map(str, case)
    return " ".join(words) or "defaults"


def run_games(case):
    agent, mechanic, board, first_click, games = case
    specs = [located(agent)], [located(mechanic)]
    played = play(*specs, board, games=games, seed=7, first_click=first_click)
    assert set(played["outcome"]) <= {"won", "lost", "resigned"}
    return games_digest(played)


def _keywords(case):
    return case | {"board": "6x7/5", "mechanic": located(case.get("mechanic", "vanilla"))}


def _action(chance, view, flags):
    """Mostly a hidden cell; at times any action, so that flags and dead clicks occur."""
    hidden = np.flatnonzero(view == mineenv.HIDDEN)
    if chance.random() < 0.3 or not len(hidden):
        return int(chance.random() * view.size * (2 if flags else 1))
    return int(hidden[int(chance.random() * len(hidden))])


def _seen(view, info):
    mask = info["action_mask"]
    facts = [millionths(info["progress"]), info["lives"], info["won"]]
    return [view, str(view.dtype), mask, str(mask.dtype), *facts]


def single_steps(case):
    env, chance = gym.make("mineenv/Minesweeper-v0", **_keywords(case)), random.Random(0)
    view, info = env.reset(seed=3, options={"game": 0})
    trace = [_seen(view, info)]
    for _ in range(200):
        view, reward, ended, cut, info = env.step(_action(chance, view, case.get("flags")))
        trace.append([_seen(view, info), millionths(reward), ended, cut])
        if ended or cut:
            view, info = env.reset()
            trace.append(_seen(view, info))
    trace.append(_seen(*env.reset(seed=5, options={"game": 41})))
    trace.append(env.step(17)[0])
    return digest(trace)


def vector_steps(case):
    envs, chance = gym.make_vec("mineenv/Minesweeper-v0", 4, **_keywords(case)), random.Random(0)
    views, info = envs.reset(seed=3, options={"game": 0})
    trace = [digest(_seen(views, info))]
    for _ in range(80):
        actions = np.array([_action(chance, view, case["flags"]) for view in views])
        views, rewards, ended, cut, info = envs.step(actions)
        last = [info["final_obs"][i] for i in np.flatnonzero(info.get("_final_obs", []))]
        trace.append(digest([_seen(views, info), millionths(rewards), ended, cut, last]))
        if case["autoreset_mode"] == "Disabled" and (ended | cut).any():
            views, _ = envs.reset(options={"reset_mask": ended | cut})
            trace.append(digest(views))
    return digest(trace)


def fixed_layout():
    env = mineenv.OneHotObservation(gym.make("mineenv/Minesweeper-v0", board="3x4/2"))
    planes, _ = env.reset(options={"mines": [(0, 3), (2, 3)], "start": (1, 0)})
    trace = [planes]
    while True:  # dead clicks, until the episode is cut short
        planes, reward, ended, cut, _ = env.step(0)
        trace.append([planes, str(planes.dtype), millionths(reward), ended, cut])
        if ended or cut:
            return digest(trace)


def default_run(cli):
    """The numbers of the table at the top of the released README."""
    done = cli("run", "--jobs", 1, "--out", "default", "--no-report", "--json")
    assert done.code == 0, done.err
    summary = json.loads(done.out)
    tables = {
        "results": ["games", "win_rate", "win_rate_ci", "progress", "progress_ci", "clicks"],
        "skill_spread": ["value", "ci"],
        "llm_lift": ["value"],
    }
    who = {"skill_spread": "best_agent"}
    return {
        " ".join([table, row["board"], row["mechanic"], row[who.get(table, "agent")]]): [
            np.round(row[key], 3).tolist() for key in keys
        ]
        for table, keys in tables.items()
        for row in summary[table]
    }


def record(cli):
    return {
        "runs": {name(case): run_games(case) for case in RUNS},
        "single": {name(case): single_steps(case) for case in SINGLE},
        "vector": {name(case): vector_steps(case) for case in VECTOR},
        "fixed layout": fixed_layout(),
        "default run": default_run(cli),
    }


@pytest.mark.parametrize("case", RUNS, ids=name)
@pytest.mark.quick
def test_a_run_plays_the_same_games(case):
    assert run_games(case) == expected("games")["runs"][name(case)]


@pytest.mark.parametrize("case", SINGLE, ids=name)
@pytest.mark.quick
def test_an_environment_makes_the_same_steps(case):
    assert single_steps(case) == expected("games")["single"][name(case)]


@pytest.mark.parametrize("case", VECTOR, ids=name)
def test_a_vector_environment_makes_the_same_steps(case):
    assert vector_steps(case) == expected("games")["vector"][name(case)]


def test_a_fixed_layout_gives_the_same_planes_and_is_cut_short_at_the_same_move():
    assert fixed_layout() == expected("games")["fixed layout"]


def test_the_default_run_gives_the_same_numbers(cli):
    released, now = expected("games")["default run"], default_run(cli)
    assert {row: now.get(row) for row in released} == released
