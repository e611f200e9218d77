"""`mineenv report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mineenv.cli.output import TrustCode, prints_aside, save
from mineenv.support.errors import InputError, match_name
from mineenv.support.notices import tell

if TYPE_CHECKING:
    from mineenv.report.summary import Summary

_SUFFIXES = {"html": ".html", "md": ".md", "csv": ".csv", "json": ".json", "latex": ".tex"}
_PICTURES = ("svg", "pdf", "png")


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One or more run folders.")],
    file_format: Annotated[
        str | None,
        Option(
            "--format",
            metavar="FORMAT",
            help="html, md, csv, json or latex. Default: by the suffix of --out, or html.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="Default: standard output; with no --format, report.html."),
    ] = None,
    table: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="One table, as csv, md or latex: results (csv's default), overall, skill_spread, "
            "win_spread, spread_differences, llm_lift, head_to_head, across_mechanics, by_run, "
            "by_replicate, timing, moves, losses or (not as csv) moves_by_level and overview.",
        ),
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure as SVG, PDF and PNG.")
    ] = None,
    best: Annotated[
        str | None,
        Option(metavar="AGENT", help="The top of the skill spread. Default: most progress."),
    ] = None,
    baseline: Annotated[
        str, Option(metavar="AGENT", help="The bottom of the skill spread.")
    ] = "random",
    trust_code: TrustCode = False,
) -> None:
    """Compare agents, mechanics and runs, from stored runs alone."""
    from mineenv.report.summary import Summary

    kind = _format(file_format, out)
    table = _table_name(table, kind)
    summary = Summary.of_runs(runs, best=best, baseline=baseline)
    if out is None and kind == "html" and (file_format is None or sys.stdout.isatty()):
        out = summary.runs[0].folder if len(runs) == 1 else Path()
    if out is not None and out.is_dir():
        out = out / f"{table if table and kind != 'csv' else 'report'}{_SUFFIXES[kind]}"
    if out is not None and out.name == "manifest.json":
        raise InputError(f"{out} is the name of a run's own record. Choose another --out.")
    with prints_aside():
        if table in (None, "moves", "moves_by_level"):
            from mineenv.report.moves.grade_totals import grade_moves

            summary.moves = grade_moves(summary, trust_code)
        text = (
            _one_table(summary, kind, table, trust_code)
            if table
            else _whole_report(summary, kind, trust_code)
        )
    if out is None:
        sys.stdout.buffer.write(text.encode())
    else:
        save(out, text.encode())
        print(out)
    if figures is not None:
        _save_figures(summary, figures)


def _format(named: str | None, out: Path | None) -> str:
    suffix = "" if out is None or out.is_dir() else out.suffix.lower()
    if suffix[1:] in _PICTURES:
        raise InputError(
            f"A report cannot be written as {suffix}. Use --figures DIR for pictures; "
            "for a PDF, print the .html report or compile the .tex one."
        )
    by_suffix = {end: name for name, end in _SUFFIXES.items()} | {"": "html", ".htm": "html"}
    if named is None and suffix not in by_suffix:
        known = ", ".join(_SUFFIXES.values())
        raise InputError(f"No format has the suffix {suffix}. Use one of {known}, or add --format.")
    return match_name("format", named or by_suffix[suffix], _SUFFIXES)


def _table_name(named: str | None, kind: str) -> str | None:
    from mineenv.report.formats.tables import BY_NAME

    if named is None:
        return "results" if kind == "csv" else None
    if kind in ("html", "json"):
        raise InputError(
            "Only csv, md and latex hold a single table. Add --format csv, or leave --table out."
        )
    name = match_name("table", named, [*BY_NAME, "losses"])
    if (name, kind) == ("overview", "csv"):
        raise InputError("The overview is for md and latex. Its numbers are in --table results.")
    if (name, kind) == ("moves_by_level", "csv"):
        raise InputError("moves_by_level is for md and latex. Its numbers are in --table moves.")
    return name


def _one_table(summary: "Summary", kind: str, name: str, trust_code: bool) -> str:
    from mineenv.report.formats import latex, tables
    from mineenv.report.formats import plain as formats

    for note in summary.notes:  # a table has no place for them
        tell(note)
    if name == "losses":
        from mineenv.report.moves.losses import judge_losses

        rows = judge_losses(summary, trust_code)
        if kind == "csv":
            return formats.as_csv(rows)
        table = tables.losses(rows, summary)
    elif kind == "csv":
        if not (rows := getattr(summary, name)):
            tell(f"These runs give no rows for {name}.")
        return formats.as_csv(rows)
    else:
        table = tables.BY_NAME[name](summary)
    if not table.rows:
        filled = ", ".join(other for other, make in tables.BY_NAME.items() if make(summary).rows)
        why = "".join(f" {sentence}" for sentence in tables.ungraded(summary))
        raise InputError(f"These runs give no rows for {name}.{why} Choose one of {filled}.")
    return formats.as_markdown_table(table) if kind == "md" else latex.as_latex_table(table, name)


def _whole_report(summary: "Summary", kind: str, trust_code: bool) -> str:
    from mineenv.report.formats import plain as formats
    from mineenv.report.formats.latex import as_latex
    from mineenv.report.moves.losses import judge_losses

    losses = judge_losses(summary, trust_code)
    if kind == "html":
        from mineenv.report.formats.page import as_html
        from mineenv.report.moves.examples import example_losses

        return as_html(summary, losses, example_losses(summary, trust_code))
    renderers = {"md": formats.as_markdown, "json": formats.as_json, "latex": as_latex}
    return renderers[kind](summary, losses)


def _save_figures(summary: "Summary", folder: Path) -> None:
    from mineenv.report.figures.figures import draw_figures, label_fonts

    names: list[str] = []
    for plot in draw_figures(summary, every=True):
        names.append(plot.file_name + f"-{len(names)}" * (plot.file_name in names))
        for picture in _PICTURES:
            save(folder / f"{names[-1]}.{picture}", plot.saved(picture))
    if missing := label_fonts(summary).missing:
        tell(f"No installed font has {missing}, so PDF and PNG show boxes. Install one that does.")
    tell(f"Saved {len(names)} figures in {folder}.")
