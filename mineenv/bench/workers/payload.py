"""Packs a run's series for another process or machine, with the users' code that they need."""

import functools
import io
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple

from mineenv.agent.lifecycle import defines_hook
from mineenv.bench.series import Series
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.plugins.module_values import Values, pickled_values
from mineenv.plugins.references import References
from mineenv.plugins.snapshot import Snapshot, install
from mineenv.plugins.sources import module_source, snapshot_of
from mineenv.support.errors import InputError, one_line


class PackedSeries(NamedTuple):
    """Beside the series, what a supervisor needs to record a game that its worker could not."""

    pickled: bytes
    labels: tuple[str, str, str]
    timeout: float | None
    runs_users_code: bool


class WorkerPayload(NamedTuple):
    series: list[PackedSeries]
    code: Snapshot
    values: Values
    search_path: list[str] | None  # None on another machine
    has_close_hook: bool  # if no agent has one, a worker can be killed without notice
    sandbox: bytes | None  # for another machine, whose own build would order sets in another way


def pack(series: list[Series], remote: bool) -> WorkerPayload:
    from mineenv.sandbox.build import build_in_use  # spares each worker its imports

    parts = [part for each in series for part in user_parts(each.rules.mechanic)]
    agents = [(each.agent.cls, each.agent.options) for each in series]
    code = snapshot_of(References([agents, parts]).modules)
    return WorkerPayload(
        [_packed(each) for each in series],
        code,
        pickled_values(code),
        None if remote else sys.path.copy(),
        any(defines_hook(each.agent.cls, "close") for each in series),
        build_in_use() if remote else None,
    )


def unpack_code(payload: WorkerPayload, scratch: Path) -> None:
    if payload.sandbox is not None:
        from mineenv.sandbox.build import adopt

        adopt(payload.sandbox)
    if payload.search_path is not None:
        sys.path[:] = payload.search_path
    code = dict(payload.code)
    for name, source in code.items() if payload.search_path is None else ():
        if source.text is not None and not source.path.exists():  # Numba and inspect want a file
            path = scratch / name / source.path.name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(source.text)
            code[name] = source._replace(path=path)
    install(code, payload.values)


def unpack_series(payload: WorkerPayload, index: int) -> Series:
    return pickle.loads(payload.series[index].pickled)


def _packed(series: Series) -> PackedSeries:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            """A script's cached function would go by its name, which a worker cannot look up."""
            if isinstance(value, functools._lru_cache_wrapper) and (
                not module_source(value.__module__) or "<locals>" in value.__wrapped__.__qualname__
            ):
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    try:
        Pickler(pickled := io.BytesIO()).dump(series)
    except Exception as error:
        raise InputError(
            f"Cannot send {series} to a worker: {one_line(error)}. Create such objects in the "
            "constructor, or pass jobs=1."
        ) from error
    return PackedSeries(pickled.getvalue(), series.labels, series.timeout, series.runs_users_code)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)
