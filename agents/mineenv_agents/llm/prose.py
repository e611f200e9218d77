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
_FILLER = (
    r"(?:[\s:=]|\b(?:on|in|up|the|hidden|safe|corner|center|cell|square|tile|at|position)\b)*$"
)
_CHOOSES = re.compile(
    r"\b(?:open(?:ing)?|click(?:ing)?|choos(?:e|ing)|pick(?:ing)?|select(?:ing)?|reveal(?:ing)?"
    r"|uncover|play|try|guess|go(?:ing)? (?:with|for)"
    r"|(?:move|choice|answer|bet|option|(?:best|safest) (?:cell|one)) (?:is|would be|will be))"
    + _FILLER
)
_CONCLUDES = re.compile(r"(?:^|\b(?:so|therefore|thus|hence)\b,?|→|[-=]>)" + _FILLER)
_DOUBTS = re.compile(
    r"\b(?:not|never|cannot|avoid|if|whether|than|instead of|could|might|maybe|after|already"
    r"|unsafe|risky|dangerous|bad|worst|last|previous|suppos\w+|assum\w+|n?either|nor|example)\b"
    r"|n['\u2019]t\b"
)
# "Opening (1,1) loses" says what a move does, and does not choose it.
_AS_SUBJECT = re.compile(r" ?(?:opening|clicking|choosing|picking|selecting|revealing)" + _FILLER)
_GOES_ON = re.compile(r" (?!(?:because|since|as|now|next)\b)[a-z]")
_NAMED_SAFE = re.compile(r"\bsafe (?:cell|square|tile) is" + _FILLER)
_IS_SAFE = re.compile(r" ?(?:is|must be) (?:\w+ly |therefore |guaranteed )?(?:safe|the safest)\b")
_A_MINE = (
    r"(?:is|as|(?:must|may|might|could) (?:be|contain|hold)|contains|holds|has) (?:\w+ly )?"
    r"(?:(?:an?|the) (?:mine|bomb)|mined|unsafe|not safe)\b"
)
_IS_MINE = re.compile(rf",? ?(?:which |it )?{_A_MINE}")
_IS_UNFIT = re.compile(
    _IS_MINE.pattern + r"|,? ?(?:\?|(?:or|and|,) ?[(\[]?\d|(?:would|shows|has|but)\b|\(?flag\b"
    r"|\((?:col\w*, ?row|x, ?y)\)|(?:which |it )?(?:is|must be|may be|might be|could be) "
    r"(?:\w+ly |too )?(?:risky|dangerous|already))"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|(?<!is )actually|correction|oops|sorry|hmm+|instead(?! of)|second thought"
    rf"|scratch that)\b|\bno[,.!]|(?:^|[.!] |\n)\W*(?:but |however, )?that (?:cell )?{_A_MINE}"
)
_PLANS_AHEAD = re.compile(r"\b(?:next|then|after\w*|later|also|too)\b")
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
    chosen, safe, _ = _sorted_cells(text, is_answer)
    cells = chosen or safe
    return cells.pop() if len(cells) == 1 else None


def disowns(text: str, cell: Cell | None) -> bool:
    """Whether the words after an answer take it back, call it a mine, or choose another cell."""
    text = _plain(text)
    chosen, _, mines = _sorted_cells(text, is_answer=False)
    chooses_another = bool(chosen - {cell}) and not _PLANS_AHEAD.search(text)
    return takes_back(text) or cell in mines or chooses_another


def _sorted_cells(text: str, is_answer: bool) -> tuple[set[Cell], set[Cell], set[Cell]]:
    """The cells that the text chooses, those that it calls safe, and those that it calls mines."""
    mines: set[Cell] = set()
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
        is_doubted = _DOUBTS.search(clause)
        is_subject = _AS_SUBJECT.match(clause) and _GOES_ON.match(after)
        if _IS_MINE.match(after) and not is_doubted:
            mines.add(cell)
        if _IS_UNFIT.match(after):
            chosen, safe = chosen - {cell}, safe - {cell}
        elif is_doubted:
            continue
        elif not is_subject and (
            _CHOOSES.search(before) or _stands_alone(before, after, is_answer)
        ):
            chosen.add(cell)
        elif _IS_SAFE.match(after) or _NAMED_SAFE.search(before):
            safe.add(cell)
    return (set(), set(), mines) if takes_back(text[end:]) else (chosen, safe, mines)


def _stands_alone(before: str, after: str, is_answer: bool) -> bool:
    """As a conclusion, or as a paragraph of its own at either end, and not as an item of a list."""
    if re.match(_FILLER, before):
        return is_answer or bool(re.match(r"[. ]*(?:\n\n|$)|,? (?:because|since)\b", after))
    if after.strip(".! \n"):
        return False
    return bool(_CONCLUDES.search(before) or re.search(r"[.!]\s+$", before))
