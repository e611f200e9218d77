"""The charts of the boards and mechanics that no sweep covers."""

from mineenv.report.figures.chart import Chart, Histograms, Intervals, Mark
from mineenv.report.figures.colors import PALETTE, agent_colors
from mineenv.report.sentences import estimates, exam
from mineenv.report.sentences.measures import Measure
from mineenv.report.sentences.phrases import by_setting
from mineenv.report.summary import Row, Summary, ranked, standing

# Up to here, a page has figures of single boards and mechanics, and one of the overall scores.
_FEW_GROUPS, _FEW_SAMPLES, _FEW_AGENTS = 6, 60, 20


class Charts:
    """`every` asks also for those that would make a page too long, or that show nothing."""

    def __init__(self, summary: Summary, every: bool = False) -> None:
        self._summary, self._every, self._colors = summary, every, agent_colors(summary)
        covers = summary.sweeps.covers
        self._groups = {at: group for at, group in summary.groups.items() if not covers(*at)}
        samples = sum(map(len, self._groups.values()))
        are_few = len(self._groups) <= _FEW_GROUPS and samples <= _FEW_SAMPLES
        self._charted = self._groups if every or are_few else {}

    def win_rates(self) -> list[Chart]:
        results = by_setting(self._summary.results)
        return [
            self._wins("win-rate", at, f"Win rate: {', '.join(at)}", results[at])
            for at in self._charted
        ]

    def overall(self) -> list[Chart]:
        rows, scope = self._summary.overall, self._summary.overall_scope
        is_whole = not scope.left_out and len(scope.settings) == len(self._summary.groups)
        if len(self._groups) < 2 or not is_whole or (len(rows) > _FEW_AGENTS and not self._every):
            return []
        return [self._wins("overall", (), "Overall", rows)]

    def progress(self) -> list[Chart]:
        return [
            Histograms(
                "progress",
                at,
                f"Progress: {', '.join(at)}",
                [(s.agent, self._colors[s.agent], s.histogram) for s in ranked(group)],
            )
            for at, group in self._charted.items()
            if group[0].headline == "progress"
        ]

    def of(self, kind: str, measure: Measure) -> list[Chart]:
        """One chart for each board."""
        boards: dict[str, list[Row]] = {}
        for row in measure.comparable:
            if (row["board"], row["mechanic"]) in self._groups:
                boards.setdefault(row["board"], []).append(row)
        scale = 100 if measure.in_points else 1
        found: list[Chart] = []
        for board, rows in boards.items():
            if not self._every and all(row.get("identical") for row in rows):
                continue
            marks = []
            for row in rows:
                ends = (0, 0) if row.get("identical") else row["ci"]
                value, low, high = (scale * number for number in (row["value"], *ends))
                agent = row.get("agent")  # a spread has none, since its best agent may be a tie
                name = f"{row['mechanic']} ({agent})" if agent else row["mechanic"]
                color = self._colors[agent] if agent else PALETTE[0]
                marks.append(Mark(name, color, value, low, high, measure.formatted(row).value))
            against = f" from {rows[0]['baseline']}" if "baseline" in rows[0] else ""
            title, top = f"{measure.name}{against}: {board}", 0 if measure.is_signed else scale
            found.append(Intervals(kind, (board,), title, measure.axis, marks, top))
        return found

    def exam(self) -> list[Chart]:
        marks = []
        for row in self._summary.exam:
            name, text = f"{exam.name_of(row)}: {row['part']}", estimates.score_text(row["score"])
            color, (low, high) = self._colors.get(row["agent"], PALETTE[0]), row["ci"]
            marks.append(Mark(name, color, row["score"], low, high, text))
        return [Intervals("exam", (), "Exam score", "Share won", marks, 1)] if marks else []

    def _wins(self, kind: str, subject: tuple[str, ...], title: str, rows: list[Row]) -> Chart:
        marks = []
        for row in sorted(rows, key=standing):
            value, low, high = (100 * number for number in (row["win_rate"], *row["win_rate_ci"]))
            text = estimates.percent(row, "win_rate").value
            marks.append(Mark(row["agent"], self._colors[row["agent"]], value, low, high, text))
        return Intervals(kind, subject, title, "Win rate, %", marks, 100)
