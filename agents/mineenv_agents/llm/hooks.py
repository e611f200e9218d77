"""The hooks of an adaptation: calls each in the sandbox, and validates what it returns."""

import ast
import reprlib
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm.sandbox import HookError, evaluate

Cell = tuple[int, int]

_FIRST_HOOKS = ("opening", "allowed_counts", "read_view", "choose_guess")
_LATER_HOOKS = {"known_cells": 2, "choose_flags": 3}  # with their parameters, self included
HOOKS = (*_FIRST_HOOKS, *_LATER_HOOKS)
LONGEST_CODE = 20_000
CANDIDATES = 40
_LONGEST_LIST = 1000
_OTHER_TEXT = 127

# Neighbours are offsets where the board allows, as a whole table would slow every call.
_BASE = """
class Solver:
    def neighbors(self, row, col):
        if (row, col) in _exceptions:
            return list(_exceptions[(row, col)])
        return [
            (row + dr, col + dc)
            for dr, dc in _offsets
            if 0 <= row + dr < self.rows and 0 <= col + dc < self.cols
        ]

Solver.rows, Solver.cols, Solver.mines, Solver.max_count = _rules[:4]
Solver.first_click, Solver.mechanic, Solver.symbols = _rules[4:]

def _listed(counts):
    return None if counts is None else list(counts)

def _each_listed(answer):
    return [_listed(part) for part in answer] if isinstance(answer, (list, tuple)) else answer

def _counts_if_read(shown):
    try:
        return _listed(Adapted().allowed_counts(shown))
    except (ValueError, LookupError):
        return None
"""


class Hooks:
    def __init__(self, code: str, rules: mineenv.Rules) -> None:
        if len(code) > LONGEST_CODE:
            raise HookError("over_limit", f"The code is longer than {LONGEST_CODE:,} characters.")
        self._code, self._rules = code, rules
        self.seconds = 0.0  # spent in the sandbox, by all calls so far
        facts = rules.rows, rules.cols, rules.mines, rules.max_count, rules.first_click
        self._inputs = {
            "_rules": (*facts, rules.mechanic.name, rules.symbols),
            **_neighbourhood(rules),
        }
        defined = self._run(f"[hasattr(Adapted(), name) for name in {HOOKS}]")
        self.defined = {name for name, has in zip(HOOKS, defined, strict=False) if has is True}
        if self.defined & _LATER_HOOKS.keys():
            self.defined -= _own_helpers(code)
        if not self.defined:
            # Replies are cached under these words, so they name no later hook.
            raise HookError("wrong", f"Adapted defines none of {', '.join(_FIRST_HOOKS)}.")
        # These two do not depend on the position, so they run once.
        self.opening = self._opening() if "opening" in self.defined else None
        self.counts = self._allowed_counts() if "allowed_counts" in self.defined else None

    def read_view(self, view: np.ndarray, mines: np.ndarray) -> dict[Cell, list[int]]:
        call = "[(k, _listed(v)) for k, v in (Adapted().read_view(_view, _known) or {}).items()]"
        pairs = self._run(call, _view=view.tolist(), _known=_cells_in(mines))
        if not isinstance(pairs, list) or len(pairs) > view.size:
            raise _invalid("read_view", pairs, "a dict with an entry for some open cells")
        counts = {}
        for key, allowed in pairs:
            cell = self._cell("read_view", key)
            if view[cell] < 0:
                raise _invalid("read_view", key, "an open cell")
            counts[cell] = self._counts("read_view", allowed)
        return counts

    def known_cells(self, view: np.ndarray) -> tuple[list[Cell], list[Cell]]:
        answer = self._run("_each_listed(Adapted().known_cells(_view))", _view=view.tolist())
        if answer is None:
            return [], []
        if not isinstance(answer, list) or len(answer) != 2:
            raise _invalid("known_cells", answer, "(safe, mines), two lists of (row, col)")
        return self._cells("known_cells", answer[0]), self._cells("known_cells", answer[1])

    def choose_flags(self, view: np.ndarray, mines: np.ndarray) -> list[Cell]:
        """The cells whose flag must be toggled, those that lose one first."""
        call = "_listed(Adapted().choose_flags(_view, _known))"
        answer = self._run(call, _view=view.tolist(), _known=_cells_in(mines))
        if answer is None:
            return []
        # The mines that the hook is given include exploded ones, which need no flag.
        wanted = {c for c in self._cells("choose_flags", answer) if view[c] != mineenv.EXPLODED}
        if opened := sorted(cell for cell in wanted if view[cell] >= 0):
            raise _invalid("choose_flags", opened[0], "a cell that is not open")
        if (limit := self._rules.mechanic.flag_limit) is not None and len(wanted) > limit:
            why = f"choose_flags gave {len(wanted)} cells, and only {limit} flags may stand."
            raise HookError("wrong", why)
        standing = _cells_in(view == mineenv.FLAG)
        return sorted(standing - wanted) + sorted(wanted - standing)

    def choose_guess(self, view: np.ndarray, risks: np.ndarray) -> int | None:
        hidden = np.flatnonzero(view == mineenv.HIDDEN)
        safest = hidden[
            np.argsort(risks.flat[hidden].round(9), kind="stable")[:CANDIDATES]
        ].tolist()
        offered = [(*divmod(cell, self._rules.cols), round(risks.item(cell), 9)) for cell in safest]
        call = "Adapted().choose_guess(_view, _candidates)"
        answer = self._run(call, _view=view.tolist(), _candidates=offered)
        if answer is None:
            return None
        row, col = self._cell("choose_guess", answer[:2] if answer in offered else answer)
        if view[row, col] != mineenv.HIDDEN:
            raise _invalid("choose_guess", answer, "a hidden cell")
        return row * self._rules.cols + col

    def _opening(self) -> int | None:
        answer = self._run("Adapted().opening()")
        if answer is None:
            return None
        row, col = self._cell("opening", answer)
        return row * self._rules.cols + col

    def _allowed_counts(self) -> dict[int, list[int]]:
        rules, clues = self._rules, self._rules.mechanic.clues
        shown = list(range(len(rules.symbols)))
        if isinstance(clues, mineenv.ClueEncoding):
            shown = sorted({int(clues.encode(count)) for count in range(rules.max_count + 1)})
        # An alphabet that was found by probing keeps spare codes for numbers that may never show.
        # Code that parses the texts may fail on those, and they then say nothing.
        spare = []
        if len(shown) > _OTHER_TEXT and not clues.is_function_of_count:
            shown.pop()  # it stands for any text that has no code, so it can prove nothing
            if any(rules.symbols[code] != str(code) for code in shown):
                spare = [code for code in shown if rules.symbols[code] == str(code)]
        shown = [code for code in shown if code not in spare]
        answers = self._run("[_listed(Adapted().allowed_counts(n)) for n in _shown]", _shown=shown)
        if spare:
            answers += self._run("[_counts_if_read(n) for n in _shown]", _shown=spare)
        pairs = zip(shown + spare, answers, strict=False)
        return {number: self._counts("allowed_counts", allowed) for number, allowed in pairs}

    def _run(self, call: str, **inputs: Any) -> Any:
        value, seconds = evaluate(_BASE, self._code, call, self._inputs | inputs)
        self.seconds += seconds
        return value

    def _cell(self, hook: str, answer: Any) -> Cell:
        rows, cols = self._rules.rows, self._rules.cols
        is_pair = _are_integers(answer) and len(answer) == 2
        if not (is_pair and 0 <= answer[0] < rows and 0 <= answer[1] < cols):
            raise _invalid(hook, answer, f"a (row, col) on the {rows}x{cols} board")
        return answer[0], answer[1]

    def _cells(self, hook: str, answer: Any) -> list[Cell]:
        if not isinstance(answer, list | None):
            raise _invalid(hook, answer, "a list of (row, col)")
        return sorted({self._cell(hook, cell) for cell in answer or ()})

    def _counts(self, hook: str, answer: Any) -> list[int]:
        if answer is None:
            return list(range(self._rules.max_count + 1))
        if not _are_integers(answer) or min(answer, default=0) < 0:
            raise _invalid(hook, answer, "a list of counts, each 0 or more")
        return list(answer)


def _own_helpers(code: str) -> set[str]:
    """An adaptation that is older than a hook may call a method of its own by the same name."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()  # the sandbox ran it, and may read more than this Python does
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return {
        node.name
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        and node.name in used & _LATER_HOOKS.keys()
        and len(node.args.args) != _LATER_HOOKS[node.name]
    }


def _cells_in(mask: np.ndarray) -> set[Cell]:
    return {(row, col) for row, col in np.argwhere(mask).tolist()}


def _are_integers(answer: Any) -> bool:
    is_short_list = isinstance(answer, list | tuple) and len(answer) <= _LONGEST_LIST
    return is_short_list and all(type(item) is int and abs(item) < 1 << 31 for item in answer)


def _invalid(hook: str, answer: Any, wanted: str) -> HookError:
    try:
        shown = reprlib.repr(answer)
    except ValueError:  # an integer with too many digits to print
        shown = "a huge number"
    return HookError("wrong", f"{hook} gave {shown} where it must give {wanted}.")


def _neighbourhood(rules: mineenv.Rules) -> dict[str, Any]:
    table = {cell: rules.neighbors(*cell) for cell in np.ndindex(rules.rows, rules.cols)}
    (top, left), widest = max(table.items(), key=lambda item: len(item[1]))
    offsets = [(row - top, col - left) for row, col in widest]
    exceptions = {
        (row, col): around
        for (row, col), around in table.items()
        if around != [cell for dr, dc in offsets if (cell := (row + dr, col + dc)) in table]
    }
    return {"_offsets": offsets, "_exceptions": exceptions}
