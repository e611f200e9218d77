"""Reads and writes a mechanic's spec, as in `checkerboard:clues=rule.py:Capped,clues.cap=3`.

The part before the colon is the spec's *head*. It is a reveal rule, or a user's part of any kind.
"""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from mineenv.game.mechanic.parts.options import (
    build_part,
    options_in_label,
    options_of,
    options_taken,
)
from mineenv.game.mechanic.sandboxed import SANDBOXED, Sandboxed
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.loading import pick_class
from mineenv.plugins.sources import class_spec
from mineenv.plugins.specs import (
    convert,
    join_label,
    join_spec,
    one_label,
    parameters,
    split_spec,
    written_options,
)
from mineenv.support.errors import InputError, match_name

if TYPE_CHECKING:
    from mineenv.game.mechanic.mechanic import Mechanic

Choice = tuple[Any, dict[str, Any]]  # a part's class and its options, or a ready-made part

# A head with an option named like any other slot or setting keeps that option, so that a new slot
# or setting never changes what a spec means.
_NEVER_A_PARTS = ("neighborhood", "clues", "lives", "turbo", "no_guess")


def split_mechanic(spec: str) -> tuple[str, dict[str, str]]:
    is_options_alone = re.match(r"\s*[\w.-]+\s*=", spec)
    return split_spec(f"vanilla:{spec}" if is_options_alone else spec, prefixes=SLOTS)


def find_part(key: str, given: Any) -> Choice:
    """What a slot was given: a name or `file.py:Class` with any options, a class, or a part."""
    slot, options = SLOTS[key], dict[str, Any]()
    if isinstance(given, str):
        target, options = split_spec(given)
        given = _pick(key, target)
    if not issubclass(cls := _class_of(given), slot.bases):
        bases = " or ".join(f"mineenv.{base.__name__}" for base in slot.bases)
        name = given.class_name() if isinstance(given, Sandboxed) else cls.__name__
        raise InputError(f"{name} is no {slot.kind}. Subclass {bases}.")
    return given, options


def read_spec(spec: Any, more_options: Mapping[str, Any]) -> tuple[dict[str, Any], str | None]:
    """The keywords of the `Mechanic` that a spec, or a part alone, stands for, and its label."""
    target, written = split_mechanic(spec) if isinstance(spec, str) else (spec, {})
    head = _pick("reveal", target) if isinstance(spec, str) else spec
    head_slot = _slot_of(_class_of(head))
    pairs = [*written.items(), *dotted_pairs(more_options)]
    shared = [key for key in [*SLOTS, *SETTINGS] if key != head_slot]
    keywords: dict[str, Any] = {}
    of_parts = []
    for given, value in pairs:
        key = given.strip().lower().replace("-", "_")
        if key not in shared or (key not in _NEVER_A_PARTS and key in parameters(_class_of(head))):
            of_parts.append((given, value))
        elif key in SETTINGS:
            _set_once(keywords, key, convert(f"{key} of {target}", value, SETTINGS[key].annotation))
        else:
            _set_once(keywords, key, value)
    choices = {key: find_part(key, keywords.get(key, slot.default)) for key, slot in SLOTS.items()}
    choices[head_slot] = head, {}
    label = None
    takes_label = any("label" in parameters(_class_of(part)) for part, _ in choices.values())
    for given, value in of_parts:
        if given == "label" and not takes_label:
            label = one_label(label, value)
            continue
        slot, name = _owner(given, choices, head_slot, f"option of {target}", shared)
        if not isinstance(choices[slot][0], type):
            raise InputError(f"Option {given!r} is for a part that is built already. Leave it out.")
        _set_once(choices[slot][1], name, value)
    return keywords | {
        key: build_part(part, options) if isinstance(part, type) else part
        for key, (part, options) in choices.items()
    }, label


def label_of(mechanic: "Mechanic", name_of_class: Callable[[type], str] | None = None) -> str:
    """The spec with short names for users' classes. Runs and LLM prompts hold it, so it is kept."""
    return join_label(*_arranged(mechanic, name_of_class or (lambda cls: cls.__name__), False))


def mechanic_spec(mechanic: "Mechanic") -> str:
    """A spec that makes this mechanic again, wherever the command is run."""
    return join_spec(*_arranged(mechanic, class_spec, True))


def _arranged(
    mechanic: "Mechanic", name_of_class: Callable[[type], str], is_spec: bool
) -> tuple[str, dict[str, Any]]:
    """The head and the options. The head is the first user's part with options, if there is one."""
    parts = {key: getattr(mechanic, key) for key in SLOTS}
    built_in = {key: SLOTS[key].name_of(part) for key, part in parts.items()}
    if is_spec:  # a spec carries a sandboxed part's source, and a label only names its class
        built_in |= {k: SANDBOXED[type(p)] for k, p in parts.items() if isinstance(p, Sandboxed)}
    options = {
        key: written_options(type(part), options_of(part))
        if is_spec or built_in[key]
        else part.options
        if isinstance(part, Sandboxed)
        else options_in_label(part)
        for key, part in parts.items()
    }
    users = [key for key in SLOTS if not built_in[key]]
    head = next((key for key in users if options[key]), "reveal")

    shared = {*SLOTS, *SETTINGS}
    changed = {key for key, each in SETTINGS.items() if getattr(mechanic, key) != each.default}
    changed |= {key for key, slot in SLOTS.items() if built_in[key] != slot.default}

    def spelled(key: str, name: str) -> str:
        takers = [k for k, part in parts.items() if name in {*parameters(type(part)), *options[k]}]
        is_clear = key == head or (takers == [key] and key in users and not is_spec)
        is_known = name in parameters(type(parts[key])) or not is_spec
        is_taken = name in _NEVER_A_PARTS or name == "reveal" or (is_spec and name in shared)
        is_bare = is_clear and is_known and not is_taken and name not in changed
        return name if is_bare else f"{key}.{name}"

    names = {
        key: built_in[key]
        or (part.class_name() if isinstance(part, Sandboxed) else name_of_class(type(part)))
        for key, part in parts.items()
    }
    written: dict[str, Any] = {}
    for key, slot in SLOTS.items():
        if key != head and built_in[key] != slot.default:
            written[key] = names[key]
        if built_in[key]:
            written |= {spelled(key, name): value for name, value in options[key].items()}
    written |= {key: getattr(mechanic, key) for key in SETTINGS if key in changed}
    for key in users:
        written |= {spelled(key, name): value for name, value in options[key].items()}
    return names[head], written


def _pick(key: str, target: str) -> type:
    slot = SLOTS[key]
    unlisted = {name: cls for cls, name in SANDBOXED.items() if issubclass(cls, slot.bases)}
    return unlisted.get(target) or pick_class(slot.kind, target, slot.built_in)


def _owner(
    given: str, choices: dict[str, Choice], head: str, what: str, shared: list[str]
) -> tuple[str, str]:
    """The slot that an option is for, and its name there."""
    prefix, dot, name = given.partition(".")
    if dot:
        return match_name("slot", prefix, SLOTS), name
    known = {key: options_taken(_class_of(part)) for key, (part, _) in choices.items()}
    name = match_name(what, given, dict.fromkeys([*shared, *(n for k in known for n in known[k])]))
    takers = [key for key in known if name in known[key]]
    if head not in takers and len(takers) > 1:
        ways = " or ".join(f"{key}.{name}" for key in takers)
        raise InputError(f"More than one part takes the option {name!r}. Write {ways}.")
    return head if head in takers else takers[0], name


def dotted_pairs(options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """TOML reads the key `clues.cap` as a table `clues` that holds `cap`."""
    pairs: list[tuple[str, Any]] = []
    for key, value in options.items():
        is_nested = key in SLOTS and isinstance(value, Mapping)
        pairs += [(f"{key}.{k}", v) for k, v in value.items()] if is_nested else [(key, value)]
    return pairs


def _set_once(options: dict[str, Any], key: str, value: Any) -> None:
    if key in options:
        raise InputError(f"Option {key!r} appears twice. Give it once.")
    options[key] = value


def _slot_of(cls: type) -> str:
    for key, slot in SLOTS.items():
        if issubclass(cls, slot.bases):
            return key
    bases = ", ".join(f"mineenv.{b.__name__}" for slot in SLOTS.values() for b in slot.bases)
    raise InputError(f"{cls.__name__} is no part of a mechanic. Subclass one of {bases}.")


def _class_of(part: Any) -> type:
    return part if isinstance(part, type) else type(part)
