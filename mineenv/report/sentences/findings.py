"""What a summary shows, in plain sentences, the most wanted first."""

from mineenv.report.sentences import caveats, estimates, rankings, spreads
from mineenv.report.sentences.introduction import listed
from mineenv.report.sentences.phrases import FEW, by_setting, capped, place_of, without_small_runs
from mineenv.report.summary import Summary


def findings(summary: Summary) -> list[str]:
    pairs = by_setting(summary.head_to_head)
    results = by_setting(without_small_runs(summary, summary.results))
    ranks = {setting: rankings.ranking(rows) for setting, rows in results.items()}
    found = capped(list(rankings.trends(summary)), "curves are in the tables")
    if len(ranks) <= FEW:
        found += [rankings.leader(summary, ranks[each], pairs.get(each, [])) for each in ranks]
    else:
        found += rankings.leaders(ranks, pairs) + rankings.overall(summary)
    found += capped(list(rankings.own_agents(summary, ranks)), "agents are in the tables")
    small = [
        rankings.too_few_games(summary, row)
        for row in summary.results
        if row["small_run"] or (row["board"], row["mechanic"]) not in ranks
    ]
    lifts = [spreads.llm_lift(summary, row) for row in summary.llm_lift if not row["identical"]]
    failures = [
        f"{row['agent']} did not finish every game on {place_of(summary, row)}: "
        f"{estimates.counted(row['counts'])}. Those games count against it."
        for row in summary.failures
    ]
    return [
        *found,
        *capped(small, "results have too few games to rank"),
        *rankings.pooled(summary),
        *spreads.skill_spreads(summary),
        *spreads.differences(summary),
        *caveats.early_goals(summary),
        *capped(spreads.win_spreads(summary), "win spreads are in the tables"),
        *caveats.ignored_rules(summary),
        *caveats.cleared_without_win(summary),
        *caveats.identical_games(summary),
        *caveats.no_model(summary),
        *capped(lifts, "lifts are in the tables"),
        *capped(failures, "results include games that went wrong"),
    ]


def cautions(summary: Summary) -> list[str]:
    """The findings without which the tables alone would mislead."""
    rows = summary.spread_differences
    found = []
    if moved := [place_of(summary, row) for row in rows if spreads.is_from_baseline_alone(row)]:
        found.append(
            f"On {listed(moved)} the skill spread differs only because {summary.baseline}'s "
            "progress does."
        )
    found += caveats.ignored_rules(summary) + caveats.early_goals(summary)
    found += caveats.cleared_without_win(summary) + caveats.identical_games(summary)
    return found + caveats.no_model(summary)
