"""Clues that are read through the count, though it does not decide them: noise and ranks."""

from typing import cast

import numpy as np

from mineenv.game.codes import OTHER_CLUE
from mineenv.game.mechanic.parts.clues import Noisy
from mineenv.game.rules import Rules, alphabet
from mineenv.solver.clues import true_meanings
from mineenv.solver.model.samples import CASES, Question, Sampler
from mineenv.solver.model.tables import CODES, COMPARED, ClueArrays, silent_arrays


def declared_chances(rules: Rules) -> np.ndarray:
    """What the clue's `chances(count)` says: a row for each code and a column for each count."""
    likelihood, part = np.zeros((CODES, rules.max_count + 1)), cast(Noisy, rules.mechanic.clues)
    for count in range(rules.max_count + 1):
        for clue, chance in part.chances(count).items():
            likelihood[alphabet(rules).code(clue), count] += chance
    return likelihood


def likely_chances(sampler: Sampler) -> np.ndarray:
    """The declared chances, if the clue has any and the samples agree; else an estimate."""
    if hasattr(sampler.rules.mechanic.clues, "chances"):
        seen, declared = _tally(sampler), declared_chances(sampler.rules)
        expected = declared * seen.sum(0)
        is_far = abs(seen - expected) > 5 * np.sqrt(abs(expected)) + 3
        if not (is_far.any() or seen[declared <= 0].any()) and np.allclose(declared.sum(0), 1):
            return declared
    return _estimated_chances(sampler)


def _estimated_chances(sampler: Sampler) -> np.ndarray:
    """How often each count showed each code. A code that never showed says nothing."""
    seen = _full_tally(sampler)
    is_known = seen.any(1, keepdims=True)
    # Good and Turing's estimate: the codes that a count never showed are together as likely as
    # those that it showed once.
    unseen = (seen == 1).sum(0) / np.maximum((is_known & (seen == 0)).sum(0), 1)
    return np.where(is_known, np.where(seen > 0, seen, np.minimum(unseen, 1)) / seen.sum(0), 1.0)


def possible_counts(sampler: Sampler) -> np.ndarray:
    """1 for each count that a code was seen with. A code that was seen too seldom says nothing."""
    seen = _full_tally(sampler)
    seen[OTHER_CLUE] = 0
    # Where no code ever stood for two counts, the cases of all codes speak for each of them.
    enough = 1 if ((seen > 0).sum(1) <= 1).all() else CASES
    found = (seen > 0) | (seen.sum(1, keepdims=True) < enough)
    declared = _declared_counts(sampler)
    is_declared = not (declared.all() or seen[~declared].any())
    return (declared if is_declared else found).astype(float)


def fit_compared(sampler: Sampler) -> ClueArrays | None:
    """Fits the clue to the numbers of open neighbours with a lower, equal and higher count."""
    for distinct in (True, False):
        rows, answers = [], []
        for sample in sampler.samples:
            counts, around = sampler.counts(sample.mines), sampler.neighbors[sample.cells]
            is_open = (sample.opened & ~sample.mines)[around] & sampler.is_neighbor[sample.cells]
            own, is_alone = counts[sample.cells], ~is_open.any(1)
            if (sample.codes != own)[is_alone].any():
                return None
            others = np.sort(np.where(is_open, counts[around], -1))
            is_taken = (np.diff(others, prepend=-1) > 0) if distinct else others >= 0
            sides = np.sign(others - own[:, None])
            terms = [(is_taken & (sides == side)).sum(1) for side in (-1, 0, 1)]
            rows.append(np.column_stack([np.ones_like(own), *terms])[~is_alone])
            answers.append(sample.codes[~is_alone])
        terms_of, codes = np.concatenate(rows), np.concatenate(answers)
        factors = np.linalg.lstsq(terms_of, codes)[0].round().astype(np.int8)
        if len(codes) >= CASES and (terms_of @ factors == codes).all():
            return compared_arrays(sampler.rules, factors, distinct)
    return None


def compared_arrays(rules: Rules, factors: np.ndarray, distinct: bool) -> ClueArrays:
    return silent_arrays(rules)._replace(kind=COMPARED, compared=factors, distinct=distinct)


def _declared_counts(sampler: Sampler) -> np.ndarray:
    return true_meanings(sampler.rules)[:, None] >> np.arange(sampler.rules.max_count + 1) & 1 > 0


def _tally(sampler: Sampler) -> np.ndarray:
    """How often each code was seen with each count."""
    seen = np.zeros((CODES, sampler.rules.max_count + 1))
    for sample in sampler.samples:
        np.add.at(seen, (sample.codes, sampler.counts(sample.mines)[sample.cells]), 1)
    return seen


def _full_tally(sampler: Sampler) -> np.ndarray:
    """With boards made for the counts that random ones seldom have."""
    seen, questions, counts = _tally(sampler), [], []
    for count, cases in enumerate(seen.sum(0).astype(int)):
        able = np.flatnonzero(sampler.degree >= count)
        for cell in sampler.rng.choice(able, max(CASES - cases, 0)).tolist():
            around = sampler.neighbors[cell, : sampler.degree[cell]]
            questions.append(Question(cell, around, sampler.rng.permutation(len(around)) < count))
            counts.append(count)
    np.add.at(seen, (sampler.answers(questions), np.array(counts, int)), 1)
    return seen
