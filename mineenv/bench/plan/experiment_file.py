"""Experiment files: TOML, formats 1 and 2. See docs/guides/experiments.md."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomli_w

from mineenv.bench.plan.entries import entries
from mineenv.bench.plan.experiment import Experiment
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.specs import join_spec, split_spec
from mineenv.storage.manifest import Manifest
from mineenv.support.errors import InputError, check_utf8, match_name, whole_number
from mineenv.support.files import read_toml, user_path

FORMAT = 2  # which adds sweeps and a mechanic's own board; a file with neither is format 1
_LISTS = {"agents", "mechanics", "boards"}
_KEYS = ("format", *Experiment.__dataclass_fields__)


def read_experiment(path: Path) -> Experiment:
    table = read_toml(path)
    try:
        return _experiment(table, user_path(path).resolve().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _experiment(table: dict[str, Any], folder: Path) -> Experiment:
    if not table:
        raise InputError('It sets nothing. Add a line such as agents = ["random", "pafg"].')
    version = next((value for key, value in table.items() if key.lower() == "format"), FORMAT)
    if whole_number("The format", version, 1) > FORMAT:
        raise InputError(f"It has format {version}, and this mineenv reads {FORMAT}. Upgrade it.")
    if any(key in SLOTS or key in SETTINGS for key in table) and not table.keys() & _LISTS:
        raise InputError("It is a mechanic, not an experiment. Play it with --mechanic FILE.")
    settings: dict[str, Any] = {}
    for given, value in table.items():
        if (key := match_name("key", given, _KEYS)) in settings:
            raise InputError(f"The key {key!r} appears twice. Give it once.")
        settings[key] = value
    settings.pop("format", None)
    for kind in ("agent", "mechanic", "board"):
        settings[f"{kind}s"] = entries(kind, settings.get(f"{kind}s"), folder)
    if "layouts" in settings:
        settings["layouts"] = folder / user_path(str(settings["layouts"]))
    return Experiment(**settings)


def experiment_text(manifest: Manifest, folder: Path) -> str:
    """The file that, from `folder`, plays a run's games again."""
    if manifest.exam_version:  # no experiment can say which agent plays which part
        return "# This run is an exam. Its commands are in manifest.json.\n"
    series = manifest.series
    check_utf8(*(spec for each in series for spec in (each.agent_spec, each.mechanic_spec)))
    table: dict[str, Any] = {
        "format": FORMAT if any(each.sweep for each in series) else 1,
        "games": max(each.games for each in series),
        "seed": manifest.seed,
        "first_click": manifest.first_click,
    }
    if manifest.own_first_clicks:
        del table["first_click"]
    if manifest.own_first_clicks or manifest.own_boards:
        table["format"] = FORMAT
    if manifest.timeout is not None:
        table["timeout"] = manifest.timeout
    if manifest.replicates is not None:
        table["replicates"] = manifest.replicates
    if manifest.layouts:
        table["layouts"] = "layouts"
    elif not manifest.own_boards:
        table["boards"] = _listed(manifest, "board", folder)
    table["mechanics"] = _listed(manifest, "mechanic", folder)
    table["agents"] = _listed(manifest, "agent", folder)
    return "# Plays this run again: mineenv run experiment.toml\n" + tomli_w.dumps(table)


def _listed(manifest: Manifest, kind: str, folder: Path) -> list[Any]:
    """A sweep is written out value by value, since several commands may have added to it."""
    listed: list[Any] = []
    for label, series in {getattr(each, kind): each for each in manifest.series}.items():
        spec = label if kind == "board" else getattr(series, f"{kind}_spec")
        entry: dict[str, Any] = {"spec": spec}
        if spec != label:
            entry = {
                "spec": _relative(spec, folder, SLOTS if kind == "mechanic" else ()),
                "label": label,
            }
        template, values = series.swept(kind)
        if values:
            entry |= {"template": template, "values": values}
        if kind == "mechanic" and manifest.own_boards:
            entry["board"] = series.board
        if kind == "mechanic" and manifest.own_first_clicks:
            entry["first_click"] = series.first_click or manifest.first_click
        listed.append(entry if len(entry) > 1 else spec)
    return listed


def _relative(spec: str, folder: Path, slots: Collection[str]) -> str:
    """Keeps the file true when the project around it is moved or shared."""

    def near(text: str) -> str:
        inside = Path(text).is_relative_to(Path.cwd()) and folder.is_relative_to(Path.cwd())
        return os.path.relpath(text, folder) if inside else text

    target, options = split_spec(spec, slots)
    options |= {key: _relative(options[key], folder, ()) for key in slots if key in options}
    file, colon, name = target.rpartition(":")
    return join_spec(near(file) + colon + name if file else target, options)
