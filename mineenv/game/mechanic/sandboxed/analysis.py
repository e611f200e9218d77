"""What a rule's source plainly cannot do. Where in doubt, each answer is the slower, safe one."""

import ast
from collections import defaultdict
from collections.abc import Iterator

CELL_FIELDS = ("is_mine", "is_revealed", "is_flagged", "adjacent_mines")

_BY_NAME = {"getattr", "setattr", "attrgetter", "methodcaller"}  # these hide what they touch
_HOLDS_STATE = {"_rng", "iter", "id", "cycle", "repeat"} | _BY_NAME
_PURE_MODULES = {"math", "collections", "typing", "random", "statistics", "itertools"}
_MUTATORS = {
    *("append", "appendleft", "extend", "extendleft", "insert", "add", "setdefault", "subtract"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse", "rotate"),
    *("update", "difference_update", "intersection_update", "symmetric_difference_update"),
    *("shuffle", "move_to_end"),
}
_MAKERS = {
    "list",
    "set",
    "dict",
    "deque",
    "sorted",
    "Counter",
    "defaultdict",
    "len",
    "int",
    "Random",
}
_NEW = (
    *(ast.Constant, ast.List, ast.Set, ast.Dict, ast.Tuple, ast.JoinedStr, ast.BinOp),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.UnaryOp, ast.Compare),
)


def last_name(node: ast.AST | None) -> str:
    """`b` for both `b` and `a.b`."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def names_in(tree: ast.AST) -> set[str]:
    return {last_name(node) for node in ast.walk(tree)}


def is_iterator(node: ast.AST | None) -> bool:
    """One of those for which Monty makes a list."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id in ("zip", "enumerate", "reversed")
    return isinstance(node, ast.GeneratorExp)


def may_move_mines(tree: ast.Module) -> bool:
    """Or change a count, or hide a cell. The guard stops a rule that does so unannounced."""
    if names_in(tree) & {"move_mine", "recompute_adjacency", "setattr"}:
        return True
    openings = {
        target
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and getattr(node.value, "value", None) is True
        for target in node.targets
        if last_name(target) == "is_revealed"
    }
    return any(
        node.attr in ("is_mine", "adjacent_mines", "is_revealed") and node not in openings
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )


def keeps_state(tree: ast.Module) -> bool:
    """Whether one call could leave behind something, other than the board, for the next."""
    if names_in(tree) & _HOLDS_STATE:
        return True
    functions = list(_functions(tree))
    constructors = [each for each in functions if each.name == "__init__"]
    in_play = {node for each in functions if each not in constructors for node in ast.walk(each)}
    in_functions = {node for each in functions for node in ast.walk(each)}
    # A generator that a method seeds for itself lasts no longer than that call.
    seeded = {
        node.func.value
        for node in in_play
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if node.func.attr == "Random" and node.args and ast.unparse(node.args[0]) != "None"
    }
    for node in ast.walk(tree):
        is_lazy = last_name(node) in ("itertools", "defaultdict", "map", "filter", "reversed")
        is_lazy |= isinstance(node, ast.Assign | ast.AnnAssign) and is_iterator(node.value)
        is_lazy |= isinstance(node, ast.Tuple) and any(map(is_iterator, node.elts))
        if (
            isinstance(node, ast.Global | ast.Nonlocal | ast.Yield | ast.YieldFrom)
            or (isinstance(node, ast.Name) and node.id == "random" and node not in seeded)
            or (last_name(node) in _MUTATORS and node not in in_functions)
            or (is_lazy and node not in in_play)
            or (isinstance(node, ast.ImportFrom) and node.module not in ("collections", "typing"))
            or (isinstance(node, ast.Import) and not all(map(_is_pure, node.names)))
        ):
            return True
    return any(_changes_what_lasts(each) for each in functions)


def uses_counts(tree: ast.Module) -> bool:
    return bool(names_in(tree) & {"adjacent_mines", "recompute_adjacency", *_BY_NAME})


def reads_only_mines(tree: ast.Module) -> bool:
    changing = {*CELL_FIELDS[1:], "is_free", "is_solved", "flags_placed", "warnings"}
    return not names_in(tree) & (changing | _BY_NAME)


def reads_only_neighbors(encode: ast.FunctionDef) -> bool:
    """Whether `encode(self, board, r, c)` reads no cell but (r, c) and `board.neighbors(r, c)`."""
    names = [each.arg for each in encode.args.args]
    nodes = list(ast.walk(encode))
    if len(names) != 4 or sum(isinstance(node, ast.arguments) for node in nodes) > 1:
        return False
    _, board, r, c = names
    around = f"{board}.neighbors({r}, {c})"
    loops = [
        node.target
        for node in nodes
        if isinstance(node, ast.For | ast.comprehension) and ast.unparse(node.iter) == around
        if isinstance(node.target, ast.Tuple) and len(node.target.elts) == 2
    ]
    looped = {name for target in loops for name in target.elts}
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    stored = [node for node in variables if isinstance(node.ctx, ast.Store)]
    assigned = {node.id for node in stored if node not in looped}
    pairs = {(r, c), *(tuple(map(last_name, target.elts)) for target in loops)}
    flat = [name for pair in pairs for name in pair]
    if assigned & {board, *flat} or {board, r, c} & {node.id for node in stored}:
        return False
    if len(set(flat)) < len(flat) or "" in flat:
        return False
    allowed = {around, f"{board}.config", f"{board}.in_bounds", f"{board}.offset"}
    allowed |= {f"{board}.grid[{row}][{col}]" for row, col in pairs}
    harmless = {
        inner
        for node in nodes
        if isinstance(node, ast.Subscript | ast.Call | ast.Attribute)
        and ast.unparse(node) in allowed
        for inner in ast.walk(node)
    }
    return all(node in harmless for node in variables if node.id == board)


def _is_pure(module: ast.alias) -> bool:
    return module.name in _PURE_MODULES and not module.asname


def _functions(node: ast.AST) -> Iterator[ast.FunctionDef]:
    """Those that are in no other function."""
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, ast.FunctionDef) else _functions(child)


def _changes_what_lasts(function: ast.FunctionDef) -> bool:
    nodes = list(ast.walk(function))
    values: dict[ast.AST, ast.AST | None] = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            for target in node.targets:
                values[target] = node.value
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    values |= zip(target.elts, node.value.elts, strict=False)
        elif isinstance(node, ast.AnnAssign):
            values[node.target] = node.value
        elif isinstance(node, ast.AugAssign):
            values[node.target] = ast.Constant(0)  # it leaves a name as new as it was
    is_new = defaultdict[str, list[bool]](list)
    for node in nodes:
        if isinstance(node, ast.arg):
            is_new[node.arg].append(False)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            value = values.get(node)
            is_made = isinstance(value, ast.Call) and last_name(value.func) in _MAKERS
            is_new[node.id].append(is_made or isinstance(value, _NEW))
    own = {name for name, each in is_new.items() if all(each)} | {"action['newly_revealed']"}

    for node in nodes:
        changed: ast.AST | None = None
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            is_setup = function.name == "__init__" and last_name(node.value) == "self"
            is_games = node.attr in (*CELL_FIELDS, "health") and last_name(node.value) != "self"
            if not (is_setup or is_games):
                return True
        elif isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
            changed = node.value if node.attr != "shuffle" else node
        elif isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changed = node.value
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            changed = None if isinstance(node.value, ast.Constant) else node.target
        if changed is not None and ast.unparse(changed) not in own:
            return True
    return False
