"""Imports a user's class from `file.py:Class` or `module:Class`."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from mineenv.plugins.snapshot import FILE_MODULE, Source, home_of, import_privately, source_in
from mineenv.support.errors import InputError, match_name, one_line, unknown_name
from mineenv.support.files import user_path

_PACKAGE = Path(__file__).parents[1]


def is_code_reference(target: str) -> bool:
    return ":" in target or target.lower().endswith(".py")


def load_class(kind: str, target: str, known: Iterable[str] = ()) -> type:
    """`known` holds the registered names, so that a mistyped option is not taken for a module."""
    if target.lower().endswith(".py"):
        raise InputError(f"{target!r} names no class. Write {target}:ClassName.")
    where, name = target.rsplit(":", 1)
    if where.lower().endswith(".py"):
        module = load_file(Path(where))
    elif where.lower() in known or ".py:" in where.lower():
        raise InputError(f"The option in {target!r} has no value. Write {target}=VALUE.")
    else:
        module = _load_module(where)
    classes = {key: value for key, value in vars(module).items() if inspect.isclass(value)}
    if name in classes:
        return classes[name]
    own = [key for key, value in classes.items() if value.__module__ == module.__name__]
    if not own:
        raise InputError(f"{where} defines no class. Put the {kind} {name!r} in it.")
    raise unknown_name(f"{kind} class in {where}", name, own)


def absolute_target(target: str, folder: Path) -> str:
    """The target with its file, if it names one, taken as relative to `folder`."""
    if target.lower().endswith(".toml"):
        return str((folder / user_path(target)).absolute())
    where, colon, name = target.rpartition(":")
    if not where.lower().endswith(".py"):
        return target
    return f"{(folder / user_path(where)).resolve()}{colon}{name}"


def load_file(path: Path) -> ModuleType:
    path = user_path(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    path = path.resolve()
    if str(path.parent) not in sys.path:  # for imports by name, such as those of `pickle.load`
        sys.path.append(str(path.parent))
    with importing(str(path)):
        return import_privately(path.parent, FILE_MODULE, Source(path, source))


def _load_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is neither a module nor a .py file. Write file.py:Class.")
    if str(Path.cwd()) not in sys.path:  # as `python -m` would
        sys.path.append(str(Path.cwd()))
    with importing(name):
        top = name.partition(".")[0]
        home = None if top in sys.modules else home_of(top)  # what the program imported is shared
        if home and source_in(home, name):
            return import_privately(home, name)
        return importlib.import_module(name)


@contextmanager
def importing(what: str) -> Iterator[None]:
    """Turns whatever an import raises into one line, and keeps its prints off the results."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot import {what}: {error_with_location(error)}. Fix it and retry."
        ) from error


def error_with_location(error: BaseException) -> str:
    """The error on one line, with the file and line of the user's code that raised it."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({error.filename}, line {error.lineno})"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if _may_be_users(f.filename)]
    frames = [f for f in frames if "site-packages" not in f.filename] or frames
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return one_line(error) + place


def _may_be_users(filename: str) -> bool:
    path = Path(filename)
    standard = (
        path.is_relative_to(Path(inspect.__file__).parent) and "site-packages" not in filename
    )
    return not (standard or filename.startswith("<") or path.is_relative_to(_PACKAGE))


def pick_class(kind: str, target: str, known: dict[str, type]) -> type:
    if is_code_reference(target):
        return load_class(kind, target, known)
    return known[match_name(kind, target, known)]
