"""Clues written as a formula, such as `(mines(knight) + 2 * runs(ring)) % 3`.

Each operation gives its value and its sentence in one place, so a formula's words are always true
and complete. A formula is parsed as Python, and never run.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

from mineenv.game.mechanic.parts.base import Cell
from mineenv.support.errors import InputError, match_name

LONGEST_TEXT = 300
MOST_CELLS = 20
MOST_STATES = 10_000  # of all tallies together, which bounds the work of building a clue's table
LARGEST_NUMBER = 99
_LETTERS = "ABCDEGHJKLMNPQRSTUVWYZ"  # none that marks a cell, or could be read as a number

# Each lists its cells in the order of a walk round the open cell.
SHAPES = {
    "ring": ("u ur r dr d dl l ul", "the 8 cells that touch the open cell"),
    "sides": ("u r d l", "the 4 cells directly above, below, left and right of the open cell"),
    "corners": ("ur dr dl ul", "the 4 cells that touch the open cell at a corner"),
    "knight": (
        "uur urr drr ddr ddl dll ull uul",
        "the 8 cells a chess knight's move from the open cell",
    ),
    "diamond": ("uu ur rr dr dd dl ll ul", ""),
    "cross": (
        "u uu r rr d dd l ll",
        "the 8 cells 1 or 2 steps from the open cell in its row or column",
    ),
    "saltire": (
        "ur uurr dr ddrr dl ddll ul uull",
        "the 8 cells 1 or 2 steps from the open cell along a diagonal",
    ),
}
_PLACES: dict[str, tuple[Callable[[int, int], bool], str]] = {
    "even_square": (lambda r, c: (r + c) % 2 == 0, "row plus column is even"),
    "odd_square": (lambda r, c: (r + c) % 2 == 1, "row plus column is odd"),
    "even_row": (lambda r, c: r % 2 == 0, "row is even"),
    "odd_row": (lambda r, c: r % 2 == 1, "row is odd"),
    "even_column": (lambda r, c: c % 2 == 0, "column is even"),
    "odd_column": (lambda r, c: c % 2 == 1, "column is odd"),
}
PLACES = tuple(_PLACES)

State = tuple[int, ...]  # the number that each tally has reached


def _anywhere(r: int, c: int) -> bool:
    return True


class Tally(NamedTuple):
    """A number that each mine among some cells changes, in whatever order they are met."""

    amounts: dict[Cell, int]  # by the offset of the cell
    combine: Callable[[int, int], int] = operator.add
    counts_at: Callable[[int, int], bool] = _anywhere  # by the place of a mine
    start_at: Callable[[int, int], bool] = lambda r, c: False  # where the open cell starts it at 1
    edge_is_mine: bool = False

    @property
    def states(self) -> int:
        amounts = self.amounts.values()
        return 1 + max(reduce(self.combine, amounts, 0), 1)


class Value(NamedTuple):
    name: str  # a letter, or a number in figures
    of: Callable[[State], int]


class ParsedFormula:
    def __init__(self, text: str) -> None:
        self.tallies: list[Tally] = []
        self.diagrams: dict[tuple[int, int], Any] = {}  # of the board that it was last built for
        self._sentences: list[str] = []
        self._letters: dict[str, Value] = {}
        if len(text) > LONGEST_TEXT:
            raise InputError(f"A formula has at most {LONGEST_TEXT} characters. Shorten it.")
        if "#" in text:  # once its lines are joined, a comment would hide all that follows
            raise InputError("A formula cannot hold a comment. Leave out the # and its words.")
        try:
            tree = ast.parse(" ".join(text.split()), mode="eval")
        except (SyntaxError, ValueError, MemoryError):
            raise InputError(
                f"{text!r} is no formula. Write one such as mines(ring) % 3."
            ) from None
        name, self.value = self._value(tree.body)
        self.offsets = sorted({offset for tally in self.tallies for offset in tally.amounts})
        self._combines = [tally.combine for tally in self.tallies]
        states = math.prod(tally.states for tally in self.tallies)
        if len(self.offsets) > MOST_CELLS or states > MOST_STATES:
            raise InputError(
                f"The formula {text} reads over {MOST_CELLS} cells, or its terms have over "
                f"{MOST_STATES:,} combinations. Leave out a term."
            )
        self.words = " ".join(
            [
                "An open cell shows one whole number, which is worked out from the mines near it.",
                "Rows and columns are numbered from 0 at the top left, and there is no mine beyond "
                "the edge of the board.",
                *self._sentences,
                f"The cell shows {name}.",
            ]
        )

    @cached_property
    def values(self) -> list[int]:
        """All that it can show, and perhaps more."""
        return sorted({*map(self.value, product(*(range(t.states) for t in self.tallies)))})

    def scan(
        self, in_bounds: Callable[[int, int], bool], r: int, c: int
    ) -> tuple[State, list[tuple[Cell, Hashable]]]:
        """The tallies of (r, c) with no mine, and what a mine in each cell near it gives each."""
        near = {(down, right): (r + down, c + right) for down, right in self.offsets}
        near = {offset: cell for offset, cell in near.items() if in_bounds(*cell)}
        start = []
        for tally in self.tallies:
            beyond = [n for at, n in tally.amounts.items() if tally.edge_is_mine and at not in near]
            start.append(max([int(tally.start_at(r, c)), *beyond]))
        return tuple(start), [
            (cell, tuple(t.amounts.get(at, 0) if t.counts_at(*cell) else 0 for t in self.tallies))
            for at, cell in near.items()
        ]

    def with_mine(self, state: State, amounts: Any) -> State:
        return tuple(map(operator.call, self._combines, state, amounts))

    def _value(self, node: ast.expr) -> Value:
        """A term that is written twice keeps one letter."""
        if isinstance(node, ast.Constant):
            number = _number(node, 0)
            return Value(str(number), lambda state: number)
        if (key := ast.dump(node)) not in self._letters:
            words, of = self._operation(node)
            if len(self._sentences) == len(_LETTERS):
                raise InputError(f"The formula has over {len(_LETTERS)} steps. Shorten it.")
            letter = _LETTERS[len(self._sentences)]
            self._sentences.append(f"{letter} is {words}.")
            self._letters[key] = Value(letter, of)
        return self._letters[key]

    def _operation(self, node: ast.expr) -> tuple[str, Callable[[State], int]]:
        match node:
            case ast.BinOp(left, ast.Add(), right):
                return self._pair(left, right, operator.add, "{} plus {}")
            case ast.BinOp(left, ast.Mult(), right):
                return self._pair(left, right, operator.mul, "{} times {}")
            case ast.BinOp(left, ast.Mod(), right):
                _number(right, 2)
                return self._pair(left, right, operator.mod, "the remainder of {} divided by {}")
            case ast.Call(ast.Name("abs"), [ast.BinOp(left, ast.Sub(), right)], []):
                words = "the difference between {} and {}, without its sign"
                return self._pair(left, right, lambda a, b: abs(a - b), words)
            case ast.Call(ast.Name("max"), [left, right], []):
                return self._pair(left, right, max, "the larger of {} and {}")
            case ast.Call(ast.Name("min"), [left, right], []):
                return self._pair(left, right, min, "the smaller of {} and {}")
            case ast.IfExp(ast.Name(place), first, second):
                return self._by_place(place, self._value(first), self._value(second))
            case ast.Call(ast.Name("mines"), [_, *_] as cells, []):
                return self._mines(cells, None)
            case ast.Call(ast.Name("mines_on"), [ast.Name(place), _, *_] as cells, []):
                return self._mines(cells[1:], place)
            case ast.Call(ast.Name("weight"), [_, *_] as cells, []):
                return self._weight(cells)
            case ast.Call(ast.Name("runs" | "longest_run" as measure), [_, *_] as cells, []):
                return self._runs(cells, measure == "runs")
            case ast.Call(ast.Name("sight"), [reach, _, *_] as steps, []):
                return self._sight(_number(reach, 1), _offsets(steps[1:]))
        raise InputError(
            f"A formula cannot hold {ast.unparse(node)}. Use mines, mines_on, weight, runs, "
            "longest_run, sight, +, *, %, abs(a - b), max, min, and a if PLACE else b."
        )

    def _pair(
        self, left: ast.expr, right: ast.expr, operate: Callable[[int, int], int], words: str
    ) -> tuple[str, Callable[[State], int]]:
        a, b = self._value(left), self._value(right)
        return words.format(a.name, b.name), lambda state: operate(a.of(state), b.of(state))

    def _by_place(self, place: str, a: Value, b: Value) -> tuple[str, Callable[[State], int]]:
        holds, condition = _place(place)
        is_there = self._tally(Tally({}, start_at=holds))
        words = f"{a.name} if the open cell's {condition}, and otherwise {b.name}"
        return words, lambda state: (a if is_there(state) else b).of(state)

    def _mines(
        self, cells: list[ast.expr], place: str | None
    ) -> tuple[str, Callable[[State], int]]:
        offsets = _offsets(cells)
        shape = SHAPES.get(ast.unparse(cells[0]), ("", ""))[1] if len(cells) == 1 else ""
        scope = shape or f"the cells at these steps from the open cell: {_listed(offsets)}"
        holds, condition = (_anywhere, "") if place is None else _place(place)
        only = "" if place is None else f", counting only mines whose own {condition},"
        words = f"the number of mines{only} in {scope}"
        return words, self._tally(Tally(dict.fromkeys(offsets, 1), counts_at=holds))

    def _weight(self, cells: list[ast.expr]) -> tuple[str, Callable[[State], int]]:
        weights = {offset: n for n, offset in enumerate(_offsets(cells), 1)}
        listed = "; ".join(f"{_listed([offset])} weighs {n}" for offset, n in weights.items())
        words = f"the total weight of the mines at these steps from the open cell: {listed}"
        return words, self._tally(Tally(weights))

    def _runs(self, cells: list[ast.expr], is_count: bool) -> tuple[str, Callable[[State], int]]:
        offsets = _offsets(cells)
        mask = self._tally(Tally({offset: 1 << n for n, offset in enumerate(offsets)}))
        measure = "the number of runs" if is_count else "the length of the longest run (0 if none)"
        words = (
            f"{measure} in the loop of cells at these steps from the open cell: "
            f"{_listed(offsets)} (the first cell follows the last, and a run is an unbroken "
            "stretch of mines along the loop, be it one mine or the whole loop; a cell off the "
            "board breaks a run)"
        )

        def of(state: State) -> int:
            first, *rest = f"{mask(state):0{len(offsets)}b}".split("0")
            runs = [len(run) for run in [*rest[:-1], "".join(rest[-1:]) + first] if run]
            return len(runs) if is_count else max(runs, default=0)

        return words, of

    def _sight(self, reach: int, steps: list[Cell]) -> tuple[str, Callable[[State], int]]:
        unseen = [
            self._tally(
                Tally(
                    {(down * n, right * n): reach + 1 - n for n in range(1, reach + 1)},
                    max,
                    edge_is_mine=True,
                )
            )
            for down, right in steps
        ]
        words = (
            f"the number of cells that the open cell sees along {len(steps)} straight lines, each "
            f"of which takes one of these steps up to {reach} times: {_listed(steps)} (a line "
            "stops only before its first mine or at the edge, and the open cell itself does not "
            "count)"
        )
        return words, lambda state: sum(reach - each(state) for each in unseen)

    def _tally(self, tally: Tally) -> Callable[[State], int]:
        if tally not in self.tallies:
            self.tallies.append(tally)
        return operator.itemgetter(self.tallies.index(tally))


parse_formula = lru_cache(maxsize=256)(ParsedFormula)


def _number(node: ast.expr, least: int) -> int:
    number = getattr(node, "value", None)
    if type(number) is not int or not least <= number <= LARGEST_NUMBER:
        raise InputError(
            f"In place of {ast.unparse(node)}, the formula needs a whole number from {least} to "
            f"{LARGEST_NUMBER}."
        )
    return number


def _place(name: str) -> tuple[Callable[[int, int], bool], str]:
    return _PLACES[match_name("place", name, _PLACES)]


def _offsets(cells: list[ast.expr]) -> list[Cell]:
    offsets = []
    for name in map(ast.unparse, cells):
        for path in SHAPES[name][0].split() if name in SHAPES else [name]:
            if not re.fullmatch("(u*|d*)(l*|r*)", path):
                raise InputError(
                    f"{name} is no cell or shape. Write steps up or down and then left or right, "
                    f"as in uul, or one of {', '.join(SHAPES)}."
                )
            offsets.append((path.count("d") - path.count("u"), path.count("r") - path.count("l")))
    if len(set(offsets)) < len(offsets):
        raise InputError("A term of the formula names one cell twice. Name each once.")
    return offsets


def _listed(offsets: list[Cell]) -> str:
    def words(down: int, right: int) -> str:
        legs = [(down, "down" if down > 0 else "up"), (right, "right" if right > 0 else "left")]
        return " and ".join(f"{abs(length)} {way}" for length, way in legs if length)

    return "; ".join(words(*offset) for offset in offsets)
