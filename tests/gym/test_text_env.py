import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

import mineenv
from support.commands import play
from support.llm_server import ScriptedServer, first_hidden

ID = "mineenv/MinesweeperText-v0"


@pytest.mark.parametrize("mechanic", ["vanilla", "single:clues=direction,goal=flag-all"])
def test_it_passes_gymnasiums_checks(mechanic):
    check_env(gym.make(ID, board="5x5/4", mechanic=mechanic).unwrapped, skip_render_check=True)


def test_it_says_and_scores_what_llm_does(tmp_path):
    def answer(request):
        """Of each three replies to a board, only the third can be played."""
        return {2: "I open (0,0).", 4: "Answer: 9,9"}.get(
            len(request["messages"]), first_hidden(request)
        )

    server = ScriptedServer()
    server.otherwise = answer
    try:
        agent = f"llm:model=m,base_url={server.url},cache={tmp_path},concurrency=1"
        games = play(agent, "vanilla:lives=2", "5x5/6", games=3, seed=4)
    finally:
        server.stop()
    env, sent, returns = gym.make(ID, board="5x5/6", mechanic="vanilla:lives=2"), [], []
    for game in range(3):
        (text, info), is_over = env.reset(seed=4, options={"game": game}), False
        returns.append(0)
        while not is_over:
            assert text in env.observation_space
            assert text.endswith(info["messages"][-1]["content"])
            sent.append(info["messages"])
            text, reward, is_over, _, info = env.step(answer(info))
            returns[-1] += reward
    assert sent == [request["messages"] for request in server.requests]
    assert returns == pytest.approx(list(games["progress"]))


def test_replies_that_cannot_be_played_earn_nothing_and_end_the_game():
    env = gym.make(ID, board="5x5/6", attempts=2)
    env.reset(seed=0)
    steps = [env.step(reply)[1:3] for reply in ("I open (2,2).", "Answer: flag 2,2", "2,2")]
    assert steps == [(0, False), (0, True), (0, True)]
    with pytest.raises(mineenv.InputError, match="text"):
        env.step(3)


def test_training_meets_no_board_of_a_run_and_vectors_work():
    env = gym.make(ID, board="beginner", first_click="given")
    trained = [env.reset(seed=0)[0], env.reset()[0]]
    scored = [env.reset(seed=0, options={"game": game})[0] for game in range(2)]
    assert len({*trained, *scored}) == 4
    envs = gym.make_vec(ID, 2, board="beginner", first_click="given")
    assert envs.reset(seed=0)[0][0] == trained[0]
    assert list(envs.step(("?", "?"))[1]) == [0, 0]
