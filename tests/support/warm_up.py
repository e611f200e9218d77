"""Calls the compiled code once, which fills the compile cache."""

import gymnasium as gym

import mineenv
from support.commands import play


def warm_up():
    options = {"board": "beginner", "mechanic": "vanilla:no_guess=true,turbo=true"}
    env = gym.make("mineenv/Minesweeper-v0", **options)
    env.reset(seed=0)
    env.step(0)
    envs = gym.make_vec("mineenv/Minesweeper-v0", 2, **options)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    play(["random", "pafg", "ladder", "lookahead", "pafg-llm"], "vanilla", "8x8/16", games=20)
    play(["pafg", "pafg-llm"], ["vanilla:clues=parity", "vanilla:clues=ranked"], "5x5/4", games=2)
    play(["ladder:level=multistep", "ladder"], "vanilla", "8x8/16", games=20, first_click="safe")
    play(["random"], "vanilla:behavior=drifting,turbo=true", "8x8/10", games=2)
    play("bayes", "vanilla:clues=parity", "8x8/16", games=4)
    mineenv.analyze([[1, mineenv.HIDDEN], [mineenv.HIDDEN, mineenv.HIDDEN]], 1)
