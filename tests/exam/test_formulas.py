"""A formula's words are the whole rule: a reader that knows only them gets every clue right."""

import re

import numpy as np
import pytest

import mineenv
from mineenv.exam.formulas import TIERS, FormulaDrawer

pytestmark = pytest.mark.quick

AROUND = [(a, b) for a in range(-2, 3) for b in range(-2, 3) if a or b]
SHAPES = {
    "touch the open cell at a corner": lambda a, b: abs(a) == abs(b) == 1,
    "touch the open cell": lambda a, b: max(abs(a), abs(b)) == 1,
    "directly above": lambda a, b: abs(a) + abs(b) == 1,
    "knight": lambda a, b: abs(a * b) == 2,
    "in its row or column": lambda a, b: a * b == 0,
    "along a diagonal": lambda a, b: abs(a) == abs(b),
}
PAIRS = {
    r"(\w+) plus (\w+)": lambda a, b: a + b,
    r"(\w+) times (\w+)": lambda a, b: a * b,
    r"the remainder of (\w+) divided by (\w+)": lambda a, b: a % b,
    r"the difference between (\w+) and (\w+), without its sign": lambda a, b: abs(a - b),
    r"the larger of (\w+) and (\w+)": max,
    r"the smaller of (\w+) and (\w+)": min,
}


def steps(words):
    if ": " not in words:
        fits = next(fits for name, fits in SHAPES.items() if name in words)
        return [cell for cell in AROUND if fits(*cell)]
    found = []
    for step in words.split(": ")[1].split(" (")[0].split("; "):
        legs = {way: int(n) for n, way in re.findall(r"(\d) (\w+)", step)}
        found.append(
            (legs.get("down", 0) - legs.get("up", 0), legs.get("right", 0) - legs.get("left", 0))
        )
    return found


def holds(words, r, c):
    found = re.search(r"(row plus column|row|column) is (even|odd)", words)
    if not found:
        return True
    number = {"row": r, "column": c, "row plus column": r + c}[found[1]]
    return number % 2 == (found[2] == "odd")


def meaning(words, known, mines, r, c):
    def inside(a, b):
        return 0 <= r + a < mines.shape[0] and 0 <= c + b < mines.shape[1]

    def mine(a, b):
        return inside(a, b) and mines[r + a, c + b]

    for pattern, operate in PAIRS.items():
        if found := re.fullmatch(pattern, words):
            return operate(known[found[1]], known[found[2]])
    if found := re.fullmatch(r"(\w+) if the open cell's .*, and otherwise (\w)", words):
        return known[found[1] if holds(words, r, c) else found[2]]
    if words.startswith("the number of mines"):
        return sum(mine(a, b) and holds(words, r + a, c + b) for a, b in steps(words))
    if words.startswith("the total weight"):
        weights = map(int, re.findall(r"weighs (\d+)", words))
        return sum(n for n, step in zip(weights, steps(words), strict=True) if mine(*step))
    if found := re.search(r"sees.* up to (\d) times", words):
        seen = 0
        for a, b in steps(words):
            for n in range(1, int(found[1]) + 1):
                if not inside(a * n, b * n) or mine(a * n, b * n):
                    break
                seen += 1
        return seen
    loop = [mine(*step) for step in steps(words)]
    if words.startswith("the number of runs"):
        return all(loop) or sum(loop[i] and not loop[i - 1] for i in range(len(loop)))
    assert words.startswith("the length of the longest run")
    size = len(loop)
    return max(n for n in range(size + 1) for i in range(size) if all((2 * loop)[i : i + n]))


def shown(description, mines, r, c):
    known = {str(n): n for n in range(100)}
    for letter, words in re.findall(r"\b([A-Z]) is (.*?)\.", description):
        known[letter] = int(meaning(words, known, mines, r, c))
    return known[re.search(r"The cell shows (\w)\.", description)[1]]


DRAWER = FormulaDrawer("tests")
WRITTEN = [
    "mines(sides) * mines(corners) + 1",
    "min(mines(saltire), mines(knight))",
    "runs(ring) + longest_run(ring) % 2 if odd_column else 0",
    "sight(4, sides)",
    "runs(u)",
    "weight(ring, uu, dd, ll) % 13",
]


@pytest.mark.parametrize("formula", WRITTEN + [DRAWER.draw(tier) for tier in TIERS * 15])
def test_the_words_give_every_clue(formula):
    try:
        rules = mineenv.Rules("6x7/14", f"single:clues=formula,of={formula}", "any")
    except mineenv.InputError as error:
        assert formula not in WRITTEN and "Leave out a term" in str(error)
        return
    description, generator = rules.describe(), np.random.default_rng(0)
    for density in (0.15, 0.4, 0.8):
        mines = generator.random((6, 7)) < density
        view = rules.imagine(mines, np.where(mines, mineenv.HIDDEN, 0)).observation
        for r, c in np.argwhere(~mines).tolist():
            assert rules.symbols[view[r, c]] == str(shown(description, mines, r, c))


@pytest.mark.parametrize(
    ("formula", "cure"),
    [
        ("mines(ring", "Write one such as"),
        ("mines(ring) - 1", "Use mines, mines_on"),
        ("__import__('os')", "Use mines, mines_on"),
        ("mines(ring) % 0", "from 2 to 99"),
        ("mines(ud)", "steps up or down"),
        ("mines(ring, u)", "Name each once"),
        ("1 if dark else 2", "Choose from: even_square"),
        ("runs(ring) + runs(knight)", "Leave out a term"),
        ("1+" * 200 + "1", "Shorten it"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cure(formula, cure):
    with pytest.raises(mineenv.InputError, match=cure):
        mineenv.Mechanic(f"clues=formula,of={formula}")
