"""Decides whether a command may add to a stored run, and names the difference if not."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.plugins.reads import Reads, changed_files
from mineenv.storage.identity import file_change, signature_change, value_change
from mineenv.storage.manifest import KINDS, Manifest, StoredSeries
from mineenv.storage.old_runs.identities import old_agent_change, take_source
from mineenv.storage.rebuild import mechanic_change
from mineenv.support.errors import InputError


def check_continues(
    folder: Path,
    stored: Manifest,
    asked: Manifest,
    built: Mapping[str, Mechanic],
    games_given: bool,
) -> None:
    """Games, agents, mechanics and boards may be added. Nothing that was played may change."""
    if difference := _difference(stored, asked, built, games_given):
        raise refusal(folder, difference)


def take_new_revisions(stored: Manifest, asked: Manifest) -> list[int]:
    """Gives each built-in agent's series today's revision, and returns those that had another.

    The caller must refuse them unless all their games are played in the same way again.
    """
    again, revised = {new.labels: new for new in asked.series if new.agent_role}, []
    for place, old in enumerate(stored.series):
        new = again.get(old.labels)
        if new and _same_class(old, new) and take_source(old, new):
            revised.append(place)
            if old.identity and new.identity:
                old.identity.agent.code = new.identity.agent.code
    return revised


def share_sweeps(folder: Path, series: list[StoredSeries]) -> None:
    """A board, mechanic or agent has one place in a sweep, whichever command named it there."""
    places: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {}
    for each, kind in product(series, KINDS):
        label, place = getattr(each, kind), each.swept(kind)
        if place[1] and (known := places.setdefault((kind, label), place)) != place:
            raise refusal(folder, _changed(f"{kind} {label}", _place(*known), _place(*place)))
    for each in series:
        own = [places.get((kind, getattr(each, kind)), (getattr(each, kind), {})) for kind in KINDS]
        sweep = {name: value for _, values in own for name, value in values.items()}
        if not all(values.items() <= sweep.items() for _, values in own):
            raise refusal(folder, f"{each.name} would have two values of one sweep")
        if sweep:
            each.sweep, each.templates = sweep, (own[0][0], own[1][0], own[2][0])


def _place(template: str, values: dict[str, Any]) -> str:
    return f"{template} at " + ", ".join(f"{name}={value}" for name, value in values.items())


def refusal(
    folder: Path, difference: str, cure: str = "Undo that, or choose another --out"
) -> InputError:
    return InputError(f"Cannot add to the run in {folder}: {difference}. {cure}.")


def _difference(
    stored: Manifest, asked: Manifest, built: Mapping[str, Mechanic], games_given: bool
) -> str:
    if stored.exam_version != asked.exam_version:
        kinds = (
            f"an exam of version {each.exam_version}" if each.exam_version else "an ordinary run"
            for each in (stored, asked)
        )
        return "it is {}, and this is {}".format(*kinds)
    for key in ("seed", "first_click", "timeout"):
        if getattr(stored, key) != getattr(asked, key):
            return _changed(f"the {key}", getattr(stored, key), getattr(asked, key))
    if stored.layouts != asked.layouts:
        return "the layouts have changed"
    for kind in ("board", "mechanic"):
        before, now = (_names(manifest, kind) for manifest in (stored, asked))
        if not set(before) <= set(now):
            return _changed(f"the list of {kind}s", ", ".join(before), ", ".join(now))
    mechanics = {new.mechanic: new for new in asked.series}
    for old in stored.series:
        new = mechanics[old.mechanic]
        if old.first_click != new.first_click:
            clicks = (each.first_click or stored.first_click for each in (old, new))
            return _changed(f"the first click of {old.mechanic}", *clicks)
        change = mechanic_change(old, built[old.mechanic])
        # A built-in agent's files are its rules', even if only other agents are asked for now.
        if old.users_rules and old.agent_role and old.mechanic_spec == new.mechanic_spec:
            change = change or _file_on_disk_change(old)
        if change:
            return f"mechanic {old.mechanic} is not the same: {change}"
    kept, known = {new.agent: new for new in asked.series}, set(_names(stored, "agent"))
    for old in stored.series:
        if old.agent in kept:
            if difference := _agent_difference(old, kept[old.agent]):
                return difference
            continue
        # A variant that takes an agent's place is a change. Named beside it, it is an addition.
        for new in kept.values():
            replaces = new.agent not in known and _same_class(old, new)
            if replaces and (difference := _agent_difference(old, new)):
                return difference + " (to add a variant, name it beside the old one)"
    again = {new.labels: new for new in asked.series}
    for old in stored.series:
        if old.labels in again and (difference := _input_difference(old, again[old.labels])):
            return difference
    games = {new.labels: new.games for new in asked.series if games_given}
    for old in stored.series:
        if games.get(old.labels, old.games) < old.games:
            return f"it was started with {old.games:,} games, more than {games[old.labels]:,}"
    return ""


def _agent_difference(old: StoredSeries, new: StoredSeries) -> str:
    if not _same_class(old, new):
        return _changed(f"agent {old.agent}", old.agent_spec, new.agent_spec)
    if old.identity is None or new.identity is None:
        change = old_agent_change(old, new)
    else:
        change = signature_change("agent", old.identity, new.identity)
    if change:
        return f"agent {old.agent} is not the same: {change}"
    return _changed("an agent's label", old.agent, new.agent) if old.agent != new.agent else ""


def _input_difference(old: StoredSeries, new: StoredSeries) -> str:
    if old.identity is None or new.identity is None:
        return ""
    change = file_change(old.identity.files, new.identity.files, old.identity.outputs)
    if old.identity.paid or old.unrepeatable:  # no game can be played to find out
        change = change or value_change(old.identity, new.identity)
    if old.identity.paid and old.agent_spec == new.agent_spec:
        change = change or _file_on_disk_change(old)
    return change and f"{old.name} is not the same: {change}"


def _file_on_disk_change(series: StoredSeries) -> str:
    paths = changed_files(Reads(set(series.identity.files.items()))) if series.identity else []
    return f"the file {Path(paths[0]).name} has changed" if paths else ""


def _same_class(old: StoredSeries, new: StoredSeries) -> bool:
    return old.agent_identity["class"] == new.agent_identity["class"]


def _names(manifest: Manifest, kind: str) -> list[str]:
    return list(dict.fromkeys(getattr(series, kind) for series in manifest.series))


def _changed(what: str, before: Any, now: Any) -> str:
    before, now = ("unset" if value is None else value for value in (before, now))
    return f"{what} was {before} and is now {now}"
