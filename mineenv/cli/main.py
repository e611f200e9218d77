"""The `mineenv` program: gathers the commands, and turns errors into a line and an exit code."""

import os
import sys
import warnings
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from mineenv.cli import agents, explain, generate, mechanics, play, replay, report, run
from mineenv.cli.output import group
from mineenv.errors import InputError, MineenvError
from mineenv.memory import LEAN_ENVIRONMENT
from mineenv.notices import printable
from mineenv.version import __version__

BAD_INPUT, NOT_DONE, INTERRUPTED = 2, 1, 130

app = group("Benchmark agents against Minesweeper and its rule variants.")
for command in (run.run, report.report, replay.replay, explain.explain, generate.generate):
    app.command()(command)
app.command()(play.play)
app.add_typer(agents.app, name="agents")
app.add_typer(mechanics.app, name="mechanics")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mineenv {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> NoReturn:
    for name, value in LEAN_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    for stream in (sys.stdout, sys.stderr):  # a narrow encoding must not lose a finished run
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = exit_code(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os.dup2(2, 1)  # whatever a plug-in prints on the way out is no result
    sys.exit(code)


def exit_code(words: list[str]) -> int:
    if words in ([], ["agents"], ["mechanics"]):
        words = [*words, "--help"]
    try:
        return int(app(words, prog_name="mineenv", standalone_mode=False, obj=words) or 0)
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "mineenv")
        return _fail(f"{' '.join(error.format_message().split())} See `{path} --help`.", BAD_INPUT)
    except MineenvError as error:
        return _fail(error, BAD_INPUT if isinstance(error, InputError) else NOT_DONE)
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        return NOT_DONE
    except MemoryError:
        return _fail("Memory ran out. Use fewer --jobs or a smaller board.", NOT_DONE)


def _fail(message: Any, code: int) -> int:
    print(f"Error: {printable(' '.join(str(message).splitlines()))}", file=sys.stderr)
    return code
