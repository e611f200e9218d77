"""Sentences on the spreads and on lift."""

from mineenv.report.sentences import estimates, measures
from mineenv.report.sentences.measures import Measure
from mineenv.report.sentences.phrases import FEW, holds_zero, listed, place_of, places_of
from mineenv.report.statistics import agents
from mineenv.report.statistics.sample import well_played
from mineenv.report.summary import Row, Summary


def _extent(summary: Summary, measure: Measure, gloss: str) -> list[str]:
    """One or two values, or the range of more. A small run's luck does not set the range."""
    large = {sample.setting for sample in well_played(summary.samples)}
    rows = [row for row in measure.comparable if (row["board"], row["mechanic"]) in large]
    if not rows:
        return []

    def described(row: Row) -> str:
        unit = " points" if measure.in_points else ""
        who = f" for {row['agent']}" if len({each.get("agent") for each in rows}) > 1 else ""
        return f"{measure.formatted(row)}{unit}{who} on {place_of(summary, row)}"

    if len(rows) <= 2:
        values = f"is {' and '.join(map(described, rows))}"
    else:
        lowest, *_, highest = sorted(rows, key=lambda row: row["value"])
        values = f"runs from {described(lowest)} to {described(highest)}"
    return [f"{measure.name}, {gloss}, {values}."]


def ranges(summary: Summary) -> list[str]:
    return [
        sentence
        for measure in measures.spreads(summary)
        for sentence in _extent(summary, measure, measure.meaning)
    ]


def unmeasured(summary: Summary) -> list[str]:
    rows = [row for measure in measures.spreads(summary) for row in measure.rows if row["warning"]]
    if not rows:
        return []
    return [
        f"On {listed(row['mechanic'] for row in rows)}, the best agent makes no full use of the "
        f"rules. For more than a lower bound, add --agent {agents.name_for('general')}."
    ]


def baseline_alone(summary: Summary) -> list[str]:
    """The mechanics whose skill spread moved though the best agent's progress did not."""
    found = []
    rows = [row for row in measures.spread_difference(summary).rows if _is_from_baseline(row)]
    for has_risen, side, how in ((True, "higher", "worse"), (False, "lower", "better")):
        if moved := [row for row in rows if (row["value"] > 0) == has_risen]:
            found.append(
                f"Skill spread is {side} on {places_of(summary, moved)} than on "
                f"{listed(row['baseline'] for row in moved)} only because "
                f"{moved[0]['baseline_agent']} does {how} there."
            )
    return found


def _is_from_baseline(row: Row) -> bool:
    if holds_zero(row["ci"]):
        return False
    best, baseline = (
        not holds_zero(row[f"{part}_ci"]) and (row[part] > 0) == (row["value"] > 0)
        for part in ("from_best", "from_random")
    )
    # The best agent's part must be small too: a wide interval alone does not show that it is nil.
    return baseline and not best and row["from_best"] / row["value"] < 0.1


def lifts(summary: Summary) -> list[str]:
    measure = measures.win_lift(summary)
    rows = [row for row in summary.llm_lift if not row["identical"]]
    if len(rows) <= FEW:
        return [_lift(summary, row) for row in rows]
    changed = measure._replace(rows=[row for row in measure.rows if not row["identical"]])
    return _extent(summary, changed, f"where adapting {rows[0]['baseline_agent']} changed its play")


def _lift(summary: Summary, row: Row) -> str:
    win_lift = f"a win lift of {estimates.percent(row, 'win_lift', '+')} points"
    if row["headline"] == "win_rate":
        lead, ends, verbs = win_lift, row["win_lift_ci"], ("wins more", "wins less")
        key, formatted, unit = "wins_over_bayes", estimates.percent, " points"
    else:
        lead = f"an LLM lift of {estimates.share(row, 'value', '+')}, beside {win_lift}"
        ends, verbs = row["ci"], ("gets further", "gets less far")
        key, formatted, unit = "over_bayes", estimates.share, " in progress"
    verdict = "shows no clear gain over" if holds_zero(ends) else f"{verbs[ends[1] < 0]} than"
    found = (
        f"On {place_of(summary, row)}, {row['agent']} {verdict} {row['baseline_agent']}: {lead}."
    )
    if row[key] is None:
        return found
    general = summary.agent_of("general")
    gain = formatted(row, key, "+")
    return f"{found} Against {general}, which adapts with no model, it is at {gain}{unit}."
