"""`mineenv generate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from mineenv.support.errors import InputError, whole_number

_MOST_BOARDS = 1_000_000


def generate(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    board: Annotated[
        str | None,
        Option(
            "--board",
            metavar="BOARD",
            help="A preset or ROWSxCOLS/MINES.",
            show_default="a mechanic file's own, or intermediate",
        ),
    ] = None,
    mechanic: Annotated[
        str, Option(metavar="SPEC", help="The rules that the boards are for.")
    ] = "vanilla",
    no_guess: Annotated[
        bool, Option("--no-guess", help="Only boards that logic clears from their start.")
    ] = False,
    needs: Annotated[
        str | None,
        Option(
            metavar="LEVEL",
            help="No-guess boards that need this level and no higher: trivial, domination, "
            "gradient, multistep or complete.",
        ),
    ] = None,
    count: Annotated[int, Option(metavar="N", help="How many boards.")] = 1,
    seed: Annotated[
        int | None,
        Option(
            metavar="S",
            help="Give the boards of a run with this seed.",
            show_default="training boards, which no run scores",
        ),
    ] = None,
) -> None:
    """Write boards as .mbf files, with an index of their start cells."""
    from tqdm import tqdm

    from mineenv.arena.generation import no_guess_layouts, plain_layouts
    from mineenv.bench.plan.experiment import MAX_SEED
    from mineenv.game.mechanic.mechanic import changed, parse_mechanic
    from mineenv.game.rules import Rules
    from mineenv.storage.layouts import INDEX, write_layouts

    parsed = parse_mechanic(mechanic)
    if parsed.puzzle:
        raise InputError("A board file cannot hold a puzzle. Get those from mineenv.puzzles.")
    if no_guess or needs is not None:
        parsed = changed(parsed, no_guess=True)
    rules = Rules(board, parsed, first_click="given")
    whole_number("The count", count, 1, _MOST_BOARDS)
    whole_number("The seed", seed or 0, 0, MAX_SEED)
    if parsed.no_guess:
        layouts = no_guess_layouts(rules, count, seed, needs)
    else:
        layouts = plain_layouts(rules, count, seed)
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(not path.name.startswith(".") for path in out.iterdir()):
            raise InputError(f"{out} holds other files. Choose a new or empty --out.")
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error.strerror}. Choose another --out."
        ) from None
    bar = tqdm(layouts, total=count, unit=" boards", leave=False, file=sys.stderr, disable=None)
    write_layouts(out, rules.board, bar)
    boards = f"{count:,} {rules.board.name} board{'' if count == 1 else 's'}"
    print(f"Wrote {boards} to {out}, with start cells in {INDEX}.")
