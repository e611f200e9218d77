"""`mineenv exam`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from mineenv.cli.output import Json, prints_aside
from mineenv.cli.run import Jobs, Out, Scheduler, play_and_present
from mineenv.support.errors import check_utf8
from mineenv.support.files import user_path
from mineenv.support.notices import tell


def exam(
    context: typer.Context,
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Repeat for more. Three agents always play, as the scale."),
    ] = None,
    part: Annotated[
        str | None,
        Option(
            "--part",
            metavar="PART",
            help="games or puzzles. Default: both, but for an agent that asks a model.",
        ),
    ] = None,
    rules: Annotated[int | None, Option(metavar="N", help="Default: 24.")] = None,
    games: Annotated[
        int | None,
        Option(metavar="N", help="Games of each rule (10), and puzzles at each depth (3)."),
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="0 is the public standard.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Score how well agents adapt to rules that they have never seen."""
    from mineenv.bench.plan.experiment import Experiment
    from mineenv.bench.run.runner import ExecutionOptions, Runner
    from mineenv.exam.plan import Exam
    from mineenv.storage.folders import new_folder

    check_utf8(*context.obj)
    options = ExecutionOptions(jobs, scheduler).checked()
    with prints_aside():
        paper = Exam(agent or [], part, rules, games, seed)
        for label, requests in (+paper.requests).items():
            tell(f"{label}: expect about {requests:,} requests, less those that are stored.")
        runner = Runner(Experiment(agents=[]), options, paper.plan)
        folder = new_folder(Path("results")) if out is None else user_path(out)
    play_and_present(runner, folder, context.obj, json, when_stored=paper.save_rules)
