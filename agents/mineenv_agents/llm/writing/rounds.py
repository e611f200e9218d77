"""Has a model write an adaptation: a few rounds of candidate, practice and feedback."""

import sys
from collections import Counter
from typing import Any, NamedTuple

import mineenv
from mineenv_agents.llm.hooks import LONGEST_CODE
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.llm.writing.positions import explain
from mineenv_agents.llm.writing.prompt import adaptation_prompt, aims_at_wins
from mineenv_agents.llm.writing.trial import Trial, try_out
from mineenv_agents.pafg import Pafg

Messages = list[dict[str, str]]

_AGAIN = "Answer with the whole class again, in one ```python block."


class _Round(NamedTuple):
    code: str | None
    said: str  # the reply, as it goes back to the model
    trial: Trial
    verdict: str  # one line


def adapt(
    chat: mineenv.ChatClient, rules: mineenv.Rules, rounds: int, games: int
) -> dict[str, Any]:
    """The best valid candidate's `code`, or None, with the `usage` and `log` of every round."""
    opening = [{"role": "user", "content": adaptation_prompt(rules)}]
    log: list[dict[str, Any]] = []
    usage: Counter[str] = Counter()
    played = mineenv.practice(Pafg(), rules, games)
    baseline = Trial(None, None, (played["outcome"] == "won").sum(), played["progress"].mean())
    best = last = None
    for number in range(1, rounds + 1):
        messages = opening + (_feedback(last, best, rules) if last else [])
        reply = chat.ask(messages, f"adaptation, round {number}", readable=_holds_code)
        usage.update(reply.usage)
        last = _judged(reply, rules, games, baseline)
        if last.trial.fault:
            usage[f"{last.trial.fault.kind}_candidates"] += 1
        elif best is None or _merit(last.trial, rules) > _merit(best.trial, rules):
            best = last
        log.append({"messages": messages, "reply": reply.text, "verdict": last.verdict})
        if reply.reasoning:
            log[-1]["reasoning"] = reply.reasoning
        where = f"{rules.board.name} {rules.mechanic.name}"
        print(f"Adapting to {where}, round {number}. {_one_line(last.verdict)}", file=sys.stderr)
        if last.trial.wins == games:
            best = last
            break
    return {"code": best and best.code, "usage": dict(usage), "log": log}


def _holds_code(text: str) -> bool:
    return mineenv.read_code(text, "Adapted") is not None


def _judged(
    reply: mineenv.ChatClient.Reply, rules: mineenv.Rules, games: int, baseline: Trial
) -> _Round:
    if (code := mineenv.read_code(reply.text, "Adapted")) is None:
        fault = (
            "ran out of tokens"
            if reply.is_cut_off
            else "has no class named Adapted in a ```python block"
        )
        trial = Trial(HookError("unreadable", f"The reply {fault}."))
    else:
        trial = try_out(code, rules, games)
    said = mineenv.Prompt.echo(reply.text)["content"]
    said = f"```python\n{code[:LONGEST_CODE]}```" if code else said
    if trial.fault:
        return _Round(code, said, trial, f"It failed: {trial.fault}")
    verdict = (
        f"It is valid, with mean progress {trial.progress:.4f}. The unadapted solver makes "
        f"{baseline.progress:.4f}. It wins {trial.wins} of the {games} practice games, and the "
        f"unadapted solver wins {baseline.wins}."
    )
    return _Round(code, said, trial, verdict)


def _merit(trial: Trial, rules: mineenv.Rules) -> tuple[float, float]:
    return (trial.wins, trial.progress) if aims_at_wins(rules) else (trial.progress, trial.wins)


def _feedback(last: _Round, best: _Round | None, rules: mineenv.Rules) -> Messages:
    """Only the best candidate and the last go back, so that the prompt stays short."""
    fault, example = last.trial.fault, last.trial.example
    parts, earlier = [last.verdict], []
    request = "Mend it." if fault else "Improve it if you can."
    if example:
        parts.append(explain(example, rules, is_fault=fault is not None))
    if best is not None and best.code != last.code:
        earlier = _exchange(best, f"{best.verdict} This is your best so far.")
        request += " Your best so far, further up, is kept unless you beat it."
    parts.append(f"{request} {_AGAIN}")
    return earlier + _exchange(last, "\n\n".join(filter(None, parts)))


def _exchange(candidate: _Round, answer: str) -> Messages:
    return [{"role": "assistant", "content": candidate.said}, {"role": "user", "content": answer}]


def _one_line(text: str) -> str:
    """It quotes the model's code, which must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text[:300])
