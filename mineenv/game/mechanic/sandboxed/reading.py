"""Runs in the sandbox, beside a rule: each function answers one question about it."""

import ast
import inspect
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from mineenv.game.mechanic.sandboxed.inside import BASES, run_source
from mineenv.game.plain.cells import FIELDS
from mineenv.support.errors import InputError, unknown_name

#: Each base class, and the members of which a rule must define one.
KINDS = {
    "RevealStrategy": ("reveal",),
    "Neighborhood": ("offsets", "neighbors"),
    "ClueEncoding": ("encode",),
    "InfoStrategy": ("encode",),
    "MineBehavior": ("on_post_action",),
    "WinCondition": ("evaluate",),
}
Make = Callable[[int], Any]


def reader(guest: Any) -> Any:
    return lambda: SimpleNamespace(read=lambda source, name: _read(guest, source, name))


def _read(guest: Any, source: str, name: str) -> list[Any]:
    """The fields of a `Program`."""
    try:
        tree = guest.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The source of {name} is not Python: {guest.explain(error)}.") from None
    found = {k: v for k, v in run_source(guest, source, 0).items() if isinstance(v, type)}
    if not (classes := {k: v for k, v in found.items() if v.__module__ == "source"}):
        raise InputError(f"The source defines no class. Put {name} in it.")
    cls: Any = classes.get(name)
    if not cls:
        raise unknown_name("class in the source", name, classes)
    if len(kinds := [kind for kind, base in BASES.items() if issubclass(cls, base)]) != 1:
        raise InputError(f"{name} is no part of a mechanic. Subclass one of {', '.join(KINDS)}.")
    own = [each for each in cls.__mro__ if each.__module__ == "source"]
    members = {member for each in own for member in vars(each)}
    needed = KINDS[kinds[0]]
    attributes = {getattr(node, "attr", "") for node in ast.walk(tree)}
    if (members | attributes & {"offsets"}).isdisjoint(needed):
        raise InputError(f"{name} is a {kinds[0]} with no {' or '.join(needed)}. Define it.")
    given = list(inspect.signature(cls.__init__, **_AS_TEXT).parameters.values())[1:]
    named = [each for each in given if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    options = [each for each in named if each.name != "seed"]
    # An unannotated `weight=1` may well be given 0.5, so a whole default sets no type.
    types = {
        each.name: type(each.default).__name__ for each in options if type(each.default) is not int
    }
    types |= {each.name: each.annotation for each in options if each.annotation in _TYPES}
    return [
        kinds[0],
        cls.__doc__ or "",
        sorted(members),
        {each.name: "" if each.default is each.empty else repr(each.default) for each in options},
        types,
        any(each.name == "seed" or each.kind == each.VAR_KEYWORD for each in given),
        _may_move_mines(tree, name),
        "warnings" in attributes,
        None if members & {"clue_at", "clues_at"} else _local_reads(tree, cls),
    ]


_PURE_BUILTINS = {"abs", "all", "any", "bool", "enumerate", "int", "len", "list", "max", "min"}
_PURE_BUILTINS |= {"range", "round", "set", "sorted", "str", "sum", "tuple", "zip"}
# Any other attribute of a cell is a note, which another part can change unseen.
_PURE_MEMBERS = FIELDS | {name for name in dir("") + dir([]) + dir({}) + dir({0}) if name[0] != "_"}
_LASTING = ast.Global | ast.Nonlocal | ast.arg | ast.alias
_TYPES = ("bool", "int", "float", "str")
_AS_TEXT: dict[str, Any] = {"annotation_format": 4}  # annotations may name what does not exist


def _may_move_mines(tree: ast.Module, name: str) -> bool:
    """Whether a class, or what it names, plainly changes a mine or a count, or hides a cell."""
    defined = {getattr(statement, "name", ""): statement for statement in tree.body}
    nodes = list(ast.walk(defined.pop(name, tree)))
    for node in nodes:
        match node:
            case ast.Name(used) if used in defined:
                nodes += ast.walk(defined.pop(used))
            case ast.Name("setattr") | ast.Attribute(_, "move_mine" | "recompute_adjacency"):
                return True
            case ast.Attribute(_, "is_mine" | "adjacent_mines", ast.Store()):
                return True
            case ast.Assign([ast.Attribute(_, "is_revealed")], value) if (
                ast.unparse(value) != "True"
            ):
                return True
    return False


def _local_reads(tree: ast.Module, cls: Any) -> list[str] | None:
    """The fields that `encode` reads, if it plainly reads only those of its cell and neighbours.

    Such a clue is asked again only near a change, which makes the same game sooner.
    """
    code = getattr(getattr(cls, "encode", None), "__code__", None)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    found = [each for each in functions if code and each.lineno == code.co_firstlineno]
    if not code or len(found) != 1 or code.co_argcount != 4 or found[0].args.kwonlyargs:
        return None
    own, board, r, c = code.co_varnames[:4]
    text = "\n".join(map(ast.unparse, found[0].body[bool(ast.get_docstring(found[0])) :]))
    loop = rf"for (\w+), (\w+) in {board}\.neighbors\({r}, {c}\)(?=[:\])}} ])(?! [-+*|&])"
    pairs = {(r, c), *re.findall(loop, text)}
    places = [name for pair in pairs for name in pair]
    reads = "|".join(rf"{board}\.grid\[{row}\]\[{col}\]" for row, col in pairs)
    rest = re.sub(loop, "for _ in []", text)
    rest = re.sub(rf"\b({reads}|{board}\.config\.(rows|cols)\b)", "(0)", rest)
    # A set in the class that is only ever searched is a constant.
    for name in (name for name, value in vars(cls).items() if type(value) in (set, frozenset)):
        rest = re.sub(rf"(?<= in ){own}\.{name}(?=[:\])}} \n])", "()", rest)
    nodes = list(ast.walk(ast.parse(rest)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    pure = _PURE_BUILTINS - cls.encode.__globals__.keys()
    is_local = (
        len({*places, own, board}) == len(places) + 2
        and not stored & {*places, own, board}
        and {node.id for node in names} <= stored | pure | {*places}
        and not any(isinstance(node, _LASTING) for node in nodes)
        and all(type(node.ctx) is ast.Load and node.attr in _PURE_MEMBERS for node in attributes)
    )
    return sorted(FIELDS & {node.attr for node in attributes}) if is_local else None


def declared(make: Make, names: list[str]) -> list[Any]:
    part = make(0)
    return [part.describe(), {name: bool(getattr(part, name)) for name in names}]


def answers(make: Make, member: str, calls: list[Any]) -> list[Any]:
    """What a method returns for each list of arguments, or what an attribute holds."""
    found = getattr(make(0), member)
    values = [found(*arguments) if callable(found) else found for arguments in calls]
    values = [
        list(each.items()) if isinstance(each, dict) and member == "chances" else each
        for each in values
    ]
    return [each if isinstance(each, str | int | float | None) else list(each) for each in values]


def obstacle(make: Make, settings: dict[str, Any], most_moves: int) -> str:
    return str(make(0).obstacle(SimpleNamespace(**settings), most_moves) or "")
