"""Asks a model: through the cache, within a budget, with bounded retries.

A fault of the server raises MineenvError, which stops the run and is never scored.
"""

import re
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from mineenv.errors import InputError, MineenvError
from mineenv.llm.cache import Cache, Reply
from mineenv.llm.server import Answer, Server

Messages = list[dict[str, str]]

_REPLY_TOKENS = 4096
_RETRIES = 4
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60.0
_OURS = {"model", "messages", "stream", "n"}
_SECRET = re.compile(r"api[_-]?key|authorization|password|secret", re.IGNORECASE)
_SAMPLING = ("temperature", "top_p")  # reasoning models refuse them
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long", re.IGNORECASE)


class ChatClient:
    """Asks one model on an OpenAI-compatible server. Threads may share one, and so one budget.

    See docs/llm.md for the options.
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
    ) -> None:
        if min(max_requests, max_total_tokens) < 0 or not 0 < deadline <= 86_400:
            raise InputError(
                "max_requests and max_total_tokens must be 0 or more, and the deadline above 0, "
                "up to 86400 seconds."
            )
        self.model, self._params, self.deadline = model, params or {}, deadline
        self.max_requests, self.max_total_tokens = max_requests, max_total_tokens
        if not model.strip():
            raise InputError("The model's name is empty. Write model=NAME.")
        if refused := [key for key in self._params if key in _OURS or _SECRET.search(key)]:
            raise InputError(
                f"params cannot set {refused[0]!r}. Leave it out; a key belongs in OPENAI_API_KEY."
            )
        self._server = Server(base_url, deadline)
        self._cache = Cache(Path(cache) if cache else None)
        self._lock = threading.Lock()
        self._requests = self._tokens = 0
        self._refused: set[str] = set()  # parameters that this server does not take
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

    def ask(self, messages: Messages, scope: str, schema: dict[str, Any] | None = None) -> Reply:
        """`scope` names the game or attempt, so that equal prompts get replies of their own."""
        key = [self._server.url, self.model, self._params, messages, schema, scope]
        if cached := self._cache.get(key):
            return cached._replace(usage={"cached_replies": 1})
        usage: Counter[str] = Counter()
        failures = 0
        while True:
            self._spend_request()
            usage["requests"] += 1
            body = self._body(messages, schema)
            answer = self._server.post(body)
            if answer.choice is not None:
                break
            if not self._adapts_to(answer, body):
                self._wait_or_stop(answer, failures)
                failures += 1
        text = _text(answer.choice["message"].get("content"))
        usage.update(self._count_tokens(answer.usage, messages, text))
        asked = {*self._params, *(["response_format"] if schema else [])} - {"max_tokens"}
        usage.update(f"replies_without_{name}" for name in asked - body.keys())
        is_cut_off = answer.choice.get("finish_reason") == "length"
        return self._cache.put(key, Reply(text, is_cut_off, dict(usage)))

    def _body(self, messages: Messages, schema: dict[str, Any] | None) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if "max_completion_tokens" not in self._params:
            body["max_tokens"] = _REPLY_TOKENS  # the older name, since Ollama ignores the newer
        if schema is not None:
            described = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        body |= self._params
        if "max_tokens" in self._refused and "max_tokens" in body:
            body["max_completion_tokens"] = body["max_tokens"]
        return {key: value for key, value in body.items() if key not in self._refused}

    def _adapts_to(self, answer: Answer, body: dict[str, Any]) -> bool:
        """Gives up a parameter that the server refused, and says so."""
        said = f"{answer.param} {answer.message}"
        is_about_schema = re.search("response_format|schema|grammar", said)
        if _TOO_LONG.search(f"{said} {answer.code}") or not (
            answer.status in (400, 422) or (answer.status in (500, 501) and is_about_schema)
        ):
            return False
        named = [name for name in ("max_tokens", *_SAMPLING) if name in said]
        refused = next((name for name in [*named, "response_format"] if name in body), None)
        with self._lock:
            if refused and refused not in self._refused:
                self._refused.add(refused)
                cure = "max_completion_tokens" if refused == "max_tokens" else "none"
                print(f"{self.model} refuses {refused}, so it is sent {cure}.", file=sys.stderr)
        return refused is not None

    def _wait_or_stop(self, answer: Answer, failures: int) -> None:
        """The SDK's own retries are off, since they miss faults sent in a 200, repeat a request
        whose quota is spent, and would hide their requests from the budget and the deadline."""
        said = f"{answer.status or ''} {answer.message}".strip().rstrip(".")
        who = f"The server at {self._server.url}"
        if answer.status in (401, 403) or "invalid_api_key" in answer.code:
            cure = "Check OPENAI_API_KEY."
            if self._server.withholds_key:
                cure = "An address from a file gets no key until OPENAI_BASE_URL names it too."
            self._stop(f"{who} refused the key ({said}). {cure}")
        if answer.status == 402 or "insufficient_quota" in answer.code:
            self._stop(f"{who} says that the quota or credit is used up ({said}). Add more.")
        if 400 <= answer.status < 500 and answer.status not in (408, 409, 429):
            cure = "Check model, base_url and params."
            if _TOO_LONG.search(f"{said} {answer.code}"):
                cure = "Use a smaller board or max_tokens, or a longer context."
            self._stop(f"{who} refused the request ({said}). {cure}")
        if failures == _RETRIES or answer.retry_after > _LONGEST_WAIT:
            how = f"asks for a wait of {answer.retry_after:g} s"
            how = f"failed {failures + 1} times running" if failures == _RETRIES else how
            self._stop(f"{who} {how} ({said}). Check that it is up, or try later.")
        time.sleep(answer.retry_after or _FIRST_WAIT * 2**failures)

    def _spend_request(self) -> None:
        with self._lock:
            if self._stopped:
                raise MineenvError(self._stopped)
            for name, spent in (
                ("max_requests", self._requests),
                ("max_total_tokens", self._tokens),
            ):
                if spent >= (limit := getattr(self, name)):
                    self._stop(f"The budget {name}={limit} is spent. Raise it to go further.")
            self._requests += 1

    def _count_tokens(self, reported: Any, messages: Messages, text: str) -> dict[str, int]:
        """Where the server gives no count, the budget is charged an estimate."""
        names = ("prompt_tokens", "completion_tokens")
        counts = {name: reported.get(name) for name in names} if isinstance(reported, dict) else {}
        is_known = bool(counts) and all(type(n) is int and n >= 0 for n in counts.values())
        estimate = (len(text) + sum(len(message["content"]) for message in messages)) // 2
        with self._lock:
            self._tokens += sum(counts.values()) if is_known else estimate  # type: ignore[arg-type]
        return counts if is_known else {"replies_without_token_counts": 1}  # type: ignore[return-value]

    def _stop(self, why: str) -> NoReturn:
        self._stopped = f"{why} Used so far: {self._requests:,} requests, {self._tokens:,} tokens."
        raise MineenvError(self._stopped)


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        content = "".join(part for part in parts if isinstance(part, str))
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""
