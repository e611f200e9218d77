"""Reads a model's reply. Prose is never read, as that would make this parser part of the score.

A reply counts if the last cell that it names is in a marked answer, or is the whole reply.
"""

import json
import re
import textwrap
from typing import Any, NamedTuple

from mineenv.support.errors import InputError

_LONGEST_BARE_ANSWER = 2000
_MOST_BROKEN_OBJECTS = 100  # each takes time in proportion to the whole reply

# Brackets, quotes, Markdown and LaTeX, which may stand anywhere in a marked answer.
_DECORATION = re.compile(r"""\\[a-z]+|\\.|[][(){}*_`$~"'\uff08\uff09]""")
_COLUMN = r"c(?:ol(?:umn)?)?[\s:=]*"
_MOVE = re.compile(
    rf"(?:(open|flag)[\s:]*)?(?:r(?:ow)?[\s:=]*)?(-?\d{{1,9}})\s*+(?:[,\uff0c]\s*+|,?\s*+{_COLUMN})"
    r"(-?\d{1,9})(?!\d)[\s,;]*",
    re.IGNORECASE,
)
_NAMES_A_CELL = re.compile(
    rf"\d\s*[,\uff0c]\s*-?\d|\d\W*(?:and\s+)?(?:{_COLUMN}|r(?:ow)?[\s:=]*)\d", re.IGNORECASE
)
# The greedy start finds the last mark without reading the reasoning before it.
_LAST_MARK = re.compile(
    r"(?s:.*)(?=[\\<aAmM])(?i:(?P<boxed>\\boxed\s*\{)|(?P<tag><answer>)"
    r"|(?P<label>(?:(?<![a-z])answer|(?<![^\n*])move)[*_ ]*[:\uff1a]))"
)
_CONTENTS = {
    "boxed": re.compile(r"((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"),
    "tag": re.compile(r"([^<]*)</answer>", re.IGNORECASE),
    "label": re.compile(r"(?:[\s*_`$]|\\\[)*+([^\n<.!]*+)(?!\.\d)"),
}
_OBJECT_START = re.compile(r'\{\s*"')
_END_OF_LIST = re.compile(r"[\s,]*\]")
_DECODER = json.JSONDecoder(strict=False)  # models put line breaks inside strings
_THINKING = re.compile(r"<(/?)think(?:ing)?>")
_FENCED = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
_ANSWER_KEY = re.compile(r"\s*(?:\d+,\d+(?:\s+|$))+")


class Move(NamedTuple):
    row: int
    col: int
    is_flag: bool = False


class _Mark(NamedTuple):
    end: int
    moves: list[Move]  # empty if it holds anything but moves


def read_moves(reply: str) -> list[Move]:
    """The moves of the last marked answer. Empty if it cannot be read, or a cell follows it."""
    text = without_thinking(reply)
    mark = _last_object(text)
    mark = _last_text_mark(text, mark.end if mark else 0) or mark
    if mark is None:
        is_short = len(text) <= _LONGEST_BARE_ANSWER
        mark = _Mark(len(text), _moves_in_text(text.removesuffix(".")) if is_short else [])
    if _NAMES_A_CELL.search(_DECORATION.sub(" ", text[mark.end :])):
        return []
    return list(dict.fromkeys(mark.moves))


def score_reply(reply: str, answer: str) -> float:
    """1.0 if the reply opens one cell and `answer`, such as "2,4 3,1", lists it; otherwise 0.0."""
    if not isinstance(reply, str):
        raise InputError(f"A reply is text, such as a message's content; got {reply!r:.80}.")
    if not (isinstance(answer, str) and _ANSWER_KEY.fullmatch(answer)):
        raise InputError(f"An answer lists cells, as in '2,4 3,1'; got {answer!r:.80}.")
    match read_moves(reply):
        case [Move(row, col, is_flag=False)]:
            return float(f"{row},{col}" in answer.split())
    return 0.0


def read_code(reply: str, class_name: str = r"\w+") -> str | None:
    """The last closed code block that defines such a class, since drafts come before the answer."""
    text = re.sub(r"\r\n?", "\n", without_thinking(reply))
    for block in map(textwrap.dedent, reversed(_FENCED.findall(text))):
        if re.search(rf"^class\s+(?:{class_name})\b", block, re.MULTILINE):
            return block.strip() + "\n"
    return None


def without_thinking(reply: str) -> str:
    """What a server that sets the thinking apart would have left: all after the last </think>.

    Some models write only the closing tag. A thought that never closes holds no answer.
    """
    start, end = 0, len(reply)
    for tag in _THINKING.finditer(reply):
        start, end = (tag.end(), len(reply)) if tag[1] else (start, min(end, tag.start()))
    return reply[start:end].strip()


def _last_text_mark(text: str, start: int) -> _Mark | None:
    if not (mark := _LAST_MARK.match(text, start)):
        return None
    if content := _CONTENTS[str(mark.lastgroup)].match(text, mark.end()):
        return _Mark(content.end(), _moves_in_text(content[1]))
    return _Mark(mark.end(), [])


def _last_object(text: str) -> _Mark | None:
    """Objects are read whole, so what stands in their strings and other keys is no answer."""
    last, broken = None, 0
    while found := _OBJECT_START.search(text, last.end if last else 0):
        try:
            value, end = _DECODER.raw_decode(text, found.start())
            last = _Mark(end, [] if _END_OF_LIST.match(text, end) else _moves_in_json(value))
        except (ValueError, RecursionError):
            broken += 1
            last = _Mark(found.end() if broken < _MOST_BROKEN_OBJECTS else len(text), [])
    return last


def _moves_in_json(value: dict[str, Any]) -> list[Move]:
    items = value.get("moves", [value])
    moves = [_move_in_json(item) for item in items] if isinstance(items, list) else []
    return [] if None in moves else [move for move in moves if move]


def _move_in_json(item: Any) -> Move | None:
    entries = item if isinstance(item, dict) else {"cell": item}
    cells = [entries[key] for key in ("cell", "answer") if key in entries]
    if "row" in entries:
        cells.append([entries["row"], entries.get("col", entries.get("column"))])
    named = {tuple(_moves_in_text(f"{entries.get('action', 'open')} {cell}")) for cell in cells}
    match [*named]:
        case [[move]]:
            return move
    return None


def _moves_in_text(text: str) -> list[Move]:
    """Empty unless the text is moves and nothing else."""
    text, position, moves = _DECORATION.sub(" ", text).strip(), 0, []
    while found := _MOVE.match(text, position):
        moves.append(Move(int(found[2]), int(found[3]), (found[1] or "").lower() == "flag"))
        position = found.end()
    return moves if position == len(text) else []
