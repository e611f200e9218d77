"""Reads a rule's source without running it: its kind, its options, and the code for Monty."""

import ast
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from mineenv.game.mechanic.sandboxed import analysis
from mineenv.game.mechanic.sandboxed.analysis import last_name
from mineenv.game.mechanic.sandboxed.generators import Unsupported
from mineenv.game.mechanic.sandboxed.rewrite import rewritten, without_imports
from mineenv.plugins.specs import convert
from mineenv.support.errors import InputError, RuleError, check_size, match_name, unknown_name

LONGEST_SOURCE = 50_000  # characters
UNDESCRIBED = "{} (no description given)."

#: Each base class, and the members of which a rule must define one.
KINDS = {
    "RevealStrategy": ("reveal",),
    "Neighborhood": ("offsets", "neighbors"),
    "ClueEncoding": ("encode",),
    "InfoStrategy": ("encode",),
    "MineBehavior": ("on_post_action",),
    "WinCondition": ("evaluate",),
}
_TYPES = {each.__name__: each for each in (bool, int, float, str)}


@dataclass(frozen=True, eq=False)
class Program:
    name: str
    source: str
    kind: str  # one of KINDS
    description: str
    members: frozenset[str]
    parameters: dict[str, ast.expr | None]  # the constructor's, with their defaults
    types: dict[str, type]  # of those parameters that plainly have one
    takes_seed: bool
    code: str
    lines: dict[int, int]  # from a line of the code to that of the source
    keeps_state: bool
    may_move_mines: bool
    mentions_warnings: bool
    uses_counts: bool
    reads_only_mines: bool
    reads_only_neighbors: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return read_program, (self.source, self.name)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def checked_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """As plain data, in the constructor's order, without those left at their default."""
        checked = {}
        for key, value in options.items():
            if key == "seed":
                raise InputError(f"{self.name} gets its seed from each game. Leave out its seed.")
            name = match_name(f"option of {self.name}", key, self.parameters)
            if name in checked:
                raise InputError(f"Option {name!r} of {self.name} appears twice. Give it once.")
            checked[name] = self._converted(name, value)
        for name, default in self.parameters.items():
            if default is None and name not in checked:
                raise InputError(f"{self.name} needs the option {name!r}. Give it a value.")
        return {
            name: checked[name]
            for name, default in self.parameters.items()
            if name in checked and (default is None or repr(checked[name]) != ast.unparse(default))
        }

    def _converted(self, name: str, value: Any) -> Any:
        what = f"{name} of {self.name}"
        if name in self.types and value is not None:
            return convert(what, value, self.types[name])
        if isinstance(value, str):  # a spec gives every value as text
            words = {"true": True, "false": False, "none": None}
            value = words.get(value.lower(), _literal(value, value))
        check_size(f"Option {what}", value)
        if _literal(repr(value), ...) != value:
            raise InputError(f"Option {what} must be a number, text, or a list or table of those.")
        return value


@lru_cache(maxsize=256)
def read_program(source: str, name: str) -> Program:
    if not (name.isidentifier() and len(name) <= 100):
        raise InputError(f"{name!r:.60} is no name of a class. Give the one in the source.")
    if len(source) > LONGEST_SOURCE:
        raise InputError(
            f"The source of {name} has {len(source):,} characters. Keep it to {LONGEST_SOURCE:,}."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read(source, name)
    except SyntaxError as error:
        place = f" (line {error.lineno})" if error.lineno else ""
        raise InputError(f"The source of {name} is not Python: {error.msg}{place}.") from None
    except InputError:  # a ValueError that already names its cause
        raise
    except ValueError as error:
        raise InputError(f"The source of {name} is not Python: {error}.") from None
    except (RecursionError, MemoryError):
        raise InputError(f"The source of {name} is nested too deeply. Flatten it.") from None
    except Unsupported as error:
        raise unsupported(name, "{} (line {})".format(*error.args)) from None


def unsupported(name: str, what: str) -> RuleError:
    return RuleError(
        f"Rule {name} uses Python that the sandbox lacks: {what}. Write that another way."
    )


def _read(source: str, name: str) -> Program:
    tree = without_imports(ast.parse(source))
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if not classes:
        raise InputError(f"The source defines no class. Put {name} in it.")
    if name not in classes:
        raise unknown_name("class in the source", name, classes)
    family = [classes[name]]
    for cls in family:
        parents = [classes.get(last_name(base)) for base in cls.bases]
        family += [parent for parent in parents if parent and parent not in family]
    kinds = {last_name(base) for cls in family for base in cls.bases} & set(KINDS)
    if len(kinds) != 1:
        raise InputError(f"{name} is no part of a mechanic. Subclass one of {', '.join(KINDS)}.")
    kind = kinds.pop()
    body = [node for cls in reversed(family) for node in cls.body]
    methods = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    members = frozenset(methods).union(*(analysis.names_in(node) for node in body))
    if not (methods.keys() if kind != "Neighborhood" else members) & set(KINDS[kind]):
        raise InputError(f"{name} is a {kind} with no {' or '.join(KINDS[kind])}. Define it.")
    parameters, types, takes_seed = _signature(methods.get("__init__"))
    is_pure = not analysis.keeps_state(tree)
    is_clue = is_pure and kind == "InfoStrategy"
    facts: dict[str, Any] = {
        "description": ast.get_docstring(classes[name]) or UNDESCRIBED.format(name),
        "keeps_state": not is_pure,
        "may_move_mines": analysis.may_move_mines(tree),
        "uses_counts": not is_pure or analysis.uses_counts(tree),
        "mentions_warnings": "warnings" in analysis.names_in(tree),
        "reads_only_mines": is_clue and analysis.reads_only_mines(tree),
        "reads_only_neighbors": is_clue and analysis.reads_only_neighbors(methods["encode"]),
    }
    facts["code"], facts["lines"] = rewritten(tree)
    return Program(
        name,
        source,
        kind,
        members=frozenset(methods),
        parameters=parameters,
        types=types,
        takes_seed=takes_seed,
        **facts,
    )


def _signature(
    constructor: ast.FunctionDef | None,
) -> tuple[dict[str, ast.expr | None], dict[str, type], bool]:
    if constructor is None:
        return {}, {}, True
    given = constructor.args
    positional = given.posonlyargs + given.args
    defaults = [None] * (len(positional) - len(given.defaults)) + [*given.defaults]
    pairs = list(zip(positional + given.kwonlyargs, defaults + given.kw_defaults, strict=True))[1:]
    parameters = {each.arg: default for each, default in pairs if each.arg != "seed"}
    # An unannotated `weight=1` may well be given 0.5, so a whole default sets no type.
    types = {
        each.arg: found
        for each, default in pairs
        if (found := _TYPES.get(last_name(each.annotation)) or _type_of(default))
    }
    return parameters, types, len(parameters) < len(pairs) or given.kwarg is not None


def _type_of(default: ast.expr | None) -> type | None:
    kind = type(default.value) if isinstance(default, ast.Constant) else None
    return kind if kind in (bool, float, str) else None


def _literal(text: str, otherwise: Any) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return otherwise
