"""`mineenv search`."""

from collections import Counter
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from mineenv.cli.output import Json, prints_aside
from mineenv.support.errors import InputError, MineenvError, check_utf8, match_name
from mineenv.support.files import user_path
from mineenv.support.notices import printable, shell_command, tell

if TYPE_CHECKING:
    from mineenv.search.records import SearchResult


def search(
    context: typer.Context,
    iterations: Annotated[int, Option(metavar="N", help="Candidates to try.")] = 200,
    score: Annotated[
        str | None,
        Option(
            metavar="reasoning|skill",
            help="The spread to seek. Default: reasoning, or a stored search's own.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model", metavar="MODEL", help="A model writes parts too, as in NAME:max_requests=50."
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same search.")] = 0,
    board: Annotated[
        str,
        Option("--board", metavar="BOARD", help="The size, and the first mines."),
    ] = "12x12/20",
    part: Annotated[
        list[str] | None,
        Option(metavar="FILE.py:CLASS", help="Add a part of your own. Repeat for more."),
    ] = None,
    fix: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Hold a slot, a setting or the mines, as in goal=clear."),
    ] = None,
    games: Annotated[int, Option(metavar="N", help="For each agent on each final elite.")] = 400,
    jobs: Annotated[int | None, Option(metavar="J", help="Workers. Default: all cores.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The search's folder; one that exists is resumed or extended."),
    ] = None,
    json: Json = False,
) -> None:
    """Search for mechanics that reward thought."""
    from mineenv.bench.run.runner import ExecutionOptions
    from mineenv.report.sentences.estimates import counted
    from mineenv.search.journal import stored_score
    from mineenv.search.loop import Settings, check_iterations, run_search
    from mineenv.search.model import ModelProposer
    from mineenv.search.result import REPORT, write_result
    from mineenv.search.scoring import REASONING, SCORINGS
    from mineenv.search.space import Space
    from mineenv.storage.folders import new_folder

    check_utf8(*context.obj)
    check_iterations(iterations)
    options = ExecutionOptions(jobs, scheduler).checked()
    with prints_aside():
        space = Space.of_flags(board, part or [], fix or [])
        if score is None:
            score = (out and stored_score(user_path(out))) or REASONING.name
        scoring = SCORINGS[match_name("score", score, SCORINGS)]
        proposer = None if model is None else ModelProposer(model, space.fixed, scoring.words)
        asks = None if proposer is None else proposer.settings
        settings = Settings(space, seed, games, asks, scoring)
        folder = new_folder(Path("results")) if out is None else user_path(out)
        resuming = f"To go on, repeat the command with {shell_command(['--out', folder])}"
        try:
            result = run_search(settings, iterations, folder, options, proposer)
            files = write_result(result, folder)
        except KeyboardInterrupt:
            tell(f"Stopped. {resuming}")
            raise
        except InputError:
            raise
        except MineenvError as error:
            raise MineenvError(f"{error} {resuming}") from error
    found = _as_json(result, files)
    print(dumps(found, indent=1) if json else printable(_as_text(found)))
    if proposer is not None:
        tell(f"In this command, the model used {counted(dict(proposer.usage)) or 'nothing'}.")
    tell(f"Report: {folder / REPORT}")
    tell(f"Search: {folder}")


def _as_json(result: "SearchResult", files: list[Path]) -> dict[str, Any]:
    from dataclasses import asdict

    return {
        "score": result.scoring.name,
        "iterations": result.iterations,
        "final_seed": result.final_seed,
        "axes": [asdict(axis) for axis in result.scoring.axes],
        "elites": [
            {"file": str(file), "mechanic": each.candidate.rules().mechanic.name}
            | {"board": each.candidate.board, "iteration": each.candidate.iteration}
            | {"origin": each.candidate.origin, "cell": each.cell, **asdict(each.score)}
            for each, file in zip(result.elites, files, strict=True)
        ],
        "set_aside": [
            {"iteration": each.iteration, "kind": each.kind, "reason": each.reason}
            for each in result.set_aside
        ],
    }


def _as_text(found: dict[str, Any]) -> str:
    heading, (across, up) = f"{found['score'].title()} spread [95%]", found["axes"]
    lines = [f"{heading:<22} {across['name']:>6}  {up['name']:>7}  File, board and mechanic"]
    for each in found["elites"]:
        figures = "{:.3f} [{:.3f}, {:.3f}]".format(each["score"], *each["score_ci"])
        measures = "{:6.2g}  {:7.2f}".format(*each["measures"])
        words = f"{Path(each['file']).name}  {each['board']}  {each['mechanic']}"
        lines.append(f"{figures:<22} {measures}  {words}{' *' if each['notes'] else ''}")
    if not found["elites"]:
        lines = ["No mechanic became an elite."]
    if any(each["notes"] for each in found["elites"]):
        lines.append("* Its figures come with a caution, which the report and --json give.")
    if kinds := Counter(each["kind"] for each in found["set_aside"]).most_common():
        lines.append(f"Set aside: {'; '.join(f'{kind}, {count}' for kind, count in kinds)}.")
    return "\n".join(lines)
