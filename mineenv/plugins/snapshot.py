"""A snapshot: the text of a user's own modules at one moment, and the importer that runs it.

A plug-in's snapshot is imported as a private package, so that two agents can each have a `config`.
Modules keep their real `__file__`, so the files beside them can still be opened.
"""

import ast
import builtins
import hashlib
import importlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from mineenv.plugins.content import PRIVATE
from mineenv.plugins.module_values import Values, restore
from mineenv.plugins.reads import OURS, Reads, changed_files, is_library, watching

FILE_MODULE = "__plugin__"  # the name, in its private package, of a file that was given by path


class Source(NamedTuple):
    path: Path
    text: bytes | None  # None for a folder with no __init__.py

    @property
    def folder(self) -> Path | None:
        """Where its submodules are, if it is a package."""
        if self.text is None:
            return self.path
        return self.path.parent if self.path.name == "__init__.py" else None


Snapshot = dict[str, Source]  # by module name
_import_reads: dict[str, Reads] = {}  # by private package
_expired: set[str] = set()


def source_in(folder: Path, name: str) -> Source | None:
    *_, last = parts = name.split(".")
    base = folder.joinpath(*parts)
    for path in (base / "__init__.py", base.with_name(f"{last}.py")):
        with suppress(OSError):
            return Source(path, path.read_bytes())
    return Source(base, None) if base.is_dir() else None


def home_of(top: str) -> Path | None:
    """The folder from which Python imports this top-level module, if it is a user's own."""
    with suppress(ImportError, ValueError, AttributeError):
        if top not in (*OURS, "__main__") and (spec := find_spec(top)):
            where = next(iter(spec.submodule_search_locations or ()), spec.origin)
            if where and Path(where).exists() and not is_library(where):
                return Path(where).absolute().parent
    return None


def gather(names: Iterable[str], find: Callable[[str], Source | None]) -> Snapshot:
    """These modules and all that they import, directly or not, as far as `find` knows them."""
    found: Snapshot = {}
    unread, seen = list(names), {""}
    while unread:
        if (name := unread.pop()) in seen:
            continue
        seen.add(name)
        unread.append(name.rpartition(".")[0])
        if source := find(name):
            found[name] = source
            unread += imports_of(name, source)
    return found


def imports_of(name: str, source: Source) -> list[str]:
    package = name if source.folder else name.rpartition(".")[0]
    names = list(_imports(source.text or b"", package))
    if package and b"import_module" in (source.text or b""):  # it may import any of its package
        folder = source.path.parent
        members = (file.relative_to(folder).with_suffix("") for file in folder.rglob("*.py"))
        names += [".".join([package, *m.parts]).removesuffix(".__init__") for m in members]
    return names


@lru_cache(maxsize=1024)
def _imports(text: bytes, package: str) -> tuple[str, ...]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):  # importing it will say what is wrong
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    names += [f"{base}.{alias.name}" for alias in node.names]
    return tuple(names)


def import_privately(folder: Path, name: str, file: Source | None = None) -> ModuleType:
    """Imports a module with the user's modules in `folder`, afresh if any of them has changed."""
    snapshot = gather([name], lambda n: file if n == FILE_MODULE else _source_among([folder], n))
    package = PRIVATE + hashlib.sha256(repr(sorted(snapshot.items())).encode()).hexdigest()[:12]
    is_stale = package in _expired or changed_files(import_reads(package))
    if is_stale or package not in sys.modules or edited_files(package):
        _expired.discard(package)
        _import_reads[package] = Reads()
        for key in [key for key in IMPORTER.sources if key.startswith(package)]:
            sys.modules.pop(key, None)
            del IMPORTER.sources[key]
    install({package: Source(folder, None)} | {f"{package}.{k}": v for k, v in snapshot.items()})
    with watching(_import_reads[package]):
        module = importlib.import_module(f"{package}.{name}")
    IMPORTER.adopt(package, [n for key, text in snapshot.items() for n in imports_of(key, text)])
    return module


def import_reads(module: str) -> Reads:
    """What a privately imported module, and those beside it, read as they were imported."""
    return _import_reads.get(module.partition(".")[0], Reads())


def expire_import(module: str) -> None:
    """Has a privately imported module run again when it is next asked for, to empty its caches."""
    _expired.add(module.partition(".")[0])


def _source_among(folders: Iterable[Path], name: str) -> Source | None:
    top = name.partition(".")[0]
    for folder in folders if top.isidentifier() and top not in (*OURS, "__main__") else ():
        found = source_in(folder, top)
        if found and (found.text is not None or any(found.path.glob("**/*.py"))):  # not just data
            is_library = home_of(top) is None and (top in sys.modules or find_spec(top))
            return None if is_library else source_in(folder, name)
    return None


def edited_files(module: str) -> list[Path]:
    """The files of this privately imported module's snapshot that now hold something else."""
    package, edited = module.partition(".")[0] + ".", []
    for name, source in IMPORTER.sources.items():
        if name.startswith(package) and source.text is not None:
            with suppress(OSError):  # an editor may be replacing it just now
                if source.path.read_bytes() != source.text:
                    edited.append(source.path)
    return edited


def install(snapshot: Snapshot, values: Values | None = None) -> None:
    """From now on, these modules are imported from the snapshot, and then given these values."""
    IMPORTER.sources |= snapshot
    IMPORTER.values |= values or {}
    IMPORTER.search_path = sys.path.copy()
    if IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, IMPORTER)


class _Importer:
    def __init__(self) -> None:
        self.sources: Snapshot = {}
        self.values: Values = {}
        self.search_path: list[str] = []  # as it was last seen
        self._added: dict[Path, list[Path]] = {}  # to that path, by the plug-in in each folder

    def adopt(self, package: str, names: list[str]) -> None:
        """Makes private the modules in the folders that a plug-in has put on `sys.path`.

        Python would hand it another plug-in's module of the same name.
        """
        folders = self._added.setdefault(self.sources[package].path, [])
        if sys.path != self.search_path:
            new = Counter(map(str, sys.path)) - Counter(map(str, self.search_path))
            folders[:0] = [Path(entry).resolve() for entry in new if not is_library(entry)]
            self.search_path = sys.path.copy()

        def find(name: str) -> Source | None:
            if f"{package}.{name}" in self.sources or not (source := _source_among(folders, name)):
                return None
            top = name.partition(".")[0]
            is_shared = top in self.sources or (top in sys.modules and home_of(top) in folders)
            return None if is_shared and f"{package}.{top}" not in self.sources else source

        if folders:
            self.sources |= {f"{package}.{k}": v for k, v in gather(names, find).items()}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        source = self.sources.get(name)
        if source is None:
            # Numba's cache imports the module that a function had in an earlier snapshot.
            is_earlier = name.startswith(PRIVATE) and name.partition(".")[0] not in self.sources
            return ModuleSpec(name, self, is_package=True) if is_earlier else None  # type: ignore[arg-type]
        spec = ModuleSpec(name, self, origin=str(source.path))  # type: ignore[arg-type]
        spec.has_location = source.text is not None
        spec.submodule_search_locations = [str(source.folder)] if source.folder else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def get_resource_reader(self, name: str) -> Any:
        return SourceFileLoader(name, str(self.sources[name].path)).get_resource_reader(name)

    def get_data(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources.get(module.__name__)
        if source is None or source.text is None:
            return
        if module.__name__.startswith(PRIVATE):
            own_import = self._import_within(module.__name__.partition(".")[0])
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import}
        code = compile(decode_source(source.text), source.path, "exec", dont_inherit=True)
        exec(code, vars(module))
        restore(module, self.values.get(module.__name__, {}))

    def _import_within(self, package: str) -> Callable[..., ModuleType]:
        seen: set[str] = set()

        def own_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            top = f"{package}.{name.partition('.')[0]}"
            if not level and (name not in seen or sys.path != self.search_path):
                seen.add(name)  # an import in a function may run at each move
                self.adopt(package, [name, *(f"{name}.{each}" for each in fromlist or ())])
            if level or top not in self.sources:
                return builtins.__import__(name, globals, locals, fromlist, level)
            module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[top]

        return own_import


IMPORTER = _Importer()
