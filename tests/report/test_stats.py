import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from statsmodels.stats.proportion import proportion_confint

from mineenv.report.statistics.stats import (
    Moments,
    bounded_mean,
    mean_interval,
    merge,
    moments,
    skill_spread,
    wilson,
)

pytestmark = pytest.mark.quick

COUNTS = [(0, 1), (1, 1), (0, 20), (20, 20), (14, 20), (1, 2000), (883_000, 1_000_000)]


def difference_moments(a, b):
    return moments(np.subtract(a, b, dtype=float))


def solver_like(rng, shape, losses=0.12):
    """Mostly wins; the losses come early or very late."""
    return np.where(rng.random(shape) < losses, rng.beta(0.6, 0.15, shape), 1.0)


def random_like(rng, shape):
    return rng.beta(1.5, 3, shape)


def spread(agents, random):
    gaps = [difference_moments(agent, random) for agent in agents]
    return skill_spread(gaps, lambda i, j: difference_moments(agents[i], agents[j]))


@pytest.mark.parametrize(("wins", "games"), COUNTS)
def test_wilson_equals_statsmodels(wins, games):
    found = wilson(np.int32(wins), np.int32(games))
    assert found == pytest.approx((wins / games, *proportion_confint(wins, games, method="wilson")))
    assert 0 <= found.low <= found.value <= found.high <= 1


@pytest.mark.parametrize("size", [2, 50, 150_000])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_moments_and_students_interval_equal_scipy(size, dtype):
    a, b = np.random.default_rng(0).integers(256, size=(2, size)).astype(dtype)
    test = scipy_stats.ttest_rel(a.astype(float), b.astype(float))
    assert mean_interval(difference_moments(a, b))[1:] == pytest.approx(test.confidence_interval())
    in_parts = merge(moments(a[:1]), moments(a[1:]))
    whole = a.astype(float)
    assert (in_parts.mean, in_parts.variance) == pytest.approx((whole.mean(), whole.var(ddof=1)))


def test_too_few_games_give_no_number():
    for estimate in (wilson(0, 0), mean_interval(moments([])), bounded_mean(moments([]), 0, 1)):
        assert all(map(math.isnan, estimate))
    assert mean_interval(moments([0.3])) == pytest.approx((0.3, math.nan, math.nan), nan_ok=True)


@pytest.mark.parametrize(("wins", "games"), COUNTS)
def test_on_wins_and_losses_progress_lies_between_jeffreys_and_clopper_pearson(wins, games):
    found = bounded_mean(moments(np.arange(games) < wins), 0, 1)
    inner, outer = (proportion_confint(wins, games, method=m) for m in ("jeffreys", "beta"))
    assert outer[0] <= found.low <= inner[0]
    assert inner[1] <= found.high <= outer[1]


def test_progress_is_near_a_simulated_bayesian_bootstrap():
    rng = np.random.default_rng(0)
    sample = random_like(rng, 60)
    weights = rng.dirichlet([*[1] * 60, 0.75, 0.25], 40_000)
    low = np.quantile(weights @ [*sample, 0, 1], 0.025)
    high = np.quantile(weights @ [*sample, 1, 0], 0.975)
    assert bounded_mean(moments(sample), 0, 1)[1:] == pytest.approx((low, high), abs=0.002)


def test_on_many_games_progress_approaches_students_interval():
    sample = moments(solver_like(np.random.default_rng(0), 200_000))
    assert bounded_mean(sample, 0, 1) == pytest.approx(mean_interval(sample), abs=1e-5)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1, 1), min_size=1, max_size=8), st.sampled_from([1, 1000, 10**8]))
def test_an_interval_has_width_holds_its_value_and_keeps_within_bounds(values, repeats):
    once = moments(values)
    found = bounded_mean(Moments(once.count * repeats, once.mean, once.squares * repeats), -1, 1)
    assert -1 <= found.low <= found.value <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize("games", [1, 2, 500])
def test_copies_of_an_agent_change_nothing(games):
    rng = np.random.default_rng(0)
    agent, random = solver_like(rng, games), random_like(rng, games)
    alone = bounded_mean(difference_moments(agent, random), -1, 1)
    for copies in (1, 3):
        best, found = spread([agent] * copies, random)
        assert (best, found) == (0, pytest.approx(alone))


def test_a_weak_agent_changes_nothing_and_close_rivals_widen_the_interval():
    rng = np.random.default_rng(0)
    random, weak = random_like(rng, (2, 500))
    rivals = solver_like(rng, (5, 500))
    best, together = spread(rivals, random)
    alone = spread([rivals[best]], random)[1]
    assert best == rivals.mean(axis=1).argmax()
    assert together.value == pytest.approx(rivals[best].mean() - random.mean())
    assert together.low < alone.low
    assert spread([weak, rivals[best]], random) == (1, pytest.approx(alone))


def test_pairing_cancels_the_luck_of_the_board():
    rng = np.random.default_rng(0)
    random = rng.uniform(0, 0.7, 2000)
    paired, shuffled = (spread([random + 0.3], r)[1] for r in (random, rng.permutation(random)))
    assert paired.high - paired.low < (shuffled.high - shuffled.low) / 5


@pytest.mark.parametrize("games", [30, 1000])
def test_the_intervals_cover_the_truth(games):
    rng = np.random.default_rng(games)
    progress, trials = 0.88 + 0.12 * 0.6 / 0.75, 800
    truths = np.array([progress, 1 / 3, progress - 0.3])
    found = []
    for _ in range(trials):
        tied = solver_like(rng, (5, games))
        # A steady baseline leaves all the noise to the choice of the best agent.
        found.append(
            [
                bounded_mean(moments(tied[0]), 0, 1),
                bounded_mean(moments(random_like(rng, games)), 0, 1),
                spread(tied, np.full(games, 0.3))[1],
            ]
        )
    _, low, high = np.array(found).T
    covered = ((truths >= low.T) & (truths <= high.T)).mean(axis=0)
    assert (covered > 0.93).all()
    if games == 1000:  # and not by being needlessly wide
        assert (covered < [0.975, 0.975, 0.995]).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: wilson(3, 2),
        lambda: moments([[1, 2]]),
        lambda: bounded_mean(moments([2]), 0, 1),
        lambda: bounded_mean(moments([math.nan]), 0, 1),
        lambda: bounded_mean(moments([0]), 0, 0),
        lambda: bounded_mean(moments([0]), 0, 1, confidence=95),
        lambda: skill_spread([], None),
        lambda: skill_spread([Moments()], None),
    ],
)
def test_impossible_samples_are_refused(call):
    with pytest.raises(ValueError):
        call()
