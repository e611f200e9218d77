"""The `mineenv` program: gathers the commands, and turns errors into a line and an exit code."""

import errno
import gc
import os
import sys
import warnings
from typing import Annotated, Any, NoReturn

import typer

from mineenv.cli import (
    agents,
    exam,
    explain,
    export,
    generate,
    mechanics,
    play,
    replay,
    report,
    run,
    search,
)
from mineenv.cli.output import group
from mineenv.support.errors import InputError, MineenvError, not_utf8
from mineenv.support.memory import LEAN_ENVIRONMENT
from mineenv.support.notices import printable
from mineenv.support.version import __version__

BAD_INPUT, NOT_DONE, INTERRUPTED = 2, 1, 130
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = group("Benchmark agents against Minesweeper and its rule variants.")
for command in (
    *(run.run, exam.exam, report.report, replay.replay, export.export),
    *(explain.explain, generate.generate, play.play, search.search),
):
    app.command()(command)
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
    try:
        sys.stdout.flush()
    except OSError:  # drops what is still buffered, or it would follow the error
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.stdout.flush()
    os.dup2(2, 1)  # whatever a plug-in prints on the way out is no result
    gc.freeze()  # or Python would search all that was imported for garbage before it exits
    sys.exit(code)


def exit_code(words: list[str]) -> int:
    if words in ([], ["agents"], ["mechanics"]):
        words = [*words, "--help"]
    try:
        code = int(app(words, prog_name="mineenv", standalone_mode=False, obj=words) or 0)
        sys.stdout.flush()  # a result that could not be written is no success
        return code
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "mineenv")
        fault = " ".join(error.format_message().split())
        return _fail(InputError(f"{fault} See `{path} --help`."), BAD_INPUT)
    except MineenvError as error:
        return _fail(error, BAD_INPUT if isinstance(error, InputError) else NOT_DONE)
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        return NOT_DONE
    except OSError as error:
        if error.filename is not None:
            refusal = f"Cannot use {error.filename}: {error.strerror}. Check the path."
            return _fail(InputError(refusal), NOT_DONE if error.errno in _FULL else BAD_INPUT)
        if error.errno not in _FULL:
            raise
        return _fail(f"Cannot write the output: {error.strerror}. Free some space.", NOT_DONE)
    except UnicodeEncodeError as error:
        return _fail(not_utf8(error.object[max(error.start - 80, 0) : error.end + 80]), BAD_INPUT)
    except MemoryError:
        return _fail("Memory ran out. Use fewer --jobs or a smaller board.", NOT_DONE)


def _fail(message: Any, code: int) -> int:
    print(f"Error: {printable(' '.join(str(message).splitlines()))}", file=sys.stderr)
    return code
