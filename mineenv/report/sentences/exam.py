"""What a report on an exam says: its terms, its rules and its findings."""

from mineenv.report.sentences.estimates import score
from mineenv.report.sentences.phrases import listed, plural
from mineenv.report.statistics import agents
from mineenv.report.summary import Row, Summary

_SCALE = ("luck", "trivial", "general")
PART_NAMES = {"games": "No-guess games", "puzzles": "Puzzles"}
TERMS = {
    "Exam score": "The share won, from 0 to 1, with each rule weighing the same. A perfect "
    "reasoner scores 1.",
    "No-guess games": "Whole games that logic alone can win.",
    "Puzzles": "One click from a position, which wins only if that cell was provably safe.",
    "Tier": "A rule of tier 1 adds mines up, one of tier 2 loses information in one way, and one "
    "of tier 3 in several. Each tier has a larger board.",
    "Depth": "The fewest clues that prove a cell safe. 5 is five or more, or the mine total.",
    "[low, high]": "A 95% interval, for the score over all the rules that could have been drawn.",
}


def introduction(summary: Summary) -> str:
    manifest = summary.runs[0].manifest
    items = [each.exam for run in summary.runs for each in run.manifest.series if each.exam]
    return (
        f"{plural(len({row['agent'] for row in summary.exam}), 'agent')} sat version "
        f"{items[0].version} of the mineenv exam: Minesweeper under "
        f"{plural(len({item.rule for item in items}), 'new rule')}, drawn from seed "
        f"{manifest.seed}. Each rule changes what the number in an open cell means."
    )


def rules(summary: Summary) -> dict[str, str]:
    """Each rule's clue in words, which is the one line that sets it apart."""
    return {
        f"{each.mechanic.partition(':')[0]} (tier {each.exam.tier}, {each.size})": max(
            each.mechanic_description.splitlines(), key=len
        )
        for run in summary.runs
        for each in run.manifest.series
        if each.exam
    }


def name_of(row: Row) -> str:
    unranked = f" (unranked: {plural(row['rules'], 'rule')})"
    return row["agent"] + ("" if row["complete"] else unranked)


def findings(summary: Summary) -> list[str]:
    """Of the agents that were named, and not of the scale, unless that stands alone."""
    scale = {s.agent for s in summary.samples if agents.role(s) in _SCALE}
    leads = {(row["part"], row["agent"], row["rival"]): row for row in summary.exam_differences}
    found = []
    for part, name in PART_NAMES.items():
        ranked = [row for row in summary.exam if row["part"] == part and row["complete"]]
        if named := [row for row in ranked if row["agent"] not in scale] or ranked:
            first, *rivals = named
            sentence = f"In {name.lower()}, {first['agent']} scored {score(first, 'score')}"
            gaps = [leads[part, first["agent"], rival["agent"]] for rival in rivals]
            if level := [row["rival"] for row in gaps if row["ci"][0] <= 0]:
                sentence += f". These rules do not tell it from {listed(level)}"
            elif gaps:
                sentence += f", ahead of {gaps[0]['rival']} by {score(gaps[0], 'value', '+')}"
            found.append(f"{sentence}.")
    return found + cautions(summary)


def cautions(summary: Summary) -> list[str]:
    found = [
        f"{row['agent']} could not take up {row['unplayable_rules']} of its "
        f"{plural(row['rules'], 'rule')} in {row['part']}, and scores 0 on those."
        for row in summary.exam
        if row["unplayable_rules"]
    ]
    if found:
        found[-1] += f" One reason: {next(iter(summary.unplayed)).series.unsupported_reason}"
    if unscored := [each.agent for each in summary.candidates if not each.rules]:
        found.append(f"{listed(unscored)} finished no rule yet. Repeat the command to go on.")
    return found
