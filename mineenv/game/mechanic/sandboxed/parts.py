"""The parts that stand for sandboxed rules. Each is data: a class's name, source and options.

A game is played wholly in the sandbox unless it also has a part that is a user's class. Only then
do the methods below that take a board run, each with a crossing of its own.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import copy, deepcopy
from functools import lru_cache
from types import GenericAlias
from typing import Any

from mineenv.game.mechanic.parts.base import Cell, Seeded
from mineenv.game.mechanic.parts.behaviors import MineBehavior
from mineenv.game.mechanic.parts.clues import Clue, ClueEncoding, InfoStrategy
from mineenv.game.mechanic.parts.goals import WinCondition
from mineenv.game.mechanic.parts.neighborhoods import Neighborhood
from mineenv.game.mechanic.parts.options import PartMaker, build_part
from mineenv.game.mechanic.parts.reveal import RevealStrategy
from mineenv.game.mechanic.sandboxed import inside, reading
from mineenv.game.mechanic.sandboxed.program import blaming, checked, read_program
from mineenv.sandbox import Sandbox, SandboxError, Session
from mineenv.support.errors import InputError

_Cells = list[Cell]
_Changes = list[tuple[int, bool, bool, bool, int]]
_CALLS_BESIDE = 15  # the fuel of `run_beside`, in calls
_OF_PLAYER = ("health", "mines_hit", "moves", "cells_revealed")
_SET_BY_US = ("is_function_of_count", "is_lenient")


class Sandboxed(Seeded):
    _mirror: Session | None = None
    _board: Any = None

    def __init__(self, name: str, source: str, options: dict[str, Any] | None = None) -> None:
        self.name, self.source, self.options = name, source, options or {}
        self.program = program = read_program(source, name)
        if not isinstance(self, _PROXIES[program.kind]):
            raise InputError(f"{name} is a {program.kind}. Give it as that part.")
        #: What `inside.build` takes.
        self.recipe: dict[str, Any] = {"name": name, "source": source, "declared": {}}
        self.recipe |= {"options": repr(self.options), "takes_seed": program.takes_seed}
        names = [n for n in dir(type(self)) if type(getattr(type(self), n)) is bool]
        names = [n for n in names if n not in _SET_BY_US]
        self._words, values = self._ask(tuple[str, dict[str, bool]], reading.declared, names)
        vars(self).update({name: values.get(name, False) for name in names})
        if isinstance(self, RevealStrategy):  # RuleSweeper's rules declare nothing
            self.moves_mines |= program.may_move_mines and "moves_mines" not in program.members
            self.recipe["declared"] = {"moves_mines": self.moves_mines, "is_lenient": True}
        if isinstance(self, InfoStrategy) and program.local_reads is not None:
            only_mines = set(program.local_reads) <= {"is_mine"}
            self.recipe["declared"] = {"is_local": True, "reads_only_mines": only_mines}
        if isinstance(self, MineBehavior):
            self.warns |= program.mentions_warnings

    def class_name(self) -> str:
        return self.name

    def describe(self) -> str:
        return "".join(each for each in " ".join(self._words.split()) if each.isprintable())

    def _ask(self, kind: Any, function: Callable[..., Any], *arguments: Any) -> Any:
        """What holds in every game is asked once."""
        with blaming(self.name):
            return checked(_kept_answer(function, json.dumps([self.recipe, *arguments])), kind)

    def _answers(self, kind: Any, member: str, calls: list[Any]) -> Any:
        return self._ask(GenericAlias(tuple, (kind,) * len(calls)), reading.answers, member, calls)

    def _play(self, kind: Any, method: str, board: Any, argument: Any, player: Any = None) -> Any:
        if not self._mirror or self._board is not board:
            constants, size = [self.recipe, board._shape.arguments()], len(board.cells)
            sandbox = Sandbox(inside.mirrors, constants, [self.source], **limits_for(size))
            self._mirror, self._board = sandbox.start(int(self._seed)), board
            self._held: list[Any] = [(False, False, False, 0)] * size

        def take(changes: Any) -> None:
            if not all(0 <= i < len(self._held) and abs(count) < 2**31 for i, *_, count in changes):
                raise SandboxError.corrupt()
            inside.apply_changes(board, self._held, changes)

        def reveal(asked: Any) -> Any:
            changes, r, c = checked(asked, tuple[_Changes, int, int])
            take(changes)
            opened = board.reveal(r, c)
            return inside.cell_changes(board, self._held), opened

        numbers = {k: int(getattr(player, k)) for k in _OF_PLAYER} if player else {}
        given = (
            inside.cell_changes(board, self._held),
            sorted(board.warnings),
            numbers,
            deepcopy(argument),
        )
        with blaming(self.name):
            serve = reveal if method == "on_post_action" else None
            reply = self._mirror.call("run", method, *given, serve=serve)
            kinds = GenericAlias(tuple, (kind, _Changes, _Cells, int, int))
            answer, changes, warnings, health, mines_hit = checked(reply, kinds)
            take(changes)
        if serve:
            board.warnings, player.health, player.mines_hit = set(warnings), health, mines_hit
        return answer


class SandboxedReveal(Sandboxed, RevealStrategy):
    is_lenient = True

    def reveal(self, board: Any, r: int, c: int) -> list[Cell]:
        return self._play(_Cells, "reveal", board, [int(r), int(c)])


class SandboxedBehavior(Sandboxed, MineBehavior):
    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        answer = self._play(tuple[None, _Cells], "on_post_action", board, action, game.player)
        action["newly_revealed"][:] = answer[1]


class SandboxedGoal(Sandboxed, WinCondition):
    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        return self._play(tuple[str | None, Any], "evaluate", board, action, game.player)[0]

    def obstacle(self, config: Any, most_moves: int) -> str:
        if "obstacle" not in self.program.members:
            return ""
        return " ".join(self._ask(str, reading.obstacle, vars(config), int(most_moves)).split())


class SandboxedInfo(Sandboxed, InfoStrategy):
    @property
    def symbols(self) -> list[Clue] | None:  # type: ignore[override]
        return self._answers(list[Clue] | None, "symbols", [[]])[0]

    @property
    def chances(self) -> Callable[[int], dict[Clue, float]]:
        if "chances" not in self.program.members:
            raise AttributeError("chances")
        pairs = list[tuple[Clue, float]]
        return lambda count: dict(self._answers(pairs, "chances", [[int(count)]])[0])

    def clues_for_count(self, count: int) -> list[Clue] | None:
        if "clues_for_count" not in self.program.members:
            return None
        return self._answers(list[Clue] | None, "clues_for_count", [[int(count)]])[0]

    def encode(self, board: Any, r: int, c: int) -> Clue:
        return self.clues_at(board, [(r, c)])[0]

    def clues_at(self, board: Any, cells: Sequence[Cell]) -> list[Clue]:
        return self._play(list[Clue], "clues_at", board, cells)


class SandboxedEncoding(Sandboxed, ClueEncoding):
    def encode(self, count: int) -> int:
        return self._answers(int, "encode", [[int(count)]])[0]


class SandboxedNeighborhood(Sandboxed, Neighborhood):
    _row: tuple[Any, Any] = (None, None)

    def neighbors(self, r: int, c: int, rows: int, cols: int) -> list[Cell]:
        if self._row[0] != (r, rows, cols):
            calls = [[r, col, rows, cols] for col in range(cols)]
            self._row = (r, rows, cols), self._answers(_Cells, "neighbors", calls)
        return self._row[1][c]


_PROXIES: dict[str, type[Sandboxed]] = {
    "RevealStrategy": SandboxedReveal,
    "Neighborhood": SandboxedNeighborhood,
    "ClueEncoding": SandboxedEncoding,
    "InfoStrategy": SandboxedInfo,
    "MineBehavior": SandboxedBehavior,
    "WinCondition": SandboxedGoal,
}
#: What a spec calls each of them. No listing shows these names.
SANDBOXED = dict.fromkeys(_PROXIES.values(), "sandboxed") | {
    SandboxedEncoding: "sandboxed-encoding"
}


def sandboxed_part(source: str, class_name: str, options: Mapping[str, Any] | None = None) -> Any:
    """The part that a class in `source` defines, of whichever kind. It runs only in the sandbox.

    Raises InputError if the source or an option is wrong, and RuleError if the class cannot start.
    """
    if not (isinstance(source, str) and isinstance(class_name, str)):
        raise InputError("A rule's source and its class's name must both be text.")
    # A source means the same however its file was saved.
    source = source.removeprefix("\ufeff").replace("\r\n", "\n")
    program = read_program(source, class_name)
    given = {"name": class_name, "source": source}
    options = program.checked_options(options or {})
    return build_part(_PROXIES[program.kind], given | ({"options": options} if options else {}))


def taken_as_written(behavior: Any) -> Any:
    """A file's behaviour that neither speaks of `moves_mines` nor plainly moves one, held to that.

    Any other is returned as it is.
    """
    if not isinstance(behavior, SandboxedBehavior) or "moves_mines" in behavior.source:
        return behavior
    if behavior.program.may_move_mines:
        return behavior
    still = copy(behavior)
    still.moves_mines, still.recipe = False, still.recipe | {"declared": {"moves_mines": False}}
    return still


def limits_for(cells: int) -> dict[str, Any]:
    """A large board gets more fuel, and shares its instance with fewer."""
    return {"scale": max(cells / 4096, 1), "seats": min(max(32_768 // cells, 1), 128)}


def run_beside(part: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(make, *arguments)`, where `make(seed)` builds the real rule as for a game.

    For a rule in a file it runs in the sandbox: it is at the top of a pure module, takes and gives
    JSON data, and its answer is not to be trusted.
    """
    if not isinstance(part, Sandboxed):
        return function(PartMaker(part).for_game, *arguments)
    with blaming(part.name):
        return _answer(function, _CALLS_BESIDE, part.recipe, *arguments)


def _answer(function: Callable[..., Any], scale: float, recipe: Any, *arguments: Any) -> Any:
    constants, modules = [recipe, function.__module__, function.__name__], [function.__module__]
    sandbox = Sandbox(inside.beside, constants, [recipe["source"]], modules, scale)
    return sandbox.start().call("run", *arguments)


@lru_cache(maxsize=1024)
def _kept_answer(function: Callable[..., Any], arguments: str) -> Any:
    return _answer(function, 1, *json.loads(arguments))
