"""`mineenv report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mineenv.cli.output import save
from mineenv.errors import InputError, match_name
from mineenv.notices import tell

if TYPE_CHECKING:
    from mineenv.report.statistics.summary import Summary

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
            help="For csv: results (default), skill_spread, llm_lift, head_to_head, "
            "across_mechanics, timing or losses.",
        ),
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure as SVG, PDF and PNG.")
    ] = None,
) -> None:
    """Compare agents, mechanics and runs, from stored runs alone."""
    from mineenv.report.statistics.summary import TABLES, Summary

    by_suffix = [name for name, end in _SUFFIXES.items() if out and out.suffix.lower() == end]
    kind = match_name("format", file_format or [*by_suffix, "html"][0], _SUFFIXES)
    if table is not None and kind != "csv":
        raise InputError("Only csv holds a single table. Add --format csv, or leave --table out.")
    table = match_name("table", table or "results", [*TABLES, "losses"])
    summary = Summary.of_runs(runs)
    if out is None and kind == "html" and (file_format is None or sys.stdout.isatty()):
        out = summary.runs[0].folder if len(runs) == 1 else Path()
    if out is not None and out.is_dir():
        out = out / f"report{_SUFFIXES[kind]}"
    if out is not None and out.name == "manifest.json":
        raise InputError(f"{out} is the name of a run's own record. Choose another --out.")
    text = _render(summary, kind, table)
    if out is None:
        sys.stdout.buffer.write(text.encode())
    else:
        save(out, text.encode())
        print(out)
    if figures is not None:
        _save_figures(summary, figures)


def _render(summary: "Summary", kind: str, table: str) -> str:
    from mineenv.report import formats

    if kind == "csv":
        for note in summary.notes:  # a table has no place for them
            tell(note)
        if table != "losses":
            return formats.as_csv(getattr(summary, table))
    from mineenv.report.latex import as_latex
    from mineenv.report.replays.losses import judge_losses

    losses = judge_losses(summary)
    if kind == "csv":
        return formats.as_csv(losses)
    if kind == "html":
        from mineenv.report.page import as_html

        return as_html(summary, losses)
    renderers = {"md": formats.as_markdown, "json": formats.as_json, "latex": as_latex}
    return renderers[kind](summary, losses)


def _save_figures(summary: "Summary", folder: Path) -> None:
    from mineenv.report.figures import draw_figures

    names: list[str] = []
    for plot in draw_figures(summary):
        names.append(plot.file_name + f"-{len(names)}" * (plot.file_name in names))
        for picture in _PICTURES:
            save(folder / f"{names[-1]}.{picture}", plot.saved(picture))
    tell(f"Saved {len(names)} figures in {folder}.")
