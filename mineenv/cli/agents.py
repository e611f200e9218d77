"""`mineenv agents list|new|check`."""

import inspect
from typing import Annotated

from typer import Argument, Option

from mineenv.cli.output import group
from mineenv.cli.plugin_help import (
    option_lines,
    print_entry,
    run_check,
    write_c_starter,
    write_starter,
)
from mineenv.support.errors import InputError, match_name
from mineenv.support.notices import tell

app = group("List agents, start one of your own, or check one.")


@app.command("list")
def list_agents() -> None:
    """Show each installed agent with its options."""
    from mineenv.agent.registry import agent_class, agent_names

    for name in agent_names():
        try:
            cls = agent_class(name)
        except InputError as error:
            tell(f"{name} is broken. {error}")
            continue
        about = " ".join(
            inspect.cleandoc(cls.__doc__ or "No description.").split("\n\n")[0].split()
        )
        print_entry(name, about, option_lines(cls))


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME")],
    language: Annotated[str, Option("--language", metavar="python|c")] = "python",
) -> None:
    """Write a working starter into agents/."""
    if match_name("language", language, ("python", "c")) == "c":
        write_c_starter(name)
    else:
        write_starter("agent", name, "agent")


@app.command()
def check(
    spec: Annotated[str, Argument(metavar="SPEC")],
    mechanic: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Default: vanilla and checkerboard.")
    ] = None,
    board: Annotated[str, Option("--board", metavar="BOARD")] = "beginner",
    games: Annotated[int, Option(metavar="N", help="Each is played twice.")] = 10,
) -> None:
    """Test that an agent's moves are legal, and that a seed alone decides them."""
    from mineenv.bench.checks.agents import check_agent

    passed = f"{spec} passed: its moves are legal, and repeat under a seed."
    run_check(lambda: check_agent(spec, mechanic, board, games), passed)
