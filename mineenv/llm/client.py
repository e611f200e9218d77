"""Asks a model: through the cache, within a budget, with bounded retries.

A fault of the server raises MineenvError, which stops the run and is never scored.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from time import sleep
from typing import Any, NoReturn, TypeAlias

from mineenv.llm.answers import Verdict, judge, reasoning, token_counts
from mineenv.llm.budget import Budget, tokens_of
from mineenv.llm.cache import Cache, Reply
from mineenv.llm.server import Answer, Server
from mineenv.support.clock import charge, off_the_clock
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import tell

Messages = list[dict[str, str]]

_FIRST_CAP, _RAISED_CAP = 4096, 25_000  # of a reply's tokens; OpenAI advises the second to reason
_FIRST_WAIT = 0.5  # it doubles each time
_RETRIES = 4
_RETRIES_WHEN_BUSY = 7  # their waits add up to more than the minute that most rate limits last
_OURS = {"model", "messages", "stream", "n"}
_SECRET = re.compile(r"api[_-]?key|authorization|password|secret", re.IGNORECASE)
_INSTEAD = {"max_tokens": "max_completion_tokens", "system_role": "the rules as the user's words"}


class ChatClient:
    """Asks one model on an OpenAI-compatible server. Threads may share one, and so one budget.

    See docs/guides/llm.md for the options.
    """

    Reply: TypeAlias = Reply

    max_requests = 1000
    max_total_tokens = 2_000_000
    deadline = 300.0

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        params: dict[str, Any] | None = None,
        *,
        max_requests: int = max_requests,
        max_total_tokens: int = max_total_tokens,
        deadline: float = deadline,
        cache: str | Path | None = None,
        input_price: float | None = None,
        output_price: float | None = None,
        max_cost: float | None = None,
    ) -> None:
        if min(max_requests, max_total_tokens) < 0 or not 0 < deadline <= 86_400:
            raise InputError(
                "max_requests and max_total_tokens must be 0 or more, and the deadline above 0, "
                "up to 86400 seconds."
            )
        self.model, self._params, self.deadline = model, params or {}, deadline
        self.max_requests, self.max_total_tokens = max_requests, max_total_tokens
        self._budget = Budget(max_requests, max_total_tokens, input_price, output_price, max_cost)
        if not model.strip():
            raise InputError("The model's name is empty. Write model=NAME.")
        if refused := [key for key in self._params if key in _OURS or _SECRET.search(key)]:
            raise InputError(
                f"params cannot set {refused[0]!r}. Leave it out; a key belongs in OPENAI_API_KEY."
            )
        self._server = Server(base_url, deadline)
        self._cache = Cache(Path(cache) if cache else None)
        self._lock = threading.Lock()
        self._refused: set[str] = set()  # parameters that this server does not take
        self._cap, self._highest_cap = _FIRST_CAP, _RAISED_CAP
        self._stopped = ""

    @property
    def base_url(self) -> str:
        return self._server.url

    @property
    def from_file(self) -> bool:
        """Whether the address came from a file. Set it before the first request."""
        return self._server.is_from_file

    @from_file.setter
    def from_file(self, value: bool) -> None:
        self._server.is_from_file = value

    def ask(
        self,
        messages: Messages,
        scope: str,
        schema: dict[str, Any] | None = None,
        *,
        readable: Callable[[str], bool] | None = None,
    ) -> Reply:
        """`scope` names the game or attempt, so that equal prompts get replies of their own.

        `readable` says whether a text is a whole answer, where the server gives no finish_reason.
        """
        key = self._key(messages, scope, schema)
        with off_the_clock():
            if cached := self._cache.get(key):
                # Without this cost, a run that was stopped and resumed would look cheaper.
                tokens = tokens_of(cached.usage, messages, cached.text + cached.reasoning)
                paid = self._budget.priced(tokens, "dollars_paid_earlier")
                return cached._replace(usage={"cached_replies": 1, **paid})
            reply, seconds = self._request(messages, schema, readable)
            reply = self._cache.put(key, reply)
        charge(seconds)
        return reply

    def has_cached(
        self, messages: Messages, scope: str, schema: dict[str, Any] | None = None
    ) -> bool:
        """Whether `ask` would answer this with no request."""
        return self._cache.get(self._key(messages, scope, schema)) is not None

    def _key(self, messages: Messages, scope: str, schema: dict[str, Any] | None) -> list[Any]:
        return [self._server.url, self.model, self._params, messages, schema, scope]

    def _request(
        self,
        messages: Messages,
        schema: dict[str, Any] | None,
        readable: Callable[[str], bool] | None,
    ) -> tuple[Reply, float]:
        """A finished reply, and the seconds of the one request that gave it."""
        usage: Counter[str] = Counter()
        failures = 0
        while True:
            self._spend_request()
            usage["requests"] += 1
            cap, refused = self._cap, self._refused.copy()
            body = self._body(messages, schema, cap, refused)
            answer = self._server.post(body)
            verdict = judge(answer, readable)
            usage.update(self._count_tokens(answer, verdict, messages))
            if self._moves_cap(verdict, cap) or self._gives_up(verdict.refused, body, refused):
                continue
            if verdict.action == "finished":
                break
            self._wait_or_stop(verdict, failures)
            failures += 1
        asked = {*self._params, *(["response_format"] if schema else [])} - {"max_tokens"}
        usage.update(f"replies_without_{name}" for name in asked - body.keys())
        if body["messages"] != messages:
            usage["replies_without_system_role"] = 1
        reply = Reply(verdict.text, verdict.is_cut_off, dict(usage), reasoning(answer))
        return reply, answer.seconds

    def _body(
        self, messages: Messages, schema: dict[str, Any] | None, cap: int, refused: set[str]
    ) -> dict[str, Any]:
        if "system_role" in refused and _has_system_role(messages):
            rules, first, *rest = messages
            messages = [first | {"content": f"{rules['content']}\n\n{first['content']}"}, *rest]
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if "max_completion_tokens" not in self._params:
            body["max_tokens"] = cap  # the older name, since Ollama ignores the newer
        if schema is not None:
            described = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        body |= self._params
        if "max_tokens" in refused and "max_tokens" in body:
            body["max_completion_tokens"] = body["max_tokens"]
        return {key: value for key, value in body.items() if key not in refused}

    def _moves_cap(self, verdict: Verdict, sent: int) -> bool:
        """Our own cap on a reply's tokens rises when it is reached, as far as the server allows."""
        if {"max_tokens", "max_completion_tokens"} & self._params.keys():
            return False
        with self._lock:
            if verdict.refused == "cap" and sent > _FIRST_CAP:
                self._highest_cap = min(self._highest_cap, max(_FIRST_CAP, sent // 2))
            elif not (verdict.is_cut_off and sent < self._highest_cap):
                return False
            if self._cap != self._highest_cap:
                self._cap = self._highest_cap
                tell(f"{self.model} is now sent max_tokens={self._cap}.")
        return True

    def _gives_up(self, part: str, body: dict[str, Any], refused: set[str]) -> bool:
        """Goes on without a part of the request that the server refused, and says so."""
        was_sent = _has_system_role(body["messages"]) if part == "system_role" else part in body
        if not was_sent or part in refused:
            return False
        with self._lock:
            if part not in self._refused:
                self._refused.add(part)
                instead = _INSTEAD.get(part, "none")
                tell(f"{self.model} refuses {part}, so it is sent {instead}.")
        return True

    def _wait_or_stop(self, verdict: Verdict, failures: int) -> None:
        """The SDK's own retries are off. They miss faults sent in a 200 and waits given in the
        body, repeat a request whose quota is spent, and back off for 8 s at most. They would also
        hide their requests from the budget, and their waits from the deadline."""
        who, cure = f"The server at {self._server.url}", verdict.cure
        if verdict.refused == "key" and self._server.withholds_key:
            cure = "An address from a file gets no key until OPENAI_BASE_URL names it too."
        if verdict.action == "stop":
            self._stop(f"{who} {verdict.text}. {cure}")
        if failures >= (_RETRIES_WHEN_BUSY if verdict.is_busy else _RETRIES):
            self._stop(f"{who} failed {failures + 1} times running ({verdict.text}). {cure}")
        sleep(max(verdict.wait, _FIRST_WAIT * 2**failures))

    def _spend_request(self) -> None:
        with self._lock:
            if self._stopped:
                raise MineenvError(self._stopped)
            if limit := self._budget.reached():
                self._stop(f"The budget {limit} is spent. Raise it to go further.")
            self._budget.requests += 1

    def _count_tokens(self, answer: Answer, verdict: Verdict, messages: Messages) -> dict[str, Any]:
        """Unfinished replies are paid for too. With no count, the budget is charged an estimate."""
        counts = token_counts(answer)
        if not counts and verdict.action != "finished":
            return {}
        tokens = tokens_of(counts, messages, "" if counts else verdict.text + reasoning(answer))
        with self._lock:
            self._budget.charge(tokens)
        return {**(counts or {"replies_without_token_counts": 1}), **self._budget.priced(tokens)}

    def _stop(self, why: str) -> NoReturn:
        self._stopped = f"{why} Used so far: {self._budget.used()}."
        raise MineenvError(self._stopped)


def _has_system_role(messages: Messages) -> bool:
    return [each["role"] for each in messages[:2]] == ["system", "user"]
