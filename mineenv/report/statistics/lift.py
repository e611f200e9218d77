"""What adapting the fixed solver gained, in progress and in wins."""

from mineenv.report.statistics import agents, rows
from mineenv.report.statistics.pairing import Pairs
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Measure, Sample, well_played

NEAR_CEILING = 0.9  # past this progress, adaptations that win very differently have one lift
# Each further key of a row, with the role of the agent that it is measured from.
_GAINS: dict[str, tuple[str, Measure]] = {
    "over_random": ("luck", "progress"),
    "over_bayes": ("general", "progress"),
    "wins_over_bayes": ("general", "win_rate"),
}


def lift_rows(group: list[Sample], pairs: Pairs) -> list[Row]:
    adapted = agents.with_role("adapted", group)
    if not adapted or (fixed := _yardstick("fixed", group)) is None:
        return []
    found = []
    for sample in adapted:
        pair = pairs[sample, fixed]
        row = rows.gap(pair, pair.difference("progress"), "agent")
        row |= rows.estimate("win_lift", pair.difference("win_rate"))
        for key, (role, measure) in _GAINS.items():
            if other := _yardstick(role, group):
                row |= rows.estimate(key, pairs[sample, other].difference(measure))
            else:
                row |= {key: None, f"{key}_ci": [None, None]}
        headline = "win_rate" if sample.mean_progress >= NEAR_CEILING else sample.headline
        found.append(row | {"baseline_agent": fixed.agent, "headline": headline})
    return found


def _yardstick(role: str, group: list[Sample]) -> Sample | None:
    """The built-in agent of that role with its default options, whatever its label."""
    found = [each for each in agents.with_role(role, group) if agents.has_default_options(each)]
    return well_played(found)[0] if found else None
