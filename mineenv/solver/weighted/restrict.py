"""Cuts a clue's table down to the ways of filling its unknown cells that give what it shows.

The result is a reduced, ordered decision diagram of yes and no, in a pool that is used again for
each factor. Compiled code cannot recurse, so each walk keeps a stack.
"""

from typing import NamedTuple

import numpy as np

from mineenv.jit.decorators import jit_inline_llvm, jit_internal
from mineenv.solver.casts import int64
from mineenv.solver.weighted.evidence import MINE, UNKNOWN

NO, YES = 0, 1
_POOL = 1 << 17
_CACHE = 1 << 15  # a clash costs a second copy of a node, and never a wrong answer
_LAST = 1 << 30  # the position of a leaf

#: `sides` are the node with the cell at hand safe and a mine, if `stamp` is the current one.
POOLED = np.dtype(
    [
        ("stamp", np.int64),
        ("position", np.int32),
        ("next", np.int32, 2),
        ("sides", np.int32, 2),
        ("place", np.int32),  # in the layer that is being built
    ],
    align=True,
)
VISIT = np.dtype([("stamp", np.int64), ("result", np.int32)], align=True)
HEAD = np.dtype([("stamp", np.int64), ("count", np.int64)])


class Pool(NamedTuple):
    head: np.ndarray  # HEAD (1,): `count` reaches the size of the pool when that is too small
    nodes: np.ndarray  # POOLED
    cache: np.ndarray  # int32: nodes by their hash
    visits: np.ndarray  # VISIT: for each node of the table
    stack: np.ndarray  # int32


def new_pool(table_nodes: int, cells: int) -> Pool:
    nodes = np.zeros(_POOL, POOLED)
    nodes["position"][: YES + 1] = _LAST
    return Pool(
        np.zeros(1, HEAD),
        nodes,
        np.zeros(_CACHE, np.int32),
        np.zeros(table_nodes, VISIT),
        np.zeros(cells + 2, np.int32),
    )


@jit_inline_llvm
def is_full(pool: Pool) -> bool:
    return pool.head[0].count == _POOL


@jit_inline_llvm
def _node(pool: Pool, position: int, if_safe: int, if_mine: int) -> int:
    head = pool.head[0]
    if if_safe == if_mine or is_full(pool):
        return int64(if_safe)
    spot = (position * 7919 + if_safe * 12582917 + if_mine * 4256249) & (_CACHE - 1)
    found = int64(pool.cache[spot])
    node = pool.nodes[found]
    is_alike = node.position == position and node.next[0] == if_safe and node.next[1] == if_mine
    if not (is_alike and found < head.count):
        found = pool.cache[spot] = head.count
        head.count += 1
        node = pool.nodes[found]
        node.position, node.next[0], node.next[1] = position, if_safe, if_mine
    return found


@jit_internal
def restrict(
    pool: Pool,
    nodes: np.ndarray,
    root: int,
    scope: np.ndarray,
    codes: np.ndarray,
    code: int,
    status: np.ndarray,
) -> int:
    """Empties the pool, and returns the root of the result. It then holds that diagram alone."""
    head, visits, stack = pool.head[0], pool.visits, pool.stack
    head.stamp, head.count = head.stamp + 1, YES + 1
    if root < 0:
        return int64(codes[~root] == code)
    stack[0], depth = root, 1
    while depth:
        at = stack[depth - 1]
        cell = status[scope[nodes[at, 0]]]
        first = last = 1 + (cell == MINE)
        last += cell == UNKNOWN
        if_safe = if_mine = int64(-1)
        for side in range(first, last + 1):
            child = nodes[at, side]
            if child >= 0 and visits[child].stamp != head.stamp:
                stack[depth], if_mine = child, int64(-1)
                depth += 1
                break
            if_mine = int64(visits[child].result) if child >= 0 else int64(codes[~child] == code)
            if_safe = if_mine if side == first else if_safe
        if if_mine >= 0:
            visits[at].stamp = head.stamp
            visits[at].result = _node(pool, nodes[at, 0], if_safe, if_mine)
            depth -= 1
    return int64(visits[root].result)


@jit_internal
def split(pool: Pool, root: int, position: int) -> None:
    """Sets the node's `sides` for the cell at this position. Raise the stamp for each position."""
    nodes, stack, stamp = pool.nodes, pool.stack, pool.head[0].stamp
    stack[0], depth = root, 1
    while depth:
        at = stack[depth - 1]
        node = nodes[at]
        if node.position > position:
            node.sides[0] = node.sides[1] = at
        elif node.position == position:
            node.sides[0], node.sides[1] = node.next[0], node.next[1]
        elif node.stamp != stamp:
            safe, mine = nodes[node.next[0]], nodes[node.next[1]]
            if safe.stamp != stamp or mine.stamp != stamp:
                stack[depth] = node.next[0] if safe.stamp != stamp else node.next[1]
                depth += 1
                continue
            for side in range(2):
                node.sides[side] = _node(pool, node.position, safe.sides[side], mine.sides[side])
        node.stamp = stamp
        depth -= 1
