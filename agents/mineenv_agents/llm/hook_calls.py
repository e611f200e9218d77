"""Calls an adaptation's hooks. This runs in the sandbox, but for the bundled adaptations."""

import inspect
import reprlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

# An annotation may name what does not exist. Only the sandbox's Python reads them late.
_UNREAD: dict[str, Any] = {"annotation_format": 4} if sys.version_info >= (3, 14) else {}


def adaptations(guest: Any, code: str, facts: dict[str, Any], around: Any) -> Callable[[], Any]:
    """`around` has the neighbours of each cell, row by row."""
    table = {
        (r, c): [*map(tuple, each)] for r, row in enumerate(around) for c, each in enumerate(row)
    }
    members = facts | {"symbols": tuple(facts["symbols"])}
    members["neighbors"] = lambda self, row, col: table.get((row, col), []).copy()
    solver = type("Solver", (), members)
    return partial(_Calls, lambda: guest.load(code, {"Solver": solver}, 0))


class _Calls:
    """Each answer is JSON data, whatever the hook gave."""

    def __init__(self, load: Callable[[], dict[str, Any]]) -> None:
        if "Adapted" not in (names := load()):
            raise NameError("name 'Adapted' is not defined")
        self._new = names["Adapted"]

    def defined(self, hooks: list[str], later_hooks: dict[str, int]) -> list[bool]:
        """An adaptation that is older than a hook may call a method of its own by the same name."""
        adapted = self._new()
        methods = [each for cls in type(adapted).__mro__ for each in vars(cls).values()]
        codes = [each.__code__ for each in methods if inspect.isfunction(each)]
        for code in codes:
            codes += filter(inspect.iscode, code.co_consts)
        used = {name for code in codes for name in code.co_names}
        helpers = {
            code.co_name
            for code in codes
            if code.co_name in used & later_hooks.keys()
            and code.co_argcount != later_hooks[code.co_name]
        }
        return [hasattr(adapted, hook) and hook not in helpers for hook in hooks]

    def opening(self) -> Any:
        return _plain(self._new().opening())

    def allowed_counts(self, shown: list[int], may_fail: list[int]) -> Any:
        answers = [_listed(self._new().allowed_counts(number)) for number in shown]
        for number in may_fail:
            try:
                answers.append(_listed(self._new().allowed_counts(number)))
            except (ValueError, LookupError):
                answers.append(None)
        return answers

    def read_view(self, view: Any, mines: Any) -> Any:
        counts = self._new().read_view(view, {*map(tuple, mines)}) or {}
        return [[_plain(cell), _listed(allowed)] for cell, allowed in counts.items()]

    def known_cells(self, view: Any, mines: Any) -> Any:
        hook = self._new().known_cells
        is_told = "mines" in inspect.signature(hook, **_UNREAD).parameters
        answer = hook(view, mines={*map(tuple, mines)}) if is_told else hook(view)
        return [*map(_listed, answer)] if isinstance(answer, list | tuple) else _plain(answer)

    def choose_flags(self, view: Any, mines: Any) -> Any:
        return _listed(self._new().choose_flags(view, {*map(tuple, mines)}))

    def choose_guess(self, view: Any, candidates: Any) -> Any:
        return _plain(self._new().choose_guess(view, [*map(tuple, candidates)]))


def _listed(values: Any) -> Any:
    return None if values is None else _plain(list(values))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [each if type(each) is int else _plain(each) for each in value]
    return value if isinstance(value, int | float | str | None) else reprlib.repr(value)
