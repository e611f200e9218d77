"""Stands in for the dictionaries and attributes that a clue fills, to show that they are harmless.

A key is harmless if each call writes it before reading it, or if it is a cache: it always gets the
same value, a miss is filled in the same call, and the clue is the same whichever keys were there
before. Where mines stay put, a key of one game and one cell may have a value that they decide.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, MutableMapping
from contextlib import ExitStack
from itertools import combinations
from typing import Any

from mineenv.game.learning.diagrams import NotExact
from mineenv.game.learning.purity import KEEPS_STATE, StateWatch, Unwatched
from mineenv.game.learning.recorder import Stop

_Key = tuple[int, Hashable]  # the number of a memo, and one of its keys
_EVERY_KEY = object()  # never filled, so a dictionary that is asked for it must not be written to
_MOST_KEYS = 3  # in one call, which is repeated for each subset of them
_MOST_MEMOS = 8
_UNSET = object()


class Memos:
    """`other_game` is the part of another game, or None if mines may move within one."""

    def __init__(self, part: Any, other_game: Any, undo: ExitStack) -> None:
        self._part, self._other_game, self._undo = part, other_game, undo
        self.all: list[_Memo] = []
        #: What is there in this call, what it has written, and what it read before writing it.
        self.held: dict[_Key, Any] = {}
        self.written: set[_Key] = set()
        self.asked: set[_Key] = set()
        self._first: dict[_Key, tuple[int, Any]] = {}  # the cell that filled a key, and with what
        self._ever_asked: set[_Key] = set()
        self._scratch: set[_Key] = set()
        self._shared: set[_Key] = set()
        self._varied: set[_Key] = set()

    def take_over(self, watch: StateWatch) -> None:
        """Takes back what the last call changed, and puts stand-ins there. Raises NotExact."""
        for live, was in watch.changes():
            if live is vars(self._part):
                for name in [
                    k for k in was | live if live.get(k, _UNSET) is not was.get(k, _UNSET)
                ]:
                    self._take_over_attribute(name, was.get(name, _UNSET))
            elif type(live) is dict and all(live.get(k, _UNSET) is v for k, v in was.items()):
                live.clear()
                live.update(was)
                names = [name for name, value in vars(self._part).items() if value is live]
                is_own = any(getattr(self._other_game, name, live) is not live for name in names)
                watch.replace(live, self._new_memo(live, is_own), self._undo)
            else:
                raise NotExact(KEEPS_STATE)

    def _new_memo(self, fixed: dict[Any, Any], is_per_game: bool) -> "_Memo":
        if len(self.all) == _MOST_MEMOS:
            raise NotExact(KEEPS_STATE)
        self.all.append(_Memo(self, fixed, is_per_game))
        return self.all[-1]

    def _take_over_attribute(self, name: str, at_first: Any) -> None:
        part, memo = self._part, self._new_memo({}, False)

        def read(_: Any) -> Any:
            if (value := memo.get(name, at_first)) is _UNSET:
                return getattr(super(cls, part), name)
            return value

        def write(_: Any, value: Any) -> None:
            memo[name] = value

        vars(part).pop(name, None)
        members = {name: property(read, write), "__module__": type(part).__module__}
        cls: Any = type(type(part).__name__, (type(part),), members)
        object.__setattr__(part, "__class__", cls)

    def run(self, ask: Callable[[int], object], cell: int) -> object:
        result = self._call(ask, cell, {})
        filled = {key: _copy(value) for key, value in self.held.items() if key in self.asked}
        if len(filled) > _MOST_KEYS:
            raise NotExact(KEEPS_STATE)
        for key, value in filled.items():
            first_cell, first_value = self._first.setdefault(key, (cell, value))
            if first_cell != cell or not self.all[key[0]].is_per_game:
                self._shared.add(key)
            if not _is_same(value, first_value):
                self._varied.add(key)
        self._check(filled)
        for size in range(1, len(filled) + 1):
            for keys in combinations(filled, size):
                if self._call(ask, cell, {key: _copy(filled[key]) for key in keys}) != result:
                    raise NotExact(KEEPS_STATE)
                self._check(filled)
        return result

    def _call(self, ask: Callable[[int], object], cell: int, held: dict[_Key, Any]) -> object:
        self.held, self.written, self.asked = held, set(), set()
        return ask(cell)

    def _check(self, filled: dict[_Key, Any]) -> None:
        self._ever_asked |= self.asked
        self._scratch |= self.written - self.asked
        for number, _ in self.asked - filled.keys():
            self.all[number].was_missed = True
        for key in self.asked | self.written:
            is_kept = key not in filled or _is_same(self.held.get(key, _UNSET), filled[key])
            if (
                not is_kept
                or (self.all[key[0]].was_missed and self.all[key[0]].was_written)
                or (key in self._scratch and key in self._ever_asked)
                or (key in self._varied and key in self._shared)
            ):
                raise NotExact(KEEPS_STATE)


def _copy(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except (Exception, Stop):
        raise NotExact(KEEPS_STATE) from None


def _is_same(one: Any, other: Any) -> bool:
    try:
        if hasattr(one, "tolist"):  # a NumPy array
            one, other = one.tolist(), other.tolist()
        return type(one) is type(other) and bool(one == other)
    except Exception:
        return False


class _Memo(Unwatched, MutableMapping[Any, Any]):
    """`fixed` is what the dictionary held before, which must stay as it is."""

    def __init__(self, memos: Memos, fixed: dict[Any, Any], is_per_game: bool) -> None:
        self._memos, self.fixed, self.is_per_game = memos, fixed, is_per_game
        self._number = len(memos.all)
        self.was_missed = self.was_written = False

    def __getitem__(self, key: Hashable) -> Any:
        if key in self.fixed:
            return self.fixed[key]
        if (self._number, key) not in self._memos.written:
            self._memos.asked.add((self._number, key))
        return self._memos.held[self._number, key]

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self.was_written = True
        self.was_missed |= key in self.fixed
        self._memos.written.add((self._number, key))
        self._memos.held[self._number, key] = value

    def __delitem__(self, key: Hashable) -> None:
        self.was_missed = True
        self[key] = None

    def __iter__(self) -> Iterator[Any]:
        self.get(_EVERY_KEY)
        return iter(self.fixed)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))
