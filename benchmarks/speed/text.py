"""The text layer: puzzles with their prompts, the scoring of replies, and the text environment."""

import time
from collections import deque

import gymnasium as gym
import psutil

import mineenv
from benchmarks.measuring import Targets, use_one_core

REASONING = "The 2 at (3, 4) has one flag, so (3, 5) or (4, 5) is a mine, and {(5, 5)} is safe.\n"
REPLIES = {
    "a bare cell": "2,4",
    "4 KB of reasoning and an answer": REASONING * 50 + "Answer: 2,4",
    "4 KB of reasoning in JSON": f'{{"reasoning": "{REASONING * 50}", "cell": "2,4"}}',
    "4 KB with no answer": REASONING * 50,
}


def seconds_each(items, count):
    began = time.process_time()
    deque(items, maxlen=0)
    return (time.process_time() - began) / count


def main():
    use_one_core()
    targets = Targets()
    for name, reply in REPLIES.items():
        scores = (mineenv.score_reply(reply, "2,4 3,1") for _ in range(2000))
        targets.check(f"Scoring {name}, µs", 1e6 * seconds_each(scores, 2000), most=100)
    for depth, count, least in ((1, 2000, 1000), (2, 2000, 1000), (5, 200, 50)):
        next(mineenv.puzzles(depth=depth))  # loads the compiled code
        rate = 1 / seconds_each(mineenv.puzzles(depth=depth, count=count), count)
        targets.check(f"Puzzles of depth {depth} with prompts, a second", rate, least=least)
    before = psutil.Process().memory_info().rss
    deque(mineenv.puzzles(depth=1, count=20_000), maxlen=0)
    grown = (psutil.Process().memory_info().rss - before) / 1e6
    targets.check("Memory gained over 20,000 puzzles, MB", grown, most=20)
    for board in ("beginner", "100x100/1500"):
        env = gym.make("mineenv/MinesweeperText-v0", board=board)
        env.reset(seed=0)
        turns = ((env.reset(), env.step("Answer: 4,4")) for _ in range(200))
        print(f"A reset and a step in text on {board}: {1e3 * seconds_each(turns, 200):.2f} ms")
    targets.exit()


if __name__ == "__main__":
    main()
