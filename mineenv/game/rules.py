"""The public rules of a game: all that an agent may know before its first move."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np

from mineenv.game.board import Board, parse_board
from mineenv.game.clue_tables import count_diagrams, diagrams_of, packed
from mineenv.game.codes import FIRST_CLICKS, OTHER_CLUE
from mineenv.game.imagined import ImaginedGame
from mineenv.game.learning.diagrams import NotExact
from mineenv.game.learning.recorder import Geometry
from mineenv.game.mechanic.mechanic import Mechanic, is_built_in, parse_mechanic
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.parts.clues import Liar, Noisy
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.pickling import OwnsArrays
from mineenv.game.plain_games import PlainGames, settings_of, shape_of
from mineenv.game.symbols import Alphabet, alphabet_of
from mineenv.game.tables import ClueTable, Tables
from mineenv.game.tabulate import build_tables
from mineenv.support.errors import InputError, match_name

_FIRST_CLICK_WORDS = {
    "zero": "The first cell opened and its neighbours hold no mine.",
    "safe": "The first cell opened holds no mine.",
    "any": "The first click is not protected: it can hit a mine.",
    "given": "The game starts with a zero already clicked.",
}


class _Learnt(NamedTuple):
    table: ClueTable | None
    texts: tuple[str, ...]
    alphabet: Alphabet | None
    why_not: str | None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rules(OwnsArrays):
    """A board, a mechanic and a first-click rule. Holds no seed and no layout.

    The board and the first click default to a mechanic file's own, or else to "intermediate" and
    "zero".

    Agents are handed the same rules that the engine scores by, so the rules cannot be changed.

    Attributes:
        rows, cols, mines, cells: the board's size; `cells` is rows * cols.
        mechanic: the `Mechanic`.
        first_click: "zero", "safe", "any" or "given". No-guess boards and puzzles are "given".
    """

    board: Board
    mechanic: Mechanic
    first_click: str
    rows: int
    cols: int
    mines: int
    cells: int
    _tables: Tables

    def __init__(
        self,
        board: str | Board | None = None,
        mechanic: Any = "vanilla",
        first_click: str | None = None,
    ) -> None:
        parsed = parse_mechanic(mechanic)
        size = parse_board((parsed.file.board or "intermediate") if board is None else board)
        first_click = first_click_for(parsed, first_click)
        first_click = "given" if _sets_own_start(parsed) else first_click
        vars(self).update(board=size, mechanic=parsed, first_click=first_click)
        vars(self).update(rows=size.rows, cols=size.cols, mines=size.mines)
        vars(self).update(cells=size.rows * size.cols)
        vars(self).update(_tables=build_tables(size, parsed, first_click))
        self._check_mines_fit()
        config = SimpleNamespace(**settings_of(self))
        if obstacle := parsed.goal.obstacle(config, self._tables.move_cap):
            raise InputError(obstacle)
        self._check_clues_prove()

    @property
    def plain_counts(self) -> bool:
        """Whether an open cell shows the number of mines around it."""
        shown = self._tables.shown
        is_count = bool((shown == np.arange(len(shown))).all())
        return is_count and self.mechanic.traits.clue_is_function_of_count

    @property
    def max_count(self) -> int:
        """The most neighbours that a cell has."""
        return len(self._tables.shown) - 1

    @property
    def symbols(self) -> tuple[str, ...]:
        """The text of each clue code. If there are 128, the last stands for any other text."""
        return self._alphabet.symbols

    @cached_property
    def _alphabet(self) -> Alphabet:
        return (self._learnt.alphabet if self._is_learnt else None) or alphabet_of(self, ())

    @property
    def _is_learnt(self) -> bool:
        """Whether the clue has to be run to find out what it can show."""
        by_count = self.mechanic.traits.clue_is_function_of_count
        return not (by_count or is_built_in(self.mechanic, "clues"))

    @cached_property
    def _learnt(self) -> _Learnt:
        try:
            diagrams = diagrams_of(self.mechanic, geometry_of(self), self._tables.shown.tolist())
        except NotExact as reason:
            return _Learnt(None, (), None, str(reason))
        texts = tuple(diagrams.texts)
        coded = alphabet_of(self, texts if self._is_learnt else ())
        return _Learnt(packed(diagrams, [*map(coded.code, texts)]), texts, coded, None)

    @cached_property
    def _least_efforts(self) -> dict[str, float]:
        return {}

    @cached_property
    def _plain_games(self) -> PlainGames:
        has_table = self._is_learnt and self._learnt.table is not None
        return PlainGames(self, self._alphabet.codes, has_table)

    def neighbors(self, row: int, col: int) -> list[Cell]:
        """The cells that the clue at (row, col) counts."""
        if not (0 <= row < self.rows and 0 <= col < self.cols):
            raise InputError(f"Cell ({row}, {col}) is off the {self.rows}x{self.cols} board.")
        return self._neighbor_lists[row * self.cols + col].copy()

    @cached_property
    def _neighbor_lists(self) -> list[list[Cell]]:
        """For all cells at once: those that a rule has asked about would give its mines away."""
        grid, cells = self._tables.grid, [divmod(n, self.cols) for n in range(self.cells)]
        rows = zip(grid.neighbors.tolist(), grid.degree.tolist(), strict=True)
        return [[cells[n] for n in row[:degree]] for row, degree in rows]

    def __getstate__(self) -> dict[str, Any]:
        """A clue is learnt before it is sent, so that no worker has to learn it again."""
        state = vars(self) | ({"_learnt": self._learnt} if self._is_learnt else {})
        return {
            key: value
            for key, value in state.items()
            if key not in ("_neighbor_lists", "_plain_games")
        }

    def _counts_around(self, mines: Iterable[int]) -> list[int]:
        """For each cell, how many of these cells are its neighbours."""
        grid, rows = self._tables.grid, np.fromiter(mines, np.int64)
        counting = grid.reverse_neighbors[rows]
        is_real = np.arange(counting.shape[1]) < grid.reverse_degree[rows, None]
        return np.bincount(counting[is_real], minlength=self.cells).tolist()

    def imagine(self, mines: Any, view: Any = None, seed: int = 0) -> ImaginedGame:
        """A game under these rules, on mines of your choosing, that touches no real game.

        `mines` is a list of (row, col) pairs, or a grid of booleans. The cells that are open or
        flagged in the observation `view` start so. `seed` decides all that the rules draw.
        """
        return ImaginedGame(self, mines, view, seed)

    def describe(self) -> str:
        """The rules in words."""
        mechanic = self.mechanic
        board = f"The board has {self.rows} rows, {self.cols} columns and {self.mines} mines."
        goal = f" {mechanic.goal.describe()}" if mechanic.traits.ends_when_clear else ""
        start = [] if _sets_own_start(mechanic) else [_FIRST_CLICK_WORDS[self.first_click]]
        return "\n".join([board + goal, mechanic.describe(), *start])

    def _check_clues_prove(self) -> None:
        mechanic, clues = self.mechanic, self.mechanic.clues
        asked = [key for key in ("puzzle", "no_guess", "turbo") if getattr(mechanic, key)]
        if not asked or clues.is_function_of_count or type(clues) in (Noisy, Liar):
            return
        if asked == ["turbo"] and clues.clues_for_count(0):
            return
        reason = why_no_table(self) or "it has more texts than there are codes"
        if not has_code_for_each_text(self):
            name = SLOTS["clues"].name_of(clues) or clues.class_name()
            raise InputError(
                f"{asked[0]} needs a clue that the mines alone decide, and {name} is not known to "
                f"be one: {reason}. Leave out {asked[0]}."
            )

    def _check_mines_fit(self) -> None:
        degree = self._tables.grid.degree
        clear = {"zero": degree.max(), "given": degree.min()}.get(self.first_click, 0)
        room = self.cells - 1 - int(clear)
        if self.mines > room:
            other_cure = (
                "" if _sets_own_start(self.mechanic) else ", or the first-click rule 'safe'"
            )
            raise InputError(
                f"{self.mines} mines do not fit board {self.board.name} with the first-click rule "
                f"{self.first_click!r}. Use at most {room}{other_cure}."
            )

    def _key(self) -> tuple[Board, Mechanic, str]:
        return self.board, self.mechanic, self.first_click

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Rules) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash((self.board, self.first_click))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # never changed, so copies of an environment share it

    def __repr__(self) -> str:
        return f"Rules({self.board.name!r}, {self.mechanic.name!r}, {self.first_click!r})"


def _sets_own_start(mechanic: Mechanic) -> bool:
    return bool(mechanic.no_guess or mechanic.puzzle)


def first_click_for(mechanic: Mechanic, first_click: str | None) -> str:
    chosen = (mechanic.file.first_click or "zero") if first_click is None else first_click
    return match_name("first-click rule", chosen, FIRST_CLICKS)


def tables_of(rules: Rules) -> Tables:
    return rules._tables


def least_efforts(rules: Rules) -> dict[str, float]:
    """The trials that dealers have passed. They go to a worker, which need not repeat them."""
    return rules._least_efforts


def alphabet(rules: Rules) -> Alphabet:
    return rules._alphabet


def clue_table(rules: Rules) -> ClueTable | None:
    """All that the clues can show, if the mines alone decide it."""
    return rules._learnt.table


def clue_texts(rules: Rules) -> tuple[str, ...]:
    """The text at each leaf of the clue table."""
    return rules._learnt.texts


def why_no_table(rules: Rules) -> str | None:
    """A clause about the clue, such as "it draws at random"."""
    return rules._learnt.why_not


def has_code_for_each_text(rules: Rules) -> bool:
    """Whether the clue has a table, and an observation tells all its leaves apart."""
    return clue_table(rules) is not None and set(clue_texts(rules)) <= alphabet(rules).codes.keys()


def check_texts_have_codes(rules: Rules) -> None:
    """For whatever shows agents codes in place of texts. A replay and a person need none."""
    if rules._alphabet.overflows:
        raise InputError(
            f"Clue {rules.mechanic.clues.class_name()} shows more texts than the {OTHER_CLUE} "
            "codes of an observation, so agents could not tell them apart. Make it show fewer."
        )


def as_first_coded(rules: Rules, view: np.ndarray) -> np.ndarray:
    """A view as the first release showed it, which had no code for a text that it had not met."""
    return np.where(np.isin(view, rules._alphabet.added), np.int8(OTHER_CLUE), view)


def count_table(rules: Rules) -> ClueTable:
    """The table of plain counts on this board, whatever the clue."""
    diagrams = count_diagrams(geometry_of(rules), range(rules.max_count + 1))
    return packed(diagrams, [*map(int, diagrams.texts)])


def geometry_of(rules: Rules) -> Geometry:
    shape, traits = shape_of(rules), rules.mechanic.traits
    facts = shape.wrap, shape.neighbors, shape.settings, traits.mines_move, traits.counts_are_true
    return Geometry(rules.rows, rules.cols, *facts)
