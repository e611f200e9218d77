"""The hooks of an adaptation: calls each in the sandbox, and validates what it returns."""

import reprlib
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm.sandbox import HookError, Runner

Cell = tuple[int, int]

_FIRST_HOOKS = ("opening", "allowed_counts", "read_view", "choose_guess")
_LATER_HOOKS = {"known_cells": 2, "choose_flags": 3}  # with their parameters, self included
HOOKS = (*_FIRST_HOOKS, *_LATER_HOOKS)
LONGEST_CODE = 20_000
CANDIDATES = 40
_LONGEST_LIST = 1000
_OTHER_TEXT = 127
_FACTS = ("rows", "cols", "mines", "max_count", "first_click", "symbols")


class Hooks:
    def __init__(self, code: str, rules: mineenv.Rules) -> None:
        if len(code) > LONGEST_CODE:
            raise HookError("over_limit", f"The code is longer than {LONGEST_CODE:,} characters.")
        self._rules = rules
        facts = {name: getattr(rules, name) for name in _FACTS} | {"mechanic": rules.mechanic.name}
        around = [[rules.neighbors(r, c) for c in range(rules.cols)] for r in range(rules.rows)]
        self.runner = Runner(code, facts, around)
        defined = self._list("Adapted", self.runner.call("defined", HOOKS, _LATER_HOOKS))
        self.defined = {name for name, has in zip(HOOKS, defined, strict=False) if has is True}
        if not self.defined:
            raise HookError("wrong", f"Adapted defines none of {', '.join(HOOKS)}.")
        # These two do not depend on the position, so they run once.
        self.opening = self._opening() if "opening" in self.defined else None
        self.counts = self._allowed_counts() if "allowed_counts" in self.defined else None

    def read_view(self, view: np.ndarray, mines: np.ndarray) -> dict[Cell, list[int]]:
        pairs = self._list("read_view", self.runner.call("read_view", *_position(view, mines)))
        if len(pairs) > view.size or any(len(self._list("read_view", p)) != 2 for p in pairs):
            raise _invalid("read_view", pairs, "a dict with an entry for some open cells")
        counts = {}
        for key, allowed in pairs:
            cell = self._cell("read_view", key)
            if view[cell] < 0:
                raise _invalid("read_view", key, "an open cell")
            counts[cell] = self._counts("read_view", allowed)
        return counts

    def known_cells(self, view: np.ndarray, mines: np.ndarray) -> tuple[list[Cell], list[Cell]]:
        answer = self.runner.call("known_cells", *_position(view, mines))
        if answer is None:
            return [], []
        if not isinstance(answer, list) or len(answer) != 2:
            raise _invalid("known_cells", answer, "(safe, mines), two lists of (row, col)")
        return self._cells("known_cells", answer[0]), self._cells("known_cells", answer[1])

    def choose_flags(self, view: np.ndarray, mines: np.ndarray) -> list[Cell]:
        """The cells whose flag must be toggled, those that lose one first."""
        answer = self.runner.call("choose_flags", *_position(view, mines))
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
        offered = [[*divmod(cell, self._rules.cols), round(risks.item(cell), 9)] for cell in safest]
        answer = self.runner.call("choose_guess", view.tolist(), offered)
        if answer is None:
            return None
        row, col = self._cell("choose_guess", answer[:2] if answer in offered else answer)
        if view[row, col] != mineenv.HIDDEN:
            raise _invalid("choose_guess", answer, "a hidden cell")
        return row * self._rules.cols + col

    def _opening(self) -> int | None:
        answer = self.runner.call("opening")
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
        answers = self._list("allowed_counts", self.runner.call("allowed_counts", shown, spare))
        pairs = zip(shown + spare, answers, strict=False)
        return {number: self._counts("allowed_counts", allowed) for number, allowed in pairs}

    def _list(self, hook: str, answer: Any) -> list[Any]:
        if not isinstance(answer, list):
            raise _invalid(hook, answer, "a list")
        return answer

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


def _position(view: np.ndarray, mines: np.ndarray) -> tuple[Any, Any]:
    return view.tolist(), np.argwhere(mines).tolist()


def _cells_in(mask: np.ndarray) -> set[Cell]:
    return {(row, col) for row, col in np.argwhere(mask).tolist()}


def _are_integers(answer: Any) -> bool:
    is_short_list = isinstance(answer, list | tuple) and len(answer) <= _LONGEST_LIST
    return is_short_list and all(type(item) is int and abs(item) < 1 << 31 for item in answer)


def _invalid(hook: str, answer: Any, wanted: str) -> HookError:
    is_cell = _are_integers(answer) and len(answer) == 2  # its tuple came back as a list
    shown = reprlib.repr(tuple(answer) if is_cell else answer)
    return HookError("wrong", f"{hook} gave {shown} where it must give {wanted}.")
