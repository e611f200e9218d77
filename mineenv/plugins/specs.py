"""Specs: `NAME`, `file.py:Class` or `module:Class`, then optionally `:key=value,...`."""

import inspect
import json
import re
import types
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from mineenv.errors import InputError, match_name

# A colon or comma separates only when `key=` follows, so Windows paths, model names and JSON
# need no quoting.
_KEY_FOLLOWS = r"(?=\s*[A-Za-z_][\w-]*\s*=)"


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    target, *rest = re.split(":" + _KEY_FOLLOWS, spec.strip(), maxsplit=1)
    options: dict[str, str] = {}
    for pair in re.split("," + _KEY_FOLLOWS, rest[0]) if rest else []:
        key, value = (part.strip() for part in pair.split("=", 1))
        if key in options:
            raise InputError(f"Option {key!r} appears twice in {spec!r}. Give it once.")
        options[key] = value
    return target.strip(), options


def join_spec(target: str, options: Mapping[str, Any]) -> str:
    pairs = ",".join(f"{key}={format_value(value)}" for key, value in options.items())
    return f"{target}:{pairs}" if pairs else target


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


def convert_options(
    owner: str, constructor: Callable[..., Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """Options as the constructor's annotations want them, in the constructor's order."""
    known = parameters(constructor)
    takes_any = any(
        p.kind is p.VAR_KEYWORD for p in inspect.signature(constructor).parameters.values()
    )
    converted: dict[str, Any] = {}
    for key, value in options.items():
        if takes_any and key not in known:
            converted[key] = value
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
    if isinstance(value, str):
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
    try:
        adapter = TypeAdapter(list[annotation], config=ConfigDict(arbitrary_types_allowed=True))
        return adapter.validate_python([value])[0]
    except ValidationError as error:
        reason = error.errors()[0]["msg"].split(", unable")[0]
        raise InputError(f"Option {what} cannot be {value!r}. {reason}.") from None
