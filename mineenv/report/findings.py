"""What a summary shows, in plain sentences."""

from mineenv.report import tables
from mineenv.report.statistics.summary import Row, Summary


def findings(summary: Summary) -> list[str]:
    found = [_leader(summary, *group) for group in summary.groups]
    for board in dict.fromkeys(board for board, _ in summary.groups):
        if spreads := tables.rows_of(summary.skill_spread, board):
            found.append(_spread(board, spreads))
    found += map(_lift, summary.llm_lift)
    found += [
        f"{row['agent']} did not finish every game on {row['board']} {row['mechanic']}: "
        f"{tables.counted(row['counts'])}. Those games count against it."
        for row in summary.failures
    ]
    return found


def _leader(summary: Summary, board: str, mechanic: str) -> str:
    results = tables.rows_of(summary.results, board, mechanic)
    best = max(results, key=lambda row: (row["win_rate"], row["progress"]))
    where = f"On {board} {mechanic}"
    if not best["wins"]:
        progress = tables.share(best, "progress").value
        return f"{where}, no game was won; {best['agent']} got furthest, with progress {progress}."
    rate = tables.percent(best, "win_rate").value
    opening = f"{where}, {best['agent']} won {rate} of {best['games']:,} games"
    comparisons = tables.rows_of(summary.head_to_head, board, mechanic)
    if not comparisons:
        return f"{opening}."
    comparison = comparisons[0]  # the first two of the ranking
    points = abs(comparison["win_difference"]) * 100
    gap = f"{points:.{1 if points >= 1 else 2}f} points"
    side = "ahead of" if comparison["win_difference"] > 0 else "behind, on the games they share,"
    if comparison["decided"]:
        return f"{opening}, {gap} {side} {comparison['rival']}: too much to be chance."
    if comparison["games_needed"] is None:
        return f"{opening}, level with {comparison['rival']}."
    return (
        f"{opening}, {gap} {side} {comparison['rival']}. That could be chance; about "
        f"{comparison['games_needed']:,} games would decide it."
    )


def _spread(board: str, rows: list[Row]) -> str:
    def described(row: Row) -> str:
        return f"{tables.share(row, 'value').value} on {row['mechanic']}"

    lowest, *_, highest = sorted(rows * 2, key=lambda row: row["value"])
    extent = (
        f"is {described(lowest)}"
        if len(rows) == 1
        else f"runs from {described(lowest)} to {described(highest)}"
    )
    return f"Skill spread, how much further the best agent gets than luck, {extent} ({board})."


def _lift(row: Row) -> str:
    where, lift = f"on {row['board']} {row['mechanic']}", tables.share(row, "value", "+")
    if row["ci"][0] <= 0 <= row["ci"][1]:
        return f"{row['agent']} shows no clear lift over pafg {where}: {lift}."
    verb = "gets further than" if row["value"] > 0 else "gets less far than"
    return f"{row['agent']} {verb} pafg {where}: a lift of {lift}."
