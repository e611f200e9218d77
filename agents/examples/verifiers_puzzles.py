"""Puzzles as a taskset for verifiers 0.4. This runs it on your own machine and server:

pip install 'verifiers>=0.4,<0.5' uv
PYTHONPATH=agents/examples vf-eval verifiers-puzzles -n 20 --no-push --model MODEL \
    --client.base-url http://127.0.0.1:8080/v1 --client.api-key-var OPENAI_API_KEY \
    --env.agent.harness.id null --env.agent.runtime.type subprocess --env.taskset.depth 2
"""

import verifiers.v1 as vf

import mineenv

__all__ = ["Puzzles"]


class PuzzleData(vf.TaskData):
    answer: str


class Puzzle(vf.Task[PuzzleData]):
    @vf.reward
    async def provably_safe(self, trace: vf.Trace) -> float:
        return mineenv.score_reply(trace.last_reply, self.data.answer)


class PuzzlesConfig(vf.TasksetConfig):
    mechanic: str = "vanilla"
    depth: int = 3
    count: int = 3000
    seed: int = 0


class Puzzles(vf.Taskset[Puzzle, PuzzlesConfig]):
    def load(self):
        options = self.config.model_dump(include={"mechanic", "depth", "count", "seed"})
        for row in mineenv.puzzles(**options):
            rules, board = (message["content"] for message in row["prompt"])
            data = PuzzleData(system_prompt=rules, prompt=board, answer=row["answer"])
            yield Puzzle(data, self.config.task)
