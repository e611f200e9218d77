"""Reads one game with weighted counting, and finds the clues behind each cell that it proves."""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import EXPLODED, HIDDEN
from mineenv.game.rules import Rules
from mineenv.solver.clues import batch_of_views
from mineenv.solver.deduce.sat import TOTAL, Core
from mineenv.solver.model.certain import certain_model
from mineenv.solver.weighted.counter import WeightedCounter, budget_to_explain
from mineenv.solver.weighted.evidence import (
    CLUE_BIT,
    FLOOD_BIT,
    MINE,
    NOTHING,
    SAFE,
    UNKNOWN,
    Evidence,
)

Past = Sequence[tuple[np.ndarray, int]]  # for each move so far, the view before it and the action
_ONLY_GAME = np.zeros(1, np.int64)
_FIRST_CLUES = 4  # the search for a proof starts with so many of the nearest, and doubles them


class Proof(NamedTuple):
    proved: dict[int, bool]  # whether each is a mine
    core: Core
    given: list[int]  # the cells proved earlier that it needs
    uses_floods: bool


class GameReading:
    """With no `past`, a flag may have stopped any flood and then gone, so no flood is read."""

    def __init__(self, rules: Rules, view: np.ndarray, past: Past | None) -> None:
        self._rules = rules
        self._counter = counter = _counter_for(id(rules), rules, past is not None)
        counter.forget(_ONLY_GAME)
        click = -1
        for seen, action in [*(past or ()), (view, -1)]:
            counter.read(_ONLY_GAME, batch_of_views(rules, seen, 1), np.array([click]))
            click = action if 0 <= action < rules.cells and seen.flat[action] == HIDDEN else -1
        counter.propagate(_ONLY_GAME)
        counter.search(_ONLY_GAME)
        if not counter.evidence.game["has_risks"][0]:
            counter.propagate(_ONLY_GAME)
            counter.weigh(_ONLY_GAME)
        self._read = Evidence(*(each.copy() for each in counter.evidence))
        self.risks = self._read.risks[0].reshape(view.shape)
        self.fits = not self._read.game["contradicted"][0]
        self.exact = not (self._read.game["approximations"][0] or certain_model(rules).ignores)
        self._clues: list[int] = np.flatnonzero(self._read.seen[0] >= 0).tolist()

    def conflict(self) -> Core:
        """Where no layout fits, clues that cannot all be met."""

        def conflicts(clues: list[int]) -> bool:
            self._decide(clues, {}, True)
            return bool(self._counter.evidence.game["contradicted"][0])

        return Core(_pruned([*self._clues, TOTAL], conflicts), True)

    def proofs(
        self, certain: dict[int, bool], known: dict[int, bool], wanted: Set[int]
    ) -> Iterator[Proof]:
        """Steps to all of the `certain` cells, or to one that is wanted; single clues come first.

        The caller adds each step to `known`.
        """
        while wanted.isdisjoint(known) and (left := [c for c in certain if c not in known]):
            count = len(known)
            for clue in self._clues_near(left):
                if wanted.isdisjoint(known):
                    status = self._decide([clue], known, True, combine=False)
                    for is_mine in (False, True):
                        cells = [c for c in left if c not in known and certain[c] == is_mine]
                        if cells := [c for c in cells if status[c] != UNKNOWN]:
                            yield self._proof([clue], dict.fromkeys(cells, is_mine), known)
            if len(known) == count:
                yield self._deep_proof([c for c in left if c in wanted] or left, certain, known)

    def _deep_proof(
        self, cells: list[int], certain: dict[int, bool], known: dict[int, bool]
    ) -> Proof:
        """Of these cells it takes one close to a clue, whose proof is likely to be short."""
        cell = min(cells, key=lambda c: (self._distances(c).min(initial=0), certain[c]))
        nearest = [self._clues[i] for i in np.argsort(self._distances(cell), kind="stable")]

        def proves(clues: list[int]) -> bool:
            return bool(self._decide(clues, known, True)[cell] != UNKNOWN)

        size = _FIRST_CLUES
        while size < len(nearest) and not proves(nearest[:size]):
            size *= 2
        clues = nearest[:size] if size < len(nearest) else [TOTAL, *nearest]
        if not proves(clues):  # only the budget, or what an earlier view proved, can cause this
            return Proof({cell: certain[cell]}, Core(clues, False), [], True)
        clues = _pruned(clues[1:] + clues[:1] if clues[0] == TOTAL else clues, proves)
        status = self._decide(clues, known, True)
        alike = [c for c in certain if c not in known and status[c] == status[cell]]
        return self._proof(clues, dict.fromkeys(alike, certain[cell]), known)

    def _proof(self, clues: list[int], proved: dict[int, bool], known: dict[int, bool]) -> Proof:
        def holds(given: list[int], floods: bool = True) -> bool:
            status = self._decide(clues, {cell: known[cell] for cell in given}, floods)
            return bool((status[list(proved)] != UNKNOWN).all())

        given = _pruned(list(known), holds)
        return Proof(proved, Core(clues, True), given, not holds(given, floods=False))

    def _decide(
        self, clues: list[int], given: dict[int, bool], floods: bool, combine: bool = True
    ) -> np.ndarray:
        """Each cell's status, from these clues alone. TOTAL may stand among them."""
        counter, used = self._counter, [clue for clue in clues if clue != TOTAL]
        for target, source in zip(counter.evidence, self._read, strict=True):
            target[...] = source
        known = Evidence(*(each[0] for each in counter.evidence))
        known.game["contradicted"] = False
        known.status[:] = np.select([known.seen >= 0, known.seen <= EXPLODED], [SAFE, MINE])
        known.status[list(given)] = [MINE if is_mine else SAFE for is_mine in given.values()]
        known.flood[:], known.unsettled[:], known.is_due[:] = NOTHING, 0, 1
        known.flood[used] = self._read.flood[0, used] if floods else NOTHING
        known.unsettled[used] = CLUE_BIT + FLOOD_BIT * (known.flood[used] != NOTHING)
        counter.propagate(_ONLY_GAME)
        if combine:
            counter.weigh(_ONLY_GAME, with_total=TOTAL in clues)
        return known.status.copy()

    def _clues_near(self, cells: list[int]) -> list[int]:
        """Those that may bear on any of these cells: as a neighbour's neighbour, or by a table."""
        table, rules = self._counter.clues.table, self._rules
        near = np.zeros(rules.cells, bool)
        near[cells] = True
        for _ in range(2):
            near |= np.array(rules._counts_around(np.flatnonzero(near))) > 0
        for cell in cells:
            near[table.readers[table.reader_start[cell] : table.reader_start[cell + 1]]] = True
        return [clue for clue in self._clues if near[clue]]

    def _distances(self, cell: int) -> np.ndarray:
        rows, cols = np.divmod(np.array(self._clues, int), self._rules.cols)
        row, col = divmod(cell, self._rules.cols)
        return (rows - row) ** 2 + (cols - col) ** 2


def _pruned(items: list[int], suffices: Callable[[list[int]], bool]) -> list[int]:
    """Drops items for as long as the rest suffice: the last ones first, and many at once."""
    chunk = len(items)
    while chunk:
        for end in range(len(items), 0, -chunk):
            if suffices(rest := items[: max(end - chunk, 0)] + items[end:]):
                items = rest
        chunk = 0 if chunk == 1 else max(chunk // 4, 1)
    return items


@lru_cache(maxsize=4)
def _counter_for(identity: int, rules: Rules, has_past: bool) -> WeightedCounter:
    model, budget = certain_model(rules), budget_to_explain(rules)
    return WeightedCounter(rules, model, 1, budget, floods=has_past, start=has_past)
