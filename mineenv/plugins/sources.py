"""The code behind a user's class: to tell when it changed, and to send it to workers."""

import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from mineenv.plugins.content import PRIVATE, content_of, public_name
from mineenv.plugins.reads import OURS, is_library, source_digest
from mineenv.plugins.references import References
from mineenv.plugins.snapshot import (
    FILE_MODULE,
    IMPORTER,
    Snapshot,
    Source,
    gather,
    home_of,
    imports_of,
    source_in,
)
from mineenv.support.notices import tell

IN_SCRIPT, REVISION_OF = "the definition of ", "the revision of "
# For each module that Python itself imported: its spec, which a reload replaces, and its source.
_first_seen: dict[str, tuple[Any, Source]] = {}


def module_source(name: str) -> Source | None:
    """The text that a loaded module runs, which its file may no longer hold."""
    if name in IMPORTER.sources:
        return IMPORTER.sources[name]
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None)
    if name == "__main__" or not file or not file.endswith(".py"):
        return None
    spec, path = getattr(module, "__spec__", None), Path(file)
    now = Source(path, path.read_bytes()) if path.is_file() else None
    if name not in _first_seen or _first_seen[name][0] is not spec:
        if now is None:
            return None
        _first_seen[name] = spec, now
    if now and now != _first_seen[name][1]:
        _tell_stale(now)
    return _first_seen[name][1]


@cache
def _tell_stale(source: Source) -> None:
    tell(f"{source.path} has changed since Python imported it. The old code plays until a reload.")


def class_spec(cls: type) -> str:
    """The `file.py:Class` or `module:Class` that loads a class again."""
    name = public_name(cls.__module__)
    where = IMPORTER.sources[cls.__module__].path if name == FILE_MODULE else name
    return f"{where}:{cls.__qualname__}"


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in OURS


def own_bases(cls: type) -> tuple[list[type], list[type]]:
    """Of itself and its bases: those whose `revision` replaces their source, and the rest."""
    others = ("mineenv", *sys.stdlib_module_names)
    bases = [base for base in cls.__mro__ if base.__module__.partition(".")[0] not in others]
    revised = [base for base in bases if vars(base).get("revision") is not None]
    return revised, [base for base in bases if base not in revised]


def code_of(cls: type, options: Mapping[str, Any]) -> dict[str, str]:
    """A digest of each file and definition that the class and its options run, by a plain name."""
    revised, unrevised = own_bases(cls)
    neutral = getattr(cls, "neutral_options", ())
    found = References([unrevised, [v for key, v in options.items() if key not in neutral]])
    revisions = {b.__name__: content_of([b.__name__, vars(b)["revision"]]) for b in revised}
    return (
        {REVISION_OF + name: revision for name, revision in revisions.items()}
        | file_digests(unrevised, found.modules)
        | {IN_SCRIPT + name: digest for name, digest in found.definitions().items()}
    )


def file_digests(classes: Iterable[type], modules: set[str]) -> dict[str, str]:
    """Of the classes' own files, installed or not, and of the user's files behind the modules."""
    digests: dict[str, str] = {}
    installed = {each.__module__: module_source(each.__module__) for each in classes}
    for name, source in sorted((installed | snapshot_of(modules)).items()):
        if source and source.text is not None:
            depth = public_name(name).count(".") + (2 if source.folder else 1)
            shown = "/".join(source.path.parts[-depth:])
            digests[f"{shown} ({name})" if shown in digests else shown] = source_digest(source.text)
    return digests


def snapshot_of(modules: set[str]) -> Snapshot:
    """The user's modules among these, and all of the user's that they import."""
    packages = {name.partition(".")[0] for name in modules if name.startswith(PRIVATE)}
    private = {k: v for k, v in IMPORTER.sources.items() if k.partition(".")[0] in packages}
    names = {name for name in modules if not name.startswith(PRIVATE)}
    for name, source in private.items():
        package = name.partition(".")[0]
        imported = imports_of(public_name(name), source)
        names |= {n for n in imported if f"{package}.{n.partition('.')[0]}" not in private}
    found = gather(names, users_source)
    for name in list(found):  # a module can be loaded without its package, as pytest's are
        while (name := name.rpartition(".")[0]) and name not in found:
            found[name] = Source(Path(name), None)
    return private | found


def users_source(name: str) -> Source | None:
    top = name.partition(".")[0]
    if top in (*OURS, "__main__") or not top.isidentifier():
        return None
    if file := getattr(sys.modules.get(name), "__file__", None):
        return None if is_library(file) else module_source(name)
    home = home_of(top)
    return source_in(home, name) if home else None
