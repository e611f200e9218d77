"""What the dealers of no-guess boards and puzzles share: they try layouts until one will do."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from mineenv.arena.proofs.state import Prover, new_prover
from mineenv.game.codes import NO_MOVE
from mineenv.game.rules import Rules, least_efforts, tables_of
from mineenv.game.seeding import draws, stream_key
from mineenv.support.errors import InputError

_TRIAL_BOARDS = 3


class Dealer(ABC):
    """Refuses rules whose boards are too rare, by a trial on fixed seeds.

    `effort` scales the trial's work. Once it has passed, dealing goes on until it succeeds.
    """

    _trial_work = 150_000_000

    def __init__(self, rules: Rules, effort: float = 1.0) -> None:
        self._rules, self._tables = rules, tables_of(rules)
        kind, cure = self._words()
        if least_efforts(rules).get(kind, math.inf) <= effort:
            return
        truth, candidates = np.empty(rules.cells, np.int8), 0
        seeds = draws(stream_key(0, "practice-board"), np.arange(_TRIAL_BOARDS))
        for found, seed in enumerate(seeds):
            start, tried = NO_MOVE, 0
            while start == NO_MOVE:
                if self._work() >= effort * self._trial_work:
                    raise InputError(
                        f"{kind} are too rare on {rules.board.name}: "
                        f"{found or 'none'} of {candidates + tried:,} layouts tried. {cure}."
                    )
                start, tried = self._search(truth, seed, tried)
            candidates += tried
        least_efforts(rules)[kind] = effort

    def deal(self, truth: np.ndarray, seed: np.uint64) -> int:
        """Fills one row of the ground truth from a game's seed alone, and returns the start."""
        start, tried = NO_MOVE, 0
        while start == NO_MOVE:
            start, tried = self._search(truth, seed, tried)
        return start

    @abstractmethod
    def _search(self, truth: np.ndarray, seed: np.uint64, tried: int) -> tuple[int, int]:
        """Goes on for a while. Returns a start or NO_MOVE, and how many layouts have been tried."""

    @abstractmethod
    def _work(self) -> int:
        """All that has been done so far."""

    @abstractmethod
    def _words(self) -> tuple[str, str]:
        """What it deals, and what to do if those are too rare."""

    def __getstate__(self) -> dict[str, Any]:
        """A workspace can be tens of megabytes, which a copy need not carry."""
        return {key: value for key, value in vars(self).items() if key != "_workspace"}


class ProvingDealer(Dealer):
    _trial_work = 500_000_000

    @cached_property
    def _workspace(self) -> Prover:
        return new_prover(self._rules)

    def _work(self) -> int:
        return int(self._workspace.counters["work"][0])
