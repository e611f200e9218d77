"""Gets a clue's diagrams, from the part itself or by learning them, and packs them into arrays."""

import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from tqdm import tqdm

from mineenv.game.engines.plain.guard import checked_clue
from mineenv.game.learning.diagrams import Diagrams, NotExact, scanned_diagrams
from mineenv.game.learning.learn import learn_clue
from mineenv.game.learning.recorder import Geometry
from mineenv.game.mechanic.mechanic import Mechanic, is_built_in
from mineenv.game.mechanic.parts.options import PartMaker
from mineenv.game.mechanic.sandboxed import Sandboxed
from mineenv.game.tables import ClueTable


def diagrams_of(mechanic: Mechanic, geometry: Geometry, shown: Sequence[int]) -> Diagrams:
    """`shown` is what each count shows, if that decides. Raises NotExact."""
    clues = mechanic.clues
    if clues.is_function_of_count:
        return count_diagrams(geometry, shown)
    if is_built_in(mechanic, "clues"):
        return clues.diagrams(geometry)
    if isinstance(clues, Sandboxed):
        raise NotExact("it runs in the sandbox")
    words = f"Learning {clues.class_name()}"
    with tqdm(
        desc=words,
        total=geometry.rows * geometry.cols,
        unit=" cells",
        delay=1,
        leave=False,
        file=sys.stderr,
        disable=None,
    ) as bar:
        diagrams = learn_clue(PartMaker(clues).for_game, geometry, lambda *_: bar.update())
    try:
        for text in diagrams.texts:
            checked_clue(text)
    except ValueError:
        raise NotExact("it can show a text that is no clue") from None
    return diagrams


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


def _starts(lengths: Any) -> np.ndarray:
    return _int32(np.concatenate([[0], np.cumsum(lengths)]))


def _int32(values: Any) -> np.ndarray:
    return np.array(values, np.int32)
