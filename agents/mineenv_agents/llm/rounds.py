"""Has a model write an adaptation: a few rounds of candidate, practice and feedback."""

import sys
from collections import Counter
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm.hooked import Hooked
from mineenv_agents.llm.hooks import LONGEST_CODE, Hooks
from mineenv_agents.llm.prompt import adaptation_prompt
from mineenv_agents.llm.replies import is_whole_code, read_code, without_thinking
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.pafg import Pafg

_AGAIN = "Answer with the whole class again, in one ```python block."


class _OnTrial(Hooked):
    """Plays singly, to see which move ends each game. After one fault it gives up the rest."""

    def __init__(self, hooks: Hooks) -> None:
        super().__init__()
        self.hooks = hooks
        self.fault: HookError | None = None
        self.ended_on_proof: list[bool] = []

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        self.ended_on_proof.append(False)
        super().reset(rules, rng)

    def act(self, observation: np.ndarray) -> int | None:
        try:
            action = None if self.fault else super().act(observation)
        except HookError as error:
            self.fault, action = error, None
        self.ended_on_proof[-1] = self.moves_are_proved
        return action


def adapt(
    chat: mineenv.ChatClient, rules: mineenv.Rules, rounds: int, games: int
) -> dict[str, Any]:
    """The best valid candidate's `code`, or None, with the `usage` and `log` of every round."""
    opening = [{"role": "user", "content": adaptation_prompt(rules)}]
    messages, log = opening, []
    usage: Counter[str] = Counter()
    baseline = mineenv.practice(Pafg(), rules, games)["progress"].mean()
    best_code, best_progress = None, -1.0
    for number in range(1, rounds + 1):
        reply = chat.ask(messages, f"adaptation, round {number}", readable=is_whole_code)
        usage.update(reply.usage)
        code = read_code(reply)
        try:
            progress = _score(code, reply, rules, games)
            verdict = (
                f"It is valid, with mean progress {progress:.4f} over {games} practice games. "
                f"The unadapted solver makes {baseline:.4f}."
            )
            request = "Improve it if you can."
            if progress > best_progress:
                best_code, best_progress = code, progress
        except HookError as error:
            usage[f"{error.kind}_candidates"] += 1
            verdict, request = f"It failed: {error}", "Mend it."
        log.append({"messages": messages, "reply": reply.text, "verdict": verdict})
        where = f"{rules.board.name} {rules.mechanic.name}"
        print(f"Adapting to {where}, round {number}. {_one_line(verdict)}", file=sys.stderr)
        # Only the last exchange goes back, so that the prompt stays short.
        said = f"```python\n{code}```" if code else without_thinking(reply.text)[-1000:]
        messages = [
            *opening,
            {"role": "assistant", "content": said[:LONGEST_CODE] or "(nothing)"},
            {"role": "user", "content": f"{verdict} {request} {_AGAIN}"},
        ]
    return {"code": best_code, "usage": dict(usage), "log": log}


def _score(
    code: str | None, reply: mineenv.ChatClient.Reply, rules: mineenv.Rules, games: int
) -> float:
    if code is None:
        fault = "ran out of tokens" if reply.is_cut_off else "holds no class named Adapted"
        raise HookError("unreadable", f"The reply {fault}.")
    agent = _OnTrial(Hooks(code, rules))
    played = mineenv.practice(agent, rules, games)
    if agent.fault:
        raise agent.fault
    if blunders := ((played["outcome"] == "lost") & np.array(agent.ended_on_proof)).sum():
        raise HookError(
            "contradictory",
            f"In {blunders} of {games} games a cell that the hooks proved safe was a mine, so they "
            "leave out a count that is possible.",
        )
    if not (ends := played["outcome"]).isin(["won", "lost"]).all():
        odd = ends[~ends.isin(["won", "lost"])].iloc[0]
        raise HookError("wrong", f"A practice game ended as {odd}.")
    return float(played["progress"].mean())


def _one_line(text: str) -> str:
    """It quotes the model's code, which must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text[:300])
