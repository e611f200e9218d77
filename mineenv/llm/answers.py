"""Sorts whatever a server answers into finished, retry or stop. Nothing is taken on trust."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from mineenv.llm.budget import stated_cost
from mineenv.llm.server import Answer

LONGEST_WAIT = 120.0  # as in the SDK

_ENDED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "completed"}
_OUT_OF_TOKENS = {"length", "max_tokens", "max_output_tokens", "model_length"}
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|credit|balance)|credit balance", re.IGNORECASE)
_DELAY = re.compile(
    r"(?:retryDelay\W+|(?:try again|retry) (?:in|after) )(?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?) ?s",
    re.IGNORECASE,
)
_NOT_TAKEN = re.compile(
    r"unsupported|(not|n't|only)( \S+){0,4} (support|allow|permit|enabl|implement|availab)"
    r"|unknown|unrecognized|unexpected|unavailable|deprecated|invalid parameter"
    r"|must (be one of|alternate|be '|be \")",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(r"must be (<|>|at (most|least)|between|less|greater)", re.IGNORECASE)
# What a request can do without, and the words by which servers name it.
_OPTIONAL = {
    "max_tokens": r"max_tokens",
    "temperature": r"temperature",
    "top_p": r"top_p",
    "response_format": r"response.format",
    "system_role": r"system\W{1,2}(role|message|prompt|instruction)|role\b.{0,40}\bsystem"
    r"|developer instruction|roles must alternate",
}
_ONLY_THOUGHT = re.compile(r"\s*[<\[](think\w*)[>\]](?!.*[<\[]/\1)", re.DOTALL | re.IGNORECASE)


class Verdict(NamedTuple):
    action: Literal["finished", "retry", "stop"]
    text: str  # the reply if it is finished, or else what the server did
    cure: str = "Try later."
    status: int = 0  # of an error
    is_cut_off: bool = False  # by the token limit
    is_busy: bool = False  # a rate limit, which takes longer to pass than a fault
    is_too_long: bool = False  # the request, for the model's context
    is_only_reasoning: bool = False
    wait: float = 0.0  # the seconds that the server asked for
    refused: str = ""  # the part of the request that the server says it does not take


def judge(
    answer: Answer, readable: Callable[[str], bool] | None = None, token_limit: int = 0
) -> Verdict:
    """`readable` says whether a reply is whole, when the server does not say how it ended."""
    if answer.failure:
        return Verdict("retry", answer.failure, "Check that it is up, or try later.")
    body = answer.body[0] if isinstance(answer.body, list) and answer.body else answer.body
    choices = _get(body, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    error = _get(body, "error") or _get(choice, "error")
    if answer.status >= 300:
        return _fault(error or body, answer.status, answer.wait)._replace(status=answer.status)
    if error:  # some servers send errors in a 200, with the real status as their code
        code = str(_get(error, "code"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 0
        return _fault(error, status, answer.wait)._replace(status=status)
    if not isinstance(message := _get(choice, "message"), dict):
        return Verdict("retry", "an answer with no choices", "Check base_url, or try later.")
    text, ending = _text(message.get("content")), str(_get(choice, "finish_reason") or "").lower()
    if message.get("refusal") or ending in ("content_filter", "refusal"):
        words = _one_line(message.get("refusal") or ending)
        return Verdict("retry", f"a refusal to answer: {words}", "Try another model.")
    if ending in ("tool_calls", "function_call", "tool_use"):
        cure = "Take any tools out of params, or turn off the server's parser of tool calls."
        return Verdict("stop", f"ended with a call of a tool (finish_reason {ending})", cure)
    if ending in _OUT_OF_TOKENS:
        return _cut_off(text, token_counts(answer), token_limit)
    how = f"with finish_reason {_one_line(ending or None)}"
    if is_blank(text) and reasoning(answer):
        cure = "Check how the server sets reasoning apart, or try another model."
        return Verdict(
            "retry", f"an empty reply after reasoning, {how}", cure, is_only_reasoning=True
        )
    if is_blank(text):
        return Verdict("retry", f"an empty reply, {how}")
    if ending in _ENDED or (not ending and _is_closed(text) and (not readable or readable(text))):
        return Verdict("finished", text)
    return Verdict("retry", f"an unfinished reply, {how}")


def _cut_off(text: str, counts: dict[str, Any], limit: int) -> Verdict:
    if counts.get("completion_tokens", limit) < limit / 2:
        said = (
            f"cut a reply off after {counts['completion_tokens']:,} of the {limit:,} tokens "
            f"allowed, so its context is full, at a prompt of {counts['prompt_tokens']:,} tokens"
        )
        cure = "Give the model a longer context, or use a smaller board or less history."
        return Verdict("stop", said, cure, is_cut_off=True)
    if is_blank(text, is_cut_off=True):
        cure = 'Raise max_tokens, as in params={"max_tokens":50000}, or ask for less reasoning.'
        return Verdict("retry", "the tokens ran out before any answer", cure, is_cut_off=True)
    return Verdict("finished", text, is_cut_off=True)


def is_blank(text: str, is_cut_off: bool = False) -> bool:
    return not text.strip() or (is_cut_off and bool(_ONLY_THOUGHT.match(text)))


def token_counts(answer: Answer) -> dict[str, Any]:
    """What the server states, as entries of `usage`. Some count thinking only in the total."""
    usage = _get(answer.body, "usage")
    prompt, completion, total = (
        _count(usage, f"{name}_tokens") for name in ("prompt", "completion", "total")
    )
    completion = max(completion, total - prompt)
    counts: dict[str, Any] = {}
    if prompt >= 0 and completion >= 0 and prompt + completion > 0:
        counts = {"prompt_tokens": prompt, "completion_tokens": completion}
        for name, whole in (("cached_tokens", "prompt"), ("reasoning_tokens", "completion")):
            if (part := _count(_get(usage, f"{whole}_tokens_details"), name)) > 0:
                counts[name] = min(part, counts[f"{whole}_tokens"])
    cost = _get(usage, "cost")
    return counts | stated_cost(cost) if type(cost) in (int, float) and 0 <= cost < 1e9 else counts


def _count(usage: Any, key: str) -> int:
    return count if type(count := _get(usage, key)) is int else -1


def reasoning(answer: Answer) -> str:
    """The thinking that came apart from a reply's text. Servers name it differently."""
    body = answer.body[0] if isinstance(answer.body, list) else answer.body
    message = body["choices"][0]["message"]
    found = (_thought(message.get(key)) for key in _REASONING_KEYS)
    parts = message["content"] if isinstance(message.get("content"), list) else []
    return next(filter(None, found), "") or _thought([*filter(_is_thought, parts)])


def _thought(value: Any, depth: int = 4) -> str:
    if isinstance(value, dict):
        value = [value.get(key) for key in ("thinking", "reasoning", "text", "summary")]
    if isinstance(value, list):
        return "\n".join(filter(None, (_thought(each, depth - 1) for each in value if depth >= 0)))
    return _text(value)


def _is_thought(part: Any) -> bool:
    return _get(part, "type") in ("thinking", "reasoning")


def _fault(error: Any, status: int, wait: float) -> Verdict:
    parts = [_get(error, "message") or error, _get(_get(error, "metadata"), "raw")]
    words = ": ".join(_one_line(part) for part in parts if part) or "no reason given"
    said = f"{status or ''} {words}".strip().rstrip(".")
    evidence = " ".join([words, *(str(_get(error, key)) for key in ("type", "code", "param"))])
    if not wait and (delay := _DELAY.search(str(error))):
        hours, minutes, seconds = map(float, delay.groups("0"))
        wait = 3600 * hours + 60 * minutes + seconds
    if status == 401 or re.search("invalid_api_key|API key not valid", evidence):
        return Verdict("stop", f"refused the key ({said})", "Check OPENAI_API_KEY.", refused="key")
    if status == 403:
        cure = "It does not allow you this model, or this prompt."
        return Verdict("stop", f"refused the request ({said})", cure)
    if "insufficient_quota" in evidence or (
        not wait and (status == 402 or _NO_CREDIT.search(evidence))
    ):
        return Verdict("stop", f"says that the quota or credit is used up ({said})", "Add more.")
    if wait > LONGEST_WAIT:
        return Verdict("stop", f"asks for a wait of {wait:g} s ({said})", "Try later.")
    if status in (402, 429, 503, 529):
        return Verdict("retry", said, is_busy=True, wait=wait)
    if status in (0, 408, 409) or status >= 500:
        verdict = Verdict("retry", said, wait=wait)
    else:
        cure = "Check model and base_url." if status in (404, 405) else "Check model and params."
        verdict = Verdict("stop", f"refused the request ({said})", cure)
    if status == 413 or _TOO_LONG.search(evidence):
        cure = "Use a smaller board or max_tokens, or a longer context."
        return verdict._replace(cure=cure, is_too_long=True)
    is_not_taken = _NOT_TAKEN.search(evidence) and not _OUT_OF_RANGE.search(evidence)
    if status in (400, 404, 422, 500, 501) and is_not_taken:
        named = (name for name, words in _OPTIONAL.items() if re.search(words, evidence, re.I))
        return verdict._replace(refused=next(named, ""))
    return verdict


def _is_closed(text: str) -> bool:
    """Half a reply usually leaves a bracket or a fence open, or ends in the middle of a clause."""
    return (
        all(text.count(left) <= text.count(right) for left, right in ("{}", "[]", "()"))
        and text.count("```") % 2 == 0
        and not _ONLY_THOUGHT.match(text)
        and not text.rstrip().endswith((",", ":"))
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        shown = [part for part in content if not _is_thought(part)]
        parts = [part.get("text") if isinstance(part, dict) else part for part in shown]
        content = "".join(part for part in parts if isinstance(part, str))
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _one_line(value: Any) -> str:
    """A server's words must not steer the terminal."""
    return "".join(filter(str.isprintable, " ".join(str(value).split())[:300]))
