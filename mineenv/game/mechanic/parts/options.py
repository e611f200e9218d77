"""A part as data: builds one from its class and options, and reads the options back from one."""

import copy
import inspect
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mineenv.game.mechanic.parts.base import Part, Seeded
from mineenv.plugins.content import content_of
from mineenv.plugins.loading import error_with_location
from mineenv.plugins.specs import Unwritable, convert_options, option_type, parameters
from mineenv.support.errors import InputError, RuleError

_BUILT_WITH = "_mineenv_options"


def options_taken(cls: type) -> dict[str, inspect.Parameter]:
    """A constructor's keywords, without the `seed` that each game supplies."""
    known = parameters(cls)
    return {k: v for k, v in known.items() if k != "seed" or not issubclass(cls, Seeded)}


def _seed_for(cls: type, seed: int) -> dict[str, int]:
    return {"seed": seed} if issubclass(cls, Seeded) and "seed" in parameters(cls) else {}


def build_part(cls: type, options: Mapping[str, Any]) -> Any:
    seed = _seed_for(cls, 0)
    if seed and "seed" in options:
        raise InputError(f"{cls.__name__} gets its seed from each game. Leave out its seed.")
    converted = convert_options(cls.__name__, cls, {**options, **seed})
    try:
        part = cls(**converted)
    except (InputError, RuleError):
        raise
    except Exception as error:
        raise InputError(f"Cannot build {cls.__name__}: {error_with_location(error)}.") from error
    vars(part)[_BUILT_WITH] = {k: v for k, v in converted.items() if k not in seed}
    return part


class PartMaker:
    """Gives each game a part of its own, so that a rule's state never passes from game to game."""

    def __init__(self, part: Any) -> None:
        self._part = part
        # A constructor that takes the seed may use it at once, so it runs again for each game.
        self._options = options_of(part) if _seed_for(type(part), 0) else None
        if self._options and any(isinstance(v, Unwritable) for v in self._options.values()):
            self._options = None
        values = [value for name, value in vars(part).items() if name != _BUILT_WITH]
        is_flat = all(isinstance(value, str | int | float | None) for value in values)
        is_flat &= not any("__slots__" in vars(cls) for cls in type(part).__mro__)
        self._copy = copy.copy if is_flat else copy.deepcopy

    def for_game(self, seed: int) -> Any:
        try:
            if self._options is None:
                part = self._copy(self._part)
            else:
                part = type(self._part)(seed=seed, **copy.deepcopy(self._options))
        except Exception as error:
            cause = error_with_location(error)
            raise RuleError(
                f"{self._part.class_name()} cannot be made for a game: {cause}."
            ) from error
        if isinstance(part, Seeded):
            part._seed = seed
            if self._options is None:
                vars(part).pop("_rng", None)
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
    known = options_taken(type(part))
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
            if content_of(vars(type(part)(**kept, **_seed_for(type(part), 0)))) == content_of(
                vars(part)
            ):
                options = kept
    return {
        name: value
        for name, value in options.items()
        if name not in known or content_of(value) != content_of(known[name].default)
    }


def options_in_label(part: Part) -> dict[str, Any]:
    """A user's part shows its options as they were given, or else its plain attributes."""
    plain = {k: v for k, v in vars(part).items() if isinstance(v, str | int | float | tuple | list)}
    if isinstance(part, Seeded):
        plain.pop("_seed", None)
    return vars(part).get(_BUILT_WITH, plain)
