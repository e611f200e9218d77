"""The benchmark's measures: what each is called, what it means, and where it is shown.

A mechanic's headline is skill spread if its goal is to clear the board, and win spread otherwise.
"""

from typing import NamedTuple

from mineenv.report.sentences import estimates
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.summary import Row, Summary


class Measure(NamedTuple):
    name: str
    meaning: str
    rows: list[Row]  # each with `value` and `ci`
    in_points: bool = False  # percentage points, and not a share of 1
    is_signed: bool = False

    @property
    def kind(self) -> str:
        """What its figures are called."""
        return self.name.lower().replace(" ", "-")

    @property
    def heading(self) -> str:
        return f"{self.name}, points" if self.in_points else self.name

    @property
    def definition(self) -> str:
        return f"{self.name} is {self.meaning}."

    @property
    def comparable(self) -> list[Row]:
        """For a range or a chart, in which a lower bound must not stand beside a true value."""
        return [row for row in self.rows if not row.get("warning")] or self.rows

    @property
    def axis(self) -> str:
        are_bounds = any(row.get("warning") for row in self.comparable)
        return f"{self.heading}, at least" if are_bounds else self.heading

    def formatted(self, row: Row) -> FormattedEstimate:
        if self.in_points:
            found = estimates.percent(row, "value", "+")
        else:
            found = estimates.share(row, "value", "+" if self.is_signed else "")
        return found._replace(value=f"at least {found.value}") if row.get("warning") else found


def skill_spread(summary: Summary) -> Measure:
    rows = [row for row in summary.skill_spread if row["headline"] == "progress"]
    return _spread("Skill spread", "the best agent's progress less that of {}", rows)


def win_spread(summary: Summary) -> Measure:
    rows = [row for row in summary.win_spread if row["headline"] == "win_rate"]
    meaning = "the best win rate less that of {} where the goal is not to clear the board"
    return _spread("Win spread", meaning, rows)._replace(in_points=True)


def reasoning_spread(summary: Summary) -> Measure:
    meaning = "the share of games that the best agent wins beyond {}, which uses one clue at a time"
    return _spread("Reasoning spread", meaning, summary.reasoning_spread)


def _spread(name: str, meaning: str, rows: list[Row]) -> Measure:
    """Two agents may play some games alike and still differ, so a spread keeps its interval."""
    rows = [row | {"identical": False} for row in rows]
    return Measure(name, meaning.format(_baseline(rows)), rows)


def spreads(summary: Summary) -> list[Measure]:
    return [skill_spread(summary), win_spread(summary), reasoning_spread(summary)]


def spread_difference(summary: Summary) -> Measure:
    rows = [row for row in summary.spread_differences if not row["warning"]]
    meaning = "one mechanic's skill spread less another's"
    return Measure("Difference in skill spread", meaning, rows, is_signed=True)


def llm_lift(summary: Summary) -> Measure:
    rows = [row for row in summary.llm_lift if row["mechanic"] not in summary.early_goals]
    meaning = f"the progress that adapting {_baseline(rows)} gained"
    return Measure("LLM lift", meaning, rows, is_signed=True)


def win_lift(summary: Summary) -> Measure:
    rows = [row | {"value": row["win_lift"], "ci": row["win_lift_ci"]} for row in summary.llm_lift]
    meaning = f"the win rate that adapting {_baseline(rows)} gained"
    return Measure("Win lift", meaning, rows, in_points=True)


def lifts(summary: Summary) -> list[Measure]:
    """Win lift leads if progress is anywhere near its ceiling, or not the goal."""
    both = [llm_lift(summary), win_lift(summary)]
    return both[::-1] if any(row["headline"] == "win_rate" for row in summary.llm_lift) else both


def _baseline(rows: list[Row]) -> str:
    return rows[0]["baseline_agent"] if rows else "the baseline"
