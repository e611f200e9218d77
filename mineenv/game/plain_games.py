"""Starts plain games under one set of rules: in the sandbox if it has parts from a file."""

from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol, Self

from mineenv.game.codes import LOST, OTHER_CLUE, PLAYING, WARNING, WON
from mineenv.game.mechanic.mechanic import Mechanic, is_built_in, is_default
from mineenv.game.mechanic.parts.options import PartMaker, options_of
from mineenv.game.mechanic.sandboxed import Sandboxed, inside
from mineenv.game.mechanic.sandboxed.parts import limits_for
from mineenv.game.mechanic.sandboxed.program import blaming
from mineenv.game.plain.cells import Shape
from mineenv.game.plain.game import PlainGame, Setup
from mineenv.game.plain.guard import checked_clue
from mineenv.game.seeding import SEEDED_SLOTS
from mineenv.game.tables import Tables
from mineenv.plugins.loading import error_with_location
from mineenv.sandbox import Sandbox, SandboxError, call_each


class RulesLike(Protocol):
    """`Rules`, which imports this module."""

    @property
    def rows(self) -> int: ...
    @property
    def cols(self) -> int: ...
    @property
    def mines(self) -> int: ...
    @property
    def mechanic(self) -> Mechanic: ...
    @property
    def _tables(self) -> Tables: ...


def settings_of(rules: RulesLike) -> dict[str, Any]:
    """What a part finds in `board.config`."""
    mechanic = rules.mechanic
    size = {"rows": rules.rows, "cols": rules.cols, "mine_count": rules.mines}
    lives = {"starting_health": mechanic.lives, "mine_damage": mechanic.damage}
    return size | lives | {"flag_limit": mechanic.flag_limit}


def shape_of(rules: RulesLike) -> Shape:
    grid = rules._tables.grid
    rows = zip(grid.neighbors.tolist(), grid.degree.tolist(), strict=True)
    return Shape(settings_of(rules), rules.mechanic.wrap, [row[:degree] for row, degree in rows])


class PlainGames:
    """A game is a `PlainGame`, or a session that holds one. `call` and `reports` take either."""

    def __init__(self, rules: RulesLike, codes: dict[str, int], has_clue_table: bool) -> None:
        mechanic, shape = rules.mechanic, shape_of(rules)
        self._setup = Setup(
            shown=rules._tables.shown.tolist(),
            codes=codes,
            has_built_in_reveal=is_built_in(mechanic, "reveal"),
            is_static=is_default(mechanic, "behavior"),
            ends_when_clear=is_default(mechanic, "goal"),
            clues_follow_mines=has_clue_table and mechanic.traits.counts_are_true,
        )
        self.size, self._new_game = len(shape.places), partial(PlainGame, shape, self._setup)
        parts = [getattr(mechanic, key) for key in SEEDED_SLOTS]
        recipes = [_recipe(mechanic, key) for key in SEEDED_SLOTS]
        sandboxed = [part for part in parts if isinstance(part, Sandboxed)]
        self._makers, self._names = [*map(PartMaker, parts)], " or ".join(p.name for p in sandboxed)
        last = OTHER_CLUE if len(codes) == OTHER_CLUE else len(codes) - 1
        self._codes = array("b", range(WARNING, last + 1)).tobytes()
        self._ends_when_clear, self.sandbox = self._setup.ends_when_clear, None
        if sandboxed and all(recipes):
            self.sandbox = Sandbox(
                inside.games,
                [shape.arguments(), self._setup, recipes],
                [part.source for part in sandboxed],
                [recipe["module"] for recipe in recipes if "module" in recipe],
                **limits_for(self.size),
            )

    def start(self, seeds: Sequence[int], *position: Any) -> Any:
        """`seeds` has one for each of SEEDED_SLOTS. `position` is as `PlainGame` takes it."""
        if self.sandbox:
            return self.sandbox.start(seeds, *position)
        parts = [maker.for_game(seed) for maker, seed in zip(self._makers, seeds, strict=True)]
        return self._new_game(error_with_location, parts, *position)

    def call(self, game: Any, method: str, *arguments: Any, kind: Any = None) -> Any:
        """`kind` takes the answer from a sandbox, and raises if it is impossible."""
        if not self.sandbox:
            return getattr(game, method)(*arguments)
        with blaming(self._names):
            answer = game.call(method, *arguments)
            try:
                return kind and kind(answer)
            except (TypeError, ValueError, OverflowError, IndexError):
                raise SandboxError.corrupt() from None

    def reports(
        self, method: str, games: Sequence[Any], arguments: Sequence[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Each game's index and `Report`, in any order."""
        if not self.sandbox:
            for index, game in enumerate(games):
                yield index, getattr(game, method)(*arguments[index])
            return
        with blaming(self._names):
            for index, report in call_each(method, games, arguments):
                try:
                    self._check(arguments[index][0] if method == "play" else [], report)
                except (TypeError, ValueError, OverflowError):
                    raise SandboxError.corrupt() from None
                yield index, report

    def refuse(self) -> None:
        """For a caller that finds the reports at odds with each other."""
        with blaming(self._names):
            raise SandboxError.corrupt()

    def _check(self, plan: list[int], report: Any) -> None:
        played, acted, outcome, health, safe, opened, moves, unlisted, first, view, *rest = report
        array("i", [outcome, health, safe, opened, moves, unlisted, first, *played])
        (flipped, texts), codes, size = rest, bytes.fromhex(view), self.size
        is_due = (opened == safe if outcome == WON else health <= 0) or not self._ends_when_clear
        if not (
            type(acted) is bool
            and (outcome == PLAYING or (outcome in (WON, LOST) and is_due))
            and 0 <= opened <= safe <= size
            and 0 <= first <= size - len(codes)
            and len(view) == 2 * len(codes)
            and not codes.translate(None, self._codes)
            and (played == plan or (played[:1] == plan[:1] and _is_part(played, plan)))
            and (flipped == [] or max(array("I", flipped)) < size)
            and (texts == [] or all(type(i) is int and checked_clue(t) == t for i, t in texts))
        ):
            raise ValueError

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _is_part(some: list[int], plan: list[int]) -> bool:
    return len(some) <= len(plan) and set(plan).issuperset(some)


def _recipe(mechanic: Mechanic, key: str) -> dict[str, Any]:
    """How the sandbox builds this part; empty if it cannot."""
    if isinstance(part := getattr(mechanic, key), Sandboxed):
        return part.recipe
    if is_built_in(mechanic, key):
        options, cls = options_of(part), type(part)
        if all(isinstance(value, str | int | float) for value in options.values()):
            return {"module": cls.__module__, "name": cls.__name__, "options": options}
    return {}
