import numpy as np
import pytest

import mineenv

pytestmark = pytest.mark.quick

NO_GAMES = [[], np.zeros(0, np.int64)]


def test_a_games_draws_do_not_depend_on_its_company():
    keys = np.array([5, 6, 7], np.uint64)
    together, alone = mineenv.Streams(keys), mineenv.Streams(keys[1:2])
    together.random([0, 2])
    assert together.random([0, 1])[1] == alone.random([0])[0]
    assert together.generator(1).random() == alone.generator(0).random()
    assert together.choose([0, 1], np.array([[0, 1], [0, 0]], bool)).tolist() == [1, -1]


@pytest.mark.parametrize("games", NO_GAMES)
def test_streams_and_the_solver_accept_no_games_at_all(games):
    """As when an agent passes on the stuck games, and none is."""
    streams, solver = mineenv.Streams(np.ones(2, np.uint64)), mineenv.Solver(mineenv.Rules(), 2)
    views = np.zeros((0, 16, 16), np.int8)
    answers = [
        streams.random(games),
        streams.choose(games, views == 0),
        solver.observe(views, games),
    ]
    stages = ("pairs", "multistep", "eliminate", "count", "complete", "safe_cells", "probabilities")
    answers += [getattr(solver, stage)(games) for stage in stages]
    answers += [*solver.proved(games), *solver.safest(games), *solver.look_ahead(games, 1)]
    assert not any(map(len, answers))
