"""`mineenv explain`."""

import dataclasses
import json as json_module
import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mineenv.cli.output import Json, prints_aside, wants_color
from mineenv.support.errors import InputError
from mineenv.support.files import TEXT_LIMIT, decode_text, read_text, within_limit


def explain(
    file: Annotated[
        str,
        Argument(metavar="[FILE]", help="A .mine position or a plain grid; - is standard input."),
    ] = "-",
    mines: Annotated[int | None, Option(metavar="N", help="The mine total of a grid.")] = None,
    mechanic: Annotated[
        str | None, Option(metavar="SPEC", help="In place of the file's own, or of vanilla.")
    ] = None,
    json: Json = False,
) -> None:
    """Show what a position proves and why, or else the odds."""
    from mineenv.game.files.position_file import parse_position, saved_mechanic
    from mineenv.game.files.saved_mechanic import built_in_mechanic
    from mineenv.replay.answer_sheet import answer_sheet
    from mineenv.solver.explain.analysis import analyze

    text, name = _read(file)
    view, total = parse_position(text, name, mines)
    chosen = built_in_mechanic(saved_mechanic(text)) if mechanic is None else mechanic
    with prints_aside():
        found = analyze(view, total, chosen)
    if not json:
        print(answer_sheet(view, total, found, wants_color()), end="")
        return
    keys = ("safe", "mines", "wrong_flags", "guess_needed", "exact")
    risks = [[None if math.isnan(p) else p for p in row] for row in found.probabilities.tolist()]
    steps = [dataclasses.asdict(deduction) for deduction in found.deductions]
    answer = {key: getattr(found, key) for key in keys}
    print(json_module.dumps(answer | {"deductions": steps, "probabilities": risks}))


def _read(file: str) -> tuple[str, str]:
    from mineenv.game.files.other_formats import check_format_is_read

    check_format_is_read(file)
    if Path(file).suffix.lower() in (".mbf", ".abf"):
        raise InputError(f"{file} is a layout, with no cell open. Load it in `mineenv play`.")
    if file != "-":
        return read_text(Path(file)), file
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Type or paste the grid, then press {keys}.", file=sys.stderr)
    name = "Standard input"
    data = within_limit(sys.stdin.buffer.read(TEXT_LIMIT + 1), name, TEXT_LIMIT)
    return decode_text(data, name), name
