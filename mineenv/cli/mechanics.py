"""`mineenv mechanics list|new|check`."""

from typing import Annotated

from typer import Argument, Option

from mineenv.cli.output import group
from mineenv.cli.plugin_help import option_lines, print_entry, run_check, write_starter
from mineenv.errors import match_name

app = group("List mechanics, start one of your own, or check one.")


@app.command("list")
def list_parts() -> None:
    """Show every part, in words."""
    from mineenv.game.slots import SETTINGS, SLOTS

    print("A mechanic is a reveal rule with options, as in checkerboard:clues=parity,lives=2.")
    for key, slot in SLOTS.items():
        print()
        for name, cls in slot.built_in.items():
            spelled = name if key == "reveal" else f"{key}={name}"
            default = " (default)" * (name == slot.default)
            print_entry(spelled + default, cls().describe(), option_lines(cls, f"{key}."))
    print()
    for name, setting in SETTINGS.items():
        spelled = (
            f"{name}=true" if setting.type is bool else f"{name}=N (default {setting.default})"
        )
        print_entry(spelled, setting.words, [])


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME")],
    part: Annotated[
        str, Option("--part", metavar="PART", help="reveal, neighborhood or clues.")
    ] = "reveal",
) -> None:
    """Write a working starter into mechanics/."""
    write_starter("mechanic", name, match_name("part", part, ("reveal", "neighborhood", "clues")))


@app.command()
def check(spec: Annotated[str, Argument(metavar="SPEC")]) -> None:
    """Test that a mechanic keeps to the rules, and plays the same way twice."""
    from mineenv.bench.checks import check_mechanic

    run_check(lambda: check_mechanic(spec), f"{spec} passed: it is legal, and repeats itself.")
