"""Which agents play without part of the rules, and which part."""

from functools import lru_cache

from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Sample
from mineenv.support.errors import MineenvError

_COUNTING_AGENTS = ("pafg", "lookahead")  # ladder reads whatever a clue says of the count


def ignored_by(sample: Sample) -> list[str]:
    return _unread(sample) if _name(sample) in _COUNTING_AGENTS else []


def is_stand_in(sample: Sample) -> bool:
    """Whether this is bayes on a mechanic where it joins the default agents."""
    return _name(sample) == "bayes" and bool(_unread(sample))


def may_understate_skill(best: Sample, group: list[Sample], beats_luck: bool) -> bool:
    """Whether a skill spread with this best agent says more of the agent than of the rules."""
    stand_ins = [each for each in group if is_stand_in(each)]
    if ignored_by(best):  # unless it got as far as an agent that reads all the rules
        return not any(each.mean_progress <= best.mean_progress for each in stand_ins)
    if not _unread(best) or stand_ins:
        return False
    # Under noise or distances, what ladder can prove of a count is next to nothing.
    return _name(best) == "ladder" or not beats_luck


def _name(sample: Sample) -> str:
    return split_spec(sample.spec)[0]


def _unread(sample: Sample) -> list[str]:
    """Empty too where it is not known, as for games that come from a DataFrame."""
    if not sample.sources:
        return []
    source = sample.sources[0]
    series = source.series
    if series.unread_by_pafg is not None:
        return series.unread_by_pafg
    # An older run does not hold the answer, which built-in rules can give again.
    from mineenv.replay.replay import names_users_code

    return [] if names_users_code(source) else _worked_out(series.size, series.mechanic_spec)


@lru_cache(maxsize=256)
def _worked_out(board: str, mechanic: str) -> list[str]:
    from mineenv.agent.roles import ignored_by_fixed_solver
    from mineenv.game.rules import Rules

    try:
        return ignored_by_fixed_solver(Rules(board, mechanic, "any"))
    except MineenvError:  # the results of rules that can no longer be built are still reported
        return []
