"""Tells whether runs of a source may share an instance, which is only a matter of speed.

Each run has its own globals, classes and `random`. What runs could share is the library's modules,
classes and functions. A *contained* source calls a few of those, and never holds one as a value, so
it has nowhere to leave a note. Any other source gets a new instance for each run.
"""

import ast
import re
from types import SimpleNamespace
from typing import Any

_IMMUTABLE = re.compile(
    r"(math|itertools|bisect|operator)\.(?!attrgetter|methodcaller)[a-z]\w*"
    r"|string\.(ascii_\w+|digits)|collections\.(deque|defaultdict)|random\.[a-z]\w*"
)
_CALLABLE = re.compile(
    r"(heapq|statistics)\.[a-z]\w*|random\.Random|copy\.(deep)?copy|abc\.(ABC|abstractmethod)"
    r"|collections\.(Counter|OrderedDict|namedtuple)|typing\.NamedTuple|enum\.(Enum|IntEnum|auto)"
    r"|functools\.((lru_)?cache|cached_property|partial|reduce|cmp_to_key)|mineenv\.\w+"
    r"|dataclasses\.(dataclass|field|replace)|itertools\.chain\.from_iterable|own"
)
_REFLECTIVE = re.compile(
    r"__(?!name__$)\w+__|(get|set|del)attr|vars|globals|locals|eval|exec|compile|type|id|classmethod"
    r"|breakpoint|help|exit|quit|copyright|credits|license"
)
_LEADS_OUT = re.compile(
    r"__\w+__|(gi|cr|ag|tb)_\w+|mro|obj|format|format_map|_(shape|explain|own_cells|before)"
)
_GETS_A_CLASS = re.compile(r"__(new|init_subclass|class_getitem|get|set_name|del|a?exit)__")
# What `load` is given, for rules and for adaptations.
_GIVEN = re.compile(
    r"Solver|RevealStrategy|Neighborhood|ClueEncoding|InfoStrategy|MineBehavior"
    r"|WinCondition|ABC|abstractmethod"
)


def reader(guest: Any) -> Any:
    return lambda: SimpleNamespace(is_contained=lambda text: is_contained(guest.parse(text)))


class _Plainer(ast.NodeTransformer):
    """Spells out the calls that only look reflective: their text names all that they reach."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func, node.args:
            case ast.Name("getattr" | "setattr"), [owner, ast.Constant(str(name)), *rest]:
                reached = ast.Attribute(owner, name, ast.Store())
                return ast.Tuple([reached, *rest, *(each.value for each in node.keywords)])
            case ast.Attribute(ast.Constant(str(text)), "format"), _:
                node.func = node.func if re.search(r"{[^}:]*[.[]", text) else ast.Constant(text)
        return node


def is_contained(tree: ast.Module) -> bool:
    nodes = list(ast.walk(_Plainer().visit(tree)))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    hints = [getattr(node, key, None) for node in nodes for key in ("annotation", "returns")]
    in_hints = {inner for hint in hints if hint for inner in ast.walk(hint)}
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    shared = {(name, name) for name in ("random", "mineenv")}
    shared |= {(cls.name, "own") for cls in classes}  # it leads to the functions that it inherits
    for node in nodes:
        if isinstance(node, ast.Import):
            shared |= {(a.asname or a.name.split(".")[0], a.name) for a in node.names}
        elif isinstance(node, ast.ImportFrom):
            shared |= {(a.asname or a.name, f"{node.module}.{a.name}") for a in node.names}
        elif isinstance(node, ast.Name) and _GIVEN.fullmatch(node.id):
            shared.add((node.id, "mineenv.given"))
    members = {
        f"{cls.name}.{getattr(target, 'name', None) or getattr(target, 'id', '')}"
        for cls in classes
        for statement in cls.body
        for target in getattr(statement, "targets", [getattr(statement, "target", statement)])
        if getattr(statement, "value", True)
    }

    def is_harmless_use(node: ast.expr, path: str) -> bool:
        while isinstance(parent := parents[node], ast.Attribute):
            if path == "own" and ast.unparse(parent) in members:
                return True
            node, path = parent, f"{path}.{parent.attr}"
        heads = [getattr(parent, "func", None), *getattr(parent, "bases", ())]
        is_called = node in heads or node in getattr(parent, "decorator_list", ())
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        return is_read and bool(
            _IMMUTABLE.fullmatch(path) or (is_called and _CALLABLE.fullmatch(path))
        )

    def is_harmless(node: ast.AST) -> bool:
        match node:
            case ast.Name(name) if node not in in_hints:
                uses = (is_harmless_use(node, path) for each, path in shared if each == name)
                return not _REFLECTIVE.fullmatch(name) and all(uses)
            case ast.Attribute(owner, name) if ast.unparse(node) != "super().__init__":
                is_private = name.startswith("_") and ast.unparse(owner) != "self"
                return not (is_private or _LEADS_OUT.fullmatch(name))
            case ast.ClassDef(keywords=keywords, decorator_list=decorators):
                heads = [ast.unparse(each).split("(")[0].split(".")[-1] for each in decorators]
                return not keywords and set(heads) <= {"dataclass"}
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                return not _GETS_A_CLASS.fullmatch(name) and name != "dataclass"
            case ast.alias("*") | ast.MatchClass():
                return False
        return not (node in in_hints and isinstance(node, ast.Call | ast.NamedExpr | ast.Lambda))

    kinds = {type(node) for node in nodes}
    # A generator's `finally` may run long after its game.
    runs_late = kinds & {ast.Yield, ast.YieldFrom, ast.Await} and kinds & {ast.Try, ast.TryStar}
    return not runs_late and all(map(is_harmless, nodes))
