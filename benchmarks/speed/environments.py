"""Steps a second of the Gymnasium environments on one core, beside POPGym and Jumanji.

    python -m benchmarks.speed.environments [--peers-python PATH]

Moves are chosen beforehand and then replayed, so only the environment is timed, resets included.
A safe player opens random safe cells until it wins; a random one opens any hidden cell. A figure
is the best of several replays, in CPU time. The exit code is 1 if a target is missed.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import time

import numpy as np

BOARDS = 1024
SINGLE_STEPS = 20_000
VECTOR_STEPS = 200
REPLAYS = 9
PLAYERS = ("safe", "random")
VECTOR_TARGETS = {"safe": 3_000_000, "random": 500_000}
DRIFTING_SHARE = 0.1  # of vanilla's safe clicks, at least


def best_rate(steps, prepare, replay):
    times = []
    for _ in range(REPLAYS):
        state = prepare()
        began = time.process_time()
        replay(state)
        times.append(time.process_time() - began)
    return steps / min(times)


def pick(rng, allowed):
    """A random allowed index along the last axis."""
    return (rng.random(allowed.shape) + allowed).argmax(axis=-1)


def single_rate(env, choose):
    env.reset(seed=0)
    moves = []
    for _ in range(SINGLE_STEPS):
        moves.append(choose())
        if any(env.step(moves[-1])[2:4]):
            env.reset()

    def replay(_):
        for move in moves:
            _, _, terminated, truncated, _ = env.step(move)
            if terminated or truncated:
                env.reset()

    return best_rate(len(moves), lambda: env.reset(seed=0), replay)


def mineenv_moves(env, player, rng):
    arena = env.unwrapped._episodes.arena
    allowed = env.unwrapped.action_masks().reshape(arena.size, -1)
    for slot in range(arena.size if player == "safe" else 0):
        allowed[slot, arena.layout(slot).mines] = False
    return pick(rng, allowed)


def mineenv_single(player):
    import gymnasium

    env = gymnasium.make("mineenv:mineenv/Minesweeper-v0")
    rng = np.random.default_rng(0)
    return single_rate(env, lambda: int(mineenv_moves(env, player, rng)[0]))


def mineenv_vector(player, mechanic="vanilla"):
    import gymnasium

    envs = gymnasium.make_vec("mineenv:mineenv/Minesweeper-v0", BOARDS, mechanic=mechanic)
    rng = np.random.default_rng(0)
    envs.reset(seed=0)
    moves, clicks, ended = [], 0, 0
    for _ in range(VECTOR_STEPS):
        clicks += BOARDS - ended  # a step that only resets a board is timed, but not counted
        moves.append(mineenv_moves(envs, player, rng))
        _, _, terminated, truncated, _ = envs.step(moves[-1])
        ended = int((terminated | truncated).sum())

    def replay(_):
        for batch in moves:
            envs.step(batch)

    return best_rate(clicks, lambda: envs.reset(seed=0), replay)


def popgym_single(player):
    from popgym.envs.minesweeper import MineSweeper

    env = MineSweeper("hard")  # its largest board, without even Gymnasium's default wrappers
    rng = np.random.default_rng(0)

    def choose():
        clear, unseen = env.hidden_grid == 0, env.hidden_grid != 2
        return divmod(int(pick(rng, (clear if player == "safe" else unseen).ravel())), 8)

    return single_rate(env, choose)


def jumanji_vector(player):
    import jax
    from jumanji.environments import Minesweeper
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator
    from jumanji.wrappers import VmapAutoResetWrapper, VmapWrapper

    # With no flood, safe play outlasts the measurement, so it is spared the cost of autoreset.
    batch = VmapWrapper if player == "safe" else VmapAutoResetWrapper
    envs = batch(Minesweeper(UniformSamplingGenerator(16, 16, 40)))
    step = jax.jit(envs.step)
    first, seen = jax.jit(envs.reset)(jax.random.split(jax.random.PRNGKey(0), BOARDS))
    rng = np.random.default_rng(0)
    state, moves = first, []
    for _ in range(VECTOR_STEPS if player == "safe" else VECTOR_STEPS // 10):
        allowed = np.array(seen.observation.action_mask).reshape(BOARDS, -1)
        if player == "safe":
            np.put_along_axis(allowed, np.asarray(state.flat_mine_locations), False, axis=1)
        moves.append(jax.numpy.asarray(np.stack(divmod(pick(rng, allowed), 16), axis=1)))
        state, seen = step(state, moves[-1])

    def replay(state):
        for actions in moves:
            state, _ = step(state, actions)
        jax.block_until_ready(state)

    return best_rate(BOARDS * len(moves), lambda: first, replay)


def both_players(measure):
    return {player: measure(player) for player in PLAYERS}


def measure_peers():
    peers = {"popgym": popgym_single, "jumanji": jumanji_vector}
    return {n: both_players(f) for n, f in peers.items() if importlib.util.find_spec(n)}


def report(rates):
    """Prints the table and the targets, and returns whether none was missed."""
    labels = {
        "single": "mineenv, single, 16x16/40",
        "popgym": "POPGym, single, 8x8/10, no flood",
        "vector": f"mineenv, {BOARDS:,} boards, 16x16/40",
        "drifting": f"mineenv, {BOARDS:,} boards, 16x16/40, drifting",
        "jumanji": f"Jumanji, {BOARDS:,} boards, 16x16/40, no flood",
    }
    print(f"{'Steps a second':<44}{'safe clicks':>14}{'random clicks':>16}")
    for name, label in labels.items():
        safe, random = (f"{rates[name][p]:,.0f}" if name in rates else "absent" for p in PLAYERS)
        print(f"{label:<44}{safe:>14}{random:>16}")
    targets = {("vector", player): least for player, least in VECTOR_TARGETS.items()}
    targets["drifting", "safe"] = DRIFTING_SHARE * rates["vector"]["safe"]
    if "popgym" in rates:
        targets |= {("single", player): 2 * rates["popgym"][player] for player in PLAYERS}
    else:
        print("single: not judged, since its target is twice POPGym's speed")
    for (name, player), least in targets.items():
        verdict = "met" if rates[name][player] >= least else "MISSED"
        print(f"{name}, {player} clicks: at least {least:,.0f}: {verdict}")
    return all(rates[name][player] >= least for (name, player), least in targets.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peers-python", help="a Python that has popgym and jumanji installed")
    parser.add_argument("--peers-only", action="store_true", help="print the peers' speeds as JSON")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["JAX_PLATFORMS"] = "cpu"
    if arguments.peers_only:
        print(json.dumps(measure_peers()))
        return
    rates = {
        "vector": both_players(mineenv_vector),
        "drifting": both_players(lambda player: mineenv_vector(player, "behavior=drifting")),
        "single": both_players(mineenv_single),
    }
    if arguments.peers_python:
        command = [arguments.peers_python, "-m", __spec__.name, "--peers-only"]
        rates |= json.loads(subprocess.check_output(command).splitlines()[-1])
    else:
        rates |= measure_peers()
    sys.exit(0 if report(rates) else 1)


if __name__ == "__main__":
    main()
