"""The mechanics that a search may try. They derive from the slots and the parts' constructors."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mineenv.arena.dealing import check_dealing
from mineenv.game.board import make_board, parse_board
from mineenv.game.mechanic.parts.options import build_part, options_of, options_taken
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.mechanic.sandboxed.program import read_program
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.specs import convert, split_spec
from mineenv.search.records import Candidate
from mineenv.support.errors import InputError, RuleError, match_name, whole_number
from mineenv.support.files import read_text, user_path

Part = dict[str, Any]  # as in a mechanic file
MINES = "mines"
# The other settings play for the player or only repeat these, so they change only when fixed.
_SETTING_VALUES: dict[str, Sequence[Any]] = {"lives": (1, 2, 3, 4, 5), "wrap": (False, True)}
_DENSITIES = range(6, 27, 2)  # in percent
_SHARES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_FACTORS = (0.5, 1, 1.5, 2, 3)


@dataclass(frozen=True)
class Space:
    board: str
    parts: dict[str, list[Part]]  # users' own, by slot
    fixed: dict[str, Any]  # by slot or setting, or MINES

    @classmethod
    def of_flags(cls, board: str, parts: Sequence[str], fixes: Sequence[str]) -> Self:
        own: dict[str, list[Part]] = {}
        for spec in sorted(set(parts)):
            key, part = _users_part(spec)
            own.setdefault(key, []).append(part)
        fixed: dict[str, Any] = {}
        for fix in fixes:
            given, equals, value = fix.partition("=")
            if not equals:
                raise InputError(f"--fix takes KEY=VALUE, as in goal=clear; got {fix!r}.")
            key = match_name("thing to fix", given.strip(), [*SLOTS, *SETTINGS, MINES])
            if key in fixed:
                raise InputError(f"{key} is fixed twice. Fix it once.")
            fixed[key] = _fixed_value(key, value.strip())
        if unused := sorted(own.keys() & fixed.keys()):
            raise InputError(f"{unused[0]} is fixed, so its --part is never tried. Drop one.")
        size = parse_board(board)
        space = cls(make_board(size.rows, size.cols, fixed.get(MINES, size.mines)).name, own, fixed)
        _check(space.start())
        return space

    def start(self) -> Candidate:
        fixed = {key: value for key, value in self.fixed.items() if key != MINES}
        return Candidate(0, _without_defaults(fixed), self.board, origin="start")

    def first_tries(self, iteration: int, slots: Sequence[str]) -> Iterator[Candidate]:
        """The start with one part changed, which random changes might never draw: each user's
        part, and then each built-in one in these slots."""
        child = self.start().child(iteration, "mutation")
        for key, parts in self.parts.items():
            yield from (_with(child, key, part) for part in parts)
        for key in slots:
            if key not in self.fixed:
                yield from (_with(child, key, {"name": name}) for name in SLOTS[key].built_in)

    def mutated(
        self, iteration: int, parent: Candidate, changes: int, generator: np.random.Generator
    ) -> Candidate:
        """The parent with some things drawn anew. Its parts may not go together."""
        child = parent.child(iteration, "mutation")
        for _ in range(changes):
            if choices := self._choices(child):
                values = choices[generator.integers(len(choices))]
                child = values[generator.integers(len(values))]
        return child

    def simpler(self, candidate: Candidate) -> Iterator[tuple[str, Candidate]]:
        """Each mechanic with one more thing at its default, and the name of that thing."""
        for key, value in sorted(candidate.mechanic.items()):
            if key not in self.fixed:
                rest = {other: kept for other, kept in candidate.mechanic.items() if other != key}
                yield key, replace(candidate, mechanic=rest)
                for name in sorted(value.get("options", {})) if key in SLOTS else ():
                    default = _defaults(key, value).get(name)
                    yield f"{key}.{name}", _with_option(candidate, key, name, default)

    def _choices(self, now: Candidate) -> list[list[Candidate]]:
        """For each thing that may change, the candidates that differ in it alone."""
        choices = []
        for key, slot in SLOTS.items():
            if key not in self.fixed:
                parts = [*({"name": name} for name in slot.built_in), *self.parts.get(key, [])]
                choices.append([_with(now, key, part) for part in parts])
                for name, default in _defaults(key, _part(now, key)).items():
                    choices.append([_with_option(now, key, name, v) for v in _values(default)])
        for key, values in _SETTING_VALUES.items():
            if key not in self.fixed:
                choices.append([_with(now, key, value) for value in values])
        if MINES not in self.fixed:
            size = parse_board(now.board)
            boards = (parse_board(f"{size.rows}x{size.cols}/{each}%").name for each in _DENSITIES)
            choices.append([replace(now, board=board) for board in dict.fromkeys(boards)])
        others = ([each for each in values if each != now] for values in choices)
        return [values for values in others if values]


def refusal(candidate: Candidate) -> str:
    """Why no game of it can start; empty if one can."""
    try:
        _check(candidate)
    except (InputError, RuleError) as error:
        return str(error)
    return ""


def _check(candidate: Candidate) -> None:
    check_dealing(candidate.rules())


def _part(candidate: Candidate, key: str) -> Part:
    return candidate.mechanic.get(key, {"name": SLOTS[key].default})


def _with(candidate: Candidate, key: str, value: Any) -> Candidate:
    return replace(candidate, mechanic=_without_defaults(candidate.mechanic | {key: value}))


def _with_option(candidate: Candidate, key: str, name: str, value: Any) -> Candidate:
    part = _part(candidate, key)
    defaults, given = _defaults(key, part), part.get("options", {}) | {name: value}
    options = {k: v for k, v in sorted(given.items()) if v != defaults.get(k)}
    return _with(candidate, key, _with_options(part, options))


def _with_options(part: Part, options: Mapping[str, Any]) -> Part:
    bare = {key: value for key, value in part.items() if key != "options"}
    return bare | {"options": dict(options)} if options else bare


def _without_defaults(table: Mapping[str, Any]) -> dict[str, Any]:
    defaults: dict[str, Any] = {key: {"name": slot.default} for key, slot in SLOTS.items()}
    defaults |= {key: setting.default for key, setting in SETTINGS.items()}
    return {key: table[key] for key in defaults if table.get(key, defaults[key]) != defaults[key]}


def _defaults(key: str, part: Part) -> dict[str, Any]:
    if "source" not in part:
        taken = options_taken(SLOTS[key].built_in[part["name"]])
        return {name: parameter.default for name, parameter in taken.items()}
    defaults = {}
    for name, default in read_program(part["source"], part["class"]).parameters.items():
        with suppress(ValueError):  # only a default that is written out can be varied
            defaults[name] = ast.literal_eval(default)
    return defaults


def _values(default: Any) -> list[Any]:
    """What to try for an option, judged by its default alone. The part refuses what it must."""
    if isinstance(default, bool):
        return [False, True]
    if isinstance(default, int):
        return sorted({default - 1, default + 1, *(round(default * each) for each in _FACTORS)})
    if isinstance(default, float):
        is_share = 0 <= default <= 1
        return sorted({default, *(_SHARES if is_share else (default * x for x in _FACTORS))})
    return []


def _users_part(spec: str) -> tuple[str, Part]:
    """Its source is kept and runs in the sandbox, so that a find can be a mechanic file."""
    target, options = split_spec(spec)
    file, _, name = target.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"A part of your own is written FILE.py:Class; got {spec!r}.")
    built = sandboxed_part(read_text(user_path(file)), name, options)
    key = next(key for key, slot in SLOTS.items() if isinstance(built, slot.bases))
    return key, _with_options({"class": name, "source": built.source}, built.options)


def _fixed_value(key: str, text: str) -> Any:
    if key == MINES:
        return whole_number("The mines", convert(key, text, int), 1)
    if key in SETTINGS:
        return SETTINGS[key].checked(key, convert(key, text, SETTINGS[key].annotation))
    if ".py" in text:
        its_key, part = _users_part(text)
        if its_key != key:
            raise InputError(f"{part['class']} is no {SLOTS[key].kind}. Fix it as {its_key}.")
        return part
    target, options = split_spec(text)
    name = match_name(SLOTS[key].kind, target, SLOTS[key].built_in)
    return _with_options({"name": name}, options_of(build_part(SLOTS[key].built_in[name], options)))
