"""A snapshot: the text of a user's own modules at one moment, and the importer that runs it.

A plug-in's snapshot is imported as a private package, so that two agents can each have a `config`.
Modules keep their real `__file__`, so the files beside them can still be opened.
"""

import ast
import builtins
import hashlib
import importlib
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

PRIVATE = "_mineenv_plugin_"
FILE_MODULE = "__plugin__"  # the name, in its private package, of a file that was given by path
OURS = ("mineenv", "mineenv_agents")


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


def public_name(module: str) -> str:
    return module.partition(".")[2] if module.startswith(PRIVATE) else module


def is_library(path: str | Path) -> bool:
    installed = {"site-packages", "dist-packages"}.intersection(Path(path).parts)
    return bool(installed) or Path(path).is_relative_to(sysconfig.get_path("stdlib"))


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

    def find(wanted: str) -> Source | None:
        if wanted == FILE_MODULE:
            return file
        top = wanted.partition(".")[0]
        beside = top.isidentifier() and source_in(folder, top)
        if not beside or top in (*OURS, "__main__"):
            return None
        if home_of(top) is None and (top in sys.modules or find_spec(top)):  # a library comes first
            return None
        if beside.text is None and not any(beside.path.glob("**/*.py")):  # a folder of data
            return None
        return source_in(folder, wanted)

    snapshot = gather([name], find)
    package = PRIVATE + hashlib.sha256(repr(sorted(snapshot.items())).encode()).hexdigest()[:12]
    install({package: Source(folder, None)} | {f"{package}.{k}": v for k, v in snapshot.items()})
    return importlib.import_module(f"{package}.{name}")


def edited_files(module: str) -> list[Path]:
    """The files of this privately imported module's snapshot that now hold something else."""
    package, edited = module.partition(".")[0] + ".", []
    for name, source in IMPORTER.sources.items():
        if name.startswith(package) and source.text is not None:
            with suppress(OSError):  # an editor may be replacing it just now
                edited += [source.path] * (source.path.read_bytes() != source.text)
    return edited


def install(snapshot: Snapshot) -> None:
    """From now on, these modules are imported from the snapshot and not from the disk."""
    IMPORTER.sources |= snapshot
    if IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, IMPORTER)


class _Importer:
    def __init__(self) -> None:
        self.sources: Snapshot = {}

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

    def _import_within(self, package: str) -> Callable[..., ModuleType]:
        def own_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            top = f"{package}.{name.partition('.')[0]}"
            if level or top not in self.sources:
                if not level and locals is globals:  # not in a function, which may run each move
                    _refuse_namesake(name.partition(".")[0])
                return builtins.__import__(name, globals, locals, fromlist, level)
            module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[top]

        return own_import


def _refuse_namesake(top: str) -> None:
    """Python would hand one agent's module to another that put its own folder on `sys.path`."""
    loaded = getattr(sys.modules.get(top), "__file__", None)
    if loaded and top not in (*OURS, *IMPORTER.sources) and not is_library(loaded):
        meant = getattr(PathFinder.find_spec(top), "origin", None)
        if meant and not is_library(meant) and Path(meant).resolve() != Path(loaded).resolve():
            raise ImportError(
                f"{meant} has the name of {loaded}, which is loaded already. Rename one, or "
                "import it from the agent's folder without changing sys.path"
            )


IMPORTER = _Importer()
