"""Runs a clue on every case that it can tell apart, and gives its diagram for each cell."""

import itertools
import math
import random
from collections.abc import Callable
from contextlib import ExitStack, suppress
from numbers import Integral
from typing import Any

from mineenv.game.learning.diagrams import Builder, Collector, Diagrams, NotExact, Pattern
from mineenv.game.learning.memos import Memos
from mineenv.game.learning.purity import KEEPS_STATE, StateWatch, unseeded
from mineenv.game.learning.recorder import Geometry, Recorder, Stop, lazy_set
from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain.cells import Shape

# The budget is counted in runs of the clue, so that no machine's speed decides what is exact.
MAX_RUNS = 5_000_000
MAX_RUNS_PER_CELL = 1 << 17
_MAX_SCOPE = 400
_REAL_BOARDS, _CELLS_PER_REAL_BOARD = 24, 32
_FAILS = "it fails on some boards, with {}"

Progress = Callable[[int], object]  # takes the number of cells that are done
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
    with ExitStack() as undo:
        learner, diagrams = _Learner(make, geometry, undo), None
        while diagrams is None:
            with suppress(_FoundMemo):
                diagrams = learner.learn_all(progress)
    _check_on_real_boards(make, geometry, diagrams)
    return diagrams


def _check_on_real_boards(make: Callable[[Any], Any], geometry: Geometry, found: Diagrams) -> None:
    """It can only refute, as where a constructor draws from a source that is not watched."""
    shape = Shape(geometry.settings, geometry.wrap, geometry.neighbor_lists)
    rng, cells, mine_count = random.Random(0), len(shape.places), geometry.settings["mine_count"]
    for _ in range(_REAL_BOARDS):
        order = rng.sample(range(cells), min(mine_count + _CELLS_PER_REAL_BOARD, cells))
        mines, opened = set(order[:mine_count]), order[mine_count:]
        board = PlainBoard(shape, order[:mine_count], (), opened)
        try:
            part = make(rng.getrandbits(63))
            shown = [_plain_clue(part.clue_at(board, *shape.places[cell])) for cell in opened]
        except Exception as error:
            raise NotExact(_FAILS.format(type(error).__name__)) from None
        if shown != [found.text_at(cell, mines) for cell in opened]:
            raise NotExact("it does not always show the same for the same mines")


class _FoundMemo(Exception):
    """Earlier runs read it unwatched, so learning starts again."""


class _Learner:
    def __init__(self, make: Callable[[Any], Any], geometry: Geometry, undo: ExitStack) -> None:
        self._geometry, self._recorder = geometry, Recorder(geometry)
        try:
            self._part = unseeded(make, self._recorder.stop)
            self._watch = StateWatch(self._part)
            other_game = make(0)
        except Stop:
            raise NotExact(self._recorder.reason) from None
        if self._watch.has_changed():  # as by a constructor that counts its games
            raise NotExact(KEEPS_STATE)
        mines_stay = geometry.counts_are_true and not geometry.mines_move
        self._memos = Memos(self._part, other_game if mines_stay else None, undo)
        for function, names in self._watch.functions.items():
            for kind in (set, frozenset):
                space, name = function.__globals__, kind.__name__
                if "mines" in names and name in names and name not in space:
                    space[name] = lazy_set(kind)
                    undo.callback(space.pop, name)

    def learn_all(self, progress: Progress | None) -> Diagrams:
        rows, cols = self._geometry[:2]
        cells, middle = rows * cols, rows // 2 * cols + cols // 2
        fixed = [memo.fixed for memo in self._memos.all]
        self._watch = StateWatch(self._part, self._recorder.board.config, *fixed)
        self._found, self._runs = Collector(cells), 0
        self._failures: dict[str, str] = {}  # these are leaves too, as no board may lead to them
        self._leaves: dict[object, int] = {}
        self._shapes: dict[Any, Pattern] = {}
        self._check_size(middle)
        # In a scattered order, the first few cells tell what all will cost.
        stride = next(n for n in itertools.count(int(cells * 0.618)) if math.gcd(n, cells) == 1)
        for done in range(1, cells + 1):
            self._learn((middle + (done - 1) * stride) % cells)
            if self._runs * cells / max(done, min(cells, 8) / 2) > MAX_RUNS * (2 - done / cells):
                raise self._too_many()
            if progress:
                progress(done)
        if self._watch.watch_cached_results():
            self._learn(middle)
        diagrams = self._found.diagrams()
        for text in diagrams.texts:
            if text in self._failures:
                raise NotExact(self._failures[text])
        return diagrams

    def _too_many(self) -> NotExact:
        if self._recorder.has_listed_mines:
            return NotExact("it goes through board.mines(), which has too many cases to try")
        return NotExact("it has too many cases to try on this board")

    def _check_size(self, cell: int) -> None:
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
                raise self._too_many()
            self._run(cell)

    def _learn(self, cell: int) -> None:
        branchings, root = self._explore(cell)
        order = self._recorder.order
        if len(order) > _MAX_SCOPE:
            raise self._too_many()
        level = {other: i for i, other in enumerate(order)}
        tests = []
        for asked, is_count, lowest, results in branchings:
            read = self._geometry.neighbor_lists[asked] if is_count else [asked]
            tests.append((tuple(sorted(level[n] for n in read if n != cell)), lowest, results))
        key = root, *tests
        if key not in self._shapes:
            self._shapes[key] = self._found.shape(*_ordered(tests, root))
        self._found.put(cell, self._shapes[key], order)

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
        raise self._too_many()

    def _run(self, cell: int) -> int:
        shown = self._memos.run(self._ask, cell) if self._memos.all else self._ask(cell)
        if shown not in self._leaves:
            self._leaves[shown] = self._found.leaf(str(shown))
        return self._leaves[shown]

    def _ask(self, cell: int) -> object:
        recorder, cols = self._recorder, self._geometry.cols
        self._runs += 1
        recorder.looks = 0
        try:
            shown = self._part.clue_at(recorder.board, cell // cols, cell % cols)
            if type(shown) not in (int, str):
                shown = _plain_clue(shown)
        except Stop:
            raise NotExact(recorder.reason) from None
        except (Exception, SystemExit) as error:
            shown = f"\n{type(error).__name__}"  # no clue has a line break
            self._failures[shown] = _FAILS.format(type(error).__name__)
        if recorder.reason:
            raise NotExact(recorder.reason)
        if self._watch.has_changed():
            self._memos.take_over(self._watch)
            raise _FoundMemo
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
