"""Clues: what an open cell shows. Floods follow the true counts, whatever is shown."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from mineenv.game.learning.diagrams import (
    Diagrams,
    NotExact,
    first_mine_diagrams,
    scanned_diagrams,
)
from mineenv.game.learning.recorder import Geometry, blank_board
from mineenv.game.mechanic.parts.base import BuiltIn, Cell, Part, Seeded, checked_share
from mineenv.game.mechanic.parts.formula import State, parse_formula

Clue = int | str

# By the signs of the row and column offsets, each plus 1.
ARROWS = (("↖", "↑", "↗"), ("←", "", "→"), ("↙", "↓", "↘"))
_MOST_CHOICES = 1 << 19  # in the table of a clue about the nearest mine, which takes a second


class Clues(Part):
    """What the engine and the solver ask of both kinds of clue."""

    #: Whether the count alone decides what is shown. If not, the engine asks `clues_at`.
    is_function_of_count: bool = False
    #: Whether an open cell's clue can change while the mines stay where they are.
    changes_once_shown: bool = True
    #: Whether a clue depends only on its own cell and that cell's neighbours.
    is_local: bool = False
    #: Whether a clue reads nothing of a cell but `is_mine`.
    reads_only_mines: bool = False

    def clue_at(self, board: Any, r: int, c: int) -> Clue:
        """What the open cell (r, c) shows."""
        raise NotImplementedError

    def clues_at(self, board: Any, cells: Sequence[Cell]) -> list[Clue]:
        return [self.clue_at(board, r, c) for r, c in cells]

    def diagrams(self, geometry: Geometry) -> Diagrams:
        """A built-in clue's table. A user's is learnt, so this is never asked of one."""
        raise NotExact("it changes with play" if self.changes_once_shown else "it draws at random")

    def clues_for_count(self, count: int) -> Iterable[Clue] | None:
        """All that a cell with `count` mines around it could show; None if that is anything."""
        return None

    def all_clues(self, most: int) -> list[Clue] | None:
        """All that can be shown where a cell has up to `most` neighbours; None if not known."""
        each = [self.clues_for_count(count) for count in range(most + 1)]
        return None if None in each else [clue for clues in each for clue in clues or ()]


class ClueEncoding(Clues):
    """Shows a number that depends on a cell's count alone."""

    is_function_of_count = True
    changes_once_shown = False
    is_local = True

    def encode(self, count: int) -> int:
        """The number, from 0 to 127, shown by a cell with `count` mines around it."""
        raise NotImplementedError("define encode(self, count)")

    def clue_at(self, board: Any, r: int, c: int) -> int:
        return self.encode(board.grid[r][c].adjacent_mines)

    def clues_for_count(self, count: int) -> Iterable[int]:
        return [self.encode(count)]


class InfoStrategy(Seeded, Clues):
    """Shows text or a whole number that may depend on anything on the board."""

    #: The texts that it shows, in the order of their codes. If None, they are found by probing.
    symbols: Sequence[Clue] | None = None

    def encode(self, board: Any, r: int, c: int) -> Clue:
        """What the open cell (r, c) shows. It is asked again after every move."""
        raise NotImplementedError("define encode(self, board, r, c)")

    def clue_at(self, board: Any, r: int, c: int) -> Clue:
        return self.encode(board, r, c)

    def all_clues(self, most: int) -> list[Clue] | None:
        return super().all_clues(most) if self.symbols is None else list(self.symbols)


class ScannedClue(InfoStrategy):
    """A built-in clue, written once as a state machine that gives both its text and its table."""

    changes_once_shown = False
    reads_only_mines = True

    def scan(self, board: Any, r: int, c: int) -> tuple[Hashable, list[tuple[Cell, Hashable]]]:
        """The first state, and other cells, each once, with their roles. It reads no cell."""
        raise NotImplementedError

    def step(self, state: Any, role: Any, is_mine: bool) -> Hashable:
        raise NotImplementedError

    def show(self, state: Any) -> Clue:
        raise NotImplementedError

    def encode(self, board: Any, r: int, c: int) -> Clue:
        state, scanned = self.scan(board, r, c)
        for (row, col), role in scanned:
            state = self.step(state, role, bool(board.grid[row][col].is_mine))
        return self.show(state)

    def diagrams(self, geometry: Geometry) -> Diagrams:
        board, cols, scans = blank_board(geometry), geometry.cols, []
        for cell in range(geometry.rows * cols):
            state, scanned = self.scan(board, *divmod(cell, cols))
            scans.append((state, [(row * cols + col, role) for (row, col), role in scanned]))
        return scanned_diagrams(scans, self.step, self.show)


class Count(ClueEncoding):
    """An open cell shows how many of its neighbours are mines."""

    def encode(self, count: int) -> int:
        return count


class Parity(ClueEncoding):
    """An open cell shows 0 if none of its neighbours is a mine, 1 if an odd number are, and 2 if
    an even number (two or more) are."""

    tip = "A 1 has at least one mine near, and a 2 at least two."

    def encode(self, count: int) -> int:
        return 0 if count == 0 else 2 - count % 2


class Ranked(Count):
    """An open cell shows the rank of its mine count, 1 being the lowest, among the distinct counts
    of itself and its open safe neighbours. Ranks are recomputed as cells open. While a cell has no
    open safe neighbour, it shows its plain count."""

    tip = "Trust the order, not the size: a 1 may have no mine near, and a 3 has at least two."
    is_function_of_count = False
    changes_once_shown = True

    def clue_at(self, board: Any, r: int, c: int) -> int:
        own = board.grid[r][c].adjacent_mines
        around = [board.grid[row][col] for row, col in board.neighbors(r, c)]
        counts = {cell.adjacent_mines for cell in around if cell.is_revealed and not cell.is_mine}
        return sorted({own, *counts}).index(own) + 1 if counts else own

    def clues_for_count(self, count: int) -> Iterable[int]:
        return {count, *range(1, count + 2)}

    def all_clues(self, most: int) -> list[Clue]:
        # A rank is at most one more than the open neighbours, and one more than the count. Mines
        # and open cells share the neighbourhood, so it never passes the highest count.
        return list(range(most + 1))


class Split(ScannedClue):
    """An open cell shows two counts, as in 2|1: the mines among the neighbours that are directly
    above, below, left and right of it, and the mines among its other neighbours."""

    tip = "Read each half as a clue of its own."
    is_local = True

    def scan(self, board: Any, r: int, c: int) -> tuple[Hashable, list[tuple[Cell, Hashable]]]:
        near = board.neighbors(r, c)
        return (0, 0), [(cell, sum(map(abs, board.offset((r, c), cell))) == 1) for cell in near]

    def step(self, state: tuple[int, int], role: bool, is_mine: bool) -> tuple[int, int]:
        beside, others = state
        return (beside + is_mine, others) if role else (beside, others + is_mine)

    def show(self, state: tuple[int, int]) -> str:
        return f"{state[0]}|{state[1]}"

    def clues_for_count(self, count: int) -> Iterable[str]:
        return [f"{beside}|{count - beside}" for beside in range(min(count, 4) + 1)]


class Formula(ScannedClue):
    """An open cell shows the value of a formula over the mines near it."""

    tip = "Point at a number to see the cells that it reads."

    def __init__(self, of: str = "mines(ring) + mines_on(odd_square, ring)") -> None:
        parse_formula(of)
        self.of = of

    def describe(self) -> str:
        return parse_formula(self.of).words

    def scan(self, board: Any, r: int, c: int) -> tuple[Hashable, list[tuple[Cell, Hashable]]]:
        return parse_formula(self.of).scan(board.in_bounds, r, c)

    def step(self, state: State, role: State, is_mine: bool) -> State:
        return parse_formula(self.of).with_mine(state, role) if is_mine else state

    def show(self, state: State) -> int:
        return parse_formula(self.of).value(state)

    def all_clues(self, most: int) -> list[Clue]:
        return list(parse_formula(self.of).values)

    def diagrams(self, geometry: Geometry) -> Diagrams:
        """One rule is often played in several ways, and only the board's size matters here."""
        known, size = parse_formula(self.of).diagrams, (geometry.rows, geometry.cols)
        if size not in known:
            known.clear()
            known[size] = super().diagrams(geometry)
        return known[size]


class Noisy(BuiltIn, InfoStrategy):
    """An open cell shows how many of its neighbours are mines, but with a {chance:percent} chance
    it is off by one, up or down equally, and never below 0. Each cell's error stays the same
    for the whole game."""

    tip = "Check a number against those around it before you trust it."
    changes_once_shown = False
    is_local = True

    def __init__(self, chance: float = 0.2) -> None:
        self.chance = checked_share("The chance of a noisy clue", chance)

    def encode(self, board: Any, r: int, c: int) -> int:
        draw = self._draw(r * board.config.cols + c)
        error = 1 if draw < self.chance / 2 else -1 if draw < self.chance else 0
        return self.shown(board.grid[r][c].adjacent_mines, error)

    def shown(self, count: int, error: int) -> int:
        return max(count + error, 0)

    def chances(self, count: int) -> dict[int, float]:
        """How likely each clue is, for a cell with `count` mines around it."""
        found: dict[int, float] = {}
        for error, chance in ((-1, self.chance / 2), (0, 1 - self.chance), (1, self.chance / 2)):
            if chance:
                found[self.shown(count, error)] = found.get(self.shown(count, error), 0) + chance
        return found

    def clues_for_count(self, count: int) -> Iterable[int]:
        return self.chances(count)


class Liar(Noisy):
    """An open cell shows one more or one less than the number of mines among its neighbours, each
    equally often. A cell with none shows 1. A cell's error is fixed for the game."""

    tip = "A 0 means exactly one mine, and a 1 means none or two."

    def __init__(self) -> None:
        self.chance = 1.0

    def shown(self, count: int, error: int) -> int:
        return abs(count + error)


class Distance(InfoStrategy):
    """An open cell shows how many king's moves away the nearest mine is, up to 9."""

    tip = "Every cell nearer than that is safe."
    changes_once_shown = False
    symbols = range(10)

    def encode(self, board: Any, r: int, c: int) -> Clue:
        return self.clues_at(board, [(r, c)])[0]

    def clues_at(self, board: Any, cells: Sequence[Cell]) -> list[Clue]:
        return [min(_king_moves(way), 9) or 9 for way in _ways_to_nearest_mines(board, cells)]

    def diagrams(self, geometry: Geometry) -> Diagrams:
        return _nearest_mine_diagrams(geometry, 8, lambda way: str(_king_moves(way)), "9")


class Direction(InfoStrategy):
    """An open cell shows an arrow toward the mine that is fewest king's moves away: up, down or
    level, and left, right or level. Of several such mines, it is the first in reading order."""

    tip = "Look for a hidden cell that several arrows point at."
    changes_once_shown = False
    symbols = ("", "↖", "↑", "↗", "←", "→", "↙", "↓", "↘")

    def encode(self, board: Any, r: int, c: int) -> Clue:
        return self.clues_at(board, [(r, c)])[0]

    def clues_at(self, board: Any, cells: Sequence[Cell]) -> list[Clue]:
        return [*map(_arrow, _ways_to_nearest_mines(board, cells))]

    def diagrams(self, geometry: Geometry) -> Diagrams:
        return _nearest_mine_diagrams(geometry, max(geometry.rows, geometry.cols), _arrow, "")


class Flags(InfoStrategy):
    """An open cell shows how many of its neighbours are flagged."""

    tip = "The numbers say nothing about mines, so go by where an opening stops."
    is_local = True

    def encode(self, board: Any, r: int, c: int) -> int:
        return sum(bool(board.grid[row][col].is_flagged) for row, col in board.neighbors(r, c))

    def all_clues(self, most: int) -> list[Clue]:
        return list(range(most + 1))


def _ways_to_nearest_mines(board: Any, cells: Sequence[Cell]) -> list[Cell]:
    """(0, 0) on a board with no mine. Each row and column is measured once, for all its cells."""
    if not (mines := board.mines()):
        return [(0, 0)] * len(cells)
    lines = {line for cell in cells for line in cell}
    offsets = {line: [board.offset((line, line), mine) for mine in mines] for line in lines}
    downs, across = ({k: [abs(way[i]) for way in v] for k, v in offsets.items()} for i in (0, 1))
    ways = []
    for r, c in cells:
        steps = [a if a > b else b for a, b in zip(downs[r], across[c], strict=True)]
        nearest = steps.index(min(steps))
        ways.append((offsets[r][nearest][0], offsets[c][nearest][1]))
    return ways


def _king_moves(way: Cell) -> int:
    return max(abs(way[0]), abs(way[1]))


def _arrow(way: Cell) -> str:
    row, col = (1 + (n > 0) - (n < 0) for n in way)
    return ARROWS[row][col]


def _nearest_mine_diagrams(
    geometry: Geometry, reach: int, text: Callable[[Cell], str], otherwise: str
) -> Diagrams:
    board, rows, cols = blank_board(geometry), geometry.rows, geometry.cols
    if rows * cols * min(rows * cols, (2 * reach + 1) ** 2) > _MOST_CHOICES:
        raise NotExact("it has too large a table on this board")

    def choices(cell: int) -> list[tuple[int, str]]:
        r, c = divmod(cell, cols)
        downs = [(row, board.offset((r, c), (row, c))[0]) for row in range(rows)]
        across = [(col, board.offset((r, c), (r, col))[1]) for col in range(cols)]
        ways = sorted(
            (max(abs(down), abs(right)), row * cols + col, (down, right))
            for row, down in downs
            if abs(down) <= reach
            for col, right in across
            if abs(right) <= reach
        )
        return [(other, text(way)) for _, other, way in ways[1:]]

    return first_mine_diagrams(rows * cols, choices, otherwise)


CLUES: dict[str, type] = {
    "count": Count,
    "parity": Parity,
    "ranked": Ranked,
    "split": Split,
    "noisy": Noisy,
    "liar": Liar,
    "distance": Distance,
    "direction": Direction,
    "flags": Flags,
    "formula": Formula,
}
