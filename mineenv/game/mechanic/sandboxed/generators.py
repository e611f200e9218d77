"""Monty has no generators: it works a generator expression out whole, and refuses `yield`."""

import ast
from collections.abc import Iterator
from typing import Any

from mineenv.game.mechanic.sandboxed.analysis import CELL_FIELDS, is_iterator, last_name, names_in

_READS = {*CELL_FIELDS, "is_free", "is_solved", "mines", "flags_placed", "health", "is_alive"}
_WRITES = {
    *("reveal", "reveal_mine", "move_mine", "toggle_flag", "recompute_adjacency", "take_damage"),
    *("setattr", "_me_write"),
}
_DRAWS = {"_rng", "rng", "random"}
_TAKE_ALL = {"list", "tuple", "set", "frozenset", "sorted", "sum", "deque", "Counter", "join"}
# `_me_found` is empty until the answer is known, and then nothing more is worked out.
_FIRST = "[0 for _me_found, _me_values in [([], 0)] if not _me_found if not _me_found.append(0)]"


class Unsupported(Exception):
    """Python that the sandbox lacks, and its line."""


def without_generators(tree: ast.Module) -> ast.Module:
    for function in ast.walk(tree):
        if not (isinstance(function, ast.FunctionDef) and (yields := _yields(function))):
            continue
        if what := _why_lazy(function, tree):
            raise Unsupported(f"yield in a function that {what}", yields[0].lineno)
    return _Eager().visit(tree)


def _yields(function: ast.FunctionDef) -> list[ast.Yield | ast.YieldFrom]:
    return [each for each in _own_nodes(function) if isinstance(each, ast.Yield | ast.YieldFrom)]


def _why_lazy(function: ast.FunctionDef, tree: ast.Module) -> str:
    """What could make a generator give another game when it runs ahead of its consumer."""
    nodes = list(ast.walk(tree))
    taken = {
        node.args[0].func
        for node in nodes
        if isinstance(node, ast.Call) and last_name(node.func) in _TAKE_ALL
        if node.args and isinstance(node.args[0], ast.Call)
    }
    uses = [node for node in nodes if last_name(node) == function.name]
    if uses and taken.issuperset(uses):
        return ""
    for loop in _own_nodes(function):
        has_exit = any(isinstance(each, ast.Break | ast.Return) for each in _own_nodes(loop))
        if isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant) and not has_exit:
            return "loops for ever"
    names, helpers = names_in(function), [n for n in nodes if isinstance(n, ast.FunctionDef)]
    for _ in helpers:  # each round follows calls one level deeper
        if (more := names.union(*(names_in(h) for h in helpers if h.name in names))) == names:
            break
        names = more
    if names & (_DRAWS | _WRITES):
        return "draws at random or changes the game, unless list() takes it whole"
    is_written = names_in(tree) & _WRITES or any(
        last_name(node) == "health" and isinstance(getattr(node, "ctx", None), ast.Store)
        for node in nodes
    )
    if names & _READS and is_written:
        return "reads cells that the rule changes, unless list() takes it whole"
    return ""


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those outside any inner function."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


def _first(values: ast.GeneratorExp, element: ast.expr, *tests: ast.expr) -> ast.ListComp:
    """A list of `element` for the first value that passes the tests, or an empty one."""
    found: Any = ast.parse(_FIRST, mode="eval").body
    start, loops = found.generators[0], values.generators
    (is_open, close), start.ifs = start.ifs, []
    # The first iterable is worked out before the loop's names hide any others.
    start.iter.elts[0].elts[1], loops[0].iter = loops[0].iter, ast.Name("_me_values", ast.Load())
    for loop in loops:
        loop.ifs.insert(0, is_open)
    loops[-1].ifs += [*tests, close]
    return ast.ListComp(element, [start, *loops])


class _Eager(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if node.args and isinstance(values := node.args[0], ast.GeneratorExp):
            if name == "any":
                node.args[0] = _first(values, ast.Constant(True), values.elt)
            elif name == "all":
                fails = ast.UnaryOp(ast.Not(), values.elt)
                node.args[0] = _first(values, ast.Constant(False), fails)
            elif name == "_me_iterator":  # the argument of next()
                node.args[0] = _first(values, values.elt)
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.Return) -> ast.AST:
        self.generic_visit(node)
        if node.value and is_iterator(node.value):  # so that it is used up
            node.value = _call("iter", node.value)
        return node

    visit_AnnAssign = visit_Return = visit_Assign

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        self.generic_visit(node)
        node.elts = [_call("iter", each) if is_iterator(each) else each for each in node.elts]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        own = list(_own_nodes(node))
        if not (yields := _yields(node)):
            return node
        start, end = ast.parse("_me_yielded = []\nreturn iter(_me_yielded)").body
        for each in own:
            if isinstance(each, ast.Return):
                each.value = _call("iter", ast.Name("_me_yielded", ast.Load()))
            elif isinstance(each, ast.Expr) and each.value in yields:
                given: Any = each.value
                method = "append" if isinstance(given, ast.Yield) else "extend"
                each.value = _call(f"_me_yielded.{method}", given.value or ast.Constant(None))
        node.body = [ast.copy_location(start, node), *node.body, ast.copy_location(end, node)]
        return node
