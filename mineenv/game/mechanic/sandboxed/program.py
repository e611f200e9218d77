"""What was read of a rule's source, and the checks of all that comes back from the sandbox."""

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

from mineenv.game.mechanic.sandboxed import reading
from mineenv.plugins.specs import convert
from mineenv.sandbox import Sandbox, SandboxError
from mineenv.support.errors import InputError, RuleError, check_size, match_name

LONGEST_SOURCE = 50_000  # characters
UNDESCRIBED = "{} (no description given)."

_TYPES = {each.__name__: each for each in (bool, int, float, str)}


class Program(NamedTuple):
    name: str
    kind: str  # one of `reading.KINDS`
    description: str
    members: list[str]
    parameters: dict[str, str]  # the constructor's, each with its default's repr, if it has one
    types: dict[str, str]
    takes_seed: bool
    may_move_mines: bool
    mentions_warnings: bool
    local_reads: list[str] | None

    def checked_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """As plain data, in the constructor's order, without those left at their default."""
        checked = {}
        for key, value in options.items():
            if key == "seed":
                raise InputError(f"{self.name} gets its seed from each game. Leave out its seed.")
            name = match_name(f"option of {self.name}", key, self.parameters)
            if name in checked:
                raise InputError(f"Option {name!r} of {self.name} appears twice. Give it once.")
            checked[name] = self._converted(name, value)
        for name, default in self.parameters.items():
            if not default and name not in checked:
                raise InputError(f"{self.name} needs the option {name!r}. Give it a value.")
        defaults = self.parameters.items()
        return {k: checked[k] for k, text in defaults if k in checked and repr(checked[k]) != text}

    def _converted(self, name: str, value: Any) -> Any:
        what = f"{name} of {self.name}"
        if (kind := _TYPES.get(self.types.get(name, ""))) and value is not None:
            return convert(what, value, kind)
        if isinstance(value, str):  # a spec gives every value as text
            words = {"true": True, "false": False, "none": None}
            value = words.get(value.lower(), _literal(value, value))
        check_size(f"Option {what}", value)
        if _literal(repr(value), ...) != value:
            raise InputError(f"Option {what} must be a number, text, or a list or table of those.")
        return value


@lru_cache(maxsize=256)
def read_program(source: str, name: str) -> Program:
    if not (name.isidentifier() and len(name) <= 100):
        raise InputError(f"{name!r:.60} is no name of a class. Give the one in the source.")
    if len(source) > LONGEST_SOURCE:
        raise InputError(
            f"The source of {name} has {len(source):,} characters. Keep it to {LONGEST_SOURCE:,}."
        )
    with blaming(name):
        read = Sandbox(reading.reader, sources=[source]).start().call("read", source, name)
        program = checked([name, *checked(read, list[Any])], Program)
        if program.kind not in reading.KINDS:
            raise SandboxError.corrupt()
    return program._replace(description=program.description or UNDESCRIBED.format(name))


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turns a failure in the sandbox into one line that names the rule."""
    try:
        yield
    except SandboxError as error:
        if error.kind in ("RuleError", "InputError"):  # our own code there wrote the whole line
            raise (RuleError if error.kind == "RuleError" else InputError)(str(error)) from None
        fault = str(error) if error.kind.islower() else f"failed with {error}"
        raise RuleError(f"Rule {error.culprit or name} {fault}.") from None


def checked(answer: Any, kind: Any) -> Any:
    """Nothing from the sandbox is used before its type is known."""
    from pydantic import ValidationError  # which is slow to import

    try:
        return _adapter(kind).validate_json(json.dumps(answer), strict=True)
    except ValidationError as error:
        wrong = error.errors()[0]
        raise SandboxError("wrong", f"gave {wrong['input']!r:.40}. {wrong['msg']}") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _literal(text: str, otherwise: Any) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return otherwise
