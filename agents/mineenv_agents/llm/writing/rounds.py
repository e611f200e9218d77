"""Has a model write an adaptation: a few rounds of candidate, practice and feedback."""

import sys
from collections import Counter
from typing import Any, NamedTuple

import mineenv
from mineenv_agents.llm.hooks import LONGEST_CODE
from mineenv_agents.llm.replies import is_whole_code, read_code, without_thinking
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.llm.writing.positions import explain
from mineenv_agents.llm.writing.prompt import adaptation_prompt, hooks_left_out
from mineenv_agents.llm.writing.trial import Trial, try_out
from mineenv_agents.pafg import Pafg

Messages = list[dict[str, str]]

_AGAIN = "Answer with the whole class again, in one ```python block."


class _Round(NamedTuple):
    code: str | None
    said: str  # the reply, as it goes back to the model
    trial: Trial
    verdict: str  # one line, in the words under which the first release cached its replies
    wins: str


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
        scope, messages = f"adaptation, round {number}", opening
        if last is not None:
            # A conversation that was paid for with the first release's feedback replays as it was.
            messages = opening + _brief_feedback(last)
            if not chat.has_cached(messages, scope):
                messages = opening + _feedback(last, best, rules)
        reply = chat.ask(messages, scope, readable=is_whole_code)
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
        line = _one_line(last.verdict + last.wins)
        print(f"Adapting to {where}, round {number}. {line}", file=sys.stderr)
    return {"code": best and best.code, "usage": dict(usage), "log": log}


def _judged(
    reply: mineenv.ChatClient.Reply, rules: mineenv.Rules, games: int, baseline: Trial
) -> _Round:
    if (code := read_code(reply)) is None:
        fault = "ran out of tokens" if reply.is_cut_off else "holds no class named Adapted"
        trial = Trial(HookError("unreadable", f"The reply {fault}."))
    else:
        trial = try_out(code, rules, games)
    said = f"```python\n{code}```" if code else without_thinking(reply.text)[-1000:]
    said = said[:LONGEST_CODE] or "(nothing)"
    if trial.fault:
        return _Round(code, said, trial, f"It failed: {trial.fault}", "")
    verdict = (
        f"It is valid, with mean progress {trial.progress:.4f} over {games} practice games. "
        f"The unadapted solver makes {baseline.progress:.4f}."
    )
    wins = f" It wins {trial.wins} of the {games}, and the unadapted solver wins {baseline.wins}."
    return _Round(code, said, trial, verdict, wins)


def _merit(trial: Trial, rules: mineenv.Rules) -> tuple[float, ...]:
    """Under another goal than clearing the board, opening more cells is not playing better."""
    if rules.mechanic.traits.ends_when_clear:
        return (trial.progress,)
    return trial.wins, trial.progress


def _feedback(last: _Round, best: _Round | None, rules: mineenv.Rules) -> Messages:
    """Only the best candidate and the last go back, so that the prompt stays short."""
    fault, example = last.trial.fault, last.trial.example
    parts, earlier, request = [last.verdict + last.wins], [], _request(last)
    # Where time runs out varies from run to run, and would keep the next prompt from the cache.
    if example and not (fault and fault.kind == "over_limit"):
        parts.append(explain(example, rules, is_fault=fault is not None))
    if best is not None and best.code != last.code:
        earlier = _exchange(best, f"{best.verdict}{best.wins} This is your best so far.")
        request += " Your best so far, further up, is kept unless you beat it."
    parts += [hooks_left_out(rules), f"{request} {_AGAIN}"]
    return earlier + _exchange(last, "\n\n".join(filter(None, parts)))


def _brief_feedback(last: _Round) -> Messages:
    """Never sent: it is only looked up in the cache."""
    return _exchange(last, f"{last.verdict} {_request(last)} {_AGAIN}")


def _request(last: _Round) -> str:
    return "Mend it." if last.trial.fault else "Improve it if you can."


def _exchange(candidate: _Round, answer: str) -> Messages:
    return [{"role": "assistant", "content": candidate.said}, {"role": "user", "content": answer}]


def _one_line(text: str) -> str:
    """It quotes the model's code, which must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text[:300])
