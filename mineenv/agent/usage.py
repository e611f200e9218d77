"""Works out each game's own `usage`, whether the agent counts anew or keeps a running total."""

import copy
import json
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from mineenv.agent.base import Agent
from mineenv.support.errors import one_line

Amounts = dict[str, int | float]


class SharedUsage:
    """The table of an agent whose shallow copies play at once.

    Each copy counts in a table of its own. What still reaches this one, as through a client that
    they share, goes to the next game that ends.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent, self._lock = agent, threading.Lock()
        self.table = agent.usage if isinstance(agent.usage, dict) else {}
        self._taken = _amounts(self.table)

    def copy_of_agent(self) -> Agent:
        duplicate, own = copy.copy(self._agent), copy.copy(self.table)
        if self._agent.usage is self.table:
            aliases = [name for name, value in vars(duplicate).items() if value is self.table]
            vars(duplicate).update(dict.fromkeys(["usage", *aliases], own))
        return duplicate

    def take(self) -> Amounts:
        with self._lock:
            before, self._taken = self._taken, _amounts(self.table)
            return {k: n - before.get(k, 0) for k, n in self._taken.items() if n > before.get(k, 0)}


class _Tally:
    """A number that notes when it is added to, which tells `usage[k] += n` from `usage[k] = n`."""

    was_added_to = False

    def __add__(self, other: Any) -> Any:
        self.was_added_to = True
        return self.real + other  # type: ignore[attr-defined]

    __radd__ = __add__


class _IntTally(_Tally, int): ...


class _FloatTally(_Tally, float): ...


_TALLIES = {int: _IntTally, _IntTally: _IntTally, float: _FloatTally, _FloatTally: _FloatTally}


class UsageMeter:
    """Tells one game's `usage` from a running total, for one instance of an agent.

    Call `begin` before `reset`, `after_reset`, `after_first_move`, and `own` when the game is over.
    A number that is added to, or left alone, is a total, and one that has ever dropped is not.
    Any other is read in the way that better fits what the instance's first game took.
    """

    def __init__(self, agent: Agent, shared: SharedUsage | None = None) -> None:
        self._agent, self._shared = agent, shared
        self._dropped: set[str] = set()
        self._is_total: dict[str, bool] = {}  # of the names that were assigned
        self._doubts: dict[str, tuple[float, float]] = {}  # stored too much, or too little
        self._at_reset: Amounts = {}  # what one game had taken by then
        self._at_first_move: Amounts = {}
        self._rates: dict[str, tuple[float, float, float]] = {}  # a batch's, a game's and a move's
        self.begin(1)

    def begin(self, games: int) -> None:
        self._games = games
        # A total that was taken for a game's own would be counted again and again, so ask anew.
        self._is_total = {name: True for name, is_total in self._is_total.items() if is_total}
        self._table, self._before = self._read()
        if self._table is not self._read()[0]:  # a property makes a new one each time
            self._table = None
        self._tallies: dict[str, Any] = {}
        if isinstance(self._table, dict) and not self._is_shared(self._table):
            for name, amount in list(self._table.items()):
                if kind := _TALLIES.get(type(amount)):
                    self._table[name] = self._tallies[name] = kind(amount)

    def after_reset(self) -> None:
        self._look_early(self._at_reset)

    def after_first_move(self) -> None:
        self._look_early(self._at_first_move)

    def _look_early(self, usual: Amounts) -> None:
        """This early, every game has taken about the same, so a total stands out."""
        table, now = self._read()
        self._note_drops(now)
        for name, amount in now.items():
            if not self._before.get(name):
                usual.setdefault(name, amount / self._games)
            elif self._was_assigned(table, name):
                self._judge(name, amount, [usual.get(name, 0) * self._games])

    def own(self, moves: int, warn: Callable[[str], None]) -> str | None:
        table, now = self._read(warn)
        self._note_drops(now)
        moves = max(moves, 1)
        for name, amount in now.items():
            before = self._before.get(name, 0)
            if not self._was_assigned(table, name):
                own = amount if name in self._dropped else amount - before
            else:
                per_batch, per_game, per_move = self._rates.get(name, (0, 0, 0))
                self._judge(name, amount, [per_batch, per_game * self._games, per_move * moves])
                is_total = self._is_total[name] and name not in self._dropped
                own = self._settle(name, amount - before if is_total else amount, before, is_total)
            if own:
                self._rates.setdefault(name, (own, own / self._games, own / moves))
            now[name] = own
        if self._shared is not None:
            now = {} if self._is_shared(table) else now
            now |= {name: now.get(name, 0) + n for name, n in self._shared.take().items()}
        return json.dumps(now) if now else None

    def _settle(self, name: str, own: float, before: float, is_total: bool) -> float:
        """The first games may fit both readings. A later one makes up for a wrong choice."""
        too_much, too_little = self._doubts.get(name, (0, 0))
        if is_total:
            self._doubts[name] = max(too_much - own, 0), too_little + before
            return max(own - too_much, 0)
        self._doubts[name] = too_much + before, 0
        return own + too_little

    def _judge(self, name: str, amount: float, usual: list[float]) -> None:
        as_total, as_own = (
            max(min(usual) - own, own - max(usual), 0)
            for own in (amount - self._before.get(name, 0), amount)
        )
        self._is_total.setdefault(name, as_total < as_own)

    def _is_shared(self, table: Any) -> bool:
        return self._shared is not None and table is self._shared.table

    def _was_assigned(self, table: Any, name: str) -> bool:
        if (tally := self._tallies.get(name)) is None:
            return self._table is not None and table is not self._table
        return not tally.was_added_to and (table or {}).get(name) is not tally

    def _note_drops(self, now: Amounts) -> None:
        self._dropped |= {name for name, was in self._before.items() if now.get(name, 0) < was}

    def _read(self, warn: Callable[[str], None] = lambda _: None) -> tuple[Any, Amounts]:
        try:
            table = self._agent.usage
            return table, {} if table is None else _amounts(table, warn)
        except Exception as error:
            warn(f"its usage cannot be stored, which changes no outcome: {one_line(error)}.")
            return None, {}


def _amounts(table: Any, warn: Callable[[str], None] = lambda _: None) -> Amounts:
    amounts = {}
    for name, amount in list(table.items()):
        try:
            amounts[str(name)] = _amount(amount)
        except (TypeError, ValueError):
            warn(f"usage[{name!r}] is no finite number, so it is not stored.")
    return amounts


def _amount(amount: Any) -> int | float:
    if isinstance(amount, np.ndarray | np.generic | list):  # as from a batch: one number a game
        amount = np.asarray(np.sum(amount)).item()
    if isinstance(amount, int):
        return int(amount)
    if not math.isfinite(amount):
        raise ValueError
    return float(amount)
