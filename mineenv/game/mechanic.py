"""A mechanic: independent parts, put together by keywords or by a spec."""

import inspect
import re
from typing import Any, NamedTuple

import numpy as np

from mineenv.errors import InputError, match_name, whole_number
from mineenv.game import parts
from mineenv.game.parts import ClueEncoding, Neighborhood, Part, RevealStrategy
from mineenv.game.read_only import ReadOnly
from mineenv.plugins.loading import FILE_MODULE_PREFIX, error_with_location, pick_class
from mineenv.plugins.sources import fingerprint, module_source
from mineenv.plugins.specs import convert, convert_options, join_spec, parameters, split_spec

MAX_LIVES = 65_025


class Slot(NamedTuple):
    kind: str
    base: type
    built_in: dict[str, type]
    default: str


SLOTS = {
    "reveal": Slot("mechanic", RevealStrategy, parts.REVEALS, "vanilla"),
    "neighborhood": Slot("neighborhood", Neighborhood, parts.NEIGHBORHOODS, "moore"),
    "clues": Slot("clue encoding", ClueEncoding, parts.CLUES, "count"),
}
SWITCHES = {
    "turbo": "After each move, every cell that a single clue proves safe is opened, and every mine "
    "that a single clue proves is flagged, until no more follow.",
    "no_guess": "The game starts with a zero already clicked, whatever the first-click rule, and "
    "can be cleared from there by logic alone, with no guess.",
}
_DEFAULTS: dict[str, Any] = {"lives": 1, **dict.fromkeys(SWITCHES, False)}


class Mechanic(ReadOnly):
    """How a game is played. Each part is a name, a `file.py:Class`, a class or an instance.

    `name` is the mechanic's label in results: its spec, without the parts left at their default.
    """

    def __init__(
        self,
        reveal: str | type | RevealStrategy = "vanilla",
        *,
        neighborhood: str | type | Neighborhood = "moore",
        clues: str | type | ClueEncoding = "count",
        lives: int = 1,
        turbo: bool = False,
        no_guess: bool = False,
    ) -> None:
        self.reveal: RevealStrategy = _make_part(SLOTS["reveal"], reveal)
        self.neighborhood: Neighborhood = _make_part(SLOTS["neighborhood"], neighborhood)
        self.clues: ClueEncoding = _make_part(SLOTS["clues"], clues)
        self.lives = whole_number("lives", lives, 1, MAX_LIVES)
        self.turbo = _switch("turbo", turbo)
        self.no_guess = _switch("no_guess", no_guess)
        if self.no_guess and isinstance(self.clues, parts.Ranked):
            raise InputError(
                "no_guess cannot be promised with ranked clues, which change with the order of "
                "play. Leave out one of the two."
            )

    @property
    def name(self) -> str:
        return _spell(self, lambda cls: cls.__name__)

    def describe(self) -> str:
        """The whole mechanic in words, a sentence or two for each part."""
        lines = [part.describe() for part in (self.neighborhood, self.clues, self.reveal)]
        if self.lives == 1:
            lines.append("Opening a mine ends the game.")
        else:
            lines.append(
                f"The player has {self.lives} lives: a mine that is hit stays shown and costs one."
            )
        lines += [words for name, words in SWITCHES.items() if getattr(self, name)]
        return "\n".join(lines)

    def source(self) -> str:
        """The code of the parts that a user wrote; empty if there are none."""
        return "\n\n".join(_class_source(type(part)) for part in user_parts(self))

    def __repr__(self) -> str:
        return f"Mechanic({self.name!r})"


def parse_mechanic(spec: str | type | Part | Mechanic) -> Mechanic:
    if isinstance(spec, Mechanic):
        return spec
    if isinstance(spec, str) and re.match(r"\s*[\w-]+\s*=", spec):  # options alone
        spec = f"vanilla:{spec}"
    target, options = split_spec(spec) if isinstance(spec, str) else (spec, {})
    head = pick_class("mechanic", target, parts.REVEALS) if isinstance(target, str) else target
    cls = head if isinstance(head, type) else type(head)
    slot = next((key for key, slot in SLOTS.items() if issubclass(cls, slot.base)), None)
    if slot is None:
        raise InputError(
            f"{cls.__name__} is no part of a mechanic. Subclass mineenv.RevealStrategy, "
            "mineenv.Neighborhood or mineenv.ClueEncoding."
        )
    shared = [key for key in [*SLOTS, *_DEFAULTS] if key not in ("reveal", slot)]
    keywords: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for given, value in options.items():
        key = match_name(f"option of {target}", given, [*shared, *parameters(cls)])
        if key in _DEFAULTS:
            value = convert(f"{key} of {target}", value, type(_DEFAULTS[key]))
        (keywords if key in shared else own)[key] = value
    keywords[slot] = _construct(cls, own) if isinstance(head, type) else head
    return Mechanic(**keywords)


def with_turbo(spec: str | type | Part | Mechanic, turbo: bool) -> Mechanic:
    """The mechanic, with Turbo added if `turbo` is set."""
    mechanic = parse_mechanic(spec)
    if not _switch("turbo", turbo):
        return mechanic
    settings = {key: getattr(mechanic, key) for key in [*SLOTS, *_DEFAULTS]}
    settings["turbo"] = True
    return Mechanic(**settings)


def user_parts(mechanic: Mechanic) -> list[Part]:
    chosen = {key: getattr(mechanic, key) for key in SLOTS}
    return [part for key, part in chosen.items() if type(part) not in SLOTS[key].built_in.values()]


def mechanic_spec(mechanic: Mechanic) -> str:
    """A spec that makes this mechanic again, wherever the command is run."""
    return _spell(mechanic, class_spec)


def mechanic_identity(mechanic: Mechanic) -> str:
    """Equal for two mechanics only if they play alike: the name, with users' code fingerprinted."""
    return _spell(mechanic, lambda cls: f"{cls.__name__}@{fingerprint(cls)}")


def class_spec(cls: type) -> str:
    found = module_source(cls.__module__)
    from_file = found and cls.__module__.startswith(FILE_MODULE_PREFIX)
    return f"{found[0] if found and from_file else cls.__module__}:{cls.__qualname__}"


def _spell(mechanic: Mechanic, name_of_class: Any) -> str:
    names: dict[str, Any] = {}
    own_options: dict[str, Any] = {}
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        built_in = [name for name, cls in slot.built_in.items() if cls is type(part)]
        if key == "reveal" or built_in != [slot.default]:
            names[key] = built_in[0] if built_in else name_of_class(type(part))
        if options := _own_options(part):
            own_options[key] = options
    # A spec gives options to its head alone, so a part that has some takes that place.
    head = next(iter(own_options), "reveal")
    target = names.pop(head)
    if names.get("reveal") == "vanilla":
        del names["reveal"]
    names.update(
        {k: getattr(mechanic, k) for k, v in _DEFAULTS.items() if getattr(mechanic, k) != v}
    )
    for options in own_options.values():
        names.update(options)
    return join_spec(target, names)


def _own_options(part: Part) -> dict[str, Any]:
    """The options that built the part; for a ready-made instance, its plain attributes."""
    plain = {k: v for k, v in vars(part).items() if isinstance(v, str | int | float | tuple | list)}
    return vars(part).get("_mineenv_options", plain)


def _make_part(slot: Slot, given: Any) -> Any:
    options: dict[str, str] = {}
    if isinstance(given, str):
        target, options = split_spec(given)
        given = pick_class(slot.kind, target, slot.built_in)
    cls = given if isinstance(given, type) else type(given)
    if not issubclass(cls, slot.base):
        raise InputError(
            f"{cls.__name__} is no {slot.kind}. Subclass mineenv.{slot.base.__name__}."
        )
    return _construct(cls, options) if isinstance(given, type) else given


def _construct(cls: type, options: dict[str, Any]) -> Any:
    converted = convert_options(cls.__name__, cls, options)
    try:
        part = cls(**converted)
    except Exception as error:
        raise InputError(f"Cannot build {cls.__name__}: {error_with_location(error)}.") from error
    vars(part)["_mineenv_options"] = converted
    return part


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def _class_source(cls: type) -> str:
    try:
        return inspect.getsource(cls)
    except (OSError, TypeError):
        return f"# The source of {cls.__name__} is not available."
