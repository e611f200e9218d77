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


class UsageMeter:
    """Tells one game's `usage` from a running total, for one instance of an agent.

    Call `begin` before `reset`, `after_reset`, `after_first_move`, and `own` when the game is over.
    """

    def __init__(self, agent: Agent, shared: SharedUsage | None = None) -> None:
        self._agent, self._shared = agent, shared
        self._is_running: dict[str, bool] = {}  # for each name, once that is known
        self._first_move: Amounts = {}  # what that took of each, for one game
        self.begin(1)

    def begin(self, games: int) -> None:
        self._games = games
        self._table, self._before = self._read()
        if self._table is not self._read()[0]:  # a property makes a new one each time
            self._table = None

    def after_reset(self) -> None:
        table, now = self._read()
        if self._table is not None and table is not self._table:
            self._before = {}
        self._note_drops(now)

    def after_first_move(self) -> None:
        table, now = self._read()
        self._note_drops(now)
        is_replaced = self._table is not None and table is not self._table
        for name, amount in now.items():
            if not (before := self._before.get(name)):
                self._first_move.setdefault(name, amount / self._games)
            elif is_replaced:
                # A new table may hold either kind of count. One reading fits the first game better.
                usual = self._first_move.get(name, 0) * self._games
                is_total = abs(amount - before - usual) < abs(amount - usual)
                self._is_running.setdefault(name, is_total)

    def own(self, warn: Callable[[str], None]) -> str | None:
        table, now = self._read(warn)
        self._note_drops(now)
        is_kept = self._table is None or table is self._table
        for name, before in self._before.items():
            if name in now and self._is_running.get(name, is_kept):
                now[name] -= before
        if self._shared is not None:
            now = {} if table is self._shared.table else now
            now |= {name: now.get(name, 0) + n for name, n in self._shared.take().items()}
        return json.dumps(now) if now else None

    def _note_drops(self, now: Amounts) -> None:
        for name, before in self._before.items():
            if now.get(name, 0) < before:
                self._is_running[name] = False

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
