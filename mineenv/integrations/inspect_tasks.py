"""The Inspect tasks `mineenv/puzzles` and `mineenv/play`.

Sample i is game i of a run with the same seed, played through the text environment. So the same
answers get the same score as from the agent `llm`, and training never meets these boards.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef

from mineenv.gym.puzzles import puzzle_rules
from mineenv.gym.text_env import MinesweeperTextEnv
from mineenv.support.errors import whole_number
from mineenv.text.prompt import Messages, Prompt

_CUT_OFF = ("max_tokens", "model_length")
_TOOLS = {"open": "Opens a hidden cell.", "flag": "Places a flag on a cell, or removes one."}
_PARAMETERS = {"row": "The cell's row, from 0.", "col": "The cell's column, from 0."}


@task
def puzzles(
    mechanic: str = "vanilla",
    board: str | None = None,
    depth: int | None = None,
    count: int = 100,
    seed: int = 0,
    attempts: int = 3,
) -> Task:
    """One click in each position, which wins only if the cell is provably safe."""
    rules = puzzle_rules(_spec(mechanic), board, depth)
    options = {"board": rules.board, "mechanic": rules.mechanic, "attempts": attempts}
    return _task(options, count, seed, [solved()])


@task
def play(
    mechanic: str = "vanilla",
    board: str = "beginner",
    count: int = 20,
    seed: int = 0,
    attempts: int = 3,
) -> Task:
    """Whole games, with a call of a tool for each move."""
    options = {"board": board, "mechanic": _spec(mechanic), "answer_format": "tool"}
    return _task(options | {"attempts": attempts}, count, seed, [solved(), progress()])


@scorer(metrics=[accuracy(), stderr()])
def solved() -> Scorer:
    return _stored_score("won")


@scorer(metrics=[mean(), stderr()])
def progress() -> Scorer:
    return _stored_score("progress")


def _stored_score(key: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(
            value=float(state.store.get(key)), explanation=state.store.get("fault") or None
        )

    return score


def _spec(mechanic: str | list[str]) -> str:
    """Inspect's command line splits an argument at its commas."""
    return ",".join(mechanic) if isinstance(mechanic, list) else mechanic


def _task(options: dict[str, Any], count: int, seed: int, scorers: list[Scorer]) -> Task:
    env = MinesweeperTextEnv(**options)
    samples = [
        Sample(_chat(env.reset(seed=seed, options={"game": game})[1]["messages"]), id=game + 1)
        for game in range(whole_number("count", count, 1, 1_000_000))
    ]

    @solver
    def minesweeper() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            game = _Game(deepcopy(env), state, seed)
            if options.get("answer_format") == "tool":
                verbs = _TOOLS if Prompt.allows_flags(env.rules) else ["open"]
                state.tools = [game.tool(verb).as_tool() for verb in verbs]
            while not (game.is_over or state.completed):
                await game.take_turn(generate)
            return state

        return solve

    return Task(samples, solver=minesweeper(), scorer=scorers, version=Prompt.version)


def _chat(messages: Messages) -> list[ChatMessage]:
    kinds: dict[str, Callable[..., ChatMessage]] = {"system": ChatMessageSystem}
    return [kinds.get(each["role"], ChatMessageUser)(content=each["content"]) for each in messages]


class _Game:
    """One sample's game. Its score is stored at each move, since a limit may end it at any."""

    def __init__(self, env: MinesweeperTextEnv, state: TaskState, seed: int) -> None:
        self._env, self._state, self._steps = env, state, 0
        info = env.reset(seed=seed, options={"game": int(state.sample_id) - 1})[1]
        self.is_over = bool(info["won"])
        self._store(info)

    async def take_turn(self, generate: Generate) -> None:
        """A reply that calls no tool is read as text."""
        before, state = self._steps, self._state
        await generate(state, tool_calls="single")
        if self._steps == before:
            said = self._step(state.output.completion, state.output.stop_reason in _CUT_OFF)
            if not self.is_over:
                state.messages.append(ChatMessageUser(content=said))

    def tool(self, verb: str) -> ToolDef:
        async def move(row: int, col: int) -> str:
            return self._step(f"Answer: {verb} {row},{col}")

        # A large board is longer than the 16 KB to which Inspect cuts a tool's output.
        return ToolDef(
            move, f"{verb}_cell", _TOOLS[verb], _PARAMETERS, parallel=False, max_output=1 << 24
        )

    def _step(self, reply: str, is_cut_off: bool = False) -> str:
        _, _, terminated, truncated, info = self._env.step(reply, is_cut_off)
        self._steps, self.is_over = self._steps + 1, terminated or truncated
        self._store(info)
        if self.is_over:
            return "The game is won." if info["won"] else "The game is lost."
        return str(info["messages"][-1]["content"])

    def _store(self, info: dict[str, Any]) -> None:
        for key, kind in (("won", bool), ("progress", float), ("fault", str)):
            self._state.store.set(key, kind(info[key]))
