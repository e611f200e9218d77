"""Finds what a mechanic's clues say of the mines, by trying the simplest account first."""

from typing import NamedTuple

import numpy as np

from mineenv.game.rules import tables_of
from mineenv.solver.model import by_count
from mineenv.solver.model.by_marks import fit_marks
from mineenv.solver.model.local import fit_local, found_scope, neighbor_scope
from mineenv.solver.model.nearest import fit_nearest
from mineenv.solver.model.samples import Sampler
from mineenv.solver.model.tables import CODES, IGNORED, ClueTables, Decoder

_BOARDS_VARIED = 8
_LEAST_SPREAD = 0.2  # the chances of a code that says nothing differ by less, through sampling


class ClueModel(NamedTuple):
    tables: ClueTables
    ignores: tuple[str, ...] = ()
    redrawn: bool = False
    decoder: Decoder | None = None


class _Changes(NamedTuple):
    """Whether a clue changes, while the mines stay as they are."""

    when_asked_again: bool
    with_seed: bool
    with_marks: bool  # open cells and flags


def probe_clues(sampler: Sampler) -> ClueModel:
    if sampler.rules.mechanic.traits.clue_is_function_of_count:
        shown = tables_of(sampler.rules).shown
        return ClueModel(by_count.count_tables(sampler, np.arange(CODES)[:, None] == shown))
    changes = _changes(sampler)
    is_random = changes.when_asked_again or changes.with_seed
    if is_random and not changes.with_marks:
        if (chances := by_count.declared_chances(sampler)) is not None:
            return ClueModel(by_count.count_tables(sampler, chances), (), changes.when_asked_again)
        gap = "It takes each clue for noise around the count, with chances estimated from samples."
        return _estimated(sampler, gap)._replace(redrawn=changes.when_asked_again)
    if not is_random and (model := _exact(sampler, changes.with_marks)):
        return model
    if not changes.with_marks:
        gap = "It ignores what a clue says of the mines beyond the count of its neighbours."
        return _estimated(sampler, gap)
    if not is_random and (found := fit_marks(sampler)):
        gap = "It reads each clue as it shows now, and ignores what it showed before."
        tables = by_count.count_tables(sampler, found.possible)
        return ClueModel(tables, (gap,), decoder=found.decoder)
    possible = by_count.possible_counts(sampler)
    if possible.all():
        return unread(sampler, "which depend on open cells or flags in a way that it cannot model")
    gap = "It reads a clue for the counts that it allows, and ignores what else it says."
    return ClueModel(by_count.count_tables(sampler, possible), (gap,))


def unread(sampler: Sampler, reason: str) -> ClueModel:
    return ClueModel(_silent(sampler), (f"It ignores the clues, {reason}.",))


def _silent(sampler: Sampler) -> ClueTables:
    tables = by_count.count_tables(sampler, np.ones((CODES, sampler.rules.max_count + 1)))
    return tables._replace(kind=IGNORED)


def _exact(sampler: Sampler, reads_marks: bool) -> ClueModel | None:
    if reads_marks:
        tables = by_count.fit_compared(sampler)
        if tables is None and not _reads_hidden_mines(sampler):
            tables = _silent(sampler)
    else:
        tables = fit_local(sampler, neighbor_scope(sampler)) or fit_nearest(sampler)
        if tables is None and (scope := found_scope(sampler)) is not None:
            tables = fit_local(sampler, scope)
    if tables is None:
        return None
    is_cut = bool((tables.shows < 0).any())
    gap = f"It ignores what a clue says of mines past its {tables.size.max()} nearest cells."
    return ClueModel(tables, (gap,) * is_cut)


def _estimated(sampler: Sampler, gap: str) -> ClueModel:
    chances = by_count.estimated_chances(sampler)
    # The total variation between two counts' codes is how well a clue can tell them apart.
    if abs(chances[:, :, None] - chances[:, None]).sum(0).max() / 2 < _LEAST_SPREAD:
        return unread(sampler, "in which it found nothing about the count")
    return ClueModel(by_count.count_tables(sampler, chances), (gap,))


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


def _reads_hidden_mines(sampler: Sampler) -> bool:
    for sample in sampler.samples:
        mines = np.where(sample.opened, sample.mines, sampler.mask(0.5))
        sampler.start(mines, sample.opened, sample.flags)
        if (sampler.ask(sample.cells) != sample.codes).any():
            return True
    return False
