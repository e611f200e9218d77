"""Rewrites a rule into the Python that Monty runs. The `_me` names are those of `inside.py`."""

import ast
import random
from collections import Counter, deque
from typing import Any

from mineenv.game.mechanic.sandboxed.analysis import CELL_FIELDS, last_name
from mineenv.game.mechanic.sandboxed.generators import Unsupported, without_generators

_SUPPLIED = ("mineenv", "abc")  # modules whose names the sandbox has without an import
_IMITATED = ("heapq", "operator", "string")  # each is a class in `inside.py`
_FOR_TYPES = ("typing", "collections.abc")
_REPLACED = ("hash", "getattr")
_SET_METHODS = ("union", "intersection", "difference")
_SET_UPDATES = ("difference_update", "intersection_update", "symmetric_difference_update")
_BUILT_IN_METHODS = {
    name
    for cls in (list, set, Counter, deque, str, random.Random)
    for name in dir(cls)
    if not name.startswith("_") and callable(getattr(cls, name))
}
_WRAPPERS = {
    "staticmethod": "{0}.{1} = _me_Static({0}.{1})",
    "classmethod": "{0}.{1} = _me_Static({0}.{1}, {0})",
    "property": "{0}.{1} = _me_Property({0}.{1})",
}


def without_imports(tree: ast.Module) -> ast.Module:
    """Spells `mineenv.X`, under whatever name it was imported, as plain `X`."""
    modules, names = {"mineenv"}, dict[str, str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {each.asname or each.name for each in node.names if each.name in _SUPPLIED}
        elif isinstance(node, ast.ImportFrom) and node.module in _SUPPLIED:
            names |= {each.asname: each.name for each in node.names if each.asname}

    class Plain(ast.NodeTransformer):
        def visit_Import(self, node: ast.Import) -> ast.AST:
            node.names = [each for each in node.names if each.name not in _SUPPLIED]
            return node if node.names else ast.copy_location(ast.Pass(), node)

        def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
            is_needless = node.module in (*_SUPPLIED, "__future__")
            return ast.copy_location(ast.Pass(), node) if is_needless else node

        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            if isinstance(node.value, ast.Name) and node.value.id in modules:
                return ast.copy_location(ast.Name(node.attr, node.ctx), node)
            return self.generic_visit(node)

        def visit_Name(self, node: ast.Name) -> ast.AST:
            node.id = names.get(node.id, node.id)
            return node

    return Plain().visit(tree)


def rewritten(tree: ast.Module) -> tuple[str, dict[int, int]]:
    """The code, and for each of its statements' lines, the source's line. It changes `tree`."""
    tree = ast.fix_missing_locations(without_generators(_Rewriter(tree).visit(tree)))
    code = ast.unparse(tree)
    new, old = (
        [node.lineno for node in ast.walk(each) if isinstance(node, ast.stmt)]
        for each in (ast.parse(code), tree)
    )
    return code, dict(zip(new, old, strict=True))


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _statement(code: str, place: ast.AST) -> ast.AST:
    return ast.copy_location(ast.parse(code).body[0], place)


def _expression(code: str) -> Any:
    return ast.parse(code, mode="eval").body


def _one_name_each(member: ast.stmt) -> list[ast.AST]:
    """In a class, Monty assigns to one name at a time."""
    if not isinstance(member, ast.Assign) or [*map(type, member.targets)] == [ast.Name]:
        return [member]
    lines = [f"_me_value = {ast.unparse(member.value)}"]
    for target in member.targets:
        if isinstance(target, ast.Tuple | ast.List):
            names = ast.unparse(target)
            lines += [f"{each} = [{each} for {names} in [_me_value]][0]" for each in _ids(target)]
        else:
            lines.append(f"{ast.unparse(target)} = _me_value")
    return [_statement(line, member) for line in lines]


def _cache_size(decorator: ast.expr) -> str | None:
    """The code for a cache's `maxsize`, or None if the decorator is no cache."""
    if not isinstance(decorator, ast.Call):
        return {"cache": "None", "lru_cache": "128"}.get(last_name(decorator))
    if last_name(decorator.func) != "lru_cache":
        return None
    sizes = decorator.args + [each.value for each in decorator.keywords if each.arg == "maxsize"]
    return ast.unparse(sizes[0]) if sizes else "128"


def _ids(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        self._classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
        self._properties = {
            node.name
            for node in nodes
            if isinstance(node, ast.FunctionDef)
            and "property" in map(last_name, node.decorator_list)
        }
        self._called = {node.func for node in nodes if isinstance(node, ast.Call)}
        hints = [getattr(node, key, None) for node in nodes for key in ("annotation", "returns")]
        self._uses = Counter(_ids(tree)) - Counter(n for each in hints if each for n in _ids(each))
        self._class: ast.ClassDef | None = None
        self._self = "self"

    def visit_Import(self, node: ast.Import) -> list[ast.AST]:
        return [
            _statement(f"{each.asname or each.name} = _me_{each.name}", node)
            if each.name in _IMITATED
            else ast.copy_location(ast.Import([each]), node)
            for each in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.AST]:
        names = {each.asname or each.name: each for each in node.names}
        if node.module in _IMITATED and "*" not in names:
            lines = [f"{name} = _me_{node.module}.{each.name}" for name, each in names.items()]
            return [_statement(line, node) for line in lines]
        if node.module in _FOR_TYPES:  # Monty lacks some of these, and skips annotations
            node.names = [each for name, each in names.items() if self._uses[name]]
        return node if node.names else _statement("pass", node)

    def visit_ClassDef(self, node: ast.ClassDef) -> list[ast.AST]:
        node.bases = [base for base in node.bases if last_name(base) not in ("ABC", "object")]
        outer, after = (self._class, self._self), []
        self._class = node
        for member in node.body:
            if isinstance(member, ast.FunctionDef):
                after += self._undecorated(node, member)
                self._self = next((a.arg for a in member.args.posonlyargs + member.args.args), "")
            self.generic_visit(member)
        self._class, self._self = outer
        body: Any = [each for member in node.body for each in _one_name_each(member)]
        node.body = body
        return [node, *after]

    def _undecorated(self, cls: ast.ClassDef, method: ast.FunctionDef) -> list[ast.AST]:
        """Monty has no decorators in a class, so these statements follow the class instead."""
        decorators = [
            each
            for each in method.decorator_list
            if last_name(each) not in ("abstractmethod", "override")
        ]
        cached = []
        if decorators and (size := _cache_size(decorators[-1])) is not None:
            decorators.pop()
            member = f"{cls.name}.{method.name}"
            cached = [_statement(f"{member} = _me_cached({member}, {size})", method)]
        kinds = [last_name(each) for each in decorators]
        if len(kinds) > 1 or not set(kinds) <= set(_WRAPPERS):
            raise Unsupported(f"the decorator on {method.name}", method.lineno)
        bases = {last_name(base) for each in self._classes.values() for base in each.bases}
        if kinds == ["classmethod"] and cls.name in bases:
            raise Unsupported("a class method that is inherited", method.lineno)
        method.decorator_list = []
        lines = [_WRAPPERS[kind].format(cls.name, method.name) for kind in kinds]
        return cached + [_statement(line, method) for line in lines]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function, name = node.func, last_name(node.func)
        if isinstance(function, ast.Name) and name in ("eval", "exec"):
            raise Unsupported(f"{name}()", node.lineno)  # it would hide writes to the board
        owner = function.value if isinstance(function, ast.Attribute) else None
        if isinstance(owner, ast.Call) and last_name(owner.func) == "super" and self._class:
            node.func = ast.Attribute(self._parent(self._class, name), name, ast.Load())
            node.args.insert(0, ast.Name(self._self, ast.Load()))
        self.generic_visit(node)
        is_ours = isinstance(function, ast.Name) and node.args
        if (name == "Random" or (name == "seed" and owner)) and not node.keywords:
            node.args[:1] = [_call("_me_seed", *node.args[:1])]
        elif is_ours and name in ("setattr", "next"):
            node.args[0] = _call("_me_write" if name == "setattr" else "_me_iterator", node.args[0])
        elif is_ours and name in _REPLACED:
            node.func = ast.Name(f"_me_{name}", ast.Load())
        elif name in _SET_METHODS and isinstance(node.func, ast.Attribute) and not node.keywords:
            method = _expression(f"lambda a, *b: a.{name}(*b)")
            return _call("_me_fold", method, node.func.value, *node.args)
        elif name in _SET_UPDATES and isinstance(node.func, ast.Attribute):
            change = _expression(f"lambda a, *b: a.{name.removesuffix('_update')}(*b)")
            return _call("_me_refill", change, node.func.value, *node.args)
        return node

    def _parent(self, cls: ast.ClassDef, method: str) -> ast.expr:
        """The base that `super()` finds a method in."""
        for base in cls.bases[:-1]:
            known = self._classes.get(last_name(base))
            if known is None or method in (getattr(each, "name", "") for each in known.body):
                return base
        return cls.bases[-1] if cls.bases else ast.Name("_me_Part", ast.Load())

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) and node.attr in CELL_FIELDS:
            node.value = _call("_me_write", node.value)
        elif isinstance(node.ctx, ast.Load) and node.attr in self._properties:
            return _call("_me_read", node.value, ast.Constant(node.attr))
        elif (
            isinstance(node.ctx, ast.Load)
            and node.attr in _BUILT_IN_METHODS
            and node not in self._called
        ):
            # A method that is handed over, as in key=counts.get.
            call = _expression(f"lambda owner, *a, **k: owner.{node.attr}(*a, **k)")
            return _call("_me_method", node.value, ast.Constant(node.attr), call)
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        self.generic_visit(node)
        pops: list[ast.expr] = []
        for target in node.targets:
            if isinstance(target, ast.Subscript) and isinstance(cut := target.slice, ast.Slice):
                ends = [each or ast.Constant(None) for each in (cut.lower, cut.upper, cut.step)]
                pops.append(_call("_me_cut", target.value, *ends))
            elif isinstance(target, ast.Subscript):
                pop = ast.Attribute(target.value, "pop", ast.Load())
                pops.append(ast.Call(pop, [target.slice], []))
            elif not isinstance(target, ast.Name):
                raise Unsupported("del of an attribute", node.lineno)
        return ast.copy_location(ast.Expr(ast.Tuple(pops, ast.Load())), node)
