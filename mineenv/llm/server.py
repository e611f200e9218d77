"""One request to an OpenAI-compatible server, with a true deadline, and credentials kept safe."""

import json
import os
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from mineenv.llm.responses import as_chat_completion, as_responses_request
from mineenv.support.errors import InputError, MineenvError

_OPENAI = "https://api.openai.com/v1"
_PLACEHOLDER = "no-key"  # the SDK insists on a key, even for a server that wants none
_LARGEST_ANSWER = 4 << 20
_NETWORK_SETTING = re.compile(r"SSL_CERT_(FILE|DIR)|SSLKEYLOGFILE|(ALL|HTTPS?|NO)_PROXY", re.I)


class Answer(NamedTuple):
    """What came back, before it is judged."""

    status: int = 0
    body: Any = None
    wait: float = 0.0  # the seconds that its headers ask for
    failure: str = ""  # why nothing readable came back
    seconds: float = 0.0


class Server:
    def __init__(self, base_url: str | None, deadline: float) -> None:
        self._usual = (os.environ.get("OPENAI_BASE_URL") or _OPENAI).rstrip("/")
        self.url = (base_url or self._usual).rstrip("/")
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._deadline = deadline
        self.is_from_file = False
        try:
            parts = urlsplit(self.url)
            self._query = dict(parse_qsl(parts.query, strict_parsing=True, keep_blank_values=True))
            is_plain = not (parts.fragment or "@" in parts.netloc or parts.port == 0)
            is_plain &= self._query.keys() <= {"api-version"}  # which Azure needs
        except ValueError:
            is_plain = False
        if not (is_plain and parts.scheme in ("http", "https") and parts.hostname):
            raise InputError(  # not quoted, as it may hold a secret
                "base_url must look like http://HOST:PORT/v1, with no password, and no query but "
                "api-version. A key belongs in OPENAI_API_KEY."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY has a character that no key has. Set it anew.")
        if self.url == _OPENAI and not self._key:
            raise InputError("No key is set. Set OPENAI_API_KEY, or name a base_url.")

    @property
    def withholds_key(self) -> bool:
        """An experiment file may be a stranger's, so an address in one gets no credentials."""
        return self.is_from_file and self.url != self._usual

    def post(self, body: dict[str, Any], uses_responses_api: bool = False) -> Answer:
        """The SDK's timeout starts anew with each read, so the deadline is kept from outside."""
        if uses_responses_api:
            body = as_responses_request(body)
            create = partial(
                self._sdk.responses.with_streaming_response.create, input=body["input"]
            )
        else:
            chat = self._sdk.chat.completions.with_streaming_response
            create = partial(chat.create, messages=body["messages"])
        send, pending = partial(create, model=body["model"], extra_body=body), Future[Answer]()
        began = time.monotonic()
        threading.Thread(
            target=lambda: pending.set_result(self._exchange(send)), daemon=True
        ).start()
        try:
            answer = pending.result(self._deadline)._replace(seconds=time.monotonic() - began)
        except TimeoutError:
            return Answer(failure=f"no answer within deadline={self._deadline:g} s")
        if uses_responses_api and answer.status < 300:
            return answer._replace(body=as_chat_completion(answer.body))
        return answer

    @cached_property
    def _sdk(self) -> Any:
        try:
            import openai

            return openai.OpenAI(
                base_url=re.sub("/(chat/completions|responses)$", "", self.url.partition("?")[0]),
                api_key=self._key or _PLACEHOLDER,
                default_query=self._query,
                default_headers={"api-key": self._key} if self._query and self._key else None,
                max_retries=0,  # see ChatClient._request
                timeout=self._deadline,
                http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._guard]}),
            )
        except Exception as error:
            raise MineenvError(
                f"Cannot start the client for {self.url} ({self._explained(error)}). "
                "Correct the environment, and run it again."
            ) from None

    def _guard(self, request: Any) -> None:
        """Sees every request as it leaves, a redirected one too. Unless the user named its address,
        the headers are written anew, so it does not matter which variables the SDK reads."""
        named, url = self._sdk.base_url, request.url
        is_same = (url.host, url.port) == (named.host, named.port)
        if self.withholds_key or not (is_same and url.scheme in (named.scheme, "https")):
            length = request.headers.get("Content-Length", "0")
            request.headers.clear()
            request.headers.update(
                {
                    "Host": url.netloc.decode(),
                    "User-Agent": self._sdk.user_agent,
                    "Authorization": f"Bearer {_PLACEHOLDER}",
                    "Content-Type": "application/json",
                    "Content-Length": length,
                    # The SDK reads this back from the request, to leave the answer unparsed.
                    "X-Stainless-Raw-Response": "stream",
                }
            )

    def _exchange(self, send: Callable[[], Any]) -> Answer:
        import openai

        give_up, data = time.monotonic() + self._deadline, bytearray()
        try:
            with send() as got:
                for chunk in got.iter_bytes():
                    data += chunk
                    if len(data) > _LARGEST_ANSWER or time.monotonic() > give_up:
                        return Answer(failure="an answer that does not end")
            text = self._redacted(data.decode(errors="replace"), shortest=8)
            return Answer(got.status_code, json.loads(text), self._wait(got.headers))
        except openai.APIStatusError as error:
            said = self._redacted(json.dumps(error.body, default=str))
            with suppress(ValueError):
                said = json.loads(said)
            return Answer(error.status_code, said, self._wait(error.response.headers))
        except (json.JSONDecodeError, RecursionError):
            return Answer(failure="an answer that is not JSON")
        except Exception as error:  # what breaks in mid-answer is not wrapped by the SDK
            return Answer(failure=self._explained(error.__cause__ or error))

    def _wait(self, headers: Any) -> float:
        """The SDK reads Retry-After in seconds or as a date, and retry-after-ms."""
        return max(0.0, self._sdk._parse_retry_after_header(headers) or 0.0)

    def _explained(self, error: BaseException) -> str:
        """Names the variables that steer the connection. Their values may hold passwords."""
        names = [
            name for name, value in os.environ.items() if value and _NETWORK_SETTING.match(name)
        ]
        said = re.sub(r"//[^/\s]*@", "//", self._redacted(str(error))) or "no answer"
        return f"{said}; the environment sets {', '.join(sorted(names))}" if names else said

    def _redacted(self, text: str, shortest: int = 4) -> str:
        """A very short key is a placeholder, and could be any word of a reply."""
        return text.replace(self._key, "[key]") if len(self._key) >= shortest else text
