"""A mechanic: a part in each slot, and a few settings."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from mineenv.game.mechanic.identity import identity_of
from mineenv.game.mechanic.mechanic_file import (
    FileNotes,
    is_mechanic_file,
    mechanic_file_bytes,
    read_mechanic_table,
    table_of,
)
from mineenv.game.mechanic.parts.base import Part
from mineenv.game.mechanic.parts.behaviors import MineBehavior
from mineenv.game.mechanic.parts.clues import Clues, Formula
from mineenv.game.mechanic.parts.goals import WinCondition
from mineenv.game.mechanic.parts.neighborhoods import Neighborhood
from mineenv.game.mechanic.parts.reveal import RevealStrategy, Single
from mineenv.game.mechanic.record import Record, dotted_pairs, plain_key
from mineenv.game.mechanic.sandboxed import Sandboxed, taken_as_written
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.game.mechanic.specs import (
    label_of,
    record_of_spec,
    split_mechanic,
)
from mineenv.plugins.specs import join_label, one_label
from mineenv.support.errors import InputError
from mineenv.support.files import read_toml, user_path, write_atomically

_NO_FILE = FileNotes()
_PUZZLE_WORDS = (
    "This is a puzzle: the game starts at a position from play, and ends after one click on a "
    "hidden cell. It is won only if the clues and the number of mines prove that cell safe, so a "
    "lucky guess loses. There is at least one such cell. Every flag is on a mine, and stays. "
    "Not every mine that can be proved has a flag."
)
_OPEN_START_WORDS = (
    "The game starts with one cell and its neighbours open, all safe, and can be cleared from "
    "there by logic alone, with no guess."
)


class Traits(NamedTuple):
    """What code may ask of a mechanic, in place of testing for a class."""

    clues_can_change: bool  # once they are shown, though no mine moves
    clue_is_function_of_count: bool
    mines_move: bool  # or cells close, so that what one view proved may not hold in the next
    counts_are_true: bool  # False where a user's part could leave a count wrong or out of date
    warns: bool  # whether an observation can hold WARNING
    ends_when_clear: bool  # whether opening every safe cell, and nothing else, wins


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Mechanic:
    """How a game is played.

    `reveal` is a reveal rule, a whole spec, or the path of a mechanic file. The keywords are the
    other slots, `neighborhood`, `clues`, `behavior` and `goal`, and settings such as `lives`. Each
    part is a name, a `file.py:Class`, a class or an instance.

    `name` is its spec, without the parts left at their default. Results show that, unless it was
    given a `label`, or its file names it.
    """

    reveal: RevealStrategy
    neighborhood: Neighborhood
    clues: Clues
    behavior: MineBehavior
    goal: WinCondition
    lives: int
    turbo: bool
    no_guess: bool
    wrap: bool
    damage: int
    flag_limit: int | None
    puzzle: int | None
    #: What its file says beside it. None of that is part of the mechanic's identity.
    file: FileNotes

    def __init__(self, reveal: Any = "vanilla", **options: Any) -> None:
        mechanic, label = labelled_mechanic(reveal, options)
        vars(self).update(vars(mechanic))
        if label is not None:
            vars(self)["file"] = mechanic.file._replace(name=label)

    @property
    def name(self) -> str:
        return label_of(self)

    @cached_property
    def traits(self) -> Traits:
        moving = [key for key in SLOTS if getattr(self, key).moves_mines]
        return Traits(
            clues_can_change=self.clues.changes_once_shown,
            clue_is_function_of_count=self.clues.is_function_of_count,
            mines_move=bool(moving),
            counts_are_true=all(is_built_in(self, key) for key in moving),
            warns=self.behavior.warns,
            ends_when_clear=is_default(self, "goal") and not self.puzzle,
        )

    def describe(self) -> str:
        """The whole mechanic in words, a sentence or two for each part."""
        lines = [part.describe() for part in (self.neighborhood, self.clues, self.reveal)]
        if self.puzzle:
            uses_neighbors = not (type(self.clues) is Formula and type(self.reveal) is Single)
            return "\n".join([*(lines if uses_neighbors else lines[1:]), _PUZZLE_WORDS])
        if self.lives <= self.damage:
            lines.append("Opening a mine ends the game.")
        else:
            cost = "one" if self.damage == 1 else self.damage
            fate = "is shown" if self.traits.mines_move else "stays shown"
            lines.append(
                f"The player has {self.lives} lives: a mine that is hit {fate} and costs {cost}."
            )
        words = {key: each.words for key, each in SETTINGS.items() if getattr(self, key) is True}
        if opens_around_start(self):
            words["no_guess"] = _OPEN_START_WORDS
        lines += words.values()
        if self.flag_limit is not None:
            lines.append(f"The number of flags that may stand at once is {self.flag_limit}.")
        lines += [
            getattr(self, k).describe() for k in ("behavior", "goal") if not is_default(self, k)
        ]
        return "\n".join(lines)

    def source(self) -> str:
        """The code of the parts that a user wrote; empty if there are none."""
        sources = [
            part.source if isinstance(part, Sandboxed) else _class_source(type(part))
            for part in user_parts(self)
        ]
        return "\n\n".join(dict.fromkeys(sources))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as a mechanic file."""
        write_atomically(user_path(path), mechanic_file_bytes(table_of(self, self.file)))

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
    head, written = split_mechanic(str(spec)) if isinstance(spec, str | PathLike) else (spec, {})
    pairs, label = [], None
    for key, value in [*written.items(), *dotted_pairs(options or {})]:
        if plain_key(key) == "label":
            label = one_label(label, value)
        else:
            pairs.append((key, value))
    if is_mechanic_file(head):
        return _mechanic_in_file(head, pairs), label
    if not isinstance(head, Mechanic):
        return built_mechanic(record_of_spec(head, pairs)), label
    record = Record.of(head)
    record.update(pairs)
    return built_mechanic(record, head.file._replace(name=None)), label


def _mechanic_in_file(path: str, pairs: list[tuple[str, Any]]) -> Mechanic:
    """The options in `pairs` override the file."""
    table = read_toml(Path(path))
    try:
        record, notes = read_mechanic_table(table)
        record.update(pairs)
        changes = {_key_in_label(key): _without_file(value) for key, value in pairs}
        name = join_label(notes.name or Path(path).stem, changes)
        return built_mechanic(record, notes._replace(name=name))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _key_in_label(key: str) -> str:
    return plain_key(key) if plain_key(key) in (*SLOTS, *SETTINGS) else key


def _without_file(value: Any) -> Any:
    """A label names a user's class without its file, which differs from machine to machine."""
    if isinstance(value, str) and ".py:" in value:
        return value.partition(".py:")[2]
    return value.__name__ if isinstance(value, type) else value


def built_mechanic(record: Record, file: FileNotes = _NO_FILE) -> Mechanic:
    mechanic = object.__new__(Mechanic)
    vars(mechanic).update(record.build(), file=file)
    if mechanic.no_guess:
        vars(mechanic)["behavior"] = taken_as_written(mechanic.behavior)
    _check_combination(mechanic)
    return mechanic


def mechanic_of_table(table: Mapping[str, Any]) -> Mechanic:
    """From the contents of a mechanic file, without its notes."""
    return built_mechanic(read_mechanic_table(table)[0])


def changed(mechanic: Mechanic, **options: Any) -> Mechanic:
    """The same mechanic, but for some of its parts or settings."""
    return parse_mechanic(mechanic, options)


def with_turbo(spec: Any, turbo: bool) -> Mechanic:
    """The mechanic, with Turbo added if `turbo` is set."""
    mechanic = parse_mechanic(spec)
    return changed(mechanic, turbo=True) if SETTINGS["turbo"].checked("turbo", turbo) else mechanic


def user_parts(mechanic: Mechanic) -> list[Part]:
    return [getattr(mechanic, key) for key in SLOTS if not is_built_in(mechanic, key)]


def needs_trust(mechanic: Mechanic) -> bool:
    """Whether playing it runs a user's code outside the sandbox."""
    return not all(isinstance(part, Sandboxed) for part in user_parts(mechanic))


def is_built_in(mechanic: Mechanic, key: str) -> bool:
    return type(getattr(mechanic, key)) in SLOTS[key].built_in.values()


def is_default(mechanic: Mechanic, key: str) -> bool:
    return type(getattr(mechanic, key)) is SLOTS[key].built_in[SLOTS[key].default]


def opens_around_start(mechanic: Mechanic) -> bool:
    """Whether the start's neighbours are opened too, since its clue may not say it is a zero."""
    return mechanic.no_guess and not mechanic.traits.clue_is_function_of_count


def _check_combination(mechanic: Mechanic) -> None:
    """`Rules` checks what depends on a clue's table."""
    promise = "puzzle" if mechanic.puzzle else "no_guess" if mechanic.no_guess else None
    name = SLOTS["clues"].name_of(mechanic.clues)
    others = [key for key in ("no_guess", "turbo") if getattr(mechanic, key)]
    others += [] if is_default(mechanic, "goal") else ["goal"]
    if promise and mechanic.traits.mines_move:
        fault = f"{promise} cannot be promised where mines move"
    elif promise and name and mechanic.traits.clues_can_change:
        fault = (
            f"{promise} cannot be promised with {name} clues, which change with the order of play"
        )
    elif mechanic.puzzle and others:
        fault = f"A puzzle ends after one click, so {others[0]} has no part in it"
    else:
        return
    raise InputError(f"{fault}. Leave out one of the two.")


def _class_source(cls: type) -> str:
    try:
        return inspect.getsource(cls)
    except (OSError, TypeError):
        return f"# The source of {cls.__name__} is not available."
