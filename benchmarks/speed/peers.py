"""Other programs' work, in the form of interfaces.py. Each is skipped unless it is installed."""

import numpy as np

from benchmarks.speed.interfaces import BOARDS, SEED, each, expert_mid_games, pick, replayed


def is_solvable(rows, cols, mines):
    import ms_toollib

    boards = [ms_toollib.laymine_op(rows, cols, mines, 2, 2) for _ in range(2000)]
    return each(boards, lambda board: ms_toollib.is_solvable(board, 2, 2))


def laymine_solvable():
    import ms_toollib

    return each([100_000], lambda tries: ms_toollib.laymine_solvable(16, 30, 99, 8, 15, tries))


def cal_probability_onboard():
    import ms_toollib

    grids = [np.where(view < 0, 10, view).tolist() for view in expert_mid_games()]
    return each(grids, lambda grid: ms_toollib.cal_probability_onboard(grid, 99))


def popgym(kind):
    from popgym.envs.minesweeper import MineSweeper

    env, rng = MineSweeper("hard"), np.random.default_rng(SEED)  # 8x8, its largest board

    def choose(view):
        allowed = env.hidden_grid == 0 if kind == "safe" else env.hidden_grid != 2
        return divmod(int(pick(rng, allowed.ravel())), 8)

    return replayed(env, choose, 2000)


def jumanji(kind):
    import jax
    from jumanji.environments import Minesweeper
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator
    from jumanji.wrappers import VmapAutoResetWrapper, VmapWrapper

    # With no flood, safe play outlasts the measurement, so it is spared the cost of autoreset.
    batch = VmapWrapper if kind == "safe" else VmapAutoResetWrapper
    envs = batch(Minesweeper(UniformSamplingGenerator(16, 16, 40)))
    step, rng, moves = jax.jit(envs.step), np.random.default_rng(SEED), []
    first, seen = jax.jit(envs.reset)(jax.random.split(jax.random.PRNGKey(SEED), BOARDS))
    state = first
    for _ in range(60 if kind == "safe" else 10):
        allowed = np.array(seen.observation.action_mask).reshape(BOARDS, -1)
        if kind == "safe":
            np.put_along_axis(allowed, np.asarray(state.flat_mine_locations), False, axis=1)
        moves.append(jax.numpy.asarray(np.stack(divmod(pick(rng, allowed), 16), axis=1)))
        state, seen = step(state, moves[-1])

    def work(replays):
        for _ in range(replays):
            state = first
            for actions in moves:
                state, _ = step(state, actions)
            jax.block_until_ready(state)
        return replays * BOARDS * len(moves)

    return work
