"""Gets a clue's diagrams, from the part itself or by learning them, and packs them into arrays."""

import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from tqdm import tqdm

from mineenv.game.learning.diagrams import Diagrams, NotExact, is_well_formed, scanned_diagrams
from mineenv.game.learning.learn import diagrams_or_reason, learn_clue
from mineenv.game.learning.recorder import Geometry, blank_board
from mineenv.game.mechanic.mechanic import Mechanic, is_built_in
from mineenv.game.mechanic.parts.clues import Clues
from mineenv.game.mechanic.parts.options import PartMaker
from mineenv.game.mechanic.sandboxed import Sandboxed, run_beside
from mineenv.game.mechanic.sandboxed.program import blaming, checked
from mineenv.game.plain.guard import ask_clues, checked_clue
from mineenv.game.tables import ClueTable, Grid
from mineenv.support.errors import RuleError
from mineenv.support.notices import printable


def diagrams_of(mechanic: Mechanic, geometry: Geometry, shown: Sequence[int]) -> Diagrams:
    """`shown` is what each count shows, if that decides. Raises NotExact."""
    clues = mechanic.clues
    if clues.is_function_of_count:
        return count_diagrams(geometry, shown)
    if is_built_in(mechanic, "clues"):
        return clues.diagrams(geometry)
    is_file, cells = isinstance(clues, Sandboxed), geometry.rows * geometry.cols
    # Nothing comes out of the sandbox until it has finished, so its line is shown from the start.
    look: dict[str, Any] = {"bar_format": "{desc}"} if is_file else {"delay": 1, "unit": " cells"}
    words = f"Learning {clues.class_name()}"
    with tqdm(desc=words, total=cells, leave=False, file=sys.stderr, disable=None, **look) as bar:
        if is_file:
            diagrams = _learnt_in_sandbox(clues, geometry)
        else:
            make = PartMaker(clues).for_game
            diagrams = learn_clue(make, geometry, lambda done: bar.update(done - bar.n))
    try:
        for text in diagrams.texts:
            checked_clue(text)
    except ValueError:
        raise NotExact("it can show a text that is no clue") from None
    return diagrams


def _learnt_in_sandbox(clues: Clues, geometry: Geometry) -> Diagrams:
    try:
        # One ordinary call finds an endless loop at a small part of the learner's fuel.
        board = blank_board(geometry, geometry.settings["mine_count"])
        ask_clues(PartMaker(clues).for_game(0), board, [(geometry.rows - 1, geometry.cols - 1)])
        with blaming(clues.class_name()):
            answer = checked(run_beside(clues, diagrams_or_reason, geometry), Diagrams | str)
    except RuleError:
        raise NotExact("it fails, or runs out of fuel, before all its cases are tried") from None
    if isinstance(answer, str):
        raise NotExact(" ".join(printable(answer[:200]).split()))
    if not is_well_formed(answer, geometry.rows * geometry.cols):
        raise NotExact("it spoils the table that is made of it")
    return answer


def count_diagrams(geometry: Geometry, shown: Sequence[int]) -> Diagrams:
    scans = [(0, [(other, None) for other in near]) for near in geometry.neighbor_lists]
    return scanned_diagrams(scans, lambda count, _, is_mine: count + is_mine, shown.__getitem__)


def packed(diagrams: Diagrams, codes: Sequence[int]) -> ClueTable:
    """`codes` has one for each of the diagrams' texts."""
    cells = len(diagrams.roots)
    starts = _starts([*map(len, diagrams.shapes)])
    nodes = _int32([*chain.from_iterable(diagrams.shapes)]).reshape(-1, 3)
    nodes[:, 1:] += np.where(nodes[:, 1:] >= 0, np.repeat(starts[:-1], np.diff(starts))[:, None], 0)
    roots = _int32(diagrams.roots)
    is_leaf, shape = roots < 0, np.maximum(roots, 0)
    scope_start = _starts([*map(len, diagrams.scopes)])
    scope = _int32([*chain.from_iterable(diagrams.scopes)])
    reader = np.repeat(np.arange(cells), np.diff(scope_start))
    return ClueTable(
        root=_int32(np.where(is_leaf, roots, starts[shape])),
        end=_int32(np.where(is_leaf, roots, starts.take(shape + 1, mode="clip"))),
        nodes=nodes,
        scope_start=scope_start,
        scope=scope,
        reader_start=_starts(np.bincount(scope, minlength=cells)),
        readers=_int32(reader[np.argsort(scope, kind="stable")]),
        code=np.array(codes, np.int8),
    )


def zero_codes(table: ClueTable, grid: Grid) -> np.ndarray:
    """What each cell shows if it has no mine around it, or -1 if cells further off have a say."""
    at, is_sure = table.root.copy(), np.ones(len(table.root), bool)
    while len(cells := np.flatnonzero(is_sure & (at >= 0))):
        position, at[cells], _ = table.nodes[at[cells]].T
        read = table.scope[table.scope_start[cells] + position]
        is_sure[cells] = (grid.neighbors[cells] == read[:, None]).any(axis=1)
    codes = np.full(len(at), -1, np.int8)
    codes[is_sure] = table.code[~at[is_sure]]
    return codes


def _starts(lengths: Any) -> np.ndarray:
    return _int32(np.concatenate([[0], np.cumsum(lengths)]))


def _int32(values: Any) -> np.ndarray:
    return np.array(values, np.int32)
