"""Finds the move, or the code, in whatever a model wrote."""

import re
import textwrap

import mineenv

_NUMBER = r"(?<![\d.])(-?\d{1,9})(?:\.0+)?(?![.]?\d)"
_GAP = r"[\s\"'*:=]{0,12}"
_ROW = re.compile(rf"\b(?:row|r){_GAP}{_NUMBER}", re.IGNORECASE)
_COLUMN = re.compile(rf"\b(?:column|col|c){_GAP}{_NUMBER}", re.IGNORECASE)
_PAIR = re.compile(rf"{_NUMBER} ?, {{0,3}}{_NUMBER}")
_BARE_PAIR = re.compile(rf"{_NUMBER}\s+{_NUMBER}")
_OBJECT = re.compile(r"\{[^{}]*\}")
_FENCED = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)


def without_thinking(text: str) -> str:
    """Some models write only the closing tag. A thought that never closes is no answer."""
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def read_cell(reply: mineenv.ChatClient.Reply) -> tuple[int, int] | None:
    """From the last JSON object that names a cell; failing that, the last cell in the prose."""
    text = without_thinking(reply.text)
    for found in reversed(_OBJECT.findall(text)):
        named = re.search(r"\bcell\W{1,8}?" + _PAIR.pattern, found, re.IGNORECASE)
        if cell := (int(named[1]), int(named[2])) if named else _named_cell(found)[1]:
            return cell
    if (
        reply.is_cut_off
    ):  # its last number may be half of one, or a cell that it would have rejected
        return None
    pairs = [*_PAIR.finditer(text), *filter(None, [_BARE_PAIR.fullmatch(text)])]
    mentions = [_named_cell(text), *((p.end(), (int(p[1]), int(p[2]))) for p in pairs)]
    return max(mentions, key=lambda mention: mention[0])[1]


def read_code(reply: mineenv.ChatClient.Reply) -> str | None:
    text = without_thinking(reply.text)
    blocks = _FENCED.findall(text) or ([] if reply.is_cut_off or "```" in text else [text])
    found = [block for block in blocks if "class Adapted" in block]
    return textwrap.dedent(found[-1]).strip() + "\n" if found else None


def _named_cell(text: str) -> tuple[int, tuple[int, int] | None]:
    """Where the last "row R, column C" ends, and that cell."""
    rows, columns = list(_ROW.finditer(text)), list(_COLUMN.finditer(text))
    if not (rows and columns):
        return -1, None
    return max(rows[-1].end(), columns[-1].end()), (int(rows[-1][1]), int(columns[-1][1]))
