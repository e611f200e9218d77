"""What a report on an exam must tell a reader who has never heard of it."""

from mineenv.report.sentences.phrases import plural
from mineenv.report.summary import Summary

TERMS = {
    "Exam score": "The share won, from 0 to 1, with each rule weighing the same. A perfect "
    "reasoner scores 1.",
    "No-guess games": "Whole games that logic alone can win.",
    "Puzzles": "One click from a position, which wins only if that cell was provably safe.",
    "Tier": "A rule of tier 1 adds mines up, one of tier 2 loses information in one way, and one "
    "of tier 3 in several.",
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
    found = {}
    for run in summary.runs:
        for each in run.manifest.series:
            assert each.exam is not None
            name = f"{each.mechanic.partition(':')[0]} (tier {each.exam.tier}, {each.size})"
            found[name] = max(each.mechanic_description.splitlines(), key=len)
    return found
