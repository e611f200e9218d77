"""Finds the move, or the code, in whatever a model wrote."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import mineenv
from mineenv_agents.llm.prose import Cell, chosen_cell, disowns, takes_back

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_OPENS = rf"[<\[◁]{_TAG}[>\]▷]|<\|channel\|>analysis|<\|begin_of_thought\|>"
_CLOSES = rf"[<\[◁]/{_TAG}[>\]▷]|<\|channel\|>final<\|message\|>|<\|end_of_thought\|>"
_THOUGHT = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES}|\Z)", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
# The keys under which an object may hold its answer. The first that it has is the one, and no
# other may name a different cell.
_KEYS = (
    *("final_answer", "cell", "answer", "move", "next_move", "best_move", "cell_to_open", "open"),
    *("click", "reveal", "choice", "position", "coordinates", "arguments", "properties", "action"),
)
_BRACED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_MARK = re.compile(
    rf"(?:\\boxed ?\{{(?P<boxed>{_BRACED})\}})"
    r"|(?:<(answer|move|cell)>|<\|begin_of_box\|>)(?P<tagged>[^<]*)<[^<>]*>"
    rf"|(?P<object>\{{\s*[\"'\u201c]?[a-z_][\w -]*[\"'\u201d]?\s*:{_BRACED}\}})",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:\b(?:answer|(?:final|my|next|best|chosen) (?:move|choice|cell))|^[#*\- ]*(?:move|cell))"
    r"[* ]*(?::|$)[*\s]*(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_LOOSE_ENTRY = re.compile(r"[{,]\s*\W?(\w+)\W?\s*:\s*(\"[^\"]*\"|[(\[]?[\d\s,]*\d[)\]]?)")
_STRING_VALUE = re.compile(r'": ?"(?:[^"\\\n]|\\.)*"(?=\s*[,}])')
_FLAGS = re.compile(r"^[#*\- ]*action[*: ]+(?:flag|mark)\W*$", re.IGNORECASE | re.MULTILINE)
_ACTION = re.compile(r"(\baction[\"'*\s]*:[\"'*\s]*)(\w+)", re.IGNORECASE)
_LIST = re.compile(
    r"""(?:[{,]\s*["']|\{\s*)(?:moves|cells)["']?\s*:\s*(\[(?:[^\[\]]|\[[^\[\]]*\])*\])?""", re.I
)
_FINAL = re.compile(r"\b(?:final|answer)\b", re.IGNORECASE)


class Move(NamedTuple):
    cell: Cell
    is_flag: bool


class _Marked(NamedTuple):
    """An answer that the model set apart from its reasoning, whether or not it can be read."""

    start: int
    end: int
    cell: Cell | None


def without_thinking(text: str) -> str:
    """Some models write only the closing tag. A thought that never closes is no answer."""
    return re.split(_CLOSES, _THOUGHT.sub("", text), flags=re.IGNORECASE)[-1].strip()


def read_cell(reply: mineenv.ChatClient.Reply) -> Cell | None:
    """The marked answer or, if there is none, the cell that the prose chooses. None if in doubt,
    since asking again costs a request, and a wrong reading costs the game."""
    text = without_thinking(reply.text)
    fenced = _FENCED.fullmatch(text)
    for source in (reply.text, fenced[1] if fenced else text):
        with suppress(ValueError, RecursionError):
            if isinstance(whole := json.loads(source), dict):  # its strings may hold anything
                return _cell_in(whole)
    if _FLAGS.search(text):
        return None
    # A brace inside a string neither opens nor closes an object, and a fence is only a frame.
    text = _STRING_VALUE.sub(lambda found: re.sub("[{}]", " ", found[0]), text)
    text = re.sub(r"```\w*", "", text).strip()
    marks = list(_marked(text))
    if reply.is_cut_off and not (marks and marks[0].start == 0):
        return None  # it might have gone on to reject what it had said so far
    if not marks:
        if re.search(r"\{\s*\"|\\boxed|<answer>", text) and not _MARK.search(text):
            return None  # an answer that was begun, and never closed
        text = _MARK.sub("", text)
        marks = _labelled(text)
    if not marks:
        return chosen_cell(text)
    last = marks[-1]
    rest = text[last.end :]
    later = {mark.cell for mark in _labelled(rest)} - {None, last.cell}
    if later or disowns(rest, last.cell):
        return None
    if others := [mark for mark in marks if mark.cell != last.cell]:
        between = text[others[-1].end : last.end]
        return last.cell if takes_back(between) or _FINAL.search(between) else None
    return last.cell


def read_move(reply: mineenv.ChatClient.Reply, flags: bool) -> tuple[Cell | None, bool]:
    """The cell, and whether it is to be flagged. With `flags`, the last `action` given decides."""
    actions = _ACTION.findall(without_thinking(reply.text)) if flags else []
    if not (actions and actions[-1][1].lower() in ("flag", "unflag", "mark")):
        return read_cell(reply), False
    as_opening = _ACTION.sub(r"\1open", reply.text)
    return read_cell(mineenv.ChatClient.Reply(as_opening, reply.is_cut_off, {})), True


def read_moves(reply: mineenv.ChatClient.Reply, flags: bool, several: bool = False) -> list[Move]:
    """Empty if in doubt. With `several`, a list of moves is read whole or not at all."""
    text = without_thinking(reply.text)
    lists = list(_LIST.finditer(text)) if several else []
    lists = [found for found in lists if "ROW,COLUMN" not in found[0]]  # our example, said back
    if not any(found[1] or text[found.end() :].startswith("[") for found in lists):
        cell, is_flag = read_move(reply, flags)
        return [] if cell is None else [Move(cell, is_flag)]
    last = lists[-1]
    if reply.is_cut_off or not last[1] or takes_back(text[last.end() :]):
        return []
    if others := [found for found in lists if found[1] and found[1] != last[1]]:
        between = text[others[-1].end() : last.start()]
        if not (takes_back(between) or _FINAL.search(between)):
            return []
    parsed = _parsed(f'{{"moves": {last[1]}}}')
    items = parsed.get("moves") if isinstance(parsed, dict) else None
    moves = []
    for item in items if isinstance(items, list) else []:
        answer = json.dumps(item if isinstance(item, dict) else {"cell": item}, default=str)
        cell, is_flag = read_move(mineenv.ChatClient.Reply(answer, False, {}), flags)
        if cell is None:
            return []
        moves.append(Move(cell, is_flag))
    return list(dict.fromkeys(moves))


def is_whole_move(text: str, flags: bool = False, several: bool = False) -> bool:
    """Prose that just stops may have been about to go on, so it must end as a sentence does."""
    is_ended = re.search(r"[^\w\s]\s*$|^[\d, ]+$", text)
    return bool(is_ended and read_moves(mineenv.ChatClient.Reply(text, False, {}), flags, several))


def is_whole_code(text: str) -> bool:
    """Read as if it were cut off, code counts only inside a closed fence."""
    return read_code(mineenv.ChatClient.Reply(text, True, {})) is not None


def read_code(reply: mineenv.ChatClient.Reply) -> str | None:
    text = without_thinking(reply.text)
    blocks = _FENCED.findall(text) or ([] if reply.is_cut_off or "```" in text else [text])
    found = [block for block in blocks if "class Adapted" in block]
    return textwrap.dedent(found[-1]).strip() + "\n" if found else None


def _marked(text: str) -> Iterator[_Marked]:
    for found in _MARK.finditer(text):
        inside = found["object"] or found["boxed"] or found["tagged"] or ""
        if "ROW,COLUMN" in inside and not re.search(r"\d", inside):
            continue  # the prompt's example, said back
        value = _parsed(inside)
        if not isinstance(value, dict) or {*_KEYS, "row"} & {key.lower() for key in value}:
            yield _Marked(*found.span(), _cell_in(value))


def _labelled(text: str) -> list[_Marked]:
    labels = _LABEL.finditer(text)
    return [_Marked(*found.span(), chosen_cell(found[1], is_answer=True)) for found in labels]


def _parsed(text: str) -> Any:
    """An object in JSON or Python, or the plain entries of a broken one, or else the text."""
    text = text.replace("\\{", "{").replace("\\}", "}")  # as LaTeX writes braces
    if not text.lstrip().startswith("{"):
        return text
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return {str(key): value for key, value in dict(parse(text.strip())).items()}
    entries = _LOOSE_ENTRY.findall(re.sub("[\u201c\u201d]", '"', text))
    return dict(entries) if len(dict(entries)) == len(entries) else ""


def _cell_in(value: Any) -> Cell | None:
    if isinstance(value, dict):
        entries = {str(key).lower(): each for key, each in value.items()}
        deed = f"{entries.get('action')} {entries.get('type')}".lower()
        if re.search("flag|mark", deed) or True in (entries.get("flag"), entries.get("is_mine")):
            return None
        column = entries.get("col", entries.get("column"))
        cells = [_cell_in(entries[key]) for key in _KEYS if key in entries]
        if "row" in entries and column is not None:
            cells.insert(0, _cell_in([entries["row"], column]))
        return cells[0] if cells and set(cells) <= {cells[0], None} else None
    if isinstance(value, list | tuple):
        return _cell_in(value[0] if len(value) == 1 else " ".join(map(str, value)))
    return chosen_cell(value, is_answer=True) if isinstance(value, str) else None
