"""A mechanic: a part in each slot, and a few settings."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from mineenv.errors import InputError
from mineenv.game.identity import identity_of
from mineenv.game.parts.base import Part
from mineenv.game.parts.clues import ClueEncoding
from mineenv.game.parts.neighborhoods import Neighborhood
from mineenv.game.parts.options import build_part
from mineenv.game.parts.reveal import RevealStrategy
from mineenv.game.slots import SETTINGS, SLOTS
from mineenv.game.specs import find_part, label_of, read_spec


class Traits(NamedTuple):
    """What code may ask of a mechanic, in place of testing for a class."""

    clues_can_change: bool  # once they are shown
    clue_is_function_of_count: bool


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Mechanic:
    """How a game is played. Each part is a name, a `file.py:Class`, a class or an instance.

    `name` is the mechanic's label in results: its spec, without the parts left at their default.
    """

    reveal: RevealStrategy
    neighborhood: Neighborhood
    clues: ClueEncoding
    lives: int
    turbo: bool
    no_guess: bool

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
        given = locals().copy()
        for key in SLOTS:
            part, options = find_part(key, given[key])
            vars(self)[key] = build_part(part, options) if isinstance(part, type) else part
        for key, setting in SETTINGS.items():
            vars(self)[key] = setting.checked(key, given[key])
        if self.no_guess and self.traits.clues_can_change:
            name = SLOTS["clues"].name_of(self.clues) or type(self.clues).__name__
            raise InputError(
                f"no_guess cannot be promised with {name} clues, which change with the order of "
                "play. Leave out one of the two."
            )

    @property
    def name(self) -> str:
        return label_of(self)

    @property
    def traits(self) -> Traits:
        return Traits(self.clues.changes_once_shown, self.clues.is_function_of_count)

    def describe(self) -> str:
        """The whole mechanic in words, a sentence or two for each part."""
        lines = [part.describe() for part in (self.neighborhood, self.clues, self.reveal)]
        if self.lives == 1:
            lines.append("Opening a mine ends the game.")
        else:
            lines.append(
                f"The player has {self.lives} lives: a mine that is hit stays shown and costs one."
            )
        lines += [each.words for key, each in SETTINGS.items() if getattr(self, key) is True]
        return "\n".join(lines)

    def source(self) -> str:
        """The code of the parts that a user wrote; empty if there are none."""
        return "\n\n".join(_class_source(type(part)) for part in user_parts(self))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Mechanic) and identity_of(self) == identity_of(other)
        )

    def __hash__(self) -> int:
        return hash(tuple(type(getattr(self, key)).__qualname__ for key in SLOTS))

    def __repr__(self) -> str:
        return f"Mechanic({self.name!r})"


def parse_mechanic(spec: Any, options: Mapping[str, Any] | None = None) -> Mechanic:
    """From a spec, a part or its class, or a mechanic. `options` add to those of a spec."""
    return labelled_mechanic(spec, options)[0]


def labelled_mechanic(
    spec: Any, options: Mapping[str, Any] | None = None
) -> tuple[Mechanic, str | None]:
    """As `parse_mechanic`, with the spec's `label=` if it has one."""
    if isinstance(spec, Mechanic) and not options:
        return spec, None
    if options and not isinstance(spec, str):
        raise InputError("Options go with a spec. Give a class its parts in mineenv.Mechanic(...).")
    keywords, label = read_spec(spec, options or {})
    return Mechanic(**keywords), label


def changed(mechanic: Mechanic, **keywords: Any) -> Mechanic:
    """The same mechanic, but for some of its parts or settings."""
    return Mechanic(**{key: getattr(mechanic, key) for key in [*SLOTS, *SETTINGS]} | keywords)


def with_turbo(spec: Any, turbo: bool) -> Mechanic:
    """The mechanic, with Turbo added if `turbo` is set."""
    mechanic = parse_mechanic(spec)
    return changed(mechanic, turbo=True) if SETTINGS["turbo"].checked("turbo", turbo) else mechanic


def user_parts(mechanic: Mechanic) -> list[Part]:
    parts = {key: getattr(mechanic, key) for key in SLOTS}
    return [part for key, part in parts.items() if SLOTS[key].name_of(part) is None]


def _class_source(cls: type) -> str:
    try:
        return inspect.getsource(cls)
    except (OSError, TypeError):
        return f"# The source of {cls.__name__} is not available."
