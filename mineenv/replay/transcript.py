"""A stored transcript as passages of plain text, by the move that they led to."""

import json
from typing import Any, NamedTuple

from mineenv.support.notices import printable


class Passage(NamedTuple):
    heading: str
    text: str


def passages(transcript: str | None) -> dict[int | None, list[Passage]]:
    """Moves count from 0. An agent may store anything, and what names no move is under None."""
    entries = json.loads(transcript or "[]")
    found: dict[int | None, list[Passage]] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and isinstance(entry.get("move"), int) and "reply" in entry:
            said = found.setdefault(entry["move"], [])
            said += [*_sent(entry.get("sent")), *_received(entry)]
        else:
            found.setdefault(None, []).append(_passage("The agent said", entry))
    return found


def instructions(transcript: str | None) -> list[Passage]:
    """The system messages, each once, since every request of a game repeats them."""
    entries = json.loads(transcript or "[]")
    texts = {
        str(message["content"]): None
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and _is_chat(entry.get("sent"))
        for message in entry["sent"]
        if message["role"] == "system"
    }
    return [_passage("The agent's instructions", text) for text in texts]


def _is_chat(sent: Any) -> bool:
    return isinstance(sent, list) and all(
        isinstance(message, dict) and {"role", "content"} <= message.keys() for message in sent
    )


def _sent(sent: Any) -> list[Passage]:
    """Of a chat, only the last message is new. The others are shown at their own moves."""
    if not sent:
        return []
    if not _is_chat(sent):
        return [_passage("The agent was sent", sent)]
    earlier = sum(message["role"] != "system" for message in sent[:-1])
    after = f", after {earlier} earlier messages" if earlier else ""
    return [_passage(f"The agent was sent{after}", sent[-1]["content"])]


def _received(entry: dict[str, Any]) -> list[Passage]:
    headings = {"reasoning": "The agent reasoned", "reply": "The agent said", "fault": "Not played"}
    return [
        _passage(heading, entry[key])
        for key, heading in headings.items()
        if key == "reply" or entry.get(key)
    ]


def _passage(heading: str, text: Any) -> Passage:
    # JSON can hold half of a surrogate pair, which no file or terminal can.
    return Passage(heading, printable(str(text)).encode(errors="replace").decode())
