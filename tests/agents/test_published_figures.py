"""Figures from independent implementations and from the literature, within four standard errors."""

import pytest

from support.commands import play

RANDOM = {
    "vanilla": (0.355, 5.48),
    "checkerboard": (0.247, 6.07),
    "lattice": (0.203, 6.30),
    "ripple": (0.114, 6.79),
    "single": (0.029, 7.26),
}
CLEARED = {
    "trivial": (26.9, 57.0, 21.9, 0.1),
    "domination": (55.9, 81.3, 53.1, 4.1),
    "gradient": (61.0, 83.4, 59.5, 9.4),
    "complete": (70.3, 89.9, 69.8, 15.4),
}
BOARDS = ["classic", "beginner", "intermediate", "expert"]


def near(percent, games):
    return pytest.approx(percent, abs=0.05 + 4 * (percent * (100 - percent) / games) ** 0.5)


def win_rates(games, by):
    return (100 * (games["outcome"] == "won")).groupby(games[by], sort=False).mean().tolist()


@pytest.mark.parametrize("mechanic", RANDOM)
def test_random_play(mechanic):
    games = play("random", mechanic, games=100_000, details=False)
    assert games["progress"].mean() == pytest.approx(RANDOM[mechanic][0], abs=0.003)
    assert games["clicks"].mean() == pytest.approx(RANDOM[mechanic][1], abs=0.08)


@pytest.mark.parametrize(
    ("agent", "rates"),
    [("pafg", (89.6, 97.0, 88.3, 50.8)), ("pafg:opening=corner", (87.7, 96.0, 84.7, 45.2))],
)
def test_pafg(agent, rates):
    games = play(agent, "vanilla", BOARDS, games=10_000, details=False)
    assert win_rates(games, "board") == [near(rate, 10_000) for rate in rates]


def test_pafg_wins_the_same_games_under_every_reveal_rule_but_not_if_it_skips_zeros():
    games = play(["pafg", "pafg:read_zeros=false"], list(RANDOM), games=1500, details=False)
    table = games.pivot(index="game", columns=["agent", "mechanic"], values=["progress", "clicks"])
    progress, clicks = table["progress"]["pafg"], table["clicks"]["pafg"].mean()
    assert progress.eq(progress["vanilla"], axis=0).all(axis=None)
    assert clicks["vanilla"] < clicks["checkerboard"] < clicks["single"]
    blind = (table["progress"]["pafg:read_zeros=false"] == 1).mean()
    assert blind["checkerboard"] < blind["vanilla"] - 0.05


def test_the_ladder():
    rates = {}
    for level in [*CLEARED, "multistep"]:
        agent = f"ladder:level={level},guess=false"
        games = play(agent, "vanilla", BOARDS, games=10_000, first_click="given", details=False)
        assert set(games["outcome"]) == {"won", "resigned"}
        rates[level] = win_rates(games, "board")
    for level, published in CLEARED.items():
        assert rates[level] == [near(rate, 10_000) for rate in published]
    steps = zip(rates["gradient"], rates["multistep"], rates["complete"], strict=True)
    assert all(below < multistep < above for below, multistep, above in steps)


def test_lookahead_beats_pafg_on_expert():
    games = play(["pafg", "lookahead:effort=2"], "vanilla", "expert", games=4000, details=False)
    pafg, lookahead = win_rates(games, "agent")
    assert lookahead > pafg + 1.5
    assert lookahead == near(54.3, 4000)


def test_pafg_wins_every_no_guess_board():
    mechanics = ["vanilla:no_guess=true", "checkerboard:no_guess=true"]
    assert set(play("pafg", mechanics, "expert", games=1000)["outcome"]) == {"won"}
