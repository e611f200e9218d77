"""Clues that a seed invents, and brute force over a position's hidden cells."""

import random

import numpy as np

import mineenv
from mineenv.game.rules import clue_table


class Invented(mineenv.InfoStrategy):
    """A weighted sum over a few cells nearby, which may be taken modulo a number."""

    def __init__(self, number: int = 0):
        rng = random.Random(number)
        near = [(a, b) for a in range(-2, 3) for b in range(-2, 3) if 0 < abs(a) + abs(b) < 3]
        self.weights = {cell: rng.choice([1, 1, 1, 2, -1]) for cell in rng.sample(near, 7)}
        self.modulus = rng.choice([3, 4, 100])

    def encode(self, board, r, c):
        inside = [(a, b) for a, b in self.weights if board.in_bounds(r + a, c + b)]
        total = sum(self.weights[a, b] for a, b in inside if board.grid[r + a][c + b].is_mine)
        return abs(total) % self.modulus


def assignments(view):
    """Every way to put mines on the hidden cells, with one on each flag: bool (ways, cells)."""
    hidden = np.flatnonzero(view == mineenv.HIDDEN)
    ways = np.tile(view.ravel() == mineenv.FLAG, (1 << len(hidden), 1))
    ways[:, hidden] = np.arange(len(ways))[:, None] >> np.arange(len(hidden)) & 1
    return ways


def fits(rules, ways, cell, code):
    """Which of the ways would let a cell show this code."""
    table = clue_table(rules)
    if table is None or rules.plain_counts:
        near = [r * rules.cols + c for r, c in rules.neighbors(*divmod(cell, rules.cols))]
        return abs(ways[:, near].sum(axis=1) - code) == (table is None)  # a liar is off by one
    at = np.full(len(ways), table.root[cell])
    while (going := np.flatnonzero(at >= 0)).size:
        tested = table.scope[table.scope_start[cell] + table.nodes[at[going], 0]]
        at[going] = table.nodes[at[going], 1 + ways[going, tested]]
    return table.code[~at] == code


def safe_in(view, ways):
    """The hidden cells that none of these ways has a mine on."""
    return (view == mineenv.HIDDEN) & ~ways.any(axis=0).reshape(view.shape)


def clue_fits(rules, view, ways):
    return [fits(rules, ways, cell, view.flat[cell]) for cell in np.flatnonzero(view >= 0)]


def provably_safe(rules, view):
    ways = assignments(view)
    ways = ways[ways.sum(axis=1) == rules.mines]
    return safe_in(view, ways[np.all(clue_fits(rules, view, ways), axis=0)])
