"""`mineenv mechanics list|new|check|import`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mineenv.cli.output import group, save
from mineenv.cli.plugin_help import option_lines, run_check, write_starter
from mineenv.support.errors import InputError, match_name
from mineenv.support.notices import printable, shell_command, tell

app = group("List mechanics, start one of your own, check one, or import an archive.")

# Each starter, and its other spellings.
_STARTERS = {
    "reveal": ("reveal-strategy", "revealstrategy"),
    "neighborhood": ("neighbourhood",),
    "clues": ("clue", "clue-encoding", "clueencoding"),
    "info": ("info-strategy", "infostrategy"),
    "behavior": ("behaviour", "mine-behavior", "mine-behaviour", "minebehavior"),
    "goal": ("win", "win-condition", "wincondition"),
}
_HEADINGS = {
    "reveal": "Reveal rules: what a click opens",
    "neighborhood": "Neighbourhoods: which cells a clue counts",
    "clues": "Clues: what an open cell shows",
    "behavior": "Behaviours: what the mines do",
    "goal": "Goals: when a game is won",
}


@app.command("list")
def list_parts() -> None:
    """Show every part, in words."""
    from mineenv.game.mechanic.slots import SETTINGS, SLOTS

    print("A mechanic is a reveal rule with options, as in checkerboard:clues=parity,lives=2,")
    print("or a mechanic file. Whatever is left out keeps its default.")
    for key, slot in SLOTS.items():
        print(f"\n{_HEADINGS[key]}")
        for name, cls in slot.built_in.items():
            spelled = name if key == "reveal" else f"{key}={name}"
            default = " (default)" if name == slot.default else ""
            _print_row(spelled + default, cls().describe())
            for line in option_lines(cls, f"{key}."):
                _print_row("", line.strip())
    print("\nSettings")
    for name, setting in SETTINGS.items():
        default = "none" if setting.default is None else setting.default
        spelled = f"{name}=true" if setting.type is bool else f"{name}=N (default {default})"
        _print_row(spelled, setting.words)


def _print_row(name: str, words: str) -> None:
    start = f"  {name:<29} "
    print(textwrap.fill(words, 100, initial_indent=start, subsequent_indent=" " * len(start)))


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME")],
    part: Annotated[
        str,
        Option(
            "--part",
            metavar="PART",
            help="reveal, neighborhood, clues (from the count), info (any clue), behavior or goal.",
        ),
    ] = "reveal",
) -> None:
    """Write a working starter into mechanics/."""
    plain = part.strip().lower().replace("_", "-")
    part = next((key for key, others in _STARTERS.items() if plain in others), part)
    write_starter("mechanic", name, match_name("part", part, _STARTERS))


@app.command()
def check(spec: Annotated[str, Argument(metavar="SPEC")]) -> None:
    """Test that a mechanic keeps to the rules, plays the same way twice, and can be won."""
    from mineenv.bench.checks.rules import check_mechanic

    passed = f"{spec} passed: it is legal, repeats itself, and can be won."
    run_check(lambda: check_mechanic(spec), passed)


@app.command("import")
def import_archive(
    archive: Annotated[Path, Argument(metavar="ARCHIVE.json")],
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")],
) -> None:
    """Turn a RuleSweeper archive into mechanic files and an experiment."""
    from mineenv.bench.checks import archive_import
    from mineenv.support.files import user_path

    files, total, folder = {}, 0, user_path(out)
    for entry in archive_import.imported_entries(archive):
        total += 1
        if entry.data is None:
            tell(f"Skipped {Path(entry.name).stem}: {entry.reason}")
        else:
            files[entry.name] = entry.data
    if not (names := list(files)):
        raise InputError(f"No entry of {archive} can be played, for the reasons above.")
    files[archive_import.EXPERIMENT] = archive_import.experiment_bytes(names)
    archive_import.check_nothing_is_lost(folder, files)
    for name, data in files.items():
        save(folder / name, data)
    command = shell_command(["mineenv", "run", folder / archive_import.EXPERIMENT])
    print(printable(f"Wrote {len(names)} of {total} mechanics to {folder}. Play them:"))
    print(printable(f"  {command}"))
