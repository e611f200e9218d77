"""Translates to and from the Responses API, for models that are served only there."""

from typing import Any

_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_ENDINGS = {"completed": "stop", "max_output_tokens": "length"}


def as_responses_request(chat_request: dict[str, Any]) -> dict[str, Any]:
    """Unlike chat completions, that API keeps what it is sent unless it is told not to."""
    body = {"store": False, **chat_request}
    body["input"] = body.pop("messages")
    for name in _TOKEN_LIMITS:
        if name in body:
            body["max_output_tokens"] = body.pop(name)
    if "reasoning_effort" in body:
        body["reasoning"] = {"effort": body.pop("reasoning_effort")}
    if isinstance(form := body.pop("response_format", None), dict):
        body["text"] = {"format": {"type": form.get("type"), **form.get("json_schema", {})}}
    return body


def as_chat_completion(response: Any) -> Any:
    """A body with no list of outputs holds no reply, so only its error is kept."""
    if not isinstance(response, dict):
        return response
    if not isinstance(response.get("output"), list):
        return {"error": response.get("error")}
    items = _objects(response["output"])
    parts = [p for i in items if i.get("type") == "message" for p in _objects(i.get("content"))]
    message = {
        "content": parts,
        "refusal": next((part["refusal"] for part in parts if part.get("refusal")), None),
        "reasoning": [
            item.get("content") or item.get("summary")
            for item in items
            if item.get("type") == "reasoning"
        ],
    }
    ending = _object(response.get("incomplete_details")).get("reason") or response.get("status")
    if any(item.get("type") == "function_call" for item in items):
        ending = "tool_calls"
    usage = {
        key.replace("input", "prompt").replace("output", "completion"): value
        for key, value in _object(response.get("usage")).items()
    }
    choice = {"message": message, "finish_reason": _ENDINGS.get(str(ending), ending)}
    return {"choices": [choice], "usage": usage, "error": response.get("error")}


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
