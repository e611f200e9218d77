"""The forms that one request can take, and which to try after a failure.

Servers word their errors as they like. So whatever fails on a request to which we added a schema or
a token limit of our own is tried without that, and the form that works is kept.
"""

from typing import Any, NamedTuple

from mineenv.llm.answers import Verdict

Messages = list[dict[str, str]]

FIRST_LIMIT, RAISED_LIMIT = 4096, 25_000  # of a reply's tokens; OpenAI advises the second to reason
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_MAY_BE_THE_LIMIT = (400, 413, 422)  # a small model has no room for ours beside the prompt
_MAY_BE_THE_ENDPOINT = (400, 404, 405, 422, 501)
_INSTEAD = {"max_tokens": "max_completion_tokens", "system_role": "the rules as the user's words"}


class Form(NamedTuple):
    limit: int = FIRST_LIMIT  # ours, which the user's params override; 0 for none
    highest_limit: int = RAISED_LIMIT
    without: frozenset[str] = frozenset()  # the parts of a request that the server does not take
    uses_responses_api: bool = False

    def merged(self, other: "Form") -> "Form":
        """What two threads have learnt of one server."""
        highest = min(self.highest_limit, other.highest_limit)
        return Form(
            min(max(self.limit, other.limit), highest),
            highest,
            self.without | other.without,
            self.uses_responses_api or other.uses_responses_api,
        )

    def changes_from(self, old: "Form") -> list[str]:
        """In words that follow the model's name."""
        changes = [
            f"refuses {part}, so it is sent {_INSTEAD.get(part, 'none')}"
            for part in sorted(self.without - old.without)
        ]
        if self.limit != old.limit:
            sent = f"max_tokens={self.limit}" if self.limit else "no max_tokens"
            changes.append(f"is now sent {sent}")
        if self.uses_responses_api != old.uses_responses_api:
            changes.append("is now asked through the Responses API")
        return changes


class Request:
    """One question, in the `form` that is to be tried next."""

    def __init__(
        self,
        model: str,
        params: dict[str, Any],
        messages: Messages,
        schema: dict[str, Any] | None,
        form: Form,
    ) -> None:
        self._model, self._params, self._messages, self._schema = model, params, messages, schema
        self._owns_limit = params.keys().isdisjoint(_LIMIT_NAMES)
        self.form = form
        #: The failure to report if no form works.
        self.failure: Verdict | None = None
        self._before_trial = form
        self._trials: list[str] = []  # the last is under way

    def body(self) -> dict[str, Any]:
        messages, without = self._messages, self.form.without
        if "system_role" in without and _has_system_role(messages):
            rules, first, *rest = messages
            messages = [first | {"content": f"{rules['content']}\n\n{first['content']}"}, *rest]
        body: dict[str, Any] = {"model": self._model, "messages": messages}
        if self._owns_limit and self.form.limit:
            body["max_tokens"] = self.form.limit  # the older name, since Ollama ignores the newer
        if self._schema is not None:
            described = {"name": "answer", "strict": True, "schema": self._schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        body |= self._params
        if "max_tokens" in without and "max_tokens" in body:
            body["max_completion_tokens"] = body["max_tokens"]
        return {key: value for key, value in body.items() if key not in without}

    def token_limit(self) -> int:
        """0 if no number is sent."""
        body = self.body()
        return next((body[name] for name in _LIMIT_NAMES if type(body.get(name)) is int), 0)

    def left_out(self) -> set[str]:
        """What was asked for and is not sent."""
        body = self.body()
        asked = {*self._params, *(["response_format"] if self._schema else [])} - {"max_tokens"}
        moved = {"system_role"} if body["messages"] != self._messages else set()
        return (asked - body.keys()) | moved

    def has_schema(self) -> bool:
        return self._schema is not None and "response_format" not in self.form.without

    def raise_limit(self) -> bool:
        """After a reply that was cut off. Like the next two, it returns whether to ask again."""
        if is_raised := self._raise_limit():
            self.failure, self._trials = None, []  # the server answered, so any trial has worked
        return is_raised

    def leave_out(self, part: str) -> bool:
        body = self.body()
        was_sent = _has_system_role(body["messages"]) if part == "system_role" else part in body
        return was_sent and self._change(self.form._replace(without=self.form.without | {part}))

    def try_another_form(self, verdict: Verdict) -> bool:
        """After a failure that asking again would not cure."""
        trial = self._trials[-1] if self._trials else ""
        is_same = self.failure is not None and verdict.text == self.failure.text
        if trial == "endpoint":
            if verdict.status in (402, 403, 429) or verdict.is_cut_off:
                self.failure = verdict  # the model is served there, so this is the true obstacle
            return verdict.status != 404 and self._leave_out_schema()
        if trial == "limit":
            if not is_same and self._lower_limit() and self.form.limit > FIRST_LIMIT:
                return True
            self.form = self._before_trial
        elif trial == "no limit" or (trial == "schema" and is_same):
            self.form = self._before_trial
        else:
            self.failure = verdict
            if not verdict.is_cut_off and self._lower_limit():
                return True
        self._before_trial = self.form
        return self._start_trial(self.failure or verdict)

    def _start_trial(self, failure: Verdict) -> bool:
        status = 0 if failure.is_too_long else failure.status
        for trial, may_help, start in (
            ("schema", True, self._leave_out_schema),
            ("limit", status == 400, self._raise_limit),  # thinking may have used it up
            ("no limit", failure.status in _MAY_BE_THE_LIMIT, self._leave_out_limit),
            ("endpoint", status in _MAY_BE_THE_ENDPOINT, self._use_responses_api),
        ):
            if may_help and trial not in self._trials and start():
                self._trials.append(trial)
                return True
        return False

    def _raise_limit(self) -> bool:
        form = self.form
        return self._owns_limit and self._change(form._replace(limit=form.highest_limit))

    def _lower_limit(self) -> bool:
        lower = max(FIRST_LIMIT, self.form.limit // 2)
        is_raised = self._owns_limit and self.form.limit > FIRST_LIMIT
        return is_raised and self._change(self.form._replace(limit=lower, highest_limit=lower))

    def _leave_out_limit(self) -> bool:
        return self._owns_limit and self._change(self.form._replace(limit=0, highest_limit=0))

    def _leave_out_schema(self) -> bool:
        return self.has_schema() and self.leave_out("response_format")

    def _use_responses_api(self) -> bool:
        return self._change(self.form._replace(uses_responses_api=True))

    def _change(self, form: Form) -> bool:
        is_new, self.form = form != self.form, form
        return is_new


def _has_system_role(messages: Messages) -> bool:
    return [each["role"] for each in messages[:2]] == ["system", "user"]
