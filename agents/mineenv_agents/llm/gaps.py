"""Tells an error that comes from a gap in Monty from one that Python would raise too.

A model's code never runs outside the sandbox, so this only looks names up, and parses the code.
"""

import ast
import builtins
import collections
import re
import sys

_ADMITTED = re.compile(
    r"NotImplementedError|ModuleNotFoundError|ImportError|Monty does not support"
    r"|set\.(union|intersection|difference|\w*update)\(\) takes exactly one"
)
_NO_NAME = re.compile(r"NameError: name '(\w+)' is not defined")
_NO_ATTRIBUTE = re.compile(r"AttributeError: \D*?'(?:\w+\.)?(\w+)'.* has no attribute '(\w+)'")
_NO_ORDER = re.compile(r"TypeError: '[<>]=?' not supported between instances of '(\w+)' and '\1'")


def is_gap(error: str, code: str, places: list[tuple[int, int]]) -> bool:
    """`places` holds the line and column, both from 1, of each frame in the traceback."""
    if _ADMITTED.search(error):
        return True
    if missing := _NO_NAME.match(error):
        return hasattr(builtins, missing[1])
    if missing := _NO_ATTRIBUTE.match(error):
        owners = vars(builtins) | vars(collections) | sys.modules
        if missing[1] in owners and hasattr(owners[missing[1]], missing[2]):
            return True
    if _NO_ORDER.match(error) and re.search(r"def __[lg][te]__", code):
        return True
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    # Monty makes a list of a generator: it is no iterator, and it runs on where Python would stop.
    if "'list' object is not an iterator" in error:
        return any(isinstance(node, ast.GeneratorExp) for node in nodes)
    return any(
        (node.lineno, node.col_offset) < place <= (node.end_lineno, node.end_col_offset)
        for node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in ("any", "all", "next")
        and any(isinstance(argument, ast.GeneratorExp) for argument in node.args)
        for place in places
    )
