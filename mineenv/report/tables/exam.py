"""An exam's leaderboard, and its paired differences."""

from itertools import pairwise

from mineenv.report.sentences.estimates import score, score_text
from mineenv.report.sentences.exam import PART_NAMES, TERMS, name_of
from mineenv.report.sentences.phrases import plural
from mineenv.report.summary import Row, Summary
from mineenv.report.tables.table import Cell, Table


def leaderboard(summary: Summary, part: str = "") -> Table:
    """Of one part, or of both."""
    rows = [row for row in summary.exam if part in ("", row["part"])]
    steps = [
        (kind, step)
        for kind in ("tier", "depth")
        for step in sorted({step for row in rows for step in row[f"by_{kind}"]})
    ]

    def cells(row: Row) -> list[Cell]:
        shares = (row[f"by_{kind}"].get(step) for kind, step in steps)
        texts = ("" if share is None else score_text(share) for share in shares)
        return ["" if part else row["part"], name_of(row), score(row, "score"), *texts]

    rules = max((row["rules"] for row in rows), default=0)
    title = f"{PART_NAMES.get(part, 'Exam')}: {plural(rules, 'rule')}"
    header = ["Part", "Agent", "Score", *(f"{kind.title()} {step}" for kind, step in steps)]
    return Table(title, header, [*map(cells, rows)], 2, TERMS["Exam score"]).without()


def differences(summary: Summary, neighbors_only: bool = False) -> Table:
    beside = {(a["agent"], b["agent"], b["part"]) for a, b in pairwise(summary.exam)}
    body: list[list[Cell]] = [
        [row["part"], row["agent"], row["rival"], score(row, "value", "+"), str(row["rules"])]
        for row in summary.exam_differences
        if not neighbors_only or (row["agent"], row["rival"], row["part"]) in beside
    ]
    note = "A lead is paired: it uses the rules and games that both agents played."
    return Table("Paired differences", ["Part", "Agent", "Rival", "Lead", "Rules"], body, 3, note)
