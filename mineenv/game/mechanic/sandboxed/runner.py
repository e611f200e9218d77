"""Runs a rule for one game: keeps the sandbox's board equal to the engine's, and checks answers."""

from functools import lru_cache
from typing import Any

from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.sandboxed.interpreter import LOCK, Interpreter
from mineenv.game.mechanic.sandboxed.program import Program
from mineenv.support.errors import RuleError

SECONDS_A_GAME = 60.0

_CALLS_BEFORE_RENEWAL = 5000  # an interpreter grows a little with every call
_LARGEST = 10**9
_BLANK = (False, False, False, 0)


class Checks:
    """Nothing from the sandbox is printed, hashed or compared before its type is known."""

    def __init__(self, name: str) -> None:
        self._name = name

    def fault(self, value: Any, wanted: str) -> RuleError:
        shown = f"{value!r:.40}" if _is_plain(value) else f"a {type(value).__name__}"
        shown = "an object" if type(value).__name__.startswith(("Monty", "object")) else shown
        return RuleError(f"Rule {self._name} gave {shown} in place of {wanted}.")

    def plain(self, value: Any, wanted: str) -> Any:
        if not _is_plain(value):
            raise self.fault(value, wanted)
        return value

    def number(self, value: Any, wanted: str) -> int:
        if not (isinstance(value, int) and abs(value) <= _LARGEST):
            raise self.fault(value, f"a small whole number for {wanted}")
        return int(value)

    def items(self, value: Any, wanted: str = "a list", length: int | None = None) -> Any:
        if not isinstance(value, list | tuple) or length not in (None, len(value)):
            raise self.fault(value, wanted)
        return value

    def cells(self, value: Any) -> list[Cell]:
        pairs = [self.items(each, "a (row, col) pair", 2) for each in self.items(value)]
        return [(self.number(r, "a row"), self.number(c, "a column")) for r, c in pairs]


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | float | None) or (isinstance(value, int) and abs(value) < 1e30)


def build_code(program: Program, options: str, seed: int) -> str:
    """`options` is the text of a literal."""
    keywords = f"{options} | {{'seed': {seed}}}" if program.takes_seed else options
    return f"_me_build({program.name}, {keywords}, {seed})\n"


@lru_cache(maxsize=1024)
def ask_once(program: Program, options: str, question: str) -> Any:
    """The answer of a newly built rule, for what holds in every game."""
    interpreter = Interpreter(program, 0)
    try:
        return interpreter.run(build_code(program, options, 0) + question)
    finally:
        interpreter.close()


class Mirror:
    """An interpreter, and what its board holds."""

    def __init__(self, program: Program, seed: int) -> None:
        self.interpreter = Interpreter(program, seed)
        self.built_with: tuple[str, int] | None = None
        # Most changes under moving mines are to counts, so a rule that needs none is sent none.
        self._has_counts = program.uses_counts
        self._rules: Any = None
        self._held: list[tuple[Any, ...]] = []
        self._log: Any = None
        self._read_up_to = 0
        self._unsure: set[int] = set()  # the engine may undo a change, and does not log that

    def set_up(self, board: Any) -> None:
        rules = board.rules
        if rules is not self._rules:
            grid = rules._tables.grid
            rows = zip(grid.neighbors.tolist(), grid.degree.tolist(), strict=True)
            shape = vars(board.config), rules.mechanic.wrap, [row[:degree] for row, degree in rows]
            self.interpreter.run("_me.board = Board(*_me_in)\n_me_in = None", {"_me_in": shape})
            self._rules, self._held, self._log = rules, [_BLANK] * rules.cells, None

    def changes(self, board: Any) -> list[tuple[int, tuple[Any, ...]]]:
        """What the sandbox has yet to hear."""
        held, cells, changes = self._held, board.cells, []
        suspects: Any = range(len(cells))
        if board.log is self._log:  # each game has a log of its own
            suspects = self._unsure.union(board.log[self._read_up_to :], board.before)
        for index in suspects:
            cell = cells[index]
            count = cell.adjacent_mines if self._has_counts else 0
            state = cell.is_mine, cell.is_revealed, cell.is_flagged, count
            if state != held[index]:
                held[index] = state
                # Another part may have left NumPy's numbers there.
                changes.append((index, (*map(bool, state[:3]), int(state[3]))))
        self._log, self._read_up_to, self._unsure = board.log, len(board.log), set(board.before)
        return changes

    def apply(self, writes: Any, board: Any, checks: Checks) -> None:
        for write in checks.items(writes):
            index, *marks, count = checks.items(write, "a cell", 5)
            if not 0 <= checks.number(index, "a cell") < len(board.cells):
                raise checks.fault(index, "a cell")
            state = *(mark is True for mark in marks), checks.number(count, "adjacent_mines")
            cell, self._held[index] = board.cells[index], state
            cell.is_mine, cell.is_revealed, cell.is_flagged = state[:3]
            if self._has_counts:
                cell.adjacent_mines = state[3]
            self._unsure.add(index)


_shared: dict[Program, Mirror] = {}
_MOST_SHARED = 16


class Runner:
    """A rule that keeps state has an interpreter of its own. All games of any other share one."""

    def __init__(self, program: Program, options: str, seed: int) -> None:
        self._program, self._built_with = program, (options, seed)
        self._own = Mirror(program, seed) if program.keeps_state else None
        self._checks, self._seconds = Checks(program.name), 0.0

    def play(self, task: str, board: Any, *arguments: Any) -> Any:
        """Calls one of the tasks in `inside.py`, and makes its changes to the board."""
        with LOCK:
            mirror = self._own or self._shared_mirror()
            began = mirror.interpreter.seconds
            try:
                answer = self._play(mirror, task, board, arguments)
                self._seconds += mirror.interpreter.seconds - began
                if self._seconds > SECONDS_A_GAME:
                    raise RuleError(
                        f"Rule {self._program.name} ran for over {SECONDS_A_GAME:g} s in one "
                        "game. Make it quicker, or use a smaller board."
                    )
            except RuleError as error:
                mirror.interpreter.close(str(error))
                raise
            return answer

    def _play(self, mirror: Mirror, task: str, board: Any, arguments: Any) -> Any:
        program, checks = self._program, self._checks
        failures: list[BaseException] = []

        def reveal(writes: Any, r: Any, c: Any) -> Any:
            try:
                if not failures:
                    mirror.apply(writes, board, checks)
                    opened = board.reveal(*checks.cells([(r, c)])[0])
                    return mirror.changes(board), opened
            except BaseException as error:  # kept here, since the rule could catch it
                failures.append(error)
            raise RuntimeError("the reveal rule failed")

        mirror.set_up(board)
        code = f"_me_play({task}, *_me_in)"
        if mirror.built_with != self._built_with:
            code, mirror.built_with = (
                build_code(program, *self._built_with) + code,
                self._built_with,
            )
        warned = sorted(board.warnings) if program.mentions_warnings else []
        inputs = {"_me_in": (mirror.changes(board), warned, arguments)}
        is_reveal = program.kind == "RevealStrategy"  # which calls itself inside the sandbox
        try:
            reply = mirror.interpreter.run(code, inputs, None if is_reveal else reveal)
        finally:
            if failures:
                raise failures[0] from None
        answer, writes, warned = checks.items(reply, "an answer", 3)
        mirror.apply(writes, board, checks)
        if program.mentions_warnings and program.kind == "MineBehavior":
            board.warnings = set(on_board(checks, warned, board))
        return answer

    def _shared_mirror(self) -> Mirror:
        mirror = _shared.pop(self._program, None)
        if mirror and mirror.interpreter.calls > _CALLS_BEFORE_RENEWAL:
            mirror.interpreter.close()
        if not mirror or mirror.interpreter.failure:
            mirror = Mirror(self._program, 0)
        if len(_shared) >= _MOST_SHARED:
            _shared.pop(next(iter(_shared))).interpreter.close()
        _shared[self._program] = mirror
        return mirror


def on_board(checks: Checks, value: Any, board: Any) -> list[Cell]:
    cells = checks.cells(value)
    for cell in cells:
        if not board.in_bounds(*cell):
            raise checks.fault(str(cell), "a cell on the board")
    return cells
