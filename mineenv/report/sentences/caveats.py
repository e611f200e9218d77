"""Sentences on how the agents played, which explain their scores."""

from collections import Counter

from mineenv.report.sentences import estimates
from mineenv.report.sentences.phrases import (
    by_setting,
    capped,
    listed,
    place_name,
    place_of,
    places_of,
    plural,
)
from mineenv.report.summary import Row, Summary


def ignored_rules(summary: Summary) -> list[str]:
    places: dict[tuple[str, str], list[Row]] = {}
    for group in by_setting([row for row in summary.results if row["ignores"]]).values():
        agents = [row["agent"] for row in group]
        who = f"{listed(agents)} {'ignores' if len(agents) == 1 else 'ignore'}"
        places.setdefault((who, group[0]["ignores"]), []).append(group[0])
    clauses = [f"{who} {what} on {places_of(summary, at)}" for (who, what), at in places.items()]
    return [f"{'; '.join(capped(clauses, 'such cases')).rstrip('.')}."] if clauses else []


def cleared_without_win(summary: Summary) -> list[str]:
    counts: dict[str, list[str]] = {}
    for sample in summary.samples:
        if count := sample.cleared_without_win:
            where = place_name(summary, *sample.setting)
            counts.setdefault(where, []).append(f"{sample.agent} in {count:,} of {sample.games:,}")
    sentences = [
        f"On {where}, the goal asks for more than a clear board. Some games were cleared and "
        f"still not won: {listed(each)}."
        for where, each in counts.items()
    ]
    return capped(sentences, "pairings of board and mechanic have such games")


def identical_games(summary: Summary) -> list[str]:
    places: dict[tuple[str, ...], list[str]] = {}
    for pairs in by_setting([row for row in summary.head_to_head if row["identical"]]).values():
        twins: dict[str, list[Row]] = {}
        for row in pairs:
            if not any(row["agent"] == twin["rival"] for twin in pairs):
                twins.setdefault(row["agent"], []).append(row)
        for agent, rows in twins.items():
            where = place_of(summary, rows[0])
            if shared := [row["games"] for row in rows if row["shared_only"]]:
                where += f" (the {plural(min(shared), 'game')} that they share)"
            places.setdefault((agent, *(row["rival"] for row in rows)), []).append(where)
    sentences = [
        f"{listed(agents)} played identical games on {listed(where)}."
        for agents, where in places.items()
    ]
    if len(sentences) <= 2:
        return sentences
    return [sentences[0], f"{len(sentences) - 1} more sets of agents played identical games."]


def no_model(summary: Summary) -> list[str]:
    bundled = [sample.agent for sample in summary.samples if sample.prepared.get("bundled")]
    if not bundled:
        return []
    return [f"No language model was called for {listed(bundled)}: it ran bundled example code."]


def failures(summary: Summary) -> list[str]:
    sentences = [
        f"{row['agent']} did not finish every game on {place_of(summary, row)}: "
        f"{estimates.counted(row['counts'])}. Those games count against it."
        for row in summary.failures
    ]
    return capped(sentences, "results include games that went wrong")


def totals(summary: Summary, rows: list[Row]) -> list[Row]:
    """An exam has a hundred series for each agent, which gets its first row with all the counts."""
    if not summary.is_exam:
        return rows
    found: dict[str, Row] = {}
    for row in rows:
        first = found.setdefault(row["agent"], row | {"mechanic": "the exam", "counts": Counter()})
        first["counts"].update(row["counts"])
    return list(found.values())


def usage(summary: Summary) -> list[str]:
    return [
        f"{row['agent']} on {place_of(summary, row)} used {estimates.counted(row['counts'])}."
        for row in totals(summary, summary.usage)
    ]
