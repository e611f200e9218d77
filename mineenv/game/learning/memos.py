"""Stands in for a part's empty dictionaries, to show that they are only caches.

They are if a key always gets the same value, a key that is missed is filled in the same call, and
the clue is the same whichever of its keys were there before. Then no earlier call can matter.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, MutableMapping
from itertools import combinations
from typing import Any

from mineenv.game.learning.diagrams import NotExact
from mineenv.game.learning.purity import KEEPS_STATE, Unwatched
from mineenv.game.learning.recorder import Stop

_Key = tuple[int, Hashable]
_EVERY_KEY = object()  # never filled, so a dictionary that is asked for it must stay empty
_MOST_KEYS = 3  # in one call, which is repeated for each subset of them


class Memos:
    def __init__(self, part: Any) -> None:
        #: By dictionary and key: what is there in this run, and what the run has asked for.
        self.held: dict[_Key, Any] = {}
        self.asked: set[_Key] = set()
        self._values: dict[_Key, Any] = {}
        self._only_read: set[int] = set()  # which is harmless if it always stays empty
        self._written: set[int] = set()
        members = {k: v for cls in reversed(type(part).__mro__) for k, v in vars(cls).items()}
        #: The dictionaries that were replaced. Code may still reach one by another name.
        self.replaced = {
            name: value
            for name, value in (members | vars(part)).items()
            if type(value) is dict and not value and not name.startswith(("__", "_mineenv"))
        }
        vars(part).update({name: _Memo(self, id(value)) for name, value in self.replaced.items()})

    def run(self, ask: Callable[[int], object], cell: int) -> object:
        self.held, self.asked = {}, set()
        result = ask(cell)
        filled = self.held
        if len(filled) > _MOST_KEYS:
            raise NotExact(KEEPS_STATE)
        self._check(filled)
        for size in range(1, len(filled) + 1):
            for keys in combinations(filled, size):
                self.held = {key: filled[key] for key in keys}
                if ask(cell) != result:
                    raise NotExact(KEEPS_STATE)
                self._check(filled)
        return result

    def _check(self, filled: dict[_Key, Any]) -> None:
        self._only_read.update(number for number, _ in self.asked - filled.keys())
        self._written.update(number for number, _ in self.held)
        try:
            for key in self.held.keys() - self._values.keys():
                self._values[key] = copy.deepcopy(self.held[key])
            is_same = all(value == self._values[key] for key, value in self.held.items())
        except (Exception, Stop):
            is_same = False
        if not is_same or self._only_read & self._written:
            raise NotExact(KEEPS_STATE)


class _Memo(Unwatched, MutableMapping[Any, Any]):
    def __init__(self, memos: Memos, number: int) -> None:
        self._memos, self._number = memos, number

    def _key(self, key: Hashable) -> _Key:
        self._memos.asked.add((self._number, key))
        return self._number, key

    def __getitem__(self, key: Hashable) -> Any:
        return self._memos.held[self._key(key)]

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self._memos.held[self._key(key)] = value

    def __delitem__(self, key: Hashable) -> None:
        self._key(_EVERY_KEY)
        raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        self._key(_EVERY_KEY)
        return iter(())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))
