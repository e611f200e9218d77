"""What `agents` and `mechanics` share: starters, listings and checks."""

import inspect
import keyword
import re
import textwrap
import typing
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from mineenv.cli.output import prints_aside, save
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import printable


def write_starter(kind: str, name: str, starter: str) -> None:
    """Writes KINDs/NAME.py, and says what to do with it."""
    _check_name(name)
    cls = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    path = Path(f"{kind}s") / f"{name.replace('-', '_')}.py"
    if keyword.iskeyword(cls) or path.exists():
        fault = f"{path} exists already" if path.exists() else f"{cls} is a word of Python's own"
        raise InputError(f"{fault}. Choose another name.")
    code = (files("mineenv.cli") / "starters" / f"{starter}.txt").read_text("utf-8")
    save(path, code.replace("NAME", cls).encode())
    spec = f"{path.as_posix()}:{cls}"
    beside = f"{_rivals()} " if kind == "agent" else ""
    print(f"Wrote {path}. Edit it, and then:")
    print(f"  mineenv {kind}s check {spec}\n  mineenv run {beside}--{kind} {spec}")


def _rivals() -> str:
    from mineenv.agent.roles import agent_for

    return f"--agent {agent_for('luck')} --agent {agent_for('fixed')}"


def write_c_starter(name: str) -> None:
    _check_name(name)
    program = f"agents/{name}"
    for path in (Path(f"{program}.c"), Path(program)):
        if path.exists():
            raise InputError(f"{path} exists already. Choose another name.")
    save(Path(f"{program}.c"), (files("mineenv.cli") / "starters" / "agent-c.txt").read_bytes())
    spec = f"program:command={program}"
    print(f"Wrote {program}.c. Edit it, and then:\n  cc -O2 -o {program} {program}.c")
    print(f"  mineenv agents check {spec}\n  mineenv run {_rivals()} --agent {spec}")


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,79}", name):
        raise InputError(f"{name!r} cannot name a file and a class. Use letters, digits, - and _.")


def print_entry(name: str, description: str, details: list[str]) -> None:
    print(name)
    for line in [description, *details]:
        print(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))


def run_check(check: Callable[[], None], passed: str) -> None:
    try:
        with prints_aside():
            check()
    except AssertionError as error:
        print(printable(str(error)))
        raise MineenvError("The check failed, for the reason above.") from None
    print(passed)


def option_lines(cls: type, prefix: str = "") -> list[str]:
    from mineenv.game.mechanic.parts.options import options_taken

    return [f"  {prefix}{_option(each)}" for each in options_taken(cls).values()]


def _option(parameter: inspect.Parameter) -> str:
    from mineenv.plugins.specs import format_value, option_type

    is_needed = parameter.default is parameter.empty
    default = "required" if is_needed else f"default {format_value(parameter.default)}"
    return f"{parameter.name}={_values(option_type(parameter))} ({default})"


def _values(annotation: Any) -> str:
    members = [each for each in typing.get_args(annotation) if each is not type(None)]
    if typing.get_origin(annotation) is Literal:
        return "|".join(map(str, members))
    if type(None) in typing.get_args(annotation):
        return "|".join(map(_values, members))
    names = {bool: "true|false", int: "INTEGER", float: "NUMBER", str: "TEXT", Any: "VALUE"}
    if typing.get_origin(annotation) in (dict, list) or annotation in (dict, list):
        return "JSON"
    return names.get(annotation, getattr(annotation, "__name__", "value").upper())
