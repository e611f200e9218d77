"""`mineenv run`."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from mineenv.bench.workers.launch import starting_workers, usable_cores
from mineenv.cli.output import Json, prints_aside, wants_color
from mineenv.support.errors import InputError, MineenvError, check_utf8
from mineenv.support.files import user_path, write_atomically
from mineenv.support.memory import collecting_rarely
from mineenv.support.notices import shell_command, tell

if TYPE_CHECKING:
    from mineenv.bench.run.runner import Runner

Jobs = Annotated[int | None, Option(metavar="J", help="Workers. Default: all cores.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="The run folder; one that exists is resumed or extended."),
]


def run(
    context: typer.Context,
    experiment: Annotated[
        Path | None, Argument(metavar="[EXPERIMENT.toml]", help="Flags override this file.")
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(
            metavar="SPEC",
            help="Repeat for more. Default: random, pafg and pafg-llm; and bayes where pafg "
            "ignores part of the rules.",
        ),
    ] = None,
    mechanic: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Repeat for more. Default: vanilla and checkerboard."),
    ] = None,
    board: Annotated[
        list[str] | None,
        Option(
            "--board",
            metavar="BOARD",
            help="classic, beginner, intermediate (default), expert, ROWSxCOLS/MINES or 16x16/15%.",
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES", help="Fill {NAME} in any spec or board: n=1,2,3 or n=20..80:10."
        ),
    ] = None,
    replicates: Annotated[
        str | None, Option(metavar="NAME", help="This sweep's values are repeats of one agent.")
    ] = None,
    first_click: Annotated[
        str | None, Option(metavar="RULE", help="zero (default), safe, any or given.")
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="For each agent, mechanic and board. Default: 2000.")
    ] = None,
    precision: Annotated[
        float | None, Option(metavar="P", help="Choose the games so that intervals are ± P.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="Default: 0.")] = None,
    layouts: Annotated[
        Path | None, Option(metavar="DIR", help="Play the .mbf files in this folder.")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="End any game that takes longer.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
    full: Annotated[bool, Option("--full", help="Print every table and finding.")] = False,
    no_report: Annotated[bool, Option("--no-report", help="Skip the HTML report.")] = False,
) -> None:
    """Benchmark agents, and print win rates and skill spread."""
    if scheduler is None:
        context.with_resource(starting_workers(jobs))
    with collecting_rarely():
        from mineenv.bench.plan.entries import entries
        from mineenv.bench.plan.experiment import Experiment
        from mineenv.bench.plan.experiment_file import read_experiment
        from mineenv.bench.plan.sweeps import sweeps_of_flags
        from mineenv.bench.run.runner import ExecutionOptions, Runner
        from mineenv.storage.folders import new_folder

    check_utf8(*context.obj)
    asked = Experiment(
        agents=entries("agent", agent),
        mechanics=entries("mechanic", mechanic),
        boards=entries("board", board),
        first_click=first_click,
        games=games,
        precision=precision,
        seed=seed,
        timeout=timeout,
        layouts=layouts,
        sweep=sweeps_of_flags(sweep),
        replicates=replicates,
    )
    with prints_aside():
        if experiment is not None:
            asked = read_experiment(experiment).overridden_by(asked)
        runner = Runner(asked, ExecutionOptions(jobs, scheduler))
        folder = new_folder(Path("results")) if out is None else user_path(out)
    wants_grades = json or full or not no_report
    with _compiling_for_grades(runner, jobs) if wants_grades else nullcontext():
        play_and_present(runner, folder, context.obj, json, full, no_report)


def play_and_present(
    runner: "Runner",
    folder: Path,
    words: list[str],
    json: bool,
    full: bool = False,
    no_report: bool = False,
    when_stored: Callable[[Path], None] = lambda folder: None,
) -> None:
    with prints_aside():
        problems = _play(runner, folder, shell_command(["mineenv", *words]), no_report)
    if any(folder.glob("games/*.parquet")):
        when_stored(folder)
        _present(folder, runner, json, full, no_report)
    if problems:
        from mineenv.report.sentences.phrases import capped

        raise MineenvError(" ".join(capped(problems, "series could not be finished either")))


def _compiling_for_grades(runner: "Runner", jobs: int | None) -> AbstractContextManager[None]:
    from mineenv.solver.compile_ahead import compiling_ahead
    from mineenv.solver.explain.limits import limits_of

    is_graded = not all(limits_of(rules).no_verdicts for rules in runner.rules.values())
    cores = min(jobs or usable_cores(), usable_cores())
    return compiling_ahead(cores - 1 if is_graded else 0)


def _play(runner: "Runner", folder: Path, command: str, no_report: bool) -> list[str]:
    try:
        return runner.run(folder, command, meanwhile=lambda: _import_for_results(no_report))
    except KeyboardInterrupt:
        tell(f"Stopped.{_how_to_resume(folder)}")
        raise
    except MineenvError as error:
        if isinstance(error, InputError):
            raise
        raise MineenvError(f"{error}{_how_to_resume(folder)}") from error


def _import_for_results(no_report: bool) -> None:
    """These are imported while the workers start."""
    with collecting_rarely():
        import_module("mineenv.report.formats.text")
        import_module("pyarrow.parquet")
        if not no_report:
            import_module("mineenv.report.formats.page")


def _how_to_resume(folder: Path) -> str:
    if not (folder / "manifest.json").exists():
        return ""
    flag = shell_command(["--out", folder])
    return f" Finished games are kept: to go on, repeat the command with {flag}"


def _present(folder: Path, runner: "Runner", json: bool, full: bool, no_report: bool) -> None:
    from mineenv.report.formats import text
    from mineenv.report.summary import Summary

    summary = Summary.of_runs([folder])
    more = "`mineenv report`" if summary.is_exam else "--full"
    if not (json or full):  # before the games are replayed, which it does not need
        print(text.as_short_text(summary, more, wants_color()), end="", flush=True)
    if (json or full or not no_report) and not summary.is_exam:
        from mineenv.report.moves.grade_totals import grade_moves
        from mineenv.report.moves.losses import judge_losses

        with prints_aside(), collecting_rarely():
            summary.moves = grade_moves(summary, played=runner.rules)
            if not (json and no_report):
                summary.losses = judge_losses(summary, played=runner.rules)
    if json:
        from mineenv.report.formats.plain import as_json

        print(as_json(summary), end="", flush=True)
    elif full:
        print(text.as_text(summary, wants_color()), end="", flush=True)
    aside = sys.stderr if json else sys.stdout
    print(f"\nRun:    {folder}", file=aside, flush=True)
    if no_report:
        (folder / "report.html").unlink(missing_ok=True)  # it would show the run as it was before
        return
    from mineenv.report.formats.page import as_html
    from mineenv.report.moves.examples import example_losses

    with prints_aside(), collecting_rarely():
        page = as_html(summary, example_losses(summary, played=runner.rules))
    write_atomically(folder / "report.html", page.encode())
    print(f"Report: {folder / 'report.html'}", file=aside)
