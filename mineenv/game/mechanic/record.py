"""A mechanic before it is built: a part and its options for each slot, and the settings.

Specs, mechanic files, the page's form and the search all produce a `Record`, so each option finds
its part in one place.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from mineenv.game.mechanic.parts.options import build_part, options_of, options_taken
from mineenv.game.mechanic.sandboxed import SANDBOXED, Sandboxed, sandboxed_part
from mineenv.game.mechanic.sandboxed.program import read_program
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.loading import pick_class
from mineenv.plugins.specs import convert, split_spec
from mineenv.support.errors import InputError, match_name

Pairs = Iterable[tuple[str, Any]]


class WrittenClass(NamedTuple):
    """A class that is known by its source, and runs in the sandbox."""

    name: str
    source: str


class Entry(NamedTuple):
    part: Any  # a class, a WrittenClass, or a part that is built already
    options: dict[str, Any]

    def option_names(self) -> list[str]:
        if isinstance(self.part, WrittenClass):
            return list(read_program(self.part.source, self.part.name).parameters)
        return list(options_taken(class_of(self.part)))


def _default_entries() -> dict[str, Entry]:
    return {key: Entry(slot.built_in[slot.default], {}) for key, slot in SLOTS.items()}


@dataclass
class Record:
    entries: dict[str, Entry] = field(default_factory=_default_entries)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, mechanic: object) -> Self:
        """That of a built mechanic. Only its built-in parts can take new options."""
        entries = {}
        for key, slot in SLOTS.items():
            part = getattr(mechanic, key)
            entries[key] = (
                Entry(type(part), options_of(part)) if slot.name_of(part) else Entry(part, {})
            )
        return cls(entries, {key: getattr(mechanic, key) for key in SETTINGS})

    def update(self, pairs: Pairs, head: str | None = None) -> None:
        """Sets slots, settings and parts' options, each at most once.

        A slot's or a setting's name always means that. Any other bare option goes to the part in
        the slot `head`, or else to the only part that takes it.
        """
        given: set[str] = set()
        options = []
        for written, value in pairs:
            key = plain_key(written)
            if key == head:
                raise InputError(
                    f"This spec's {key} goes first, before any colon. Write {value} there, "
                    f"and leave out {key}=."
                )
            if key in SLOTS:
                _give_once(given, key)
                self.entries[key] = entry = find_part(key, value)
                given |= {f"{key}.{name}" for name in entry.options}
            elif key in SETTINGS:
                _give_once(given, key)
                self.settings[key] = value
            else:
                options.append((written, value))
        for written, value in options:
            key, name = self._owner(written, head)
            _give_once(given, f"{key}.{name}")
            self.entries[key].options[name] = value

    def build(self) -> dict[str, Any]:
        """The part in each slot, and the value of each setting."""
        built = {key: _built(key, entry) for key, entry in self.entries.items()}
        for key, setting in SETTINGS.items():
            value = self.settings.get(key, setting.default)
            if not isinstance(value, bool):  # which would pass for a number
                value = convert(key, value, setting.annotation)
            built[key] = setting.checked(key, value)
        return built

    def _owner(self, written: str, head: str | None) -> tuple[str, str]:
        """The slot that an option is for, and its name there."""
        prefix, dot, name = written.partition(".")
        if dot:
            return match_name("slot", prefix, SLOTS), name
        known = {key: entry.option_names() for key, entry in self.entries.items()}
        shared = [key for key in [*SLOTS, *SETTINGS] if key != head]
        name = match_name("option", written, dict.fromkeys(sum(known.values(), shared)))
        takers = [key for key in known if name in known[key]]
        if head in takers:
            return str(head), name
        if len(takers) > 1:
            ways = " or ".join(f"{key}.{name}" for key in takers)
            raise InputError(f"More than one part takes the option {name!r}. Write {ways}.")
        return takers[0], name


def find_part(key: str, given: Any) -> Entry:
    """What a slot was given: a name or `file.py:Class` with any options, a class, or a part."""
    slot, options = SLOTS[key], dict[str, Any]()
    if isinstance(given, str):
        target, options = split_spec(given)
        given = named_class(key, target)
    if not issubclass(cls := class_of(given), slot.bases):
        bases = " or ".join(f"mineenv.{base.__name__}" for base in slot.bases)
        name = given.class_name() if isinstance(given, Sandboxed) else cls.__name__
        raise InputError(f"{name} is no {slot.kind}. Subclass {bases}.")
    return Entry(given, options)


def named_class(key: str, target: str) -> type:
    slot = SLOTS[key]
    unlisted = {name: cls for cls, name in SANDBOXED.items() if issubclass(cls, slot.bases)}
    return unlisted.get(target) or pick_class(slot.kind, target, slot.built_in)


def slot_of(part: Any) -> str:
    cls = class_of(part)
    for key, slot in SLOTS.items():
        if issubclass(cls, slot.bases):
            return key
    bases = ", ".join(f"mineenv.{b.__name__}" for slot in SLOTS.values() for b in slot.bases)
    raise InputError(f"{cls.__name__} is no part of a mechanic. Subclass one of {bases}.")


def class_of(part: Any) -> type:
    return part if isinstance(part, type) else type(part)


def plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def dotted_pairs(options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """TOML reads the key `clues.cap` as a table `clues` that holds `cap`."""
    pairs: list[tuple[str, Any]] = []
    for key, value in options.items():
        is_nested = key in SLOTS and isinstance(value, Mapping)
        pairs += [(f"{key}.{k}", v) for k, v in value.items()] if is_nested else [(key, value)]
    return pairs


def _give_once(given: set[str], key: str) -> None:
    if key in given:
        raise InputError(f"Option {key!r} appears twice. Give it once.")
    given.add(key)


def _built(key: str, entry: Entry) -> Any:
    part, options = entry
    if isinstance(part, WrittenClass):
        built = sandboxed_part(part.source, part.name, options)
        if (right := slot_of(built)) != key:
            raise InputError(f"{part.name} is in [{key}], and belongs in [{right}]. Move it.")
        return built
    if isinstance(part, type):
        return build_part(part, options)
    if options:
        raise InputError(f"The {key} is built already, and takes no options. Leave them out.")
    return part
