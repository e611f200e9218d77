"""Draws the formula of a new clue, in one of three tiers.

Tier 1 adds mines up, over a strange scope or with weights. Tier 2 loses information, in one way.
Tier 3 weighs each cell apart, joins several terms, and takes a remainder.
"""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.parts.formula import PLACES

TIERS = (1, 2, 3)

_WINDOW = [(down, right) for down in range(-2, 3) for right in range(-2, 3) if down or right]
_TOUCHING = [cell for cell in _WINDOW if max(map(abs, cell)) == 1]
# With the size of each scope. No weight reaches the divisor, so every cell counts.
_COMPOSED = (
    ("(weight({}) * weight({}) + weight({})) % 11", (5, 5, 4)),
    ("abs(weight({}) - weight({})) % 7", (6, 6)),
    ("(weight({}) + 3 * runs({})) % 11", (10, 6)),
    ("(weight({}) + 2 * longest_run({}) * mines({})) % 7", (6, 5, 3)),
    ("(weight({}) + 3 * {sight}) % 7", (6,)),
    ("(weight({}) * (2 if {place} else 5) + weight({}) * mines({})) % 11", (6, 5, 3)),
)
_Item = TypeVar("_Item")


class FormulaDrawer:
    def __init__(self, stream: str) -> None:
        # Python keeps only `random()` the same in every version, so all else is made from it.
        self._random = random.Random(stream).random

    def draw(self, tier: int) -> str:
        return (self._sum, self._lossy, self._composed)[tier - 1]()

    def _sum(self, sizes: Sequence[int] = (11, 12, 13)) -> str:
        def weighted() -> str:
            light, heavy = self._two_scopes(self._pick(sizes))
            return f"mines({light}) + {self._pick((2, 3))} * mines({heavy})"

        def doubled_by_place() -> str:
            scope = self._scope(self._pick(sizes))
            return f"mines({scope}) + mines_on({self._pick(PLACES)}, {scope})"

        return self._one_of(lambda: self._count(7, 8, 9), weighted, doubled_by_place)

    def _lossy(self) -> str:
        return self._one_of(
            lambda: f"({self._sum((7, 8))}) % {self._pick((3, 4))}",
            lambda: self._compared(self._pick((8, 9, 10))),
            lambda: self._runs(self._cells(8)),
            lambda: self._sight(2, 6),
            lambda: self._by_place(self._count(7, 8), self._count(7, 8)),
        )

    def _composed(self) -> str:
        form, sizes = self._pick(_COMPOSED)
        cells, scopes = self._cells(sum(sizes)), []
        for size in sizes:
            scopes.append(_written(cells[:size]))
            cells = cells[size:]
        return form.format(*scopes, sight=self._sight(2, 3), place=self._pick(PLACES))

    def _count(self, *sizes: int) -> str:
        return f"mines({self._scope(self._pick(sizes))})"

    def _compared(self, size: int) -> str:
        form = self._pick(("abs(mines({}) - mines({}))",) * 2 + ("max(mines({}), mines({}))",))
        return form.format(*self._two_scopes(size))

    def _runs(self, cells: list[Cell]) -> str:
        loop = _written(sorted(cells, key=_clockwise))
        return f"{self._pick(('runs', 'longest_run'))}({loop})"

    def _sight(self, reach: int, lines: int) -> str:
        return f"sight({reach}, {_written(sorted(self._around(_TOUCHING, lines, 1)))})"

    def _by_place(self, there: str, elsewhere: str) -> str:
        return f"{there} if {self._pick(PLACES)} else {elsewhere}"

    def _scope(self, size: int) -> str:
        if size == 8 and self._random() < 0.25:
            return self._pick(("ring", "knight", "cross", "diamond"))
        return _written(sorted(self._cells(size)))

    def _two_scopes(self, size: int) -> tuple[str, str]:
        cells = self._cells(size)
        return _written(sorted(cells[::2])), _written(sorted(cells[1::2]))

    def _cells(self, size: int) -> list[Cell]:
        return self._around(_WINDOW + 3 * _TOUCHING, size, 2)

    def _around(self, choices: list[Cell], size: int, least: int) -> list[Cell]:
        """Cells with at least `least` on every side, or clues could not reach across the board."""
        while True:
            cells: dict[Cell, None] = {}
            while len(cells) < size:
                cells[self._pick(choices)] = None
            sides = [
                sum(sign * cell[axis] > 0 for cell in cells) for axis in (0, 1) for sign in (1, -1)
            ]
            if min(sides) >= least:
                return list(cells)

    def _one_of(self, *ways: Callable[[], str]) -> str:
        return self._pick(ways)()

    def _pick(self, choices: Sequence[_Item]) -> _Item:
        return choices[int(self._random() * len(choices))]


def _clockwise(cell: Cell) -> tuple[bool, Fraction, int]:
    """In exact numbers, so that every machine sorts alike."""
    down, right = cell
    steps = abs(down) + abs(right)
    return right < 0, Fraction(-down if right < 0 else down, steps), steps


def _written(cells: list[Cell]) -> str:
    return ", ".join("u" * -down + "d" * down + "l" * -right + "r" * right for down, right in cells)
