"""Rewrites a rule into the Python that Monty runs. The `_me` names are those of `inside.py`."""

import ast
from typing import Any

from mineenv.game.sandboxed.analysis import CELL_FIELDS, last_name

_SUPPLIED = ("mineenv", "abc")  # modules whose names the sandbox has without an import
_WRAPPERS = {
    "staticmethod": "{0}.{1} = _me_Static({0}.{1})",
    "classmethod": "{0}.{1} = _me_Static({0}.{1}, {0})",
    "property": "{0}.{1} = _me_Property({0}.{1})",
}


class Unsupported(Exception):
    """Python that the sandbox lacks, and its line."""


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
    tree = ast.fix_missing_locations(_Rewriter(tree).visit(tree))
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
        self._class: ast.ClassDef | None = None
        self._self = "self"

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
        return [node, *after]

    def _undecorated(self, cls: ast.ClassDef, method: ast.FunctionDef) -> list[ast.AST]:
        """Monty has no decorators in a class, so these statements follow the class instead."""
        kinds = [last_name(each) for each in method.decorator_list]
        kinds = [kind for kind in kinds if kind not in ("abstractmethod", "override")]
        if len(kinds) > 1 or not set(kinds) <= set(_WRAPPERS):
            raise Unsupported(f"the decorator on {method.name}", method.lineno)
        bases = {last_name(base) for each in self._classes.values() for base in each.bases}
        if kinds == ["classmethod"] and cls.name in bases:
            raise Unsupported("a class method that is inherited", method.lineno)
        method.decorator_list = []
        return [_statement(_WRAPPERS[kind].format(cls.name, method.name), method) for kind in kinds]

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
        return node

    def _parent(self, cls: ast.ClassDef, method: str) -> ast.expr:
        """The base that `super()` finds a method in."""
        for base in cls.bases[:-1]:
            known = self._classes.get(last_name(base))
            if known is None or method in (getattr(each, "name", "") for each in known.body):
                return base
        return cls.bases[-1] if cls.bases else ast.Name("_me_Part", ast.Load())

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        self.generic_visit(node)
        if node.arg == "key" and isinstance(node.value, ast.Attribute):  # as in key=counts.get
            function: Any = ast.parse("lambda _me_item: 0", mode="eval").body
            function.body = ast.Call(node.value, [ast.Name("_me_item", ast.Load())], [])
            node.value = function
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) and node.attr in CELL_FIELDS:
            node.value = _call("_me_write", node.value)
        elif isinstance(node.ctx, ast.Load) and node.attr in self._properties:
            return _call("_me_read", node.value, ast.Constant(node.attr))
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        self.generic_visit(node)
        pops: list[ast.expr] = []
        for target in node.targets:
            if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                pop = ast.Attribute(target.value, "pop", ast.Load())
                pops.append(ast.Call(pop, [target.slice], []))
            elif not isinstance(target, ast.Name):
                raise Unsupported("del of a slice or an attribute", node.lineno)
        return ast.copy_location(ast.Expr(ast.Tuple(pops, ast.Load())), node)
