"""Finds constants that a program has set in a module that it imported, as in `config.DEPTH = 3`.

The module's text does not hold them, so neither its digest nor a worker would know of them.
"""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mineenv.plugins.snapshot import PRIVATE, Snapshot

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_PLAIN = (bool, int, float, str, type(None))


def overrides(snapshot: Snapshot) -> dict[str, Any]:
    """Each constant that differs from its file, by its dotted name, with its present value."""
    shared = [name for name in snapshot if name in sys.modules and not name.startswith(PRIVATE)]
    trees = {}
    for name, source in snapshot.items() if shared else ():
        with suppress(SyntaxError, ValueError):
            trees[name] = ast.parse(source.text or b"")
    variables = {name for tree in trees.values() for name in _variables(tree)}
    return {
        f"{module}.{name}": value
        for module in shared
        if module in trees and not any(map(_sets_unknown_names, ast.walk(trees[module])))
        for name, value in _changed(trees[module], sys.modules[module])
        if name.rpartition(".")[2] not in variables
    }


def _variables(tree: ast.Module) -> Iterator[str]:
    """Names that the modules set themselves, as they would in a worker too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Global):
            yield from node.names
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield from () if getattr(node.value, "id", "") == "self" else [node.attr]


def _sets_unknown_names(node: ast.AST) -> bool:
    is_star = isinstance(node, ast.alias) and node.name == "*"
    return is_star or getattr(node, "id", "") in ("globals", "setattr", "exec")


def _changed(scope: ast.Module | ast.ClassDef, owner: Any) -> Iterator[tuple[str, Any]]:
    held, bindings = getattr(owner, "__dict__", {}), Counter(_bound(scope))
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and bindings[node.name] == 1:
            for name, value in _changed(node, held.get(node.name)):
                if type(value) in _PLAIN:  # not a field or an enum's member, which a class converts
                    yield f"{node.name}.{name}", value
        elif isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant):
            name = getattr(
                node.targets[0] if isinstance(node, ast.Assign) else node.target, "id", ""
            )
            value = held.get(name, written := node.value.value)
            if bindings[name] == 1 and (type(value) is not type(written) or value != written):
                yield name, value


def _bound(scope: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, _SCOPES):
            yield getattr(node, "name", "")
        else:
            yield from _bound(node)
