"""One win rate and progress for each agent, over several boards and mechanics."""

from mineenv.report.statistics import rows
from mineenv.report.statistics.ignored import is_stand_in
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample, well_played


def overall_rows(samples: list[Sample]) -> list[Row]:
    """The best first. Every board and mechanic weighs the same."""
    found = [
        {"agent": agent}
        | rows.mean_scores(own)
        | {"games": sum(each.games for each in own), "series": len(own)}
        | rows.origin(*own)
        | rows.common_sweep(*own)
        for agent, own in _compared(samples).items()
    ]
    return sorted(found, key=lambda row: (-row["win_rate"], -row["progress"]))


def notes(samples: list[Sample]) -> list[str]:
    if not (compared := _compared(samples)):
        return []
    used = {(each.board, each.mechanic) for own in compared.values() for each in own}
    left = [s.agent for s in samples if s.agent not in compared]
    left += [f"{s.board} {s.mechanic}" for s in samples if (s.board, s.mechanic) not in used]
    names = ", ".join(dict.fromkeys(left))
    return [f"Overall scores leave out, for want of games in common: {names}."] if left else []


def _compared(samples: list[Sample]) -> dict[str, list[Sample]]:
    """Each agent's samples on the boards and mechanics that all of them played, if two or more."""
    played: dict[str, dict[tuple[str, str], Sample]] = {}
    for each in well_played(samples) if samples else []:
        played.setdefault(each.agent, {})[each.board, each.mechanic] = each
    # The agents that played the most come first. One that would leave under two is passed over.
    common: set[tuple[str, str]] = set()
    for own in sorted(played.values(), key=len, reverse=True):
        if common and all(map(is_stand_in, own.values())):
            continue  # or the scores would cover only the mechanics where pafg is at its worst
        if len(narrower := common & own.keys() if common else set(own)) > 1:
            common = narrower
    return {
        agent: [sample for where, sample in own.items() if where in common]
        for agent, own in played.items()
        if common and common <= own.keys()
    }
