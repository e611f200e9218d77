"""The pieces that the summary's rows are made of."""

import math
from collections.abc import Callable
from typing import Any

from mineenv.report.statistics import stats
from mineenv.report.statistics.agents import ignored_by
from mineenv.report.statistics.contrast import Contrast, Term, mean_of_repeats
from mineenv.report.statistics.pairing import Pair
from mineenv.report.statistics.sample import Sample, Tally
from mineenv.report.statistics.stats import Estimate, Moments

Row = dict[str, Any]


def labels(sample: Sample) -> Row:
    return {"board": sample.board, "mechanic": sample.mechanic, "agent": sample.agent}


def origin(sample: Sample, *others: Sample) -> Row:
    """The swept values of `sample`, and the runs and the fewest repeats behind them all."""
    samples = (sample, *others)
    return {
        "replicates": min((len(each.repeats) for each in samples if each.repeats), default=1),
        "sweep": dict(sample.sweep),
        "runs": list(dict.fromkeys(run for each in samples for run in each.runs)),
    }


def common_sweep(first: Sample, *others: Sample) -> Row:
    values = first.sweep.items()
    return {"sweep": {k: v for k, v in values if all(each.sweep.get(k) == v for each in others)}}


def pair_origin(pair: Pair) -> Row:
    return {"shared_only": pair.leaves_games_out} | origin(pair.a, pair.b)


def estimate(name: str, found: Estimate) -> Row:
    ends = [None if math.isnan(end) else float(end) for end in found[1:]]
    return {name: float(found.value), f"{name}_ci": ends}


def scores(tally: Tally) -> Row:
    return (
        {"games": tally.progress.count, "wins": tally.wins}
        | estimate("win_rate", tally.estimate("win_rate"))
        | estimate("progress", tally.estimate("progress"))
    )


def mean_scores(samples: list[Sample]) -> Row:
    """Every sample weighs the same, and within it every repeat."""
    terms = [Term(1 / len(samples), sample) for sample in samples]
    wins, progress = Contrast(terms, "win_rate").estimate(), Contrast(terms).estimate()
    return estimate("win_rate", wins) | estimate("progress", progress)


def result(sample: Sample) -> Row:
    return (
        labels(sample)
        | scores(Tally(sample.wins, sample.progress))
        | (mean_scores([sample]) if sample.repeats else {})
        | estimate("clicks", cost(sample, lambda each: each.click_moments, _most_moves(sample)))
        | {name: count for name, count in sample.outcomes.items() if name != "won"}
        | {"approximate_games": sample.approximate_games}
        | {"note": str(sample.prepared.get("note", ""))}
        | {"ignores": " and ".join(ignored_by(sample))}
        | origin(sample)
        | {"headline": sample.headline}
    )


def cost(sample: Sample, measure: Callable[[Sample], Moments], most: float = math.inf) -> Estimate:
    """Clicks or time, which are never negative."""
    return mean_of_repeats([stats.mean_interval(measure(each)) for each in sample.members], most)


def _most_moves(sample: Sample) -> float:
    """A game stalls after four moves for each cell."""
    if not sample.sources:
        return math.inf
    return 4 * sample.sources[0].series.rows * sample.sources[0].series.cols


def gap(pair: Pair, found: Estimate, agent_key: str) -> Row:
    return (
        {"board": pair.a.board, "mechanic": pair.a.mechanic, agent_key: pair.a.agent}
        | {"value": found.value, "ci": [found.low, found.high]}
        | {"games": pair.games, "paired": pair.paired, "identical": pair.identical}
        | pair_origin(pair)
    )


def differences(pair: Pair) -> Row:
    return (
        {"games": pair.games, "paired": pair.paired}
        | estimate("win_difference", pair.difference("win_rate"))
        | estimate("progress_difference", pair.difference("progress"))
    )
