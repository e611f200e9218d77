"""What a summary shows, in plain sentences, the most wanted first."""

from mineenv.report.sentences import caveats, exam, rankings, spreads
from mineenv.report.summary import Summary


def findings(summary: Summary) -> list[str]:
    if summary.is_exam:
        return exam.findings(summary)
    return [
        *rankings.trends(summary),
        *rankings.comparison(summary),
        *rankings.pooled(summary),
        *spreads.ranges(summary),
        *spreads.baseline_alone(summary),
        *spreads.unmeasured(summary),
        *caveats.ignored_rules(summary),
        *caveats.cleared_without_win(summary),
        *caveats.no_model(summary),
        *caveats.identical_games(summary),
        *spreads.lifts(summary),
        *caveats.failures(summary),
    ]


def cautions(summary: Summary) -> list[str]:
    """What a reader of the results and spreads alone should know, the most needed first."""
    if summary.is_exam:
        return [*exam.cautions(summary), *summary.warnings]
    return [
        *summary.warnings,
        *spreads.unmeasured(summary),
        *caveats.cleared_without_win(summary),
        *caveats.no_model(summary),
        *spreads.baseline_alone(summary),
        *(note for note in summary.notes if note not in summary.warnings),
    ]


def remarks(summary: Summary) -> list[str]:
    """All that a report says beside its tables."""
    return [*findings(summary), *summary.notes, *caveats.usage(summary)]
