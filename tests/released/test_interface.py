"""The names, signatures, ids, flags and keys that the manual shows remain. More may be added."""

import inspect
import json
import re
import runpy
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import mineenv
from released.common import CODE, expected, key_paths, located, missing
from released.test_games import BUILT_IN, USERS
from support.commands import play

COMMANDS = [
    *("", "run", "report", "replay", "explain", "generate", "play"),
    *(f"{group} {verb}" for group in ("agents", "mechanics") for verb in ("list", "new", "check")),
]
SPECS = [
    *BUILT_IN,
    *USERS,
    "clues=parity",
    "vanilla:clues=count,neighborhood=moore,lives=1,turbo=false",
    "checkerboard:no_guess=true,lives=2,neighborhood=knight",
    "@parts.py:Rings",
    "@parts.py:Rings:lives=2,rings=1",
    "@parts.py:Torus",
    "@parts.py:Capped:lives=2,cap=3",
]
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def _parameters(function):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]


def _instances():
    rules = mineenv.Rules("beginner")
    analysis = mineenv.analyze(np.array([[1, -1, -1]], np.int8), 1)
    agent = mineenv.BatchAgent()
    agent.reset(rules, np.random.default_rng(0))
    return [rules, rules.mechanic, analysis, analysis.deductions[0], agent]


def facts():
    """Constants, which classes derive from which, and what each Gymnasium id plays."""
    codes = [f"{name} = {getattr(mineenv, name)}" for name in ("HIDDEN", "FLAG", "EXPLODED")]
    values = [getattr(mineenv, name) for name in mineenv.__all__]
    classes = [value for value in values if inspect.isclass(value)]
    bases = [
        f"{cls.__name__} < {base.__name__}"
        for cls in classes
        for base in [*classes, Exception, ValueError, RuntimeError]
        if cls is not base and issubclass(cls, base)
    ]
    ids = []
    for name in [
        name for name in gym.registry if name.startswith("mineenv/") and "Text" not in name
    ]:
        env = gym.make(name)
        env.reset(seed=0, options={"game": 0})
        view = env.step(20)[0]
        opened = f"{np.count_nonzero(view >= 0)} open, {env.unwrapped.action_masks().sum()} left"
        ids.append(f"{name}: {view.shape}, {env.action_space.n} actions, {opened}")
    return {"codes": codes, "bases": bases, "ids": ids}


def mechanic_names():
    parts = runpy.run_path(str(CODE / "parts.py"))
    rings, torus, capped = parts["Rings"], parts["Torus"], parts["Capped"]
    made = {
        "keywords": mineenv.Mechanic("ripple", clues="parity", lives=2, turbo=True),
        "classes": mineenv.Mechanic(rings, neighborhood=torus, clues=capped),
        "a reveal instance": mineenv.Mechanic(rings(3), lives=2),
        "a reveal instance with its default": mineenv.Mechanic(rings()),
        "a neighbourhood instance": mineenv.Mechanic("checkerboard", neighborhood=torus()),
        "a clue instance": mineenv.Mechanic(clues=capped(3)),
    }
    made |= {spec: mineenv.Rules("beginner", located(spec)).mechanic for spec in SPECS}
    return {key: mechanic.name for key, mechanic in made.items()}


def _output(cli, *words):
    done = cli(*words)
    assert done.code == 0, done.err
    return done.out


def flags(cli):
    helps = {command: _output(cli, *command.split(), "--help") for command in COMMANDS}
    starts_a_line = re.compile(r"^[^\w-]{1,6}(?:-\w, )?(--[a-z][\w-]*)", re.MULTILINE)
    plain = {command: re.sub(r"\x1b\[[\d;]*m", "", text) for command, text in helps.items()}
    return {command: starts_a_line.findall(text) for command, text in plain.items()}


def keys(cli):
    with tempfile.TemporaryDirectory() as scratch:
        run, grid = Path(scratch, "run"), Path(scratch, "grid.txt")
        agents, mechanics = ["random", "pafg", "pafg-llm"], ["vanilla", "checkerboard"]
        detailed = play(agents, mechanics, "8x8/14", games=20, out=run)
        grid.write_text("1...\n")
        printed = {
            "summary": ("report", run, "--format", "json"),
            "explain": ("explain", grid, "--mines", 2, "--json"),
        }
        found = {k: key_paths(json.loads(_output(cli, *words))) for k, words in printed.items()}
        for table in ("results", "skill_spread", "llm_lift", "head_to_head", "across_mechanics"):
            text = _output(cli, "report", run, "--format", "csv", "--table", table)
            found[f"csv {table}"] = text.splitlines()[0].split(",")
        frames = {
            "evaluate with details": detailed,
            "load": mineenv.load(run),
            "summarize": mineenv.summarize(run),
            "summarize a frame": mineenv.summarize(detailed),
            "compare": mineenv.compare(run),
            "compare mechanics": mineenv.compare(run, across="mechanics"),
            "skill_spread": mineenv.skill_spread(run),
            "llm_lift": mineenv.llm_lift(run),
        }
    return found | {name: list(frame.columns) for name, frame in frames.items()}


@pytest.mark.quick
def test_every_released_call_still_fits_its_signature():
    for name, released in expected("interface")["signatures"].items():
        owner, _, method = name.partition(".")
        value = getattr(mineenv, owner)
        now = _parameters(getattr(value, method) if method else value)
        by_name = {each[0]: each for each in now}
        for place, (parameter, kind, default) in enumerate(released):
            if kind.startswith("VAR_"):
                assert kind in [each[1] for each in now], (name, parameter)
                continue
            assert parameter in by_name, (name, parameter)
            assert by_name[parameter][1] in (kind, "POSITIONAL_OR_KEYWORD"), (name, parameter)
            assert default in (None, by_name[parameter][2]), (name, parameter)
            assert kind not in POSITIONAL or now[place][0] == parameter, (name, parameter)
        required = {each[0] for each in now if each[2] is None and not each[1].startswith("VAR_")}
        assert required <= {each[0] for each in released}, name


@pytest.mark.quick
def test_public_names_and_attributes_remain():
    released = expected("interface")["names"]
    now = {name: dir(getattr(mineenv, name)) for name in released["mineenv"]}
    now |= {f"an instance of {type(each).__name__}": dir(each) for each in _instances()}
    assert missing(released, now | {"mineenv": mineenv.__all__}) == {}


def test_codes_base_classes_and_gymnasium_ids_remain():
    assert missing(expected("interface")["facts"], facts()) == {}


def test_mechanics_keep_their_names():
    assert mechanic_names() == expected("interface")["mechanic names"]


@pytest.mark.parametrize("observe", [flags, keys])
def test_flags_keys_and_columns_remain(cli, observe):
    assert missing(expected("interface")[observe.__name__], observe(cli)) == {}
