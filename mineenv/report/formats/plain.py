"""The summary as JSON, CSV and Markdown."""

import csv
import io
import json
import re
from typing import Any

from mineenv.report.sections import sections
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.sentences.findings import remarks
from mineenv.report.sentences.introduction import glossary, introduction
from mineenv.report.summary import Row, Summary
from mineenv.report.tables.table import Table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]|(?<=:)/(?=/)|(?<=www)\.|@")


def as_json(summary: Summary, with_losses: bool = False) -> str:
    more = {"losses": summary.losses} if with_losses else {}
    return json.dumps(summary.as_json() | more, indent=1, allow_nan=False) + "\n"


def flattened(row: Row) -> Row:
    """An interval becomes `..._low` and `..._high`. Each swept value and level gets a column."""
    flat: Row = {}
    for key, value in row.items():
        if key.startswith("by_level"):
            continue
        if key in ("by_tier", "by_depth"):
            flat |= {f"{key.removeprefix('by_')}_{step}": score for step, score in value.items()}
        elif key == "ci" or key.endswith("_ci"):
            flat[f"{key[:-2]}low"], flat[f"{key[:-2]}high"] = value
        elif key != "sweep":
            flat[key] = "; ".join(value) if isinstance(value, list) else value
    for level, rate in row.get("by_level", {}).items():
        flat[level], flat[f"{level}_moves"] = rate, row["by_level_moves"][level]
        flat[f"{level}_low"], flat[f"{level}_high"] = row["by_level_ci"][level]
    for name, value in row.get("sweep", {}).items():
        flat[f"sweep_{name}" if name in flat else name] = value
    return flat


def as_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    flat = [flattened(row) for row in rows]
    writer = csv.DictWriter(
        text, list({key: 0 for row in flat for key in row}), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows({key: _spreadsheet_safe(value) for key, value in row.items()} for row in flat)
    return text.getvalue()


def as_markdown(summary: Summary) -> str:
    parts = ["# mineenv report", f"{_escaped(introduction(summary))} Brackets hold 95% intervals."]
    parts.append("\n".join(f"- {_escaped(line)}" for line in remarks(summary)))
    parts.append("## What the names mean")
    for title, entries in glossary(summary).items():
        items = (f"- {_escaped(name)}: {_escaped(words)}" for name, words in entries.items())
        parts += [f"### {title}", "\n".join(items)]
    for section in sections(summary):
        parts += [*map(_markdown_table, section.tables), *map(_escaped, section.notes)]
    parts.append("## How to reproduce it")
    for run in summary.provenance:
        versions = ", ".join(f"{k} {v}" for k, v in run["invocations"][-1]["versions"].items())
        deal = f"seed {run['seed']}, first click {run['first_click']}"
        parts.append(_escaped(f"Run {run['run']}: {deal}; {versions}."))
        commands = dict.fromkeys(" ".join(each["command"].split()) for each in run["invocations"])
        parts.append("\n".join(f"    {command}" for command in commands))
    return "\n\n".join(parts) + "\n"


def _spreadsheet_safe(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from reading text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _escaped(text: str | FormattedEstimate) -> str:
    if isinstance(text, FormattedEstimate):
        return str(text)
    return _MARKUP.sub(lambda found: "\\" + found[0], " ".join(text.split()))


def as_markdown_table(table: Table) -> str:
    return _markdown_table(table._replace(note=table.explanation)) + "\n"


def _markdown_table(table: Table) -> str:
    rule = ["---" if i < table.names else "---:" for i in range(len(table.header))]
    rows = [[*map(_escaped, table.header)], rule, *([*map(_escaped, row)] for row in table.rows)]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"## {_escaped(table.title)}", body, _escaped(table.note)]))
