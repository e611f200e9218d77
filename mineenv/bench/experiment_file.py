"""Experiment files: TOML, format 1. See docs/experiments.md."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomli_w

from mineenv.bench.experiment import Experiment, as_list, entries
from mineenv.errors import InputError, check_utf8, match_name, whole_number
from mineenv.files import read_toml, user_path
from mineenv.game.slots import SLOTS
from mineenv.plugins.specs import join_spec, split_spec
from mineenv.storage.manifest import Manifest

FORMAT = 1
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
    settings: dict[str, Any] = {}
    for given, value in table.items():
        if (key := match_name("key", given, _KEYS)) in settings:
            raise InputError(f"The key {key!r} appears twice. Give it once.")
        settings[key] = value
    settings.pop("format", None)
    for kind in ("agent", "mechanic"):
        settings[f"{kind}s"] = entries(kind, settings.get(f"{kind}s"), folder)
    if "boards" in settings:
        settings["boards"] = as_list(settings["boards"])
    if "layouts" in settings:
        settings["layouts"] = folder / user_path(str(settings["layouts"]))
    return Experiment(**settings)


def experiment_text(manifest: Manifest, folder: Path) -> str:
    """The file that, from `folder`, plays a run's games again."""
    series = manifest.series
    check_utf8(*(spec for each in series for spec in (each.agent_spec, each.mechanic_spec)))
    table: dict[str, Any] = {
        "format": FORMAT,
        "games": max(each.games for each in series),
        "seed": manifest.seed,
        "first_click": manifest.first_click,
    }
    if manifest.timeout is not None:
        table["timeout"] = manifest.timeout
    if manifest.layouts:
        table["layouts"] = "layouts"
    else:
        table["boards"] = list(dict.fromkeys(each.board for each in series))
    mechanics = {each.mechanic: each.mechanic_spec for each in series}
    table["mechanics"] = _listed(mechanics, folder, SLOTS)
    table["agents"] = _listed({each.agent: each.agent_spec for each in series}, folder, ())
    return "# Plays this run again: mineenv run experiment.toml\n" + tomli_w.dumps(table)


def _listed(specs: dict[str, str], folder: Path, slots: Collection[str]) -> list[Any]:
    return [
        spec if spec == label else {"spec": _relative(spec, folder, slots), "label": label}
        for label, spec in specs.items()
    ]


def _relative(spec: str, folder: Path, slots: Collection[str]) -> str:
    """Keeps the file true when the project around it is moved or shared."""

    def near(text: str) -> str:
        inside = Path(text).is_relative_to(Path.cwd()) and folder.is_relative_to(Path.cwd())
        return os.path.relpath(text, folder) if inside else text

    target, options = split_spec(spec, slots)
    options |= {key: _relative(options[key], folder, ()) for key in slots if key in options}
    file, colon, name = target.rpartition(":")
    return join_spec(near(file) + colon + name if file else target, options)
