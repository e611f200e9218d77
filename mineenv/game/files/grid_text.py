"""Splits a pasted grid into rows of cells, without its brackets, borders and labels."""

import re
from itertools import pairwise
from string import ascii_uppercase

from mineenv.game.board import MAX_SIDE
from mineenv.support.errors import InputError

Line = tuple[int, str]
Row = tuple[int, list[str]]

# What Python puts around a grid: `board = np.array(`, `np.int8(1)`, `dtype=int8)`, triple quotes.
_PYTHON = re.compile(
    r"\A(?:>>> |OUT\[\d+\]: *)?(?:[A-Z_]\w* *= *)?(?:[A-Z][\w.]*(?=\())?|\"\"\"\\?|'''\\?"
    r"|\b(?:DTYPE|SHAPE|DEVICE)=(?:\([\d, ]*\)|[^,)\n]*)"
)
_NUMPY_NUMBER = re.compile(r"\bNP\.\w+\((-?[\d.]+)\)")
_INNERMOST_LIST = r"[\[(]([^\[\]()]*)[\])]"
_BORDER = re.compile(r"[-=_:|+\s─-╿]*")
_BAR = re.compile(r"[│┃║]")
_WORD = re.compile(r"[^\s,;:|\[\]()\"'`]+")
_EMPTY_CELL = re.compile(
    r"^[,;\t]|[,;\t] *[,;\t]|\| *\||(?<![\])\"'])[,;\t]$|\[ *\]|(?<![^\s,;\[(])(\" *\"|' *')"
)
_FLOAT = re.compile(r"-?\d{1,3}(\.\d{0,20}|(\.\d{0,20})?E[-+]\d\d)")
_LABEL_BOTH = "Number both rows and columns, with an empty corner, or leave the numbers out."
_LONGEST_LINE = 40 * MAX_SIDE


def split_grid(lines: list[Line]) -> tuple[list[Row], bool]:
    """The rows, and whether both they and the columns were labelled."""
    written = {number for number, _ in lines}
    lines = [(number, _BAR.sub("|", line)) for number, line in _without_python(lines)]
    has_header = len(lines) > 2 and _is_markdown_rule(lines)
    if has_header:
        del lines[1]
    is_spaced = any(len(_WORD.findall(line)) > 1 for _, line in lines if not _is_border(line))
    lines = [(number, line) for number, line in lines if not _is_border(line, is_spaced)]
    rows = [(number, words) for number, line in lines if (words := _WORD.findall(line))]
    if not rows:
        raise InputError("it holds no cell. Give a .mine position or a grid.")
    first, last = rows[0][0], rows[-1][0]
    is_listed = lines[0][1].startswith("[")  # so no cells stand together
    rows = [(n, [*map(_whole, words)]) for n, words in rows] if is_listed else _single_cells(rows)
    cells, is_labelled = _without_labels(rows, has_header)
    for number, line in lines:
        is_labels = number == first and len(cells) < len(rows)
        if first <= number <= last and not is_labels and _has_empty_cell(line, is_labelled):
            raise InputError(f"line {number} has an empty cell. Write 0 for a zero, # for hidden.")
    # Some pastes put a blank line after every row. One after only some rows parts two grids.
    gaps = [b for (a, _), (b, _) in pairwise(cells) if not written.issuperset(range(a, b))]
    if not is_listed and 0 < len(gaps) < len(cells) - 1:
        raise InputError(f"line {gaps[0]} could begin another grid. Give one, with no blank line.")
    return cells, is_labelled


def _without_python(lines: list[Line]) -> list[Line]:
    """One line for each row, however a list or an array was broken into lines."""
    first = lines[0][0]
    by_number = dict(lines)
    text = "\n".join(by_number.get(number, "") for number in range(first, lines[-1][0] + 1))
    text = _PYTHON.sub("", _NUMPY_NUMBER.sub(r"\1", text))
    if re.match(r"\s*[\[(]", text) and re.search(r"[\s,\[]\.\.\.[\s,]", text):
        raise InputError("'...' stands for cells that were left out. Paste array.tolist().")
    if re.search(r"\]\s*\][\s,]*\[", text):
        raise InputError("it holds several grids. Give one.")
    if (
        re.match(r"\s*(\(\s*)?\[\s*['\"][^'\"]{2,}['\"]", text) and text.count("[") == 1
    ):  # row strings
        pattern = r"['\"]([^'\"]*)['\"]"
    elif re.match(r"\s*(\(?\s*\[\s*[\[(]|\(\s*[\[(])", text):
        pattern = _INNERMOST_LIST
    else:
        pattern = r"((?:[^\n\\]|\\(?!N))+)(?:\\N)?"  # in a string's repr, \n ends a row
    found: list[Line] = []
    number, place = first, 0
    for row in re.finditer(pattern, text):
        number, place = number + text.count("\n", place, row.start()), row.start()
        if len(row[1]) > _LONGEST_LINE or len(found) > 4 * MAX_SIDE:
            raise InputError(f"line {number} goes past {MAX_SIDE} rows or columns. Give fewer.")
        is_list = pattern == _INNERMOST_LIST
        content = f"[{' '.join(row[1].split()).removesuffix(',')}]" if is_list else row[1]
        found.append((number, content))
    return found


def _is_markdown_rule(lines: list[Line]) -> bool:
    number, line = lines[1]
    if not ("|" in line and "-" in line and re.fullmatch(r"[-:| ]+", line)):
        return False
    if re.search(r"--|:", line):
        return " " in line or "|" in line.strip("|")  # not a framed row of hidden cells
    if any("-" in _WORD.findall(other) for _, other in [lines[0], *lines[2:]]):
        return False
    if re.match(r"\| *\|", lines[0][1]):
        return True
    raise InputError(f"line {number} could be a rule or hidden cells. Write --- or # for each.")


def _is_border(line: str, is_spaced: bool = True) -> bool:
    """Where cells stand together, a line of dashes alone is a row of them."""
    marks = r"[+=─-╿]|--|__" if is_spaced else r"[+=─-╿]"
    return bool(_BORDER.fullmatch(line) and re.search(marks, line))


def _single_cells(rows: list[Row]) -> list[Row]:
    """Parts the cells that stand together, and writes 1.0 as 1."""
    is_one_column = all(re.fullmatch(r"-?\d", words[0]) for _, words in rows)
    if all(len(words) == 1 for _, words in rows) and not is_one_column:
        return [(number, list(words[0])) for number, words in rows]
    top = rows[0][1]
    if len(top) == 1 and _are_labels(list(top[0])) and all(len(w) == 2 for _, w in rows[1:]):
        return [(number, [*words[:-1], *words[-1]]) for number, words in rows]
    return [(number, [_whole(word) for word in words]) for number, words in rows]


def _whole(word: str) -> str:
    is_whole = _FLOAT.fullmatch(word) and float(word).is_integer()
    return str(int(float(word))) if is_whole else word


def _without_labels(rows: list[Row], has_header: bool) -> tuple[list[Row], bool]:
    (number, top), body = rows[0], rows[1:]
    if not body:
        return rows, False
    width, side = len(body[0][1]), [words[0] for _, words in body]
    has_corner = len(top) == width and not re.fullmatch(r"-?\d+|.", top[0])
    columns = top[1:] if has_corner else top
    if len(columns) == width - 1 and _are_labels(columns) and _are_labels(side):
        return [(number, words[1:]) for number, words in body], True
    is_top_counted = len(top) > 2 and _are_labels(top)
    if is_top_counted and (has_header or top[0] == "A") and not _are_labels(side):
        return body, False
    if is_top_counted or (len(side) > 2 and _are_labels(side) and _are_labels(top[1:])):
        raise InputError(f"line {number} could be clues or column numbers. {_LABEL_BOTH}")
    if len(rows) > 2 and width > 1 and _are_labels([top[0], *side]):
        raise InputError(f"the first column could be clues or row numbers. {_LABEL_BOTH}")
    return rows, False


def _are_labels(words: list[str]) -> bool:
    """Whether they count from 0, 1 or A, in either direction. 10 may be written as 0."""
    ways = [list(ascii_uppercase[: len(words)])]
    for start in (0, 1):
        numbers = range(start, start + len(words))
        ways += [[str(n) for n in numbers], [str(n % 10) for n in numbers]]
    return words in ways or words[::-1] in ways


def _has_empty_cell(line: str, is_labelled: bool) -> bool:
    has_wide_gap = re.search(r"[^\s|] {3,}[^\s|]", line) and re.search(r"[^\s|] [^\s|]", line)
    is_narrow = all(len(word) == 1 for word in _WORD.findall(line)) and "[" not in line
    is_gap = has_wide_gap and is_narrow and not is_labelled and "," not in line
    return bool(is_gap or _EMPTY_CELL.search(line))
