"""Packs a run's series for another process or machine, with the users' code that they need."""

import importlib.util
import pickle
import sys
import sysconfig
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from mineenv.agent.lifecycle import defines_method
from mineenv.bench.series import Series
from mineenv.errors import InputError, one_line
from mineenv.game.mechanic import user_parts
from mineenv.plugins.loading import FILE_MODULE_PREFIX, install_module
from mineenv.plugins.sources import files_beside, module_source


class UserModule(NamedTuple):
    module: str
    path: str
    source: bytes
    imported_files: dict[str, bytes]  # what it imports from its folder, or the rest of its package


class PackedSeries(NamedTuple):
    """Beside the series, what a supervisor needs to record a game that its worker could not."""

    pickled: bytes
    labels: tuple[str, str, str]
    safe_cells: int
    timeout: float | None


class WorkerPayload(NamedTuple):
    series: list[PackedSeries]
    code: list[UserModule]
    search_path: list[str] | None  # None on another machine
    has_close_hook: bool  # if no agent has one, a worker can be killed without notice


def pack(series: list[Series], remote: bool) -> WorkerPayload:
    classes: set[type] = {each.agent.cls for each in series}
    classes |= {type(part) for each in series for part in user_parts(each.rules.mechanic)}
    modules = {base.__module__ for cls in classes for base in cls.__mro__}
    code = [found for name in sorted(modules) if (found := _user_module(name))]
    return WorkerPayload(
        [_packed(each) for each in series],
        code,
        None if remote else sys.path.copy(),
        any(defines_method(each.agent.cls, "close") for each in series),
    )


def unpack_code(payload: WorkerPayload, scratch: Path) -> None:
    if payload.search_path is not None:
        sys.path[:] = payload.search_path
    paths = {code.module: Path(code.path) for code in payload.code}
    for number, code in enumerate(payload.code if payload.search_path is None else []):
        folder = scratch / str(number)
        paths[code.module] = folder / Path(code.path).name
        for name, source in {paths[code.module].name: code.source, **code.imported_files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source)
        sys.path.insert(0, str(folder))
    for code in payload.code:
        if not _importable(code.module):
            top = code.module.split(".")[0]
            if top != code.module and not _importable(top):  # as with pytest's test modules
                sys.modules[top] = ModuleType(top)
            install_module(code.module, paths[code.module], code.source)


def unpack_series(payload: WorkerPayload, index: int) -> Series:
    return pickle.loads(payload.series[index].pickled)


def _packed(series: Series) -> PackedSeries:
    import cloudpickle

    try:
        pickled = cloudpickle.dumps(series)
    except Exception as error:
        raise InputError(
            f"Cannot send {series} to a worker: {one_line(error)}. Create such objects in the "
            "constructor, or pass jobs=1."
        ) from error
    safe_cells = series.rules.cells - series.rules.mines
    return PackedSeries(pickled, series.labels, safe_cells, series.timeout)


def _user_module(module: str) -> UserModule | None:
    found = module_source(module)
    top = module.split(".")[0]
    if found is None or top in ("mineenv", *sys.stdlib_module_names):
        return None
    path, source = found
    if not module.startswith(FILE_MODULE_PREFIX):
        if path.is_relative_to(sysconfig.get_path("purelib")) or _ships_with_us(top):
            return None
        depth = module.count(".") + (path.name == "__init__.py")
        if 0 < depth < len(path.parents):
            whole = files_beside(path.parents[depth] / "_", f"import {top}".encode())
            return UserModule(module, str(path), source, whole)
    return UserModule(module, str(path), source, files_beside(path, source))


def _ships_with_us(package: str) -> bool:
    return package == f"{__name__.split('.')[0]}_agents"


def _importable(module: str) -> bool:
    try:
        return module in sys.modules or importlib.util.find_spec(module) is not None
    except (ImportError, AttributeError, ValueError):
        return False
