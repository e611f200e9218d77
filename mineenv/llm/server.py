"""One request to an OpenAI-compatible server, with a true deadline, and nothing taken on trust."""

import json
import os
import threading
import time
from concurrent.futures import Future
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mineenv.errors import InputError

_OPENAI = "https://api.openai.com/v1"
_PLACEHOLDER = "no-key"  # the SDK insists on a key, even for a server that wants none
_LARGEST_ANSWER = 4 << 20


class Answer(NamedTuple):
    """Either `choice` is set, or `status` and `message` say what went wrong."""

    choice: dict[str, Any] | None = None
    usage: Any = None
    status: int = 0  # 0 if nothing readable came back
    message: str = ""
    code: str = ""  # the error's type and code
    param: str = ""
    retry_after: float = 0.0


class Server:
    def __init__(self, base_url: str | None, deadline: float) -> None:
        self._usual = (os.environ.get("OPENAI_BASE_URL") or _OPENAI).rstrip("/")
        self.url = (base_url or self._usual).rstrip("/")
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._deadline = deadline
        self.is_from_file = False
        try:
            parts = urlsplit(self.url)
            is_plain = not (parts.query or parts.fragment or "@" in parts.netloc or parts.port == 0)
        except ValueError:
            is_plain = False
        if not (is_plain and parts.scheme in ("http", "https") and parts.hostname):
            raise InputError(  # not quoted, as it may hold a secret
                "base_url must look like http://HOST:PORT/v1, with no password and no query. "
                "A key belongs in OPENAI_API_KEY."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY has a character that no key has. Set it anew.")
        if self.url == _OPENAI and not self._key:
            raise InputError("No key is set. Set OPENAI_API_KEY, or name a base_url.")

    @property
    def withholds_key(self) -> bool:
        """An experiment file may be a stranger's, so an address in one gets no credentials."""
        return self.is_from_file and self.url != self._usual

    def _redacted(self, text: str, shortest: int = 8) -> str:
        """A very short key is a placeholder, and could be any word of a reply."""
        return text.replace(self._key, "[key]") if len(self._key) >= shortest else text

    def post(self, body: dict[str, Any]) -> Answer:
        """The SDK's timeout starts anew with each read, so the deadline is kept from outside."""
        client, pending = self._client, Future[Answer]()
        threading.Thread(
            target=lambda: pending.set_result(self._exchange(client, body)), daemon=True
        ).start()
        try:
            answer = pending.result(self._deadline)
        except TimeoutError:
            return Answer(message=f"no answer within {self._deadline:g} s")
        return answer._replace(message=self._redacted(answer.message, shortest=4))

    @cached_property
    def _client(self) -> Any:
        import openai

        key = _PLACEHOLDER if self.withholds_key else self._key or _PLACEHOLDER
        private = ("OpenAI-Organization", "OpenAI-Project") if self.withholds_key else ()
        client = openai.OpenAI(
            base_url=self.url,
            api_key=key,
            max_retries=0,
            timeout=self._deadline,
            default_headers=dict.fromkeys(private, openai.omit),  # type: ignore[arg-type]
        )
        return client.chat.completions.with_streaming_response

    def _exchange(self, client: Any, body: dict[str, Any]) -> Answer:
        import openai

        give_up, data = time.monotonic() + self._deadline, bytearray()
        try:
            with client.create(
                model=body["model"], messages=body["messages"], extra_body=body
            ) as got:
                for chunk in got.iter_bytes():
                    data += chunk
                    if len(data) > _LARGEST_ANSWER or time.monotonic() > give_up:
                        return Answer(message="an answer that does not end")
            return _read(json.loads(self._redacted(data.decode(errors="replace"))))
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else 0.0
            body_text = json.loads(self._redacted(json.dumps(error.body, default=str)))
            return _fault(body_text, error.status_code)._replace(retry_after=seconds)
        except (json.JSONDecodeError, RecursionError):
            return Answer(message="an answer that is not JSON")
        except Exception as error:  # what breaks in mid-answer is not wrapped by the SDK
            return Answer(message=str(error.__cause__ or error) or "no answer")


def _read(body: Any) -> Answer:
    if not isinstance(body, dict):
        return Answer(message="an answer that is no chat completion")
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    error = body.get("error") or (choice.get("error") if isinstance(choice, dict) else None)
    if error:  # some servers send errors in a 200, with the real status as their code
        status = str(error.get("code")) if isinstance(error, dict) else ""
        return _fault(error, int(status) if status.isdecimal() and len(status) == 3 else 0)
    if not (isinstance(choice, dict) and isinstance(choice.get("message"), dict)):
        return Answer(message="an answer with no choices")
    return Answer(choice, body.get("usage"))


def _fault(error: Any, status: int) -> Answer:
    details = error if isinstance(error, dict) else {}
    message = " ".join(str(details.get("message") or error or "no reason given").split())[:300]
    code = f"{details.get('type')} {details.get('code')}"
    return Answer(status=status, message=message, code=code, param=str(details.get("param") or ""))
