"""Draws new rules from a seed: a clue, and a board on which it has no-guess games and puzzles."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, product, repeat
from typing import NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.arena.dealing import can_deal
from mineenv.bench.plan.experiment import MAX_SEED
from mineenv.exam.formulas import TIERS, FormulaDrawer
from mineenv.game.codes import WON
from mineenv.game.mechanic.mechanic import Mechanic, built_mechanic, changed
from mineenv.game.mechanic.mechanic_file import read_mechanic_table
from mineenv.game.mechanic.parts.formula import ParsedFormula, parse_formula
from mineenv.game.rules import Rules, least_efforts
from mineenv.game.seeding import stream_key
from mineenv.support.errors import InputError, whole_number

#: It rises whenever a seed gives other rules or boards, so that such exams are never compared.
VERSION = 2
DEPTHS = (2, 3, 4, 5)
MOST_RULES = 100_000

_COMMONEST_CLUE = 0.6  # the share of cells that may show any one value
_GAME_EFFORT = 0.1  # well under 1, since a rule must have boards to spare


class _Tier(NamedTuple):
    board: str
    puzzle_effort: float
    trial_games: int  # on a long board, few will do


# On a smaller or sparser board than the first, a player that guesses wins too often. Short proofs
# need clues that read few cells, as on an edge, so the most places to look fit on a narrow board.
_TIERS = {
    1: _Tier("11x11/42", 0.15, 20),
    2: _Tier("40x7/98", 0.1, 10),
    3: _Tier("240x7/588", 0.6, 4),
}


class DrawnRule(NamedTuple):
    mechanic: Mechanic
    tier: int
    ways: dict[int | None, Rules]  # its puzzles by their depth, and under None its no-guess games


def sample_mechanics(count: int, seed: int = 0) -> list[Mechanic]:
    """New rules, of the exam's three tiers in turn. No exam of any seed has one of them.

    Each has its own board, and a longer list begins with the shorter one.
    """
    return [rule.mechanic for rule in drawn_rules(count, seed, for_exam=False)]


def drawn_rules(count: int, seed: int, for_exam: bool) -> Iterator[DrawnRule]:
    count = whole_number("The number of rules", count, 1, MOST_RULES)
    seed = whole_number("The seed", seed, 0, MAX_SEED)
    seen = {_fingerprint(_probed_clues(parse_formula("mines(ring)")))}
    streams = {tier: _rules_of_tier(tier, seed, for_exam, seen) for tier in TIERS}
    return (next(streams[tier]) for tier in islice(cycle(TIERS), count))


def _rules_of_tier(tier: int, seed: int, for_exam: bool, seen: set[str]) -> Iterator[DrawnRule]:
    drawer = FormulaDrawer(f"mineenv/{'exam' if for_exam else 'training'}/{seed}/{tier}")
    board, puzzle_effort, trial_games = _TIERS[tier]
    while True:
        text = drawer.draw(tier)
        try:
            formula = parse_formula(text)
        except InputError:  # it has too many cells or combinations
            continue
        clues = _probed_clues(formula)
        name = _fingerprint(clues)
        # Every rule belongs for good to the exams or to training, however it is written.
        if name in seen or (name < "8") != for_exam:
            continue
        seen.add(name)
        if max(Counter(clues).values()) > _COMMONEST_CLUE * len(clues):
            continue
        mechanic = _mechanic(f"rule-{name}", text, board)
        games = Rules(mechanic=changed(mechanic, no_guess=True))
        if not can_deal(games, _GAME_EFFORT) or _is_trivial(games, trial_games):
            continue
        puzzles = [Rules(mechanic=changed(mechanic, puzzle=depth)) for depth in DEPTHS]
        with ThreadPoolExecutor(len(puzzles)) as threads:  # dealers run outside the GIL
            has_puzzles = all(threads.map(can_deal, puzzles, repeat(puzzle_effort)))
        if has_puzzles:
            yield DrawnRule(mechanic, tier, {r.mechanic.puzzle: r for r in (games, *puzzles)})


def _is_trivial(games: Rules, count: int) -> bool:
    """Whether one clue at a time, as Turbo takes them, wins more than one game in 20."""
    with_turbo = Rules(mechanic=changed(games.mechanic, turbo=True))
    least_efforts(with_turbo).update(least_efforts(games))  # Turbo changes no deal
    arena, slots = Arena(with_turbo, count), np.arange(count)
    arena.deal(slots, stream_key(0, "practice-board"), slots)
    return 20 * int(np.count_nonzero(arena.status(slots).outcome == WON)) > count


def _mechanic(name: str, formula: str, board: str) -> Mechanic:
    table = {
        "name": name,
        "description": parse_formula(formula).words,
        "board": board,
        "reveal": "single",  # a flood would tell of the plain count
        "clues": {"name": "formula", "options": {"of": formula}},
    }
    return built_mechanic(*read_mechanic_table(table))


def _probed_clues(formula: ParsedFormula) -> list[int]:
    """What it shows on some fixed boards with no edge, at a cell of each parity."""
    clues = []
    for cell in product((0, 1), repeat=2):
        start, scanned = formula.scan(lambda r, c: True, *cell)
        for mines in _PROBES:
            state = start
            for near, amounts in scanned:
                if near in mines:
                    state = formula.with_mine(state, amounts)
            clues.append(formula.value(state))
    return clues


def _fingerprint(clues: list[int]) -> str:
    """The same for two formulas that tell the same, even if they number their clues otherwise."""
    order = list(dict.fromkeys(clues))
    return hashlib.sha256(repr([*map(order.index, clues)]).encode()).hexdigest()[:10]


_random = random.Random("mineenv/exam/probes").random
_PROBES = [{at for at in product(range(-3, 5), repeat=2) if _random() < 0.3} for _ in range(48)]
