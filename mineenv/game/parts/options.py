"""A part as data: builds one from its class and options, and reads the options back from one."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mineenv.errors import InputError
from mineenv.game.parts.base import Part
from mineenv.plugins.content import content_of
from mineenv.plugins.loading import error_with_location
from mineenv.plugins.specs import Unwritable, convert_options, option_type, parameters

_BUILT_WITH = "_mineenv_options"


def build_part(cls: type, options: Mapping[str, Any]) -> Any:
    converted = convert_options(cls.__name__, cls, options)
    try:
        part = cls(**converted)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot build {cls.__name__}: {error_with_location(error)}.") from error
    vars(part)[_BUILT_WITH] = converted
    return part


def working_copy(part: Any) -> Any:
    """A part may keep notes as it works, and those must not become part of its identity."""
    with suppress(Exception):  # one that holds a lock or an open file cannot be copied
        return copy.deepcopy(part)
    return part


def options_of(part: Part) -> dict[str, Any]:
    """The options that build this part again, without those left at their default.

    A ready-made instance is taken to keep each option in an attribute of that name. If those do not
    build its equal, the one option `state` stands for all its attributes.
    """
    known = parameters(type(part))
    options = vars(part).get(_BUILT_WITH)
    if options is None:
        options = {"state": Unwritable(content_of(vars(part)))}
        with suppress(Exception):
            kept = {name: getattr(part, name) for name in known if hasattr(part, name)}
            kept |= {
                name: str(value)
                for name, value in kept.items()
                if isinstance(value, Path) and option_type(known[name]) is str
            }
            if content_of(vars(type(part)(**kept))) == content_of(vars(part)):
                options = kept
    return {
        name: value
        for name, value in options.items()
        if name not in known or content_of(value) != content_of(known[name].default)
    }


def options_in_label(part: Part) -> dict[str, Any]:
    """A user's part shows its options as they were given, or else its plain attributes."""
    plain = {k: v for k, v in vars(part).items() if isinstance(v, str | int | float | tuple | list)}
    return vars(part).get(_BUILT_WITH, plain)
