"""An experiment: agents × mechanics × boards, checked before any game is played."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from mineenv.agent.registry import ResolvedAgent, labelled_apart, resolve_agent
from mineenv.bench.series import Series
from mineenv.errors import InputError, match_name, whole_number
from mineenv.game.board import Board, parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.mechanic import Mechanic, parse_mechanic
from mineenv.game.rules import Rules
from mineenv.game.slots import SLOTS
from mineenv.game.specs import split_mechanic
from mineenv.plugins.loading import absolute_target
from mineenv.plugins.specs import join_spec, split_spec
from mineenv.storage.layouts import Layouts, read_layouts

DEFAULT_AGENTS = ("random", "pafg", "pafg-llm")
DEFAULT_MECHANICS = ("vanilla", "checkerboard")
DEFAULT_GAMES = 2000
MAX_GAMES = 10**10
MAX_SEED = 2**63 - 1  # the largest integer of TOML
_LABEL_LENGTH = 200


@dataclass(frozen=True)
class RequestedSpec:
    """An agent or a mechanic as it was asked for."""

    spec: Any
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str | None = None
    folder: Path | None = None  # that of the experiment file, if it came from one


@dataclass(frozen=True)
class Experiment:
    """None stands for the default."""

    agents: Sequence[RequestedSpec] | None = None
    mechanics: Sequence[RequestedSpec] | None = None
    boards: Sequence[Any] | None = None
    first_click: str | None = None
    games: int | None = None
    precision: float | None = None
    seed: int | None = None
    timeout: float | None = None
    layouts: Path | None = None

    def overridden_by(self, other: "Experiment") -> "Experiment":
        given = {key: value for key, value in vars(other).items() if value is not None}
        for exclusive in ({"games", "precision"}, {"boards", "layouts"}):
            if exclusive & given.keys():
                given = dict.fromkeys(exclusive) | given
        return replace(self, **given)


def entries(kind: str, given: Any, folder: Path | None = None) -> list[RequestedSpec] | None:
    """Each item is a spec, a class, or a table with `spec` and optionally `options` and `label`."""
    if given is None:
        return None
    return [_entry(kind, item, folder) for item in as_list(given)]


def as_list(given: Any) -> list[Any]:
    is_one = isinstance(given, str | Mapping | type) or not hasattr(given, "__iter__")
    return [given] if is_one else list(given)


class Plan(NamedTuple):
    series: list[Series]
    games: int | None  # in each series; None if a pilot is to choose
    first_click: str
    layouts: Layouts | None


def plan(experiment: Experiment) -> Plan:
    seed = whole_number("The seed", _or(experiment.seed, 0), 0, MAX_SEED)
    timeout = _positive("The timeout", experiment.timeout, 1e9)
    for kind in ("agents", "mechanics", "boards"):
        if getattr(experiment, kind) is not None and not getattr(experiment, kind):
            raise InputError(f"The list of {kind} is empty. Name at least one, or leave it out.")
    layouts = None if experiment.layouts is None else read_layouts(experiment.layouts)
    if layouts is not None:
        experiment = _fitted_to(layouts, experiment)
    games = _games(experiment)
    boards = [parse_board(board) for board in experiment.boards or ["intermediate"]]
    _refuse_duplicates("board", [f"{b.rows}x{b.cols}/{b.mines}" for b in boards])
    mechanics = [
        _mechanic(e) for e in experiment.mechanics or map(RequestedSpec, DEFAULT_MECHANICS)
    ]
    _refuse_duplicates("mechanic", [label for label, _ in mechanics])
    first_click = match_name("first-click rule", _or(experiment.first_click, "zero"), FIRST_CLICKS)
    all_rules = [(Rules(b, m, first_click), label) for b in boards for label, m in mechanics]
    agents = _resolved_agents(experiment.agents or [RequestedSpec(name) for name in DEFAULT_AGENTS])
    fixed = layouts.under(first_click) if layouts else None
    series = [Series(*each, who, seed, timeout, fixed) for each in all_rules for who in agents]
    return Plan(series, games, first_click, layouts)


def _fitted_to(layouts: Layouts, experiment: Experiment) -> Experiment:
    """Fixed layouts settle the board, the number of games and the first click."""
    board: Board = layouts.board
    count = len(layouts.games)
    if any(parse_board(other) != board for other in experiment.boards or []):
        raise InputError(f"The layouts are all {board.name}. Leave --board out.")
    if experiment.precision is not None:
        raise InputError("The layouts fix the number of games. Leave --precision out.")
    games = whole_number("With these layouts, games", _or(experiment.games, count), 1, count)
    usual = "given" if layouts.has_starts else "any"
    first_click = match_name("first-click rule", _or(experiment.first_click, usual), FIRST_CLICKS)
    if first_click not in ("given", "any"):
        raise InputError(
            f"A fixed layout is never altered, so the first click cannot be {first_click!r}. "
            "Use 'given' or 'any'."
        )
    return replace(experiment, boards=[board], games=games, first_click=first_click)


def _games(experiment: Experiment) -> int | None:
    if _positive("The precision", experiment.precision, 0.5) is None:
        games = _or(experiment.games, DEFAULT_GAMES)
        return whole_number("The number of games", games, 1, MAX_GAMES)
    if experiment.games is not None:
        raise InputError("The precision chooses the number of games. Give one of the two.")
    if experiment.precision is not None and experiment.precision < 1e-5:
        raise InputError(f"That precision could need over {MAX_GAMES:,} games. Use 1e-5 or more.")
    return None


def _entry(kind: str, item: Any, folder: Path | None) -> RequestedSpec:
    if not isinstance(item, Mapping):
        item = {"spec": item}
    table = {
        match_name(f"key of {kind}", k, ("spec", "options", "label")): v for k, v in item.items()
    }
    if "spec" not in table or (folder is not None and not isinstance(table["spec"], str)):
        raise InputError(f'Each {kind} needs its spec as text, as in spec = "NAME"; got {item}.')
    if not isinstance(table.get("options", {}), Mapping):
        raise InputError(f"The options of {kind} {table['spec']} must be a table of key = value.")
    label = table.get("label", "unlabelled")
    if not (isinstance(label, str) and label.isprintable() and 0 < len(label) <= _LABEL_LENGTH):
        raise InputError(
            f"The label {label!r:.60} must be one line of 1 to {_LABEL_LENGTH} characters."
        )
    return RequestedSpec(**table, folder=folder)


def _resolved_agents(agents: Sequence[RequestedSpec]) -> list[ResolvedAgent]:
    found = [resolve_agent(_absolute_spec(e), e.options, e.label, e.folder) for e in agents]
    found = [
        agent if e.label else apart
        for agent, apart, e in zip(found, labelled_apart(found), agents, strict=True)
    ]
    _refuse_duplicates("agent", [agent.label for agent in found])
    return found


def _mechanic(entry: RequestedSpec) -> tuple[str, Mechanic]:
    spec, options = entry.spec, entry.options
    if entry.folder is not None:
        target, written = split_mechanic(spec)
        spec = join_spec(absolute_target(target, entry.folder), _absolute_parts(written, entry))
        options = _absolute_parts(options, entry)
    mechanic = parse_mechanic(spec, options)
    return entry.label or mechanic.name, mechanic


def _absolute_parts(options: Mapping[str, Any], entry: RequestedSpec) -> dict[str, Any]:
    """A part's file is relative to the experiment file that names it."""
    return {
        key: _absolute_spec(replace(entry, spec=value)) if key.lower() in SLOTS else value
        for key, value in options.items()
    }


def _absolute_spec(entry: RequestedSpec) -> Any:
    if entry.folder is None or not isinstance(entry.spec, str):
        return entry.spec
    target, options = split_spec(entry.spec)
    return join_spec(absolute_target(target, entry.folder), options)


def _refuse_duplicates(kind: str, labels: list[str]) -> None:
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        cure = "" if kind == "board" else ", or give each a label of its own"
        raise InputError(f"The {kind} {label!r} is named twice. Name it once{cure}.")


def _positive(what: str, value: Any, most: float) -> float | None:
    if value is None:
        return None
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and 0 < value <= most):
        raise InputError(f"{what} must be a number above 0, up to {most:g}; got {value!r}.")
    return float(value)


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value
