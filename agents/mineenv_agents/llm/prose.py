"""Finds the cell that a piece of English chooses, as against the cells that it only discusses."""

import re

Cell = tuple[int, int]

_ROW = r"(?:row|r)[\s:=]{{0,4}}(?P<{}>-?\d{{1,9}})"
_COLUMN = r"(?:column|col|c)\.?[\s:=]{{0,4}}(?P<{}>-?\d{{1,9}})"
_AND = r"[\s,;-]{0,12}(?:and )?"
_MENTION = re.compile(
    r"(?:[(\[] ?)?(?:"
    rf"\b{_ROW.format('r1')}{_AND}{_COLUMN.format('c1')}"
    rf"|\b{_COLUMN.format('c2')}{_AND}{_ROW.format('r2')}"
    r"|(?<![\w.,])(?<!\d, )(?P<r3>-?\d{1,9}) ?, ?(?P<c3>-?\d{1,9})(?! ?, ?\d)"
    r"|(?<=\[)(?P<r4>\d{1,9})\]\[(?P<c4>\d{1,9})"
    r")(?![.]?\d)(?: ?[)\]])?"
)
_BARE = re.compile(r"[(\[\s]*(-?\d{1,9})(?:\.0)?[\s,]+(-?\d{1,9})(?:\.0)?[)\]\s.]*")
_DRESS = re.compile(r"\\(?:left|right|text\w*|math\w+|quad|[,;:! ()\[\]])|[*_`$\"{}]")
_FILLER = r"(?:[\s:=]|\b(?:on|up|the|hidden|safe|corner|center|cell|square|tile|at|position)\b)*$"
_CHOOSES = re.compile(
    r"\b(?:open(?:ing)?|click(?:ing)?|choos(?:e|ing)|pick(?:ing)?|select(?:ing)?|reveal(?:ing)?"
    r"|uncover|play|try|guess|go(?:ing)? (?:with|for)"
    r"|(?:move|choice|answer|bet|option|(?:best|safest) (?:cell|one)) (?:is|would be|will be))"
    + _FILLER
)
_CONCLUDES = re.compile(r"(?:^|\b(?:so|therefore|thus|hence)\b,?|→|[-=]>)" + _FILLER)
_DOUBTS = re.compile(
    r"\b(?:not|never|cannot|avoid|if|whether|than|instead of|could|might|maybe|after|already"
    r"|unsafe|risky|dangerous|bad|worst|last|previous)\b|n['\u2019]t\b"
)
_IS_SAFE = re.compile(r" ?(?:is|must be) (?:\w+ly |therefore |guaranteed )?(?:safe|the safest)\b")
_IS_UNFIT = re.compile(
    r",? ?(?:\?|(?:or|and|,) ?[(\[]?\d|would\b|shows\b|has\b|but\b|(?:which |it )?(?:is|must be|"
    r"may be|might be|could be|contains|holds) (?:\w+ly |too )?(?:a mine|a bomb|risky|unsafe|"
    r"dangerous|not safe|already))"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|oops|sorry|instead(?! of)|second thought|scratch that)\b"
    r"|\bno[,.!]"
)
_CLAUSE = re.compile(r"[.!?;\n]|,(?! ?\d)|\b(?:but|so)\b")
_NEAR = 120  # characters around a cell that can speak of it


def _plain(text: str) -> str:
    """Without Markdown, LaTeX, capitals or runs of spaces."""
    return re.sub(r"[ \t]+", " ", _DRESS.sub("", text.lower()))


def takes_back(text: str) -> bool:
    return bool(_SECOND_THOUGHT.search(text.lower()))


def chosen_cell(text: str, *, is_answer: bool = False) -> Cell | None:
    """None unless one cell is plainly chosen. `is_answer` says that the text follows a label
    such as "Answer:", so that a cell at its start needs no verb."""
    text = _plain(text).strip()
    if bare := _BARE.fullmatch(text):
        return int(bare[1]), int(bare[2])
    chosen: set[Cell] = set()
    safe: set[Cell] = set()
    end = 0
    for found in _MENTION.finditer(text):
        numbers = {name[0]: int(digits) for name, digits in found.groupdict().items() if digits}
        cell = numbers["r"], numbers["c"]
        if takes_back(text[end : found.start()]):
            chosen, safe = set(), set()
        end = found.end()
        before, after = text[max(0, found.start() - _NEAR) : found.start()], text[end : end + _NEAR]
        clause = _CLAUSE.split(before)[-1]
        if _IS_UNFIT.match(after):
            chosen, safe = chosen - {cell}, safe - {cell}
        elif _DOUBTS.search(clause):
            continue
        elif _CHOOSES.search(before) or _stands_alone(before, after, is_answer):
            chosen.add(cell)
        elif _IS_SAFE.match(after):
            safe.add(cell)
    cells = chosen or safe
    return cells.pop() if len(cells) == 1 and not takes_back(text[end:]) else None


def _stands_alone(before: str, after: str, is_answer: bool) -> bool:
    """As a conclusion, or as a paragraph of its own at either end, and not as an item of a list."""
    if re.match(_FILLER, before):
        return is_answer or bool(re.match(r"[. ]*(?:\n\n|$)|,? (?:because|since)\b", after))
    if after.strip(".! \n"):
        return False
    return bool(_CONCLUDES.search(before) or re.search(r"[.!]\s+$", before))
