"""`mineenv report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mineenv.cli.output import TrustCode, prints_aside, save, wants_color
from mineenv.support.errors import InputError, match_name
from mineenv.support.notices import tell

if TYPE_CHECKING:
    from mineenv.report.summary import Summary

_SUFFIXES = {
    "html": ".html",
    "md": ".md",
    "csv": ".csv",
    "json": ".json",
    "latex": ".tex",
    "text": ".txt",
}
_PICTURES = ("svg", "pdf", "png")


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One or more run folders.")],
    file_format: Annotated[
        str | None,
        Option(
            "--format",
            metavar="FORMAT",
            help="html, md, csv, json, latex or text. Default: by the suffix of --out, or html.",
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
            help="One table, as csv, md, latex or text: results (csv's default), overall, "
            "skill_spread, win_spread, reasoning_spread, spread_differences, llm_lift, "
            "head_to_head, across_mechanics, by_run, by_replicate, timing, moves, losses, exam, "
            "exam_differences or (not as csv) moves_by_level and overview.",
        ),
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure as SVG, PDF and PNG.")
    ] = None,
    best: Annotated[
        str | None,
        Option(metavar="AGENT", help="The top of each spread. Default: the best."),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="AGENT", help="The bottom of skill and win spread. Default: random play."),
    ] = None,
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
        _replay_games(summary, table, trust_code)
        text = _one_table(summary, kind, table) if table else _whole(summary, kind, trust_code)
    if out is None:
        sys.stdout.buffer.write(text.encode())
    else:
        save(out, text.encode())
        if table is None and out.is_file():
            from mineenv.report.formats.text import as_short_text

            print(as_short_text(summary, "--format text", wants_color(), compare=True))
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
    from mineenv.report.sections import TABLES

    if named is None:
        return "results" if kind == "csv" else None
    if kind in ("html", "json"):
        raise InputError(
            "Only csv, md, latex and text hold a single table. Add --format, or leave --table out."
        )
    name = match_name("table", named, TABLES)
    if kind == "csv" and (whole := {"overview": "results", "moves_by_level": "moves"}.get(name)):
        raise InputError(f"{name} is for md, latex and text. Its numbers are in --table {whole}.")
    return name


def _replay_games(summary: "Summary", table: str | None, trust_code: bool) -> None:
    if table is None and summary.is_exam:
        return
    if table in (None, "moves", "moves_by_level"):
        from mineenv.report.moves.grade_totals import grade_moves

        summary.moves = grade_moves(summary, trust_code)
    if table in (None, "losses"):
        from mineenv.report.moves.losses import judge_losses

        summary.losses = judge_losses(summary, trust_code)


def _one_table(summary: "Summary", kind: str, name: str) -> str:
    from mineenv.report.formats import latex, plain, text
    from mineenv.report.sections import TABLES
    from mineenv.report.sentences.caveats import no_model
    from mineenv.report.tables.moves import ungraded, unjudged

    reasons = [*ungraded(summary), *unjudged(summary)]
    for note in [*summary.notes, *no_model(summary)]:  # a table has no place for them
        tell(note)
    if kind == "csv":
        if not (rows := getattr(summary, name)):
            tell(f"These runs give no rows for {name}.")
        return plain.as_csv(rows)
    table = TABLES[name](summary)
    if not table.rows:
        filled = ", ".join(other for other, make in TABLES.items() if make(summary).rows)
        raise InputError(
            " ".join([f"These runs give no rows for {name}.", *reasons, f"Choose one of {filled}."])
        )
    table = table._replace(note=" ".join([table.note, *reasons]).strip())
    if kind == "latex":
        return latex.as_latex_table(table, name)
    return plain.as_markdown_table(table) if kind == "md" else text.as_text_table(table)


def _whole(summary: "Summary", kind: str, trust_code: bool) -> str:
    from mineenv.report.formats import latex, plain, text

    if kind == "html":
        from mineenv.report.formats.page import as_html
        from mineenv.report.moves.examples import example_losses

        return as_html(summary, example_losses(summary, trust_code))
    if kind == "json":
        return plain.as_json(summary, with_losses=True)
    return {"md": plain.as_markdown, "latex": latex.as_latex, "text": text.as_text}[kind](summary)


def _save_figures(summary: "Summary", folder: Path) -> None:
    from mineenv.report.figures.drawing import draw, label_fonts
    from mineenv.report.sections import sections

    names: list[str] = []
    for plot in draw(summary, (chart for each in sections(summary) for chart in each.charts)):
        name = plot.file_name
        names.append(f"{name}-{len(names)}" if name in names else name)
        for picture in _PICTURES:
            save(folder / f"{names[-1]}.{picture}", plot.saved(picture))
    if missing := label_fonts(summary).missing:
        tell(f"No installed font has {missing}, so PDF and PNG show boxes. Install one that does.")
    tell(f"Saved {len(names)} figures in {folder}.")
