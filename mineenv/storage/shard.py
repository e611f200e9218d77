"""A shard: the records of consecutive games of one series, as the bytes of a Parquet file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.plugins.reads import Reads

FIXED_SEED, FIXED_GAMES = 0, 32  # a run with the default seed holds its fixed games anyway
NO_CHECKSUM = 0  # of a game whose worker died


class Records(NamedTuple):
    """Arrays and lists hold one entry a game; None stands for a list of Nones."""

    outcome: np.ndarray
    opened: np.ndarray
    safe: np.ndarray  # the safe cells when the game ended, which a rule may have changed
    unlisted: np.ndarray  # the clue texts that had no code
    checksum: np.ndarray  # of the final view
    clicks: np.ndarray
    approximations: np.ndarray
    seconds: np.ndarray
    moves: np.ndarray  # every game's moves, end to end
    detail: list[str | None] | None = None
    transcript: list[str | None] | None = None
    usage: list[str | None] | None = None


class Shard(NamedTuple):
    games: range
    data: bytes
    failures: int
    seconds: float
    warning: str = ""
    rule_error: str = ""  # why the game after these could not be played
    is_paid: bool = False  # whether the agent has found that its moves cost money
    reads: Reads | None = None  # what a user's code opened meanwhile

    def read(self, column: str) -> Any:
        return read_table(self.data, [column])[column]


def read_table(data: bytes, columns: Sequence[str]) -> Any:
    """Leaves out the columns that a shard of format 1 lacks: `safe`, `unlisted` and `checksum`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    return pq.ParquetFile(pa.BufferReader(data)).read(list(columns), use_threads=False)


def checksums(views: np.ndarray) -> np.ndarray:
    """A polynomial hash of each of the int8 (n, rows, cols) views. Any one changed cell shows."""
    cells = views.reshape(len(views), -1).view(np.uint8)
    powers = np.full(cells.shape[1], 0x9E3779B1, np.uint32).cumprod(dtype=np.uint32)
    return np.einsum("gc,c->g", cells, powers)


def one_record(
    outcome: int,
    cells: tuple[int, int, int],
    moves: Sequence[int],
    seconds: float,
    checksum: int = NO_CHECKSUM,
    approximations: int = 0,
    **texts: str | None,
) -> Records:
    """`cells` holds the counts `opened`, `safe` and `unlisted`."""
    values = outcome, *cells, checksum, len(moves), approximations, seconds
    numbers = [np.array([n]) for n in values]
    lists = {key: [text] for key, text in texts.items() if text}
    return Records(*numbers, np.array(moves, np.uint32), **lists)  # type: ignore[call-arg,arg-type]


def make_shard(labels: tuple[str, str, str], first: int, parts: list[Records]) -> Shard:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def joined(field: str, dtype: Any) -> np.ndarray:
        return np.concatenate([getattr(part, field) for part in parts]).astype(dtype, copy=False)

    outcome, opened = joined("outcome", np.int8), joined("opened", np.int32)
    clicks, seconds = joined("clicks", np.int32), joined("seconds", np.float32)
    safe = joined("safe", np.int32)
    games = range(first, first + len(outcome))
    offsets = np.concatenate([[0], np.cumsum(clicks)]).astype(np.int32)
    constant = np.zeros(len(games), np.int8)
    columns = {
        name: _coded(constant, [label])
        for name, label in zip(("board", "mechanic", "agent"), labels, strict=True)
    } | {
        "game": _numbers(np.arange(games.start, games.stop, dtype=np.int64)),
        "outcome": _coded(outcome, OUTCOMES),
        "progress": _numbers(opened / np.maximum(safe, 1)),
        "clicks": _numbers(clicks),
        "opened": _numbers(opened),
        "approximations": _numbers(joined("approximations", np.int32)),
        "seconds": _numbers(seconds),
        "moves": pa.ListArray.from_arrays(_numbers(offsets), _numbers(joined("moves", np.uint32))),
    }
    for field in ("detail", "transcript", "usage"):
        columns[field] = _text_column(parts, field, len(games))
    columns["safe"], columns["unlisted"] = _numbers(safe), _numbers(joined("unlisted", np.int32))
    columns["checksum"] = _numbers(joined("checksum", np.uint32))
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(columns),
        sink,
        compression="zstd",
        use_dictionary=[name for name in columns if name not in ("game", "moves", "checksum")],
        column_encoding={"game": "DELTA_BINARY_PACKED", "moves.list.element": "BYTE_STREAM_SPLIT"},
        write_statistics=False,
    )
    failures = int(np.isin(outcome, FAILURES).sum())
    return Shard(games, sink.getvalue().to_pybytes(), failures, float(seconds.sum()))


# pyarrow.array would import pandas, which costs a worker more than its first thousand games.
def _numbers(values: np.ndarray) -> Any:
    import pyarrow as pa

    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _coded(codes: np.ndarray, names: Sequence[str]) -> Any:
    import pyarrow as pa

    encoded = [name.encode() for name in names]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    dictionary = pa.Array.from_buffers(pa.string(), len(names), buffers)
    return pa.DictionaryArray.from_arrays(_numbers(codes), dictionary)


def _text_column(parts: list[Records], field: str, games: int) -> Any:
    import pyarrow as pa

    if not any(getattr(part, field) for part in parts):
        return pa.nulls(games, pa.string())
    texts = [text for p in parts for text in getattr(p, field) or [None] * len(p.outcome)]
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def outcome_codes(column: Any) -> np.ndarray:
    parts = []
    for chunk in column.chunks:
        codes = np.array([OUTCOMES.index(name) for name in chunk.dictionary.to_pylist()], np.int8)
        parts.append(codes[np.from_dlpack(chunk.indices).astype(np.intp)])
    return np.concatenate(parts)
