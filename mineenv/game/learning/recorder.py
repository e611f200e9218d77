"""A board that records what a clue reads, and gives each possible answer in turn."""

from collections.abc import Callable, Iterable, Iterator, Set
from typing import Any, NamedTuple, NoReturn

from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain.cells import Cell, Shape

_LOOKS_PER_RUN = 100_000


class Geometry(NamedTuple):
    """All that a clue may know besides the mines, as plain data."""

    rows: int
    cols: int
    wrap: bool
    neighbor_lists: list[list[int]]
    settings: dict[str, Any]  # what `board.config` holds
    mines_move: bool  # if so, a mine's own count depends on where it has been
    counts_are_true: bool


def blank_board(geometry: Geometry, mines: int = 0) -> PlainBoard:
    """A board with nothing open, and mines on its first cells."""
    return PlainBoard(
        Shape(geometry.settings, geometry.wrap, geometry.neighbor_lists), range(mines)
    )


class Stop(BaseException):
    """Ends a run. A clue may catch it, so its reason is kept in the recorder too."""


class Question:
    """A cell's `is_mine` or `adjacent_mines`, which the present run has read."""

    __slots__ = ("answers", "cell", "field", "results")

    def __init__(self, cell: int, field: str, answers: range) -> None:
        self.cell, self.field, self.answers = cell, field, answers
        self.results: list[int] = []  # of the answers that have been tried to the end


class Recorder:
    """An answer is kept as an attribute of its cell, so a run pays only for its new questions."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        cells = [_RecordingCell(self, index) for index in range(geometry.rows * geometry.cols)]
        self._known = [vars(cell) for cell in cells]
        self.board = _RecordingBoard(self, cells)
        self._most_safe = len(cells) - geometry.settings["mine_count"]
        self.reason: str | None = None
        self.looks = 0
        self.has_listed_mines = False
        self.trail: list[Question] = []
        #: The cells asked about, each after the one that first led to it.
        self.order: list[int] = []
        self._ordered: set[int] = set()
        self._counts: list[int] = []
        self._own = 0

    def start(self, cell: int) -> None:
        """Turns to the clue of another cell."""
        while self.trail:
            self.take_back()
        for field in ("is_mine", "is_revealed"):
            self._known[self._own].pop(field, None)
        self._known[cell].update(is_mine=False, is_revealed=True)
        self._own, self.order, self._ordered = cell, [], {cell}

    def stop(self, reason: str) -> NoReturn:
        self.reason = self.reason or reason
        raise Stop

    def ask(self, cell: int, field: str) -> int:
        if field == "is_mine":
            answers, cells = self._mine_answers(cell), [cell]
        else:
            if self.geometry.mines_move and not (
                self.geometry.counts_are_true and cell == self._own
            ):
                self.stop("it reads a count that moving mines may leave out of date")
            known = self._known[cell]
            if known["is_mine"] if "is_mine" in known else self.ask(cell, "is_mine"):
                return 0
            cells = self.geometry.neighbor_lists[cell]
            answers = self._count_range(cell)
            self._counts.append(cell)
        if new := [other for other in cells if other not in self._ordered]:
            last = self.trail[-1] if self.trail else None
            at = len(self.order)
            if last and last.field == "is_mine":
                at = self.order.index(last.cell) + 1
            self.order[at:at] = new
            self._ordered.update(new)
        question = Question(cell, field, answers)
        self.trail.append(question)
        return self.answer(question, answers[0])

    def answer(self, question: Question, value: int) -> int:
        value = bool(value) if question.field == "is_mine" else value
        self._known[question.cell][question.field] = value
        return value

    def take_back(self) -> None:
        question = self.trail.pop()
        del self._known[question.cell][question.field]
        if question.field != "is_mine":
            self._counts.pop()

    def _count_range(self, cell: int) -> range:
        known = [self._known[near].get("is_mine") for near in self.geometry.neighbor_lists[cell]]
        return range(known.count(True), len(known) - known.count(False) + 1)

    def _mine_answers(self, cell: int) -> range:
        for counted in self._counts:
            if cell in self.geometry.neighbor_lists[counted]:
                count, possible = self._known[counted]["adjacent_mines"], self._count_range(counted)
                if count in (possible[0], possible[-1]):
                    return range(1) if count == possible[0] else range(1, 2)
        # A search for a mine need not end on a board that has too few.
        if len(self.trail) + 1 >= self._most_safe:
            safe = sum(known.get("is_mine") is False for known in self._known)
            if safe >= self._most_safe:
                return range(1, 2)
        return range(2)


class _Recording:
    """Whatever a subclass does not define is not understood, and so is not exact."""

    _recorder: Recorder

    def __getattr__(self, name: str) -> Any:
        self._recorder.stop(f"it reads {name}")

    def __setattr__(self, name: str, value: Any) -> None:
        self._recorder.stop(f"it sets {name}")

    def __hash__(self) -> int:
        self._recorder.stop("it keeps notes about the board")


class _RecordingCell(_Recording):
    def __init__(self, recorder: Recorder, index: int) -> None:
        vars(self).update(_recorder=recorder, _index=index)

    def __getattr__(self, name: str) -> Any:
        if name not in ("is_mine", "adjacent_mines"):
            self._recorder.stop(f"it reads {name}")
        return self._recorder.ask(self._index, name)


class _RecordingBoard(_Recording):
    def __init__(self, recorder: Recorder, cells: list[_RecordingCell]) -> None:
        blank, rows, cols = blank_board(recorder.geometry), *recorder.geometry[:2]

        def in_bounds(r: int, c: int) -> bool:
            if 0 <= r < rows and 0 <= c < cols:
                return True
            recorder.looks += 1
            if recorder.looks > _LOOKS_PER_RUN:
                recorder.stop("it does not stop on some boards")
            return False

        vars(self).update(
            _recorder=recorder,
            grid=tuple(tuple(cells[start : start + cols]) for start in range(0, len(cells), cols)),
            config=blank.config,
            in_bounds=in_bounds,
            neighbors=blank.neighbors,
            offset=blank.offset,
        )

    def mines(self) -> "_Mines":
        return _Mines(self)


class _Mines(_Recording):
    """`board.mines()`, which reads only the cells that it is asked about."""

    def __init__(self, board: _RecordingBoard) -> None:
        vars(self).update(_recorder=board._recorder, _board=board)

    def __contains__(self, place: Any) -> bool:
        is_cell = isinstance(place, tuple) and len(place) == 2 and self._board.in_bounds(*place)
        return is_cell and bool(self._board.grid[place[0]][place[1]].is_mine)

    def __iter__(self) -> Iterator[Cell]:
        self._recorder.has_listed_mines = True
        for r, row in enumerate(self._board.grid):
            yield from ((r, c) for c, cell in enumerate(row) if cell.is_mine)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: Any) -> Any:
        return [*self][index]

    def __eq__(self, other: object) -> bool:
        return [*self] == other

    def __repr__(self) -> str:
        return repr([*self])


class _MineSet(_Recording, Set[Any]):
    """`set(board.mines())`, likewise."""

    def __init__(self, mines: _Mines, kind: type) -> None:
        vars(self).update(_recorder=mines._recorder, _mines=mines, _from_iterable=kind)

    def __contains__(self, place: Any) -> bool:
        return place in self._mines

    def __iter__(self) -> Iterator[Cell]:
        return iter(set(self._mines))

    def __len__(self) -> int:
        return len(self._mines)

    def intersection(self, places: Iterable[Any]) -> Any:
        return self & set(places)


def lazy_set(kind: type) -> Callable[..., Any]:
    """Stands in for `set` or `frozenset`, which would read every cell to list the mines."""
    return lambda items=(): _MineSet(items, kind) if type(items) is _Mines else kind(items)
