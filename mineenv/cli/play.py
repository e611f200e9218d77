"""`mineenv play`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from mineenv.cli.output import TrustCode


def play(
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 picks a free one.")] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any other lets other machines play.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    agent: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Offer this agent too. Repeat for more.")
    ] = None,
    mechanic: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Offer this mechanic, or a folder of them. Repeat for more."),
    ] = None,
    run: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Browse this run's games. Repeat for more.")
    ] = None,
    game: Annotated[
        str | None,
        Option(metavar="SERIES:GAME", help="Open at this stored game, as a report names it."),
    ] = None,
    trust_code: TrustCode = False,
) -> None:
    """Play in the browser, or hand the board to an agent and watch."""
    from mineenv.web.play.catalogue import Catalogue
    from mineenv.web.server.server import serve
    from mineenv.web.stored.archive import Archive

    archive = Archive(run, trust_code) if run else None
    serve(Catalogue(agent or [], mechanic or []), archive, host, port, not no_browser, game)
