"""Puts a deduction into words. Each function reads the position as it was before that step."""

from collections.abc import Iterable, Sequence
from typing import Any

from mineenv.solver.deduce.sat import TOTAL, Core
from mineenv.solver.explain.position import Position

_MOST_NAMED = 12


def trivial(position: Position, clue: int, proved: dict[int, bool]) -> str:
    name, found = _clue(position, clue), position.mines_around(clue)
    if any(proved.values()):
        left = "just that many cells left" if len(proved) > 1 else "just one cell left"
        reason = f"{name} needs {_needs(position, clue)} and has {left}"
    elif found:
        reason = f"{name} can have no mine but {_cells(position, found)}"
    else:
        reason = f"{name} has no mine around it"
    return _sentence(f"{reason}, so {_conclusion(position, proved)}")


def pair(position: Position, heavier: int, lighter: int, proved: dict[int, bool]) -> str:
    """Cells that only `heavier` counts are mines, and those only `lighter` counts are safe."""
    a, b = _clue(position, heavier), _clue(position, lighter)
    mines = {cell: True for cell, is_mine in proved.items() if is_mine}
    safe = {cell: False for cell in proved if cell not in mines}
    if not mines:
        return _sentence(
            f"{a} needs {_needs(position, heavier)}, all in cells that {b} also counts. That is "
            f"all that {b} can take, so {_conclusion(position, safe)}"
        )
    at_most = position.constraint(lighter).counts.bit_length() - 1
    text = (
        f"{a} needs {_needs(position, heavier)}, and {b} allows at most {at_most} in the cells "
        f"that they share, so {_conclusion(position, mines)}"
    )
    if safe:
        text += (
            f". The shared cells then hold all that {b} can take, so {_conclusion(position, safe)}"
        )
    return _sentence(text)


def chain(position: Position, steps: Sequence[tuple[Any, bool]], proved: dict[int, bool]) -> str:
    """`steps` holds each group of the chain in order, and whether it is derived."""
    parts = []
    for group, is_derived in steps:
        home, least, most = int(group["home"]), int(group["least"]), int(group["most"])
        cells = [c for i, c in enumerate(position.around(home)) if int(group["cells"]) >> i & 1]
        where = f"{_bounds(least, most, len(cells))} in {_cells(position, cells)}"
        if is_derived:
            name = f"{_clue(position, home)}, which needs {_needs(position, home)},"
            parts.append(f"that leaves {name} with {where}")
        else:
            parts.append(f"{_clue(position, home)} has {where}")
    return " ".join(map(_sentence, [*parts, f"so {_conclusion(position, proved)}"]))


def complete(position: Position, core: Core, proved: dict[int, bool], also: str = "") -> str:
    endings = ("leaves it clear", "leaves them clear"), ("puts one there", "puts one on each")
    ending = endings[any(proved.values())][len(proved) > 1]
    reason = f"every way to meet {_core(position, core)}{also} {ending}"
    return _sentence(f"{_conclusion(position, proved)}: {reason}")


def by_model(position: Position, core: Core, proved: dict[int, bool], uses_floods: bool) -> str:
    return complete(position, core, proved, ", given how the board opened," if uses_floods else "")


def conflict(position: Position, core: Core) -> str:
    how = {1: "cannot be met", 2: "cannot both be met"}.get(len(core.clues), "cannot all be met")
    return f"No layout fits this position: {_core(position, core)} {how}. Check for a mistake."


def listed(words: Iterable[str], noun: str) -> str:
    names = list(words)
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more {noun}"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _core(position: Position, core: Core) -> str:
    total = [f"the total of {_mines(position.rules.mines)}"] if TOTAL in core.clues else []
    clues = [_clue(position, clue) for clue in sorted(core.clues) if clue != TOTAL]
    caveat = "" if core.irreducible else " (some of which may not be needed)"
    return listed([*total, *clues], "clues") + caveat


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _clue(position: Position, clue: int) -> str:
    code, symbols = position.view[clue], position.rules.symbols
    text = position.texts.get(clue, symbols[code] if code < len(symbols) else "clue")
    return f"the {text or 'blank'} at {position.cell(clue)}{_meaning(position, clue, text)}"


def _meaning(position: Position, clue: int, text: str) -> str:
    """A number that is not the count would make the rest of the sentence look wrong."""
    mask, possible = int(position.meanings[position.view[clue]]), len(position.around(clue)) + 1
    counts = [count for count in range(possible) if mask >> count & 1]
    if not text.isdecimal() or counts == [int(text)] or len(counts) in (0, possible):
        return ""
    if len(counts) > 2 and counts[-1] - counts[0] == len(counts) - 1:
        return f" (meaning {counts[0]} to {counts[-1]})"
    return f" (meaning {' or '.join(map(str, counts))})"


def _cells(position: Position, cells: Iterable[int]) -> str:
    return listed((str(position.cell(cell)) for cell in sorted(cells)), "cells")


def _conclusion(position: Position, proved: dict[int, bool]) -> str:
    words = (("is safe", "are safe"), ("is a mine", "are mines"))[any(proved.values())]
    return f"{_cells(position, proved)} {words[len(proved) > 1]}"


def _needs(position: Position, clue: int) -> str:
    mask = position.constraint(clue).counts
    counts = [n for n in range(mask.bit_length()) if mask >> n & 1]
    more = " more" if position.mines_around(clue) else ""
    return f"{' or '.join(map(str, counts))}{more} mine{'' if counts == [1] else 's'}"


def _mines(count: int) -> str:
    return f"{count} mine{'' if count == 1 else 's'}"


def _bounds(least: int, most: int, size: int) -> str:
    if least == most:
        return f"exactly {_mines(least)}" if least else "no mine"
    if least and most < size:
        return f"{least} to {_mines(most)}"
    return f"at least {_mines(least)}" if least else f"at most {_mines(most)}"
