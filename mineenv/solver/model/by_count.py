"""Clues that are read through the count, though it does not decide them: noise and ranks."""

import numpy as np

from mineenv.game.codes import OTHER_CLUE
from mineenv.game.rules import alphabet
from mineenv.solver.clues import true_meanings
from mineenv.solver.model.samples import CASES, Question, Sampler
from mineenv.solver.model.tables import CODES, COMPARED, ClueTables, sum_tables


def count_tables(sampler: Sampler, likelihood: np.ndarray) -> ClueTables:
    """`likelihood` has a row for each code and a column for each count."""
    return sum_tables(sampler.neighbors, sampler.degree, likelihood[None])


def declared_chances(sampler: Sampler) -> np.ndarray | None:
    """What the clue's `chances(count)` says, if it has that method and the samples agree."""
    chances = getattr(sampler.rules.mechanic.clues, "chances", None)
    if not callable(chances):
        return None
    seen, code = _tally(sampler), alphabet(sampler.rules).code
    likelihood = np.zeros(seen.shape)
    try:
        for count in range(seen.shape[1]):
            for clue, chance in chances(count).items():
                likelihood[code(clue), count] += chance
    except (TypeError, AttributeError):  # a user's method of that name may have another purpose
        return None
    expected = likelihood * seen.sum(0)
    is_far = abs(seen - expected) > 5 * np.sqrt(abs(expected)) + 3
    is_wrong = is_far.any() or seen[likelihood <= 0].any() or not np.allclose(likelihood.sum(0), 1)
    return None if is_wrong else likelihood


def estimated_chances(sampler: Sampler) -> np.ndarray:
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


def fit_compared(sampler: Sampler) -> ClueTables | None:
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
            tables = count_tables(sampler, _counts_by_rank(sampler, factors, distinct))
            return tables._replace(kind=COMPARED, compared=factors, distinct=distinct)
    return None


def _counts_by_rank(sampler: Sampler, factors: np.ndarray, distinct: bool) -> np.ndarray:
    """Which counts can show each code, with any numbers of lower, equal and higher neighbours."""
    most = sampler.rules.max_count
    possible = np.eye(CODES, most + 1)
    lower, equal, higher = sides = np.indices((most + 1,) * 3).reshape(3, -1)
    codes, total = factors[0] + factors[1:].astype(int) @ sides, sides.sum(0)
    for count in range(most + 1):
        room = (count, 1, most - count) if distinct else (most * count, most, most * (most - count))
        fits = (lower <= room[0]) & (equal <= room[1]) & (higher <= room[2])
        fits &= (total > 0) & (total <= most - count) & (codes >= 0) & (codes < CODES)
        possible[codes[fits], count] = 1
    return possible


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
