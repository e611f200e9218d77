"""`mineenv.puzzles`: positions with their exact answers, as rows of a data set."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.board import Board
from mineenv.game.mechanic.mechanic import changed, parse_mechanic
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.support.errors import InputError, whole_number
from mineenv.text.prompt import Prompt

_BOARD, _DEPTH = "9x9/20", 3
_LARGEST_BATCH = 64


def puzzles(
    mechanic: Any = "vanilla",
    board: str | Board | None = None,
    depth: int | Iterable[int] | None = None,
    count: int = 100,
    seed: int = 0,
    *,
    board_format: str = "grid",
    prompt: str | Path | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields `count` rows with a `prompt`, the `answer` for `score_reply`, and `info`.

    `mechanic` and `depth` may be lists, and every pair of them then takes its turn. `board` and
    `depth` default to the mechanic's own, or else to 9x9/20 and 3. No run deals these puzzles.
    """
    count, seed = whole_number("count", count, 0), whole_number("seed", seed, 0)
    words = Prompt(board_format, prompt)
    depths = _listed("depth", depth)
    pairs = [(each, k) for each in _listed("mechanic", mechanic) for k in depths]
    size = max(1, min(_LARGEST_BATCH, count) // len(pairs))
    # The arenas are made now, so that bad input is refused before the first row is asked for.
    arenas = [Arena(puzzle_rules(each, board, k), size) for each, k in pairs[: max(count, 1)]]
    streams = [
        _rows(arena, words, seed, range(first, count, len(pairs)))
        for first, arena in enumerate(arenas)
    ]
    return map(next, islice(cycle(streams), count))


def puzzle_rules(mechanic: Any, board: str | Board | None, depth: int | None) -> Rules:
    parsed = parse_mechanic(mechanic)
    depth = (parsed.puzzle or _DEPTH) if depth is None else whole_number("depth", depth, 1, 5)
    return Rules(board or parsed.file.board or _BOARD, changed(parsed, puzzle=depth))


def answer_text(is_safe: np.ndarray) -> str:
    return " ".join(f"{row},{col}" for row, col in np.argwhere(is_safe).tolist())


def _rows(arena: Arena, words: Prompt, seed: int, indices: range) -> Iterator[dict[str, Any]]:
    rules, key = arena.rules, stream_key(seed, "training-board")
    info: dict[str, Any] = {"mechanic": rules.mechanic.name, "board": rules.board.name}
    info |= {"depth": rules.mechanic.puzzle, "seed": seed, "text_version": words.version}
    while batch := indices[: arena.size]:
        indices, slots = indices[arena.size :], np.arange(len(batch))
        arena.deal(slots, key, np.array(batch))
        for index, view, safe in zip(
            batch, arena.observe(slots), arena.answers(slots), strict=True
        ):
            messages = words.messages(rules, view)
            yield {"prompt": messages, "answer": answer_text(safe), "info": info | {"index": index}}


def _listed(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise InputError(f"The list for {name} is empty. Give at least one.")
    return values
