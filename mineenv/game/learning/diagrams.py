"""Clues as reduced, ordered decision diagrams over the cells that they read.

A reference is a node's index or, if negative, the leaf `~i` that shows text number i.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

Node = tuple[int, int, int]  # a position in the scope, what follows if safe, and what if a mine

MAX_NODES = 1 << 21
MAX_SCOPE_ENTRIES = 1 << 22


class NotExact(Exception):
    """Why a clue has no table, as a clause that starts with "it"."""


class Diagrams(NamedTuple):
    """A clue on each cell of a board. It is plain data, so that it can leave the sandbox."""

    texts: list[str]
    shapes: list[list[Node]]  # the root is first, and positions never fall; a constant has none
    roots: list[int]  # for each cell, the index of its shape, or a leaf
    scopes: list[list[int]]  # for each cell, the cell at each position

    def text_at(self, cell: int, mines: Container[int]) -> str:
        root = self.roots[cell]
        at = min(root, 0)
        while at >= 0:
            position, if_safe, if_mine = self.shapes[root][at]
            at = if_mine if self.scopes[cell][position] in mines else if_safe
        return self.texts[~at]


def is_well_formed(diagrams: Diagrams, cells: int) -> bool:
    """Compiled code checks no index, so it may read only diagrams that pass this."""
    texts, shapes, roots, scopes = diagrams
    if not (len(roots) == len(scopes) == cells and len(set(texts)) == len(texts)):
        return False
    if sum(map(len, shapes)) > MAX_NODES or sum(map(len, scopes)) > MAX_SCOPE_ENTRIES:
        return False
    for shape in shapes:
        positions = [position for position, _, _ in shape]
        if positions[:1] != [0] or positions != sorted(positions) or positions[-1] >= cells:
            return False
        for position, *branches in shape:
            for branch in branches:
                is_later = 0 <= branch < len(shape) and positions[branch] > position
                if not (is_later or -len(texts) <= branch < 0):
                    return False
    return all(
        -len(texts) <= root < len(shapes)
        and len({*scope} - {cell}) == len(scope) == (shapes[root][-1][0] + 1 if root >= 0 else 0)
        and all(0 <= other < cells for other in scope)
        for cell, (root, scope) in enumerate(zip(roots, scopes, strict=True))
    )


class Pattern(NamedTuple):
    """A diagram that is not yet placed on any cell."""

    root: int  # as in `Diagrams.roots`
    levels: list[int]  # those of its builder that matter, which are its positions in order


class Builder:
    """Builds one diagram. Levels rise from the root."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._index: dict[Node, int] = {}
        self._chosen: dict[Node, int] = {}

    def node(self, level: int, safe: int, mine: int) -> int:
        """Both branches must test only later levels."""
        if safe == mine:
            return safe
        found = self._index.setdefault((level, safe, mine), len(self.nodes))
        if found == len(self.nodes):
            self.nodes.append((level, safe, mine))
        return found

    def choose(self, level: int, safe: int, mine: int) -> int:
        """As `node`, for branches that test any levels."""
        top = min([level, *(self.nodes[branch][0] for branch in (safe, mine) if branch >= 0)])
        if safe == mine:
            return safe
        if top == level:
            return self.node(level, self._given(safe, top, 0), self._given(mine, top, 1))
        if (level, safe, mine) not in self._chosen:
            if len(self._chosen) > MAX_NODES // 16:
                raise NotExact("it has too large a table")
            branches = [
                self.choose(level, self._given(safe, top, value), self._given(mine, top, value))
                for value in (0, 1)
            ]
            self._chosen[level, safe, mine] = self.node(top, *branches)
        return self._chosen[level, safe, mine]

    def _given(self, branch: int, level: int, is_mine: int) -> int:
        tests_it = branch >= 0 and self.nodes[branch][0] == level
        return self.nodes[branch][1 + is_mine] if tests_it else branch


class Collector:
    """Gathers the cells' diagrams, and keeps each text and each shape once."""

    def __init__(self, cells: int) -> None:
        self._texts: dict[str, int] = {}
        self._shapes: dict[tuple[Node, ...], int] = {}
        self._roots = [0] * cells
        self._scopes: list[list[int]] = [[] for _ in range(cells)]
        self._nodes = self._scope_entries = 0

    def leaf(self, text: str) -> int:
        return ~self._texts.setdefault(text, len(self._texts))

    def shape(self, builder: Builder, root: int) -> Pattern:
        if root < 0:
            return Pattern(root, [])
        reached, seen = [root], {root}
        for index in reached:
            for branch in builder.nodes[index][1:]:
                if branch >= 0 and branch not in seen:
                    seen.add(branch)
                    reached.append(branch)
        reached.sort(key=lambda index: builder.nodes[index][0])
        kept = [builder.nodes[index] for index in reached]
        levels = sorted({level for level, _, _ in kept})
        position = {level: i for i, level in enumerate(levels)}
        new = {old: i for i, old in enumerate(reached)}
        nodes = tuple((position[at], new.get(a, a), new.get(b, b)) for at, a, b in kept)
        if nodes not in self._shapes:
            self._shapes[nodes] = len(self._shapes)
            self._nodes += len(nodes)
        return Pattern(self._shapes[nodes], levels)

    def put(self, cell: int, shape: Pattern, cells_by_level: Sequence[int]) -> None:
        self._roots[cell] = shape.root
        self._scopes[cell] = [cells_by_level[level] for level in shape.levels]
        self._scope_entries += len(shape.levels)
        if self._nodes > MAX_NODES or self._scope_entries > MAX_SCOPE_ENTRIES:
            raise NotExact("it has too large a table on this board")

    def diagrams(self) -> Diagrams:
        """Without the texts that no diagram reaches."""
        leaves = {branch for shape in self._shapes for node in shape for branch in node[1:]}
        leaves.update(self._roots)
        texts = [text for text, i in self._texts.items() if ~i in leaves]
        new = {~self._texts[text]: ~i for i, text in enumerate(texts)}
        shapes = [[(at, new.get(a, a), new.get(b, b)) for at, a, b in s] for s in self._shapes]
        return Diagrams(texts, shapes, [new.get(root, root) for root in self._roots], self._scopes)


def scanned_diagrams(
    scans: Sequence[tuple[Hashable, Sequence[tuple[int, Hashable]]]],
    step: Callable[[Any, Any, bool], Hashable],
    show: Callable[[Any], object],
) -> Diagrams:
    """For a clue that is a state machine: each cell has a first state, and cells with roles."""
    found = Collector(len(scans))
    shapes: dict[Hashable, Pattern] = {}
    for cell, (start, scanned) in enumerate(scans):
        roles = tuple(role for _, role in scanned)
        if (start, roles) not in shapes:
            states: Iterable[Hashable] = [start]
            layers = []
            for role in roles:
                layers.append({s: (step(s, role, False), step(s, role, True)) for s in states})
                states = dict.fromkeys(state for pair in layers[-1].values() for state in pair)
            builder, below = Builder(), {state: found.leaf(str(show(state))) for state in states}
            for level, layer in reversed(list(enumerate(layers))):
                below = {s: builder.node(level, below[a], below[b]) for s, (a, b) in layer.items()}
            shapes[start, roles] = found.shape(builder, below[start])
        found.put(cell, shapes[start, roles], [other for other, _ in scanned])
    return found.diagrams()


def first_mine_diagrams(
    cells: int, choices: Callable[[int], Sequence[tuple[int, str]]], otherwise: str
) -> Diagrams:
    """For a clue that shows the text of the first of its choices of cell that holds a mine."""
    found = Collector(cells)
    for cell in range(cells):
        listed, builder, below = choices(cell), Builder(), found.leaf(otherwise)
        for level in reversed(range(len(listed))):
            below = builder.node(level, below, found.leaf(listed[level][1]))
        found.put(cell, found.shape(builder, below), [other for other, _ in listed])
    return found.diagrams()
