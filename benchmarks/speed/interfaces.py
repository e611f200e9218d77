"""The work that is timed, by public names alone, so that it runs on any version of mineenv.

Most functions prepare, and return `work(count)`, which says how many things it did.
"""

import ast
import runpy
import subprocess
import sys
from collections import deque
from contextlib import ExitStack
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path

import gymnasium
import httpx
import numpy as np

import mineenv
from benchmarks.measuring import CHECKOUT

SEED = 7301  # nothing was tuned on it
BOARDS = 1024
ENV = "mineenv:mineenv/Minesweeper-v0"
cleanup = ExitStack()  # closed after each case


def as_file(mechanic):
    """A spec `slot=code.py:Class` as a mechanic file, in the current folder."""
    slot, _, part = mechanic.partition("=")
    path, _, name = part.rpartition(":")
    text = Path(path).read_text("utf-8")
    [node] = [node for node in ast.parse(text).body if getattr(node, "name", "") == name]
    source = ast.get_source_segment(text, node).replace("mineenv.", "")
    Path(f"{name}.toml").write_text(f"[{slot}]\nclass = '{name}'\nsource = '''\n{source}\n'''\n")
    return f"{name}.toml"


def spec(mechanic):
    """A spec names its reveal rule first, with no key."""
    return (
        as_file(mechanic[5:]) if mechanic.startswith("file:") else mechanic.removeprefix("reveal=")
    )


def games(agent, mechanic="vanilla", board="intermediate"):
    played = agent, spec(mechanic), board
    return lambda n: len(mineenv.evaluate(*played, games=n, seed=SEED, jobs=1, progress=False))


def moves(agent, board):
    asked = {"seed": SEED, "jobs": 1, "progress": False}
    return lambda n: mineenv.evaluate(agent, "vanilla", board, games=n, **asked)["clicks"].sum()


def c_program():
    source = files("mineenv.cli") / "starters/agent-c.txt"
    subprocess.run(["cc", "-O2", "-o", "starter", "-x", "c", str(source)], check=True)
    return moves(f"program:command={Path('starter').resolve()}", "intermediate")


def scripted_model():
    server = runpy.run_path(CHECKOUT / "tests/support/llm_server.py")["ScriptedServer"]()
    cleanup.callback(server.stop)
    # A new model for each call, or the cache would answer.
    agents = (f"llm:model=m{n},base_url={server.url}" for n in range(1 << 30))
    return lambda n: moves(next(agents), "beginner")(n)


def each(items, function):
    return lambda n: deque(map(function, islice(cycle(items), n)), maxlen=0) or n


def pick(rng, allowed):
    """A random allowed index along the last axis."""
    return (rng.random(allowed.shape) + allowed).argmax(axis=-1)


def player(kind, board, size):
    """Opens any hidden cell, or if `kind` is "safe", one that plain counts prove safe if it can."""
    rng, slots = np.random.default_rng(SEED), np.arange(size)
    solver = mineenv.Solver(mineenv.Rules(board), size) if kind == "safe" else None

    def choose(views):
        cells = pick(rng, views.reshape(size, -1) == mineenv.HIDDEN)
        if solver:
            solver.forget(slots)
            solver.count(solver.observe(views, slots))
            safe = solver.safe_cells(slots)[:, 0]
            return np.where(safe < 0, cells, safe)
        return cells

    return choose


def replayed(env, choose, steps):
    """Moves are chosen beforehand, so that only the environment is timed, with its resets."""

    def step(action):
        view, _, terminated, truncated, _ = env.step(action)
        return env.reset()[0] if terminated or truncated else view

    view, actions = env.reset(seed=SEED)[0], []
    for _ in range(steps):
        actions.append(choose(view))
        view = step(actions[-1])

    def work(replays):
        for _ in range(replays):
            env.reset(seed=SEED)
            deque(map(step, actions), maxlen=0)
        return replays * steps

    return work


def single_env(kind, board="intermediate", steps=2000, **options):
    choose = player(kind, board, 1)
    env = gymnasium.make(ENV, board=board, **options)
    return replayed(env, lambda view: int(choose(view)[0]), steps)


def text_env():
    env = gymnasium.make("mineenv:mineenv/MinesweeperText-v0", board="beginner")
    return replayed(env, lambda text: "Answer: 4,4", 200)


def vector_env(kind, mechanic="vanilla", board="intermediate", size=BOARDS, steps=60):
    envs = gymnasium.make_vec(ENV, size, mechanic=spec(mechanic), board=board)
    cleanup.callback(envs.close)
    choose, views, actions, clicks = player(kind, board, size), envs.reset(seed=SEED)[0], [], size
    for turn in range(1, steps + 1):
        actions.append(choose(views))
        views, _, terminated, truncated, _ = envs.step(actions[-1])
        # A step that only resets a board is timed, but not counted.
        clicks += int((~terminated & ~truncated).sum()) if turn < steps else 0

    def work(replays):
        for _ in range(replays):
            envs.reset(seed=SEED)
            deque(map(envs.step, actions), maxlen=0)
        return replays * clicks

    return work


def expert_mid_games(count=200):
    """Positions of expert games, once a third of the board is open."""
    env, choose, views = gymnasium.make(ENV, board="expert"), player("safe", "expert", 1), []
    view = env.reset(seed=SEED)[0]
    while len(views) < count:
        view, _, terminated, truncated, _ = env.step(int(choose(view)[0]))
        if terminated or truncated or (view >= 0).sum() > 127:
            views += [] if terminated or truncated else [view]
            view = env.reset()[0]
    return views


def analysis(field):
    return each(expert_mid_games(), lambda view: getattr(mineenv.analyze(view, 99), field))


def learning(mechanic):
    """Nearly all of the first game of `bayes` under a rule goes to learning it."""
    games("bayes", "clues=split")(2)  # compiles, if need be
    return games("bayes", mechanic, "12x12/20")


def puzzles(depth):
    return lambda n: sum(1 for _ in mineenv.puzzles(depth=depth, count=n, seed=SEED))


def scoring(ending):
    reasoning = "The 2 at (3, 4) has one flag, so (3, 5) or (4, 5) is a mine, and {(5, 5)} not.\n"
    return each([50 * reasoning + ending], lambda reply: mineenv.score_reply(reply, "2,4 3,1"))


def page_clicks(**choice):
    """Expert games on the play page, which open hidden cells in reading order."""
    command = [sys.executable, "-m", "mineenv", "play", "--port", "0", "--no-browser"]
    server = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    cleanup.callback(server.terminate)
    address = server.stdout.readline().split()[2]
    client = httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=300)

    def post(path, **body):
        return client.post(path, json=body).raise_for_status().json()

    def work(count):
        clicks = 0
        for seed in range(SEED, SEED + count):
            game = post("games", choice={"board": "expert", "seed": seed, **choice})
            move = f"games/{game['id']}/move"
            while game["outcome"] == "playing":
                cell = game["cells"].index(mineenv.HIDDEN)
                game, clicks = post(move, kind="click", cell=cell), clicks + 1
        return clicks

    return work
