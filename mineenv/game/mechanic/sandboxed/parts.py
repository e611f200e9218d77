"""The parts that stand for sandboxed rules. Each is data: a class's name, source and options."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from mineenv.game.mechanic.parts.base import Cell, Seeded
from mineenv.game.mechanic.parts.behaviors import MineBehavior
from mineenv.game.mechanic.parts.clues import Clue, ClueEncoding, InfoStrategy
from mineenv.game.mechanic.parts.goals import WinCondition
from mineenv.game.mechanic.parts.neighborhoods import Neighborhood
from mineenv.game.mechanic.parts.options import build_part
from mineenv.game.mechanic.parts.reveal import RevealStrategy
from mineenv.game.mechanic.sandboxed.program import read_program
from mineenv.game.mechanic.sandboxed.runner import Checks, Runner, ask_once
from mineenv.support.errors import InputError

_DECLARED = "[getattr(_me.part, name, None) for name in ('moves_mines', 'is_hexagonal')]"
_CELLS_A_CALL = 4096  # so that the limit on a call does not become one on the board's size
_CLUES_A_CALL = 64


class Sandboxed(Seeded):
    def __init__(self, name: str, source: str, options: dict[str, Any] | None = None) -> None:
        self.source = source
        self.program = read_program(self.source, name)
        if not isinstance(self, _PROXIES[self.program.kind]):
            raise InputError(f"{name} is a {self.program.kind}. Give it as that part.")
        self.name, self.options = name, self.program.checked_options(options or {})
        self._checks = Checks(name)
        # Building it once finds a rule that cannot even start.
        moves_mines, is_hexagonal = self._checks.items(self._ask(_DECLARED), length=2)
        if isinstance(self, RevealStrategy | MineBehavior):
            is_declared = isinstance(moves_mines, bool)
            self.moves_mines = moves_mines if is_declared else self.program.may_move_mines
        if isinstance(self, Neighborhood):
            vars(self)["is_hexagonal"] = is_hexagonal is True

    def class_name(self) -> str:
        return self.name

    def describe(self) -> str:
        words = " ".join(self.program.description.split())
        return "".join(each for each in words if each.isprintable())

    def _ask(self, question: str) -> Any:
        return ask_once(self.program, repr(self.options), question)

    @cached_property
    def _runner(self) -> Runner:
        """Made at the first call, when this copy of the part has its game's seed."""
        return Runner(self.program, repr(self.options), int(self._seed))

    def _after_move(self, task: str, board: Any, game: Any, action: dict[str, Any]) -> Any:
        player, checks = game.player, self._checks
        numbers = int(player.health), player.mines_hit, player.moves, player.cells_revealed
        opened = [(int(r), int(c)) for r, c in action["newly_revealed"]]
        reply = self._runner.play(task, board, numbers, action | {"newly_revealed": opened})
        answer, health, mines_hit = checks.items(reply, length=3)
        player.health = checks.number(health, "health")
        player.mines_hit = checks.number(mines_hit, "mines_hit")
        return answer


class SandboxedReveal(Sandboxed, RevealStrategy):
    is_lenient = True

    def reveal(self, board: Any, r: int, c: int) -> list[Cell]:
        # The list only orders the cells that the rule marked, so what is no cell is passed over.
        return [
            (cell[0], cell[1])
            for cell in self._checks.items(self._runner.play("_me_open", board, int(r), int(c)))
            if isinstance(cell, list | tuple) and [type(each) for each in cell] == [int, int]
        ]


class SandboxedBehavior(Sandboxed, MineBehavior):
    @property
    def warns(self) -> bool:  # type: ignore[override]
        return self.program.mentions_warnings

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        opened = self._after_move("_me_act", board, game, action)
        action["newly_revealed"][:] = self._checks.cells(opened)


class SandboxedGoal(Sandboxed, WinCondition):
    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        answer = self._after_move("_me_judge", board, game, action)
        return self._checks.plain(answer, '"won", "lost" or None')


class SandboxedInfo(Sandboxed, InfoStrategy):
    @property
    def changes_once_shown(self) -> bool:  # type: ignore[override]
        return not self.program.reads_only_mines

    @property
    def reads_only_mines(self) -> bool:  # type: ignore[override]
        return self.program.reads_only_mines

    @property
    def is_local(self) -> bool:  # type: ignore[override]
        return self.program.reads_only_neighbors

    @property
    def symbols(self) -> list[Clue] | None:  # type: ignore[override]
        return self._listed("getattr(_me.part, 'symbols', None)")

    def clues_for_count(self, count: int) -> list[Clue] | None:
        is_defined = "clues_for_count" in self.program.members
        return self._listed(f"_me.part.clues_for_count({int(count)})") if is_defined else None

    def encode(self, board: Any, r: int, c: int) -> Clue:
        return self.clues_at(board, [(r, c)])[0]

    def clues_at(self, board: Any, cells: Sequence[Cell]) -> list[Clue]:
        size = _CELLS_A_CALL if self.is_local else _CLUES_A_CALL
        clues = []
        for start in range(0, len(cells), size):
            some = cells[start : start + size]
            clues += self._clues(self._runner.play("_me_clues", board, some), len(some))
        return clues

    def _listed(self, question: str) -> list[Clue] | None:
        answer = self._ask(f"_me_listed({question})")
        return None if answer is None else self._clues(answer)

    def _clues(self, answer: Any, length: int | None = None) -> list[Clue]:
        clues = self._checks.items(answer, length=length)
        return [clue if type(clue) is str else self._checks.plain(clue, "a clue") for clue in clues]


class SandboxedEncoding(Sandboxed, ClueEncoding):
    def encode(self, count: int) -> int:
        return self._checks.number(self._ask(f"_me.part.encode({int(count)})"), "a clue")


class SandboxedNeighborhood(Sandboxed, Neighborhood):
    def neighbors(self, r: int, c: int, rows: int, cols: int) -> list[Cell]:
        if "neighbors" not in self.program.members:
            return [(r + down, c + across) for down, across in self._offsets]
        row = f"[list(_me.part.neighbors({r}, c, {rows}, {cols})) for c in range({cols})]"
        return self._checks.cells(self._checks.items(self._ask(row), length=cols)[c])

    @cached_property
    def _offsets(self) -> list[Cell]:
        offsets = self._checks.cells(self._ask("_me.part.neighbors(0, 0, 1, 1)"))
        if not 0 < len(offsets) <= 1000:
            raise self._checks.fault(len(offsets), "a number of offsets from 1 to 1,000")
        return offsets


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
    checked = program.checked_options(options or {})
    return build_part(_PROXIES[program.kind], given | ({"options": checked} if checked else {}))
