"""Everyday Python that Monty lacks. The reference is the same source, run by Python itself."""

import random

import pytest

from mineenv import Mechanic, Rules
from mineenv.arena.arena import Arena
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.mechanic.sandboxed.program import read_program
from mineenv.game.mechanic.sandboxed.runner import ask_once
from mineenv.support.errors import RuleError

pytestmark = pytest.mark.quick

HEAD = """
import heapq, operator as op
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from string import ascii_uppercase
from typing import Deque
class Rule(MineBehavior):
 UP, (DOWN, *REST) = 1, (2, 3, 4)
 A = B = 5
 count = 6
 def on_post_action(self, board, game, action): pass
 @property
 def seven(self): return 7
 def union(self, a, b): return a, b
 def minus(self, x): return -x
 def cells(self, n: Deque[int]) -> Iterable[int]:
  for i in range(n):
   if i == 3: return
   yield i
  yield from [9]
 def draws(self, rng):
  while True:
   yield rng.random()
   if rng.random() < 0.5: return
 @cache
 def kept(self, rng): return rng.random()
 @staticmethod
 @lru_cache(maxsize=1)
 def last(rng, key): return rng.random()
 def answer(self):
  list(self.draws(random.Random(2)))
  rng = random.Random(1)
  """


@pytest.mark.parametrize(
    "line",
    [
        "return any(rng.random() < 2 for _ in range(5)), rng.random()",
        "return all(rng.random() > 2 for a in (1, 2) for b in (1, 2) if a), rng.random()",
        "return next((i for i in range(5) if rng.random() < 2), None), rng.random()",
        "return any([1][i] for i in range(3)), any(x for x in []), all(x for x in [])",
        "r = 3; return all(any(r == c for c in range(r + 1)) for r in range(r))",
        "g = (x for x in [1, 2, 3]); return next(g), next(g), list(g), list(g)",
        "return list(self.cells(2)), list(self.cells(9)), next(self.cells(1))",
        "return hash((1, -1, (2**70, True))), hash(()), hash(-(2**62)), hash((2**63, 3, 4))",
        "h = [5, 4]; heapq.heapify(h); heapq.heappush(h, 1); return heapq.heappop(h), h[0]",
        "return heapq.nlargest(1, [(1, 2), (2, 1)], key=op.itemgetter(1)), ascii_uppercase[2]",
        "draw, seen = rng.random, []; add = seen.append; add(draw()); return seen, self.count",
        "return list(map(str.upper, 'ab')), max([1, 2], key=self.minus), dict(key=self.count)",
        "a, b = Counter('abb'), defaultdict(int, x=1); return max(a, key=a.get), min(b, key=b.get)",
        "s = t = {1, 2, 3}; s.difference_update([1]); s.intersection_update({3}); return list(t)",
        "return sorted(self.draws(rng)), rng.random()",
        "return self.kept(rng), self.kept(rng), [self.last(rng, key) for key in (1, 1, 2, 1)]",
        "a, b = zip('ab', 'cd'), enumerate('ab'); return next(a), next(a), next(b), list(b)",
        "a: object = reversed([1, 2, 3]); return next(a), list(a), list(a)",
        "return sorted(set().union(*[{1}, [2]])), list(set.intersection({1, 2}, {2}, {2, 3}))",
        "return self.union(1, 2), len({1}.difference())",
        "a = list(range(9)); del a[:2], a[::3]; return a",
        "return self.UP, self.DOWN, self.REST, self.A, self.B, getattr(self, 'seven')",
    ],
)
def test_an_idiom_gives_what_python_gives(line):
    names = {"MineBehavior": object, "random": random}
    exec(HEAD + line, names)
    ours = ask_once(read_program(HEAD + line, "Rule"), "{}", "_me.part.answer()")
    assert ours == names["Rule"]().answer()


@pytest.mark.parametrize(
    "line",
    [
        "return next(self.draws(rng))",
        "yield self.kept(0)",
        "def hidden(c): yield c.is_revealed\n  for _ in hidden(rng): rng.is_revealed = True",
    ],
)
def test_a_generator_that_could_differ_is_refused(line):
    with pytest.raises(RuleError, match="sandbox lacks: yield in a function that"):
        sandboxed_part(HEAD + line, "Rule")


@pytest.mark.parametrize("owner", ["game", "game.player", "board", "board.grid[0][0]"])
def test_an_added_attribute_lasts_for_one_game(owner):
    source = f"""
class Rule(MineBehavior):
    def on_post_action(self, board, game, action):
        {owner}.turns = getattr({owner}, "turns", 0) + 1
        game.player.health = {owner}.turns
"""
    mechanic = Mechanic("single", behavior=sandboxed_part(source, "Rule"))
    arena = Arena(Rules("6x6/6", mechanic, "zero"), 1)
    for game in range(2):
        arena.deal(0, 7, game)
        for cell in (0, 1, 6):
            arena.move(0, cell)
        assert arena.status(0).lives == 3
