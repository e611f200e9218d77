"""Tables of differences: the spreads, lift, and agents against each other."""

from collections.abc import Callable

from mineenv.report.sentences import caveats, measures
from mineenv.report.sentences.estimates import FormattedEstimate, p_value, percent, share
from mineenv.report.sentences.measures import Measure
from mineenv.report.summary import Row, Summary
from mineenv.report.sweeps import LABELS
from mineenv.report.tables.table import Cell, Columns, Table, games_compared, table_of


def spread(summary: Summary, measure: Measure) -> Table:
    columns: Columns = {
        "Best agent": lambda row: row["best_agent"],
        measure.heading: measure.formatted,
        "Games": games_compared,
    }
    notes = [measure.definition]
    if any(row["warning"] for row in measure.rows):
        notes.append('"At least" marks a best agent that makes no full use of the rules.')
    return table_of(
        summary, measure.name, measure.rows, columns, keys=LABELS[:2], names=1, notes=notes
    )


def spread_differences(summary: Summary) -> Table:
    measure, skill = measures.spread_difference(summary), measures.skill_spread(summary)
    luck = measure.rows[0]["baseline_agent"] if measure.rows else ""
    columns: Columns = {
        "Against": lambda row: row["baseline"],
        "Difference": measure.formatted,
        "From the best agent": lambda row: share(row, "from_best", "+"),
        f"From {luck}": lambda row: share(row, "from_random", "+"),
        "Games": games_compared,
    }
    notes = [skill.definition, "The two parts add up to the difference."]
    return table_of(
        summary, measure.name, measure.rows, columns, keys=LABELS[:2], names=1, notes=notes
    )


def llm_lift(summary: Summary) -> Table:
    if not summary.llm_lift:
        return Table("LLM lift", [], [], 0)

    def cell(key: str, formatted: Callable[..., FormattedEstimate]) -> Callable[[Row], Cell]:
        def of(row: Row) -> Cell:
            if row[key] is None or (formatted is share and row["mechanic"] in summary.early_goals):
                return ""
            # Games identical to the fixed solver's say nothing of a gain over another agent.
            return formatted(row | {"identical": False} if "over" in key else row, key, "+")

        return of

    luck, general = summary.agent_of("luck"), summary.agent_of("general")
    by_name: dict[str, Columns] = {
        "Win lift": {
            "Win lift, points": cell("win_lift", percent),
            f"Wins over {general}": cell("wins_over_bayes", percent),
        },
        "LLM lift": {
            "LLM lift": cell("value", share),
            f"Over {luck}": cell("over_random", share),
            f"Over {general}": cell("over_bayes", share),
        },
    }
    lifts = [lift for lift in measures.lifts(summary) if lift.rows]
    columns = {name: each for lift in lifts for name, each in by_name[lift.name].items()}
    notes = [lift.definition for lift in lifts] + caveats.no_model(summary)
    if any(row["over_bayes"] is not None for row in summary.llm_lift):
        notes.append(f"The agent {general} adapts to the rules with no language model.")
    columns["Games"] = games_compared
    title = "LLM lift" if len(lifts) > 1 else lifts[0].name
    return table_of(summary, title, summary.llm_lift, columns, notes=notes)


def head_to_head(summary: Summary, rows: list[Row] | None = None) -> Table:
    columns: Columns = {
        "Against": lambda row: row["rival"],
        **_differences(summary),
        "p (Holm)": lambda row: p_value(row["p_holm"]),
        "Win rates differ?": _verdict,
    }
    notes = [
        "Each row is the first agent less the second. Win rates are tested by McNemar's exact test "
        "on paired games, or by Fisher's on unpaired ones, with Holm's correction over the pairs "
        "of one board and mechanic."
    ]
    if summary.by_replicate:
        notes.append("An agent with repeats is tested on its mean, allowing for how they vary.")
    rows = summary.head_to_head if rows is None else rows
    return table_of(summary, "Head to head", rows, columns, names=1, notes=notes)


def across_mechanics(summary: Summary) -> Table:
    return table_of(
        summary,
        "Across mechanics",
        sorted(summary.across_mechanics, key=lambda row: row["agent"]),
        {"Against": lambda row: row["baseline"], **_differences(summary)},
        keys=["board", "agent", "mechanic"],
        names=1,
        notes=["Each row is an agent's result under one mechanic, less its own under another."],
    )


def _differences(summary: Summary) -> Columns:
    def progress(row: Row) -> Cell:
        is_the_goal = {row["mechanic"], row.get("baseline")}.isdisjoint(summary.early_goals)
        return share(row, "progress_difference", "+") if is_the_goal else ""

    return {
        "Win rate, points": lambda row: percent(row, "win_difference", "+"),
        "Progress": progress,
        "Games": games_compared,
    }


def _verdict(row: Row) -> str:
    if row["decided"]:
        return "yes"
    if row["games_needed"] is None:  # with repeats, no number of games need decide it
        return "undecided" if row["win_difference"] else "no difference seen"
    return f"undecided: try {row['games_needed']:,} games"
