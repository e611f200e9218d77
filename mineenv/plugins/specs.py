"""Specs: `NAME`, `file.py:Class` or `module:Class`, then optionally `:key=value,...`."""

import ast
import inspect
import json
import os
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mineenv.plugins.content import content_of
from mineenv.support.errors import InputError, check_size, match_name, too_deep
from mineenv.support.files import user_path

IN_QUOTES = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_QUOTED = re.compile(rf"\s*({IN_QUOTES})\s*")
_LABEL_LENGTH = 200
_PYTHON = re.compile(r"(literal|array)\((.*)\)", re.DOTALL)


@dataclass(frozen=True)
class Unwritable:
    """Stands in for a value that text cannot hold. A spec that has one is refused when read."""

    content: str


class Numeral(str):
    """A number as it was written. Only an option that takes text keeps it so: 3.10 is not 3.1."""


def plain_number(value: Any) -> Any:
    if not isinstance(value, Numeral):
        return value
    return int(value) if value.lstrip("+-").isdigit() else float(value)


def split_spec(
    spec: str, prefixes: Iterable[str] = (), quotes: bool = True
) -> tuple[str, dict[str, str]]:
    """The target and its options. A key may be `PREFIX.key` for one of `prefixes`.

    A colon or comma separates only when `key=` follows, so Windows paths, model names and JSON need
    no quotes. A value in quotes is taken whole; inside it, a doubled quote stands for one.
    """
    dotted = "".join(rf"{prefix}\.|" for prefix in prefixes)
    key = rf"\s*((?i:{dotted})[A-Za-z_][\w-]*)\s*="
    text, next_key = spec.strip(), re.compile("," + key)
    found = re.search(":" + key, text)
    target, options = text[: found.start()] if found else text, dict[str, str]()
    while found:
        name, start = found[1], found.end()
        if name in options:
            raise InputError(f"Option {name!r} appears twice in {spec!r}. Give it once.")
        quoted = _QUOTED.match(text, start) if quotes else None
        if quoted and (quoted.end() == len(text) or next_key.match(text, quoted.end())):
            found, mark = next_key.match(text, quoted.end()), quoted[1][0]
            options[name] = quoted[1][1:-1].replace(mark * 2, mark)
        else:
            found = next_key.search(text, start)
            options[name] = text[start : found.start() if found else None].strip()
    return target.strip(), options


def join_spec(target: str, options: Mapping[str, Any]) -> str:
    """What `split_spec` takes apart again."""
    return join_label(target, {key: _quoted(format_value(value)) for key, value in options.items()})


def join_label(target: str, options: Mapping[str, Any]) -> str:
    """A spec for people to read, with no quotes, nor addresses that differ in the next process."""
    pairs = ",".join(f"{key}={format_value(value)}" for key, value in options.items())
    pairs = re.sub(r" at 0x[0-9A-Fa-f]+>", ">", pairs)
    return f"{target}:{pairs}" if pairs else target


def checked_label(label: Any) -> str:
    if not (isinstance(label, str) and label.isprintable() and 0 < len(label) <= _LABEL_LENGTH):
        raise InputError(
            f"The label {label!r:.60} must be one line of 1 to {_LABEL_LENGTH} characters."
        )
    return label


def one_label(beside: str | None, inside: Any) -> str | None:
    """The label that was given beside a spec or inside it, if any."""
    if beside is not None and inside is not None:
        raise InputError(f"{beside!r} is also labelled {inside!r} in its spec. Give one label.")
    return beside if inside is None else checked_label(inside)


def short_specs(specs: list[str], labels: list[str]) -> list[str]:
    """Each label or, if others share it, its spec without the folder that their files share."""
    files = [re.findall(r"(?:^|=)((?:/|\w:\\).*?\.py):", spec, re.IGNORECASE) for spec in specs]
    names = []
    for spec, label in zip(specs, labels, strict=True):
        alike = [each for each, other in zip(files, labels, strict=True) if other == label]
        levels = zip(*(file.split(os.sep)[:-1] for each in alike for file in each), strict=False)  # noqa: PTH206
        shared = takewhile(lambda level: len(set(level)) == 1, levels)
        folder = "".join(level[0] + os.sep for level in shared)
        short = re.sub(rf"(^|=){re.escape(folder)}", r"\1", spec)
        names.append(short if len(alike) > 1 else label)
    return names


def written_options(constructor: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, str]:
    """Each option as text that `convert_options` turns back into the same value."""
    known = parameters(constructor)
    return {
        name: _written(value, option_type(known[name]) if name in known else Any)
        for name, value in options.items()
    }


def _written(value: Any, annotation: Any) -> str:
    from pydantic_core import to_json

    if isinstance(value, Path) and annotation is not Any:
        return str(user_path(value).resolve())
    plain = value.item() if isinstance(value, np.generic) else value
    ways = [format_value(plain), f"literal({plain!r})"]
    if isinstance(value, np.ndarray):
        ways = [f"array({value.tolist()!r}, {str(value.dtype)!r})"]
    with suppress(ValueError):  # a set or a dataclass, whose annotation can read it back
        ways.append(to_json(plain).decode())
    for text in ways:
        with suppress(InputError):
            if content_of(convert("", text, annotation)) == content_of(plain):
                return text
    content = value.content if isinstance(value, Unwritable) else content_of(value)
    return f"literal(<{content}>)"


def _quoted(text: str) -> str:
    is_plain = text == text.strip() and not re.search(r"""^["']|,\s*[\w.-]+\s*=""", text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def format_value(value: Any) -> str:
    """An option's value as a spec writes it."""
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, separators=(",", ":"), default=str)
    return str(getattr(value, "value", value))


def parameters(constructor: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The named keywords of a constructor, with string annotations resolved where they can be."""
    function = constructor.__init__ if inspect.isclass(constructor) else constructor
    names = getattr(inspect.unwrap(function), "__globals__", {})
    return {
        name: _resolved(parameter, names)
        for name, parameter in inspect.signature(constructor).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _resolved(parameter: inspect.Parameter, names: dict[str, Any]) -> inspect.Parameter:
    """One at a time, so that a type imported only for checking does not spoil the others."""
    if isinstance(parameter.annotation, str):
        with suppress(NameError, AttributeError, SyntaxError, TypeError):
            return parameter.replace(annotation=eval(parameter.annotation, names))
    return parameter


def takes_any_option(constructor: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(constructor).parameters.values())


def all_options(cls: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: each.default for name, each in parameters(cls).items()} | dict(given)


def deciding_options(cls: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that can change a game, with their defaults."""
    neutral = getattr(cls, "neutral_options", ())
    return {name: value for name, value in all_options(cls, given).items() if name not in neutral}


def convert_options(
    owner: str, constructor: Callable[..., Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """Options as the constructor's annotations want them, in the constructor's order."""
    known = parameters(constructor)
    takes_any = takes_any_option(constructor)
    converted: dict[str, Any] = {}
    for key, value in options.items():
        if _is_python(value) and key not in known:
            value = _python_value(f"{key} of {owner}", value)
        if takes_any and key not in known:
            converted[key] = plain_number(value)
            continue
        name = match_name(f"option of {owner}", key, known)
        if name in converted:
            raise InputError(f"Option {name!r} of {owner} appears twice. Give it once.")
        converted[name] = convert(f"{name} of {owner}", value, option_type(known[name]))
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in converted:
            raise InputError(f"{owner} needs the option {name!r}. Write {owner}:{name}=VALUE.")
    return {name: converted[name] for name in [*known, *converted] if name in converted}


def option_type(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    has_typed_default = isinstance(parameter.default, bool | int | float | str | Path)
    return type(parameter.default) if has_typed_default else Any


def convert(what: str, value: Any, annotation: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else (annotation,)
    members = tuple(member for member in members if member is not type(None))
    if isinstance(value, Numeral):
        value = str(value) if set(members) <= {str, Path} else plain_number(value)
    if _is_python(value):
        value = _python_value(what, value)
    elif isinstance(value, str):
        if value.lower() == "none" and type(None) in typing.get_args(annotation):
            return None
        if len(members) == 1 and typing.get_origin(members[0]) is Literal:
            choices = {format_value(choice): choice for choice in typing.get_args(members[0])}
            return choices[match_name(what, value, choices)]
        if value.startswith(("{", "[")) and not {str, Path, Any}.intersection(members):
            try:
                value = json.loads(value)
            except ValueError as error:
                raise InputError(f"Option {what} is not valid JSON: {error}.") from None
            except RecursionError:
                raise too_deep(f"Option {what}") from None
    check_size(f"Option {what}", value)
    try:
        adapter = TypeAdapter(list[annotation], config=ConfigDict(arbitrary_types_allowed=True))
        return adapter.validate_python([value])[0]
    except ValidationError as error:
        reason = error.errors()[0]["msg"].split(", unable")[0]
        raise InputError(f"Option {what} cannot be {value!r}. {reason}.") from None


def _is_python(value: Any) -> bool:
    return isinstance(value, str) and bool(_PYTHON.fullmatch(value))


def _python_value(what: str, text: str) -> Any:
    """`literal(VALUE)` or `array(LIST, DTYPE)`, for an option whose type is not declared."""
    kind, _, inside = text[:-1].partition("(")
    try:
        value = ast.literal_eval(inside)
        return value if kind == "literal" else np.array(*value)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(
            f"Option {what} holds a Python object that text cannot give: {text:.80}. "
            "Pass the object from Python."
        ) from None
