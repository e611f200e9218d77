"""`mineenv export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mineenv.cli.output import TrustCode, prints_aside
from mineenv.support.errors import InputError, whole_number
from mineenv.support.files import user_path, written_when_done
from mineenv.support.notices import tell


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    out: Annotated[Path, Option(metavar="FILE.parquet", help="The file to write.")],
    agent: Annotated[str | None, Option(metavar="SPEC", help="Default: all.")] = None,
    mechanic: Annotated[str | None, Option(metavar="SPEC", help="Default: all.")] = None,
    board: Annotated[str | None, Option("--board", metavar="BOARD", help="Default: all.")] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Only the first N games of each. Default: all.")
    ] = None,
    trust_code: TrustCode = False,
) -> None:
    """Write a row for each move: its view, action, risk, and the safe cells and their level."""
    from tqdm import tqdm

    from mineenv.replay.export import export_moves
    from mineenv.replay.replay import find_sources, stored_rules
    from mineenv.solver.explain.limits import limits_of
    from mineenv.storage.stored import GAMES, StoredRun

    stored, out = StoredRun(run), user_path(out)
    if out.suffix.lower() != ".parquet" or (out.exists() and not out.is_file()):
        raise InputError(f"Moves are written as Parquet. Name a .parquet file, not {out}.")
    if out.resolve().parent == (stored.folder / GAMES).resolve():
        raise InputError(f"{out.parent} holds the run's own games. Choose another --out.")
    if games is not None:
        whole_number("--games", games, 1)
    sources = find_sources(stored, agent, mechanic, board)
    counts = [stored.played(source.place) for source in sources]
    most = min(games or max(counts), max(counts))
    total = sum(min(count, most) for count in counts)
    with prints_aside():
        series = {source: stored_rules(source, trust_code) for source in sources}
        for name, limits in {s.series.mechanic: limits_of(r) for s, r in series.items()}.items():
            if limits.no_verdicts:
                tell(f"Moves under {name} get no risk or safe cells: {limits.no_verdicts}.")
            elif gap := limits.no_grades:
                tell(f"Risks under {name} are estimates, and safe cells may be missing: {gap}.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with (
            written_when_done(out.resolve()) as file,
            tqdm(total=total, unit=" games", disable=None, leave=False) as bar,
        ):
            moves = export_moves(series, file, most, bar.update)
    seed = stored.manifest.seed
    tell(f"Wrote {moves:,} moves of {total:,} games, on the boards of seed {seed}.")
    tell(f"Score whatever learns from them on other boards, as with --seed {seed + 1}.")
    print(out)
