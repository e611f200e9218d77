"""Guesses from samples what a clue without a table says of the mines."""

from dataclasses import replace
from typing import NamedTuple

from mineenv.game.rules import Rules
from mineenv.solver.model import by_count
from mineenv.solver.model.by_marks import fit_marks
from mineenv.solver.model.nearest import fit_nearest
from mineenv.solver.model.samples import Sampler
from mineenv.solver.model.tables import RuleModel, count_arrays, silent_arrays

_BOARDS_VARIED = 8
_LEAST_SPREAD = 0.2  # the chances of a code that says nothing differ by less, through sampling


class _Changes(NamedTuple):
    """Whether a clue changes, while the mines stay as they are."""

    when_asked_again: bool
    with_seed: bool
    with_marks: bool  # open cells and flags


def sample_clues(sampler: Sampler) -> RuleModel:
    """Takes the first account that fits every sample."""
    rules, changes = sampler.rules, _changes(sampler)
    is_random = changes.when_asked_again or changes.with_seed
    if not changes.with_marks:
        found = None if is_random else fit_nearest(sampler)
        return found or _by_chances(sampler, not changes.when_asked_again)
    if not is_random and (compared := by_count.fit_compared(sampler)):
        return RuleModel(compared)
    if not is_random and (decoded := fit_marks(sampler)):
        gap = "It reads each clue as it shows now, and ignores what it showed before."
        model = RuleModel(count_arrays(rules, decoded.possible, False), (gap,))
        return replace(model, decoder=decoded.decoder)
    possible = by_count.possible_counts(sampler)
    if possible.all():
        return unread(rules, "which depend on open cells or flags in a way that it cannot model")
    gap = "It reads a clue for the counts that it allows, and ignores what else it says."
    return RuleModel(count_arrays(rules, possible, False), (gap,))


def unread(rules: Rules, reason: str) -> RuleModel:
    return RuleModel(silent_arrays(rules), (f"It ignores the clues, {reason}.",))


def _by_chances(sampler: Sampler, stay_as_shown: bool) -> RuleModel:
    chances = by_count.likely_chances(sampler)
    # The total variation between two counts' codes is how well a clue can tell them apart.
    if abs(chances[:, :, None] - chances[:, None]).sum(0).max() / 2 < _LEAST_SPREAD:
        return unread(sampler.rules, "in which it found nothing about the count")
    gap = "It ignores what a clue says of the mines beyond the count of its neighbours."
    return RuleModel(count_arrays(sampler.rules, chances, stay_as_shown), (gap,))


def _changes(sampler: Sampler) -> _Changes:
    again = seed = marks = False
    for sample in sampler.samples[: max(_BOARDS_VARIED, len(sampler.samples) // 6)]:
        sampler.start(sample.mines, sample.opened, sample.flags)
        codes = sampler.ask(sample.cells)
        seed |= bool((codes != sample.codes).any())
        again |= bool((codes != sampler.ask(sample.cells)).any())
        # Only some are asked, so that the cells around them are free to close.
        some = sampler.rng.random(len(codes)) < 0.4
        sampler.game.mark(*sampler.marks(sample.mines, sample.cells[some]))
        marks |= bool((codes[some] != sampler.ask(sample.cells[some])).any())
    return _Changes(again, seed, marks and not again)
