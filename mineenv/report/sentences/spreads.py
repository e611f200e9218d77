"""Sentences on skill spread, win spread and LLM lift."""

from mineenv.report.formats import tables
from mineenv.report.sentences import estimates
from mineenv.report.sentences.introduction import plural
from mineenv.report.sentences.phrases import holds_zero, place_of, without_small_runs
from mineenv.report.summary import Row, Summary


def skill_spreads(summary: Summary) -> list[str]:
    def described(row: Row) -> str:
        basis = f"{row['best_agent']}, {plural(row['games'], 'game')}"
        return f"{estimates.share(row, 'value')} on {place_of(summary, row)} ({basis})"

    if not (rows := without_small_runs(summary, summary.skill_spread)):
        return []
    lowest, *_, highest = sorted(rows * 2, key=lambda row: row["value"])
    extent = f"runs from {described(lowest)} to" if len(rows) > 1 else "is"
    doubtful = sum(holds_zero(row["ci"]) for row in rows)
    doubt = (
        f" In {doubtful} of {len(rows)} it could be chance."
        if len(rows) > 1
        else " That could be chance."
    )
    return [
        f"Skill spread, how much further the best agent gets than {summary.baseline}, {extent} "
        f"{described(highest)}.{doubt * bool(doubtful)}"
    ]


def win_spreads(summary: Summary) -> list[str]:
    return [
        f"Win spread on {place_of(summary, row)} is {estimates.percent(row, 'value', '+')} points "
        f"({row['best_agent']}, {plural(row['games'], 'game')})."
        + " That could be chance."
        * holds_zero(row["ci"])
        for row in without_small_runs(summary, summary.win_spread)
        if row["mechanic"] in summary.early_goals
    ]


def differences(summary: Summary) -> list[str]:
    rows = without_small_runs(summary, summary.spread_differences)
    if len(rows) <= 2:
        return [_spread_difference(summary, row, "") for row in rows]
    lowest, *_, highest = sorted(rows, key=lambda row: row["value"])
    return [
        _spread_difference(summary, row, f", the {extreme} of {len(rows)} differences")
        for row, extreme in ((highest, "highest"), (lowest, "lowest"))
    ]


def _spread_difference(summary: Summary, row: Row, aside: str) -> str:
    opening = (
        f"On {place_of(summary, row)} the spread differs from {row['baseline']}'s by "
        f"{estimates.share(row, 'value', '+')} over {plural(row['games'], 'game')}{aside}."
    )
    if holds_zero(row["ci"]):
        return f"{opening} That could be chance."
    from_best, from_luck = (
        estimates.share(row, part, "+") for part in ("from_best", "from_random")
    )
    parts = f"{from_luck} comes from {summary.baseline}, and {from_best} from the best agent"
    if not is_from_baseline_alone(row):
        return f"{opening} Of that, {parts}."
    verb, how = ("rose", "worse") if row["value"] > 0 else ("fell", "better")
    return f"{opening} It {verb} only because {summary.baseline} did {how}: {parts}."


def is_from_baseline_alone(row: Row) -> bool:
    if holds_zero(row["ci"]):
        return False
    best, baseline = (
        not holds_zero(row[f"{part}_ci"]) and (row[part] > 0) == (row["value"] > 0)
        for part in ("from_best", "from_random")
    )
    # The best agent's part must be small too: a wide interval alone does not show that it is nil.
    return baseline and not best and row["from_best"] / row["value"] < 0.1


def llm_lift(summary: Summary, row: Row) -> str:
    where = f"on {place_of(summary, row)}"
    lift = f"{estimates.share(row, 'value', '+')} in progress, over {plural(row['games'], 'game')}"
    gains = [f"over {name} is {g}" for name in ("random", "bayes") if (g := tables.gain(row, name))]
    beside = f" Its gain {', and '.join(gains)}." * bool(gains)
    if holds_zero(row["ci"]):
        return f"{row['agent']} shows no clear lift over pafg {where}: {lift}.{beside}"
    verb = "gets further than" if row["value"] > 0 else "gets less far than"
    return f"{row['agent']} {verb} pafg {where}: a lift of {lift}.{beside}"
