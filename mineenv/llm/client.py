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
from mineenv.llm.forms import Form, Messages, Request
from mineenv.llm.server import Answer, Server
from mineenv.support.clock import charge, off_the_clock
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import tell

_FIRST_WAIT = 0.5  # it doubles each time
_RETRIES = 4
_RETRIES_WHEN_BUSY = 7  # their waits add up to more than the minute that most rate limits last
_OURS = {"model", "messages", "stream", "n"}
_SECRET = re.compile(r"api[_-]?key|authorization|password|secret", re.IGNORECASE)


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
        cached_price: float | None = None,
    ) -> None:
        if min(max_requests, max_total_tokens) < 0 or not 0 < deadline <= 86_400:
            raise InputError(
                "max_requests and max_total_tokens must be 0 or more, and the deadline above 0, "
                "up to 86400 seconds."
            )
        self.model, self._params, self.deadline = model, params or {}, deadline
        self.max_requests, self.max_total_tokens = max_requests, max_total_tokens
        prices = input_price, output_price, cached_price
        self._budget = Budget(max_requests, max_total_tokens, *prices, max_cost)
        if not model.strip():
            raise InputError("The model's name is empty. Write model=NAME.")
        if refused := [key for key in self._params if key in _OURS or _SECRET.search(key)]:
            raise InputError(
                f"params cannot set {refused[0]!r}. Leave it out; a key belongs in OPENAI_API_KEY."
            )
        self._server = Server(base_url, deadline)
        self._cache = Cache(Path(cache) if cache else None)
        self._lock = threading.Lock()
        self._form = Form()  # of the requests that this server has answered
        self._stops: list[str] = []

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
        request = Request(self.model, self._params, messages, schema, self._form)
        usage: Counter[str] = Counter()
        failures, earlier_stops = 0, len(self._stops)
        while True:
            self._spend_request(earlier_stops)
            answer = self._server.post(request.body(), request.form.uses_responses_api)
            verdict = judge(answer, readable, request.token_limit())
            usage.update(self._count_tokens(answer, verdict, messages), requests=1)
            if (verdict.is_cut_off and request.raise_limit()) or request.leave_out(verdict.refused):
                continue
            if verdict.action == "finished":
                break
            # The SDK's own retries are off. They miss faults sent in a 200 and waits given in the
            # body, repeat a request whose quota is spent, and hide their requests from the budget.
            if _is_worth_repeating(verdict, request, failures):
                sleep(max(verdict.wait, _FIRST_WAIT * 2**failures))
                failures += 1
            elif verdict.refused == "key":
                self._stop(self._explained(verdict, failures + 1))
            elif not request.try_another_form(verdict):
                self._stop(self._explained(request.failure or verdict, failures + 1))
        self._keep(request.form)
        usage.update(f"replies_without_{name}" for name in request.left_out())
        reply = Reply(verdict.text, verdict.is_cut_off, dict(usage), reasoning(answer))
        return reply, answer.seconds

    def _keep(self, form: Form) -> None:
        with self._lock:
            old, self._form = self._form, self._form.merged(form)
            for change in self._form.changes_from(old):
                tell(f"{self.model} {change}.")

    def _explained(self, verdict: Verdict, failures: int) -> str:
        what, cure = verdict.text, verdict.cure
        if verdict.action == "retry":
            what = (
                f"failed {failures} times running ({what})" if failures > 1 else f"failed ({what})"
            )
        if self._server.withholds_key and (verdict.refused == "key" or verdict.status == 403):
            cure = "An address from a file gets no key until OPENAI_BASE_URL names it too."
        return f"The server at {self._server.url} {what}. {cure}"

    def _spend_request(self, earlier_stops: int) -> None:
        """A fault ends the questions that other threads are asking, but not later ones."""
        with self._lock:
            if len(self._stops) > earlier_stops:
                raise MineenvError(self._stops[earlier_stops])
            if limit := self._budget.reached():
                self._stop(f"The budget {limit} is spent. Raise it to go further.")
            self._budget.requests += 1

    def _count_tokens(self, answer: Answer, verdict: Verdict, messages: Messages) -> dict[str, Any]:
        """Unfinished replies are paid for too. With no count, the budget is charged an estimate."""
        counts = token_counts(answer)
        if not counts and verdict.action != "finished":
            return {}
        received = verdict.text + reasoning(answer) if verdict.action == "finished" else ""
        tokens = tokens_of(counts, messages, received)
        with self._lock:
            self._budget.charge(tokens)
        if tokens.is_estimate:
            counts["replies_without_token_counts"] = 1
        return counts | self._budget.priced(tokens)

    def _stop(self, why: str) -> NoReturn:
        self._stops.append(f"{why} Used so far: {self._budget.used()}.")
        raise MineenvError(self._stops[-1])


def _is_worth_repeating(verdict: Verdict, request: Request, failures: int) -> bool:
    if verdict.action == "stop" or (verdict.is_only_reasoning and request.has_schema()):
        return False
    if verdict.is_busy:
        return failures < _RETRIES_WHEN_BUSY
    return failures < _RETRIES and request.failure is None  # another form gets one try
