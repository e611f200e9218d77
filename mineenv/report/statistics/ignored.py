"""Which agents play without part of the rules, and which part."""

from functools import lru_cache

from mineenv.errors import MineenvError
from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Sample

_COUNTING_AGENTS = ("pafg", "lookahead")  # ladder reads whatever a clue says of the count


def ignored_by(sample: Sample) -> list[str]:
    """Empty too where it is not known, as for games that come from a DataFrame."""
    if split_spec(sample.spec)[0] not in _COUNTING_AGENTS or not sample.sources:
        return []
    source = sample.sources[0]
    series = source.series
    if series.unread_by_pafg is not None:
        return series.unread_by_pafg
    # An older run does not hold the answer, which built-in rules can give again.
    from mineenv.report.replays.replay import names_users_code

    return [] if names_users_code(source) else _worked_out(series.size, series.mechanic_spec)


@lru_cache(maxsize=256)
def _worked_out(board: str, mechanic: str) -> list[str]:
    from mineenv.game.rules import Rules
    from mineenv.game.unread import unread_by_pafg

    try:
        return unread_by_pafg(Rules(board, mechanic, "any"))
    except MineenvError:  # the results of rules that can no longer be built are still reported
        return []
