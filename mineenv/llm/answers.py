"""Sorts whatever a server answers into finished, retry or stop. Nothing is taken on trust."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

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
    r"|unknown|unrecognized|unexpected|unavailable|deprecated|invalid (schema|parameter)"
    r"|must (be one of|alternate|be '|be \")|conversion failed|failed to parse",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(r"must be (<|>|at (most|least)|between|less|greater)", re.IGNORECASE)
# What a request can do without, and the words by which servers name it.
_OPTIONAL = {
    "max_tokens": r"max_tokens",
    "temperature": r"temperature",
    "top_p": r"top_p",
    "response_format": r"response.format|schema|grammar|structured.output|json mode",
    "system_role": r"system\W{1,2}(role|message|prompt|instruction)|role\b.{0,40}\bsystem"
    r"|developer instruction|roles must alternate",
}
_ONLY_THOUGHT = re.compile(r"\s*[<\[](think\w*)[>\]](?!.*[<\[]/\1)", re.DOTALL | re.IGNORECASE)


class Verdict(NamedTuple):
    action: Literal["finished", "retry", "stop"]
    text: str  # the reply if it is finished, or else what the server did
    cure: str = "Check that it is up, or try later."
    is_cut_off: bool = False  # by the token limit
    is_busy: bool = False  # a rate limit, which takes longer to pass than a fault
    wait: float = 0.0  # the seconds that the server asked for
    refused: str = ""  # the part of the request that the server says it does not take


def judge(answer: Answer, readable: Callable[[str], bool] | None = None) -> Verdict:
    """`readable` vouches for a reply when the server does not say how it ended."""
    if answer.failure:
        return Verdict("retry", answer.failure)
    body = answer.body[0] if isinstance(answer.body, list) and answer.body else answer.body
    choices = _get(body, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    error = _get(body, "error") or _get(choice, "error")
    if answer.status >= 300:
        return _fault(error or body, answer.status, answer.wait)
    if error:  # some servers send errors in a 200, with the real status as their code
        code = str(_get(error, "code"))
        return _fault(error, int(code) if re.fullmatch("[45][0-9][0-9]", code) else 0, answer.wait)
    if not isinstance(message := _get(choice, "message"), dict):
        return Verdict("retry", "an answer with no choices")
    text, ending = _text(message.get("content")), str(_get(choice, "finish_reason") or "").lower()
    if message.get("refusal") or ending in ("content_filter", "refusal"):
        words = _one_line(message.get("refusal") or ending)
        return Verdict("retry", f"a refusal to answer: {words}", "Try another model.")
    if ending in _OUT_OF_TOKENS:
        if is_blank(text, is_cut_off=True):
            cure = 'Raise max_tokens, as in params={"max_tokens":50000}, or ask for less reasoning.'
            return Verdict("retry", "the tokens ran out before any answer", cure, is_cut_off=True)
        return Verdict("finished", text, is_cut_off=True)
    if is_blank(text):
        return Verdict("retry", f"an empty reply, with finish_reason {_one_line(ending or None)}")
    if ending in _ENDED or (not ending and _is_closed(text) and (not readable or readable(text))):
        return Verdict("finished", text)
    return Verdict("retry", f"an unfinished reply, with finish_reason {_one_line(ending or None)}")


def is_blank(text: str, is_cut_off: bool = False) -> bool:
    return not text.strip() or (is_cut_off and bool(_ONLY_THOUGHT.match(text)))


def token_counts(answer: Answer) -> dict[str, int]:
    """Empty if the server gave none. Some servers count thinking only in the total."""
    usage = _get(answer.body, "usage")
    prompt, completion, total = (
        count if type(count := _get(usage, f"{name}_tokens")) is int else -1
        for name in ("prompt", "completion", "total")
    )
    completion = max(completion, total - prompt)
    is_known = prompt >= 0 and completion >= 0 and prompt + completion > 0
    return {"prompt_tokens": prompt, "completion_tokens": completion} if is_known else {}


def reasoning(answer: Answer) -> str:
    """The thinking that came apart from a finished reply's text. Servers name it differently."""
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
    if status in (401, 403) or re.search("invalid_api_key|API key not valid", evidence):
        return Verdict("stop", f"refused the key ({said})", "Check OPENAI_API_KEY.", refused="key")
    if "insufficient_quota" in evidence or (
        not wait and (status == 402 or _NO_CREDIT.search(evidence))
    ):
        return Verdict("stop", f"says that the quota or credit is used up ({said})", "Add more.")
    if wait > LONGEST_WAIT:
        return Verdict("stop", f"asks for a wait of {wait:g} s ({said})", "Try later.")
    if status in (402, 429, 503, 529):
        return Verdict("retry", said, is_busy=True, wait=wait)
    cure = "Check model, base_url and params."
    is_not_taken = _NOT_TAKEN.search(evidence) and not _OUT_OF_RANGE.search(evidence)
    if _TOO_LONG.search(evidence):
        cure = "Use a smaller board or max_tokens, or a longer context."
    elif status in (400, 404, 422, 500, 501) and is_not_taken:
        for name, pattern in _OPTIONAL.items():
            if re.search(pattern, evidence, re.IGNORECASE):
                return Verdict("stop", f"refused the request ({said})", cure, refused=name)
    if 300 <= status < 500 and status not in (408, 409):
        is_cap = _TOO_LONG.search(evidence) or re.search(r"max\w*.(\w+ )?tokens", evidence)
        return Verdict("stop", f"refused the request ({said})", cure, refused="cap" * bool(is_cap))
    return Verdict("retry", said, wait=wait)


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
