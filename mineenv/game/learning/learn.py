"""Runs a clue on every case that it can tell apart, and gives its diagram for each cell."""

import itertools
import math
import random
from collections.abc import Callable
from numbers import Integral
from typing import Any

from mineenv.game.learning.diagrams import Builder, Collector, Diagrams, NotExact, Pattern
from mineenv.game.learning.memos import Memos
from mineenv.game.learning.purity import StateWatch, unseeded
from mineenv.game.learning.recorder import Geometry, Recorder, Stop

# The budget is counted in runs of the clue, so that no machine's speed decides what is exact.
MAX_RUNS = 5_000_000
MAX_RUNS_PER_CELL = 1 << 17
_MAX_SCOPE = 400
_TOO_MANY = "it has too many cases to try on this board"

Progress = Callable[[int, int], object]  # takes the cells that are done, and all cells
# A question's cell, whether it asks for the count, its lowest answer, and what follows each.
_Branching = tuple[int, bool, int, tuple[int, ...]]


def diagrams_or_reason(make: Callable[[Any], Any], geometry: list[Any]) -> Diagrams | str:
    """`learn_clue` for the sandbox, through which only plain data passes."""
    try:
        return learn_clue(make, Geometry(*geometry))
    except NotExact as reason:
        return str(reason)


def learn_clue(
    make: Callable[[Any], Any], geometry: Geometry, progress: Progress | None = None
) -> Diagrams:
    """`make(seed)` builds the part. Raises NotExact unless the mines alone decide what it shows."""
    cells = geometry.rows * geometry.cols
    middle = geometry.rows // 2 * geometry.cols + geometry.cols // 2
    # In a scattered order, the first few cells tell what all will cost.
    stride = next(n for n in range(int(cells * 0.618), 2 * cells + 2) if math.gcd(n, cells) == 1)
    learner = _Learner(make, geometry)
    learner.check_size(middle)
    for done in range(1, cells + 1):
        learner.learn((middle + (done - 1) * stride) % cells)
        if learner.runs * cells / max(done, min(cells, 8) / 2) > MAX_RUNS * (2 - done / cells):
            raise NotExact(_TOO_MANY)
        if progress:
            progress(done, cells)
    if learner.watch.watch_cached_results():
        learner.learn(middle)
    diagrams = learner.found.diagrams()
    for text in diagrams.texts:
        if text in learner.failures:
            raise NotExact(learner.failures[text])
    return diagrams


class _Learner:
    def __init__(self, make: Callable[[Any], Any], geometry: Geometry) -> None:
        self._geometry, self._recorder = geometry, Recorder(geometry)
        try:
            self._part = unseeded(make, self._recorder.stop)
            self._memos = Memos(self._part)
            self.watch = StateWatch(self._part, self._recorder.board.config, self._memos.replaced)
            make(0)  # a constructor that counts its games changes what is watched
        except Stop:
            raise NotExact(self._recorder.reason) from None
        self.found = Collector(geometry.rows * geometry.cols)
        self.runs = 0
        #: A run that fails is a leaf too, since no board may lead to it.
        self.failures: dict[str, str] = {}
        self._leaves: dict[object, int] = {}
        self._shapes: dict[Any, Pattern] = {}

    def check_size(self, cell: int) -> None:
        """Follows one path at random. In a tree within the budget, it is almost never this rare."""
        recorder, rng, cases, depth = self._recorder, random.Random(0), 1, 0
        recorder.start(cell)
        self._run(cell)
        while depth < len(recorder.trail):
            while len(recorder.trail) > depth + 1:
                recorder.take_back()
            question = recorder.trail[depth]
            recorder.answer(question, question.answers[int(rng.random() * len(question.answers))])
            cases, depth = cases * len(question.answers), depth + 1
            if cases > MAX_RUNS_PER_CELL << 6:
                raise NotExact(_TOO_MANY)
            self._run(cell)

    def learn(self, cell: int) -> None:
        branchings, root = self._explore(cell)
        order = self._recorder.order
        if len(order) > _MAX_SCOPE:
            raise NotExact(_TOO_MANY)
        level = {other: i for i, other in enumerate(order)}
        tests = []
        for asked, is_count, lowest, results in branchings:
            read = self._geometry.neighbor_lists[asked] if is_count else [asked]
            tests.append((tuple(sorted(level[n] for n in read if n != cell)), lowest, results))
        key = root, *tests
        if key not in self._shapes:
            self._shapes[key] = self.found.shape(*_ordered(tests, root))
        self.found.put(cell, self._shapes[key], order)

    def _explore(self, cell: int) -> tuple[dict[_Branching, int], int]:
        """The decision tree, with equal subtrees merged: children first, and then its root."""
        recorder, branchings = self._recorder, dict[_Branching, int]()
        recorder.start(cell)
        trail = recorder.trail
        for _ in range(MAX_RUNS_PER_CELL):
            result = self._run(cell)
            while trail:
                question = trail[-1]
                results, answers = question.results, question.answers
                results.append(result)
                if len(results) < len(answers):
                    recorder.answer(question, answers[len(results)])
                    break
                recorder.take_back()
                if results.count(result) < len(results):
                    key = question.cell, question.field != "is_mine", answers[0], tuple(results)
                    result = branchings.setdefault(key, len(branchings))
            else:
                return branchings, result
        raise NotExact(_TOO_MANY)

    def _run(self, cell: int) -> int:
        shown = self._memos.run(self._ask, cell) if self._memos.replaced else self._ask(cell)
        if shown not in self._leaves:
            self._leaves[shown] = self.found.leaf(str(shown))
        return self._leaves[shown]

    def _ask(self, cell: int) -> object:
        recorder, cols = self._recorder, self._geometry.cols
        self.runs += 1
        recorder.looks = 0
        try:
            shown = self._part.clue_at(recorder.board, cell // cols, cell % cols)
            if type(shown) not in (int, str):
                shown = _plain_clue(shown)
        except Stop:
            raise NotExact(recorder.reason) from None
        except (Exception, SystemExit) as error:
            shown = f"\n{type(error).__name__}"  # no clue has a line break
            self.failures[shown] = f"it fails on some boards, with {type(error).__name__}"
        if recorder.reason:
            raise NotExact(recorder.reason)
        self.watch.check()
        return shown


def _plain_clue(shown: Any) -> str:
    if isinstance(shown, bool) or not isinstance(shown, str | Integral):
        raise TypeError
    return str.__str__(shown) if isinstance(shown, str) else str(shown)


def _ordered(
    tests: list[tuple[tuple[int, ...], int, tuple[int, ...]]], root: int
) -> tuple[Builder, int]:
    """A test counts the mines at some levels, and has a branch for each count from its lowest."""
    builder, built = Builder(), list[int]()
    for levels, lowest, results in tests:
        # A count outside its answers was ruled out by the tests above, so any branch will do.
        nearest = [min(max(n - lowest, 0), len(results) - 1) for n in range(len(levels) + 1)]
        below = [built[results[i]] if results[i] >= 0 else results[i] for i in nearest]
        for level in reversed(levels):
            below = [builder.choose(level, *pair) for pair in itertools.pairwise(below)]
        built.append(below[0])
    return builder, built[root] if root >= 0 else root
