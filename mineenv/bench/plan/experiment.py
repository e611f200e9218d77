"""An experiment: agents × mechanics × boards, checked before any game is played."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from mineenv.agent.registry import ResolvedAgent, labelled_apart, resolve_agent
from mineenv.agent.roles import Role, agent_for, ignored_by_fixed_solver
from mineenv.bench.plan.entries import (
    RequestedSpec,
    Sweeps,
    check_sweeps,
    filled,
    fillings,
    own_template,
    spec_template,
)
from mineenv.bench.plan.sweeps import as_text, filled_text, read_sweeps, sweep_table
from mineenv.bench.series import Series
from mineenv.game.board import Board, parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.mechanic.identity import imported_parts
from mineenv.game.mechanic.mechanic import labelled_mechanic, needs_trust, user_parts
from mineenv.game.mechanic.parts.options import build_part, options_of
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.mechanic.specs import split_mechanic
from mineenv.game.rules import Rules
from mineenv.plugins.loading import absolute_target
from mineenv.plugins.reads import Reads, watching
from mineenv.plugins.specs import join_spec, one_label, split_spec
from mineenv.storage.layouts import Layouts, read_layouts
from mineenv.support.errors import InputError, match_name, whole_number

DEFAULT_ROLES: tuple[Role, ...] = ("luck", "fixed", "adapted")
DEFAULT_MECHANICS = ("vanilla", "checkerboard")
DEFAULT_GAMES = 2000
MAX_GAMES = 10**10
MAX_SEED = 2**63 - 1  # the largest integer of TOML


@dataclass(frozen=True)
class Experiment:
    """None stands for the default."""

    agents: Sequence[RequestedSpec] | None = None
    mechanics: Sequence[RequestedSpec] | None = None
    boards: Sequence[RequestedSpec] | None = None
    first_click: str | None = None
    games: int | None = None
    precision: float | None = None
    seed: int | None = None
    timeout: float | None = None
    layouts: Path | None = None
    sweep: Mapping[str, Any] | None = None
    replicates: str | None = None

    def overridden_by(self, other: "Experiment") -> "Experiment":
        given = {key: value for key, value in vars(other).items() if value is not None}
        for exclusive in ({"games", "precision"}, {"boards", "layouts"}):
            if exclusive & given.keys():
                given = dict.fromkeys(exclusive) | given
        if other.sweep is not None:
            given["sweep"] = {**sweep_table(self.sweep), **other.sweep}
        return replace(self, **given)


class _Resolved(NamedTuple):
    """A board, mechanic or agent, at one value of each sweep that it names."""

    item: Any
    label: str
    has_own_label: bool
    values: Mapping[str, int | float | str] = {}
    template: str | None = None
    # A mechanic's own, which hold where the experiment names none.
    board: str | None = None
    first_click: str | None = None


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
    boards, mechanics, agents = _resolved(experiment)
    first_clicks = {_first_click(experiment, mechanic) for mechanic in mechanics}
    first_click = first_clicks.pop() if len(first_clicks) == 1 else "zero"
    _check_replicates(experiment.replicates, agents, boards + mechanics)
    fixed = layouts.under(first_click) if layouts else None
    series = []
    for board, mechanic in _pairs(experiment, boards, mechanics):
        if _shared_values(board, mechanic) is None:
            continue
        own_first_click = _first_click(experiment, mechanic)
        with watching(Reads()) if needs_trust(mechanic.item) else nullcontext(Reads()) as reads:
            rules = Rules(board.item, mechanic.item, own_first_click)
            for part in imported_parts(mechanic.item).values():
                with suppress(Exception):  # built again only to see what its constructor reads
                    build_part(type(part), options_of(part))
        joins = experiment.agents is None and ignored_by_fixed_solver(rules)
        for agent in [*agents, _agent(RequestedSpec(agent_for("general")))] if joins else agents:
            if (values := _shared_values(board, mechanic, agent)) is None:
                continue
            one = Series(
                rules, mechanic.label, replace(agent.item, label=agent.label), seed, timeout, fixed
            )
            one.rule_reads = reads
            if own_first_click != first_click:
                one.first_click = own_first_click
            if values:
                one.sweep = values
                one.templates = (
                    board.template or board.label,
                    mechanic.template or mechanic.label,
                    agent.template or agent.label,
                )
            series.append(one)
    if not series:
        raise InputError("No board, mechanic and agent agree in their values. Correct those.")
    return Plan(series, games, first_click, layouts)


def _first_click(experiment: Experiment, mechanic: _Resolved) -> str:
    chosen = _or(experiment.first_click, _or(mechanic.first_click, "zero"))
    return match_name("first-click rule", chosen, FIRST_CLICKS)


def _pairs(
    experiment: Experiment, boards: list[_Resolved], mechanics: list[_Resolved]
) -> list[tuple[_Resolved, _Resolved]]:
    """Each board with each mechanic or, if no board is named, each mechanic on its own."""
    if experiment.boards is not None:
        return list(product(boards, mechanics))
    # One size has one label, however each mechanic spells it, so that reports compare them.
    by_size: dict[Board, _Resolved] = {}
    pairs = []
    for mechanic in mechanics:
        board = boards[0] if mechanic.board is None else _board(RequestedSpec(mechanic.board))
        pairs.append((by_size.setdefault(board.item, board), mechanic))
    return pairs


def _resolved(experiment: Experiment) -> tuple[list[_Resolved], list[_Resolved], list[_Resolved]]:
    asked = (
        experiment.boards or [RequestedSpec("intermediate")],
        experiment.mechanics or [RequestedSpec(name) for name in DEFAULT_MECHANICS],
        experiment.agents or [RequestedSpec(agent_for(role)) for role in DEFAULT_ROLES],
    )
    sweeps = read_sweeps(experiment.sweep)
    check_sweeps(sweeps, *asked)
    kinds = list(zip(asked, (_board, _mechanic, _agent), strict=True))
    boards, mechanics, agents = (_swept(each, sweeps, resolve) for each, resolve in kinds)
    if texts := _taken_as_text(sweeps, mechanics, agents):
        sweeps |= {name: as_text(sweeps[name]) for name in texts}
        boards, mechanics, agents = (_swept(each, sweeps, resolve) for each, resolve in kinds)
    _refuse_duplicates("board", boards, lambda b: f"{b.item.rows}x{b.item.cols}/{b.item.mines}")
    _refuse_duplicates("mechanic", mechanics)
    apart = labelled_apart([agent.item for agent in agents])
    agents = [
        agent if agent.has_own_label else agent._replace(label=other.label)
        for agent, other in zip(agents, apart, strict=True)
    ]
    _refuse_duplicates("agent", agents)
    return boards, mechanics, agents


def _taken_as_text(sweeps: Sweeps, mechanics: list[_Resolved], agents: list[_Resolved]) -> set[str]:
    """The sweeps with a value that results would misspell, as 3.1 for a text option's 3.10."""
    if not sweeps:
        return set()
    options = [each.item.options for each in agents]
    options += [options_of(part) for each in mechanics for part in user_parts(each.item)]
    texts = {value for each in options for value in each.values() if isinstance(value, str)}
    return {
        name
        for name, values in sweeps.items()
        if any(each.text != str(each.value) and each.text in texts for each in values)
    }


def _swept(
    asked: Sequence[RequestedSpec], sweeps: Sweeps, resolve: Callable[[RequestedSpec], _Resolved]
) -> list[_Resolved]:
    found = []
    for entry in asked:
        for values in fillings(entry, sweeps):
            one = filled(entry, values)
            try:
                resolved = resolve(one)._replace(values=one.values, template=one.template)
            except InputError as error:
                for name in entry.names:
                    if name not in sweeps:
                        raise InputError(
                            f"{error} No sweep fills {{{name}}}. Add --sweep {name}=VALUES."
                        ) from None
                raise
            if values and resolved.has_own_label:
                template = own_template(entry, list(values))
                resolved = resolved._replace(label=filled_text(template, values), template=template)
            elif values:
                resolved = resolved._replace(template=spec_template(entry, asked))
            found.append(resolved)
    # Reports join what shares a template into one curve, or one agent's repeats.
    places = Counter((e.template, frozenset(e.values.items())) for e in found if e.values)
    for (shared, _), times in places.items():
        if times > 1:
            raise InputError(
                f"{shared!r} is named twice. Name it once, or give each its own label."
            )
    return found


def _shared_values(*parts: _Resolved) -> dict[str, int | float | str] | None:
    """None if two of them took different values of one sweep, and so never meet."""
    values = {name: value for part in parts for name, value in part.values.items()}
    return values if all(part.values.items() <= values.items() for part in parts) else None


def _check_replicates(name: Any, agents: list[_Resolved], rules: list[_Resolved]) -> None:
    if name is None:
        return
    swept = dict.fromkeys(key for each in agents + rules for key in each.values)
    if not isinstance(name, str) or name not in swept:
        cure = f"Choose from {', '.join(swept)}." if swept else "Add one, as in --sweep s=1..5."
        raise InputError(f"The replicates must be the name of a sweep; got {name!r:.60}. {cure}")
    if any(name in each.values for each in rules):
        raise InputError(
            f"Replicates are repeats of one agent, so write {{{name}}} in agents alone, "
            "and in no mechanic or board."
        )
    if len({each.values[name] for each in agents if name in each.values}) < 2:
        raise InputError(f"One value of {name!r} shows no variation between repeats. Give more.")


def _fitted_to(layouts: Layouts, experiment: Experiment) -> Experiment:
    """Fixed layouts settle the board, the number of games and the first click."""
    board: Board = layouts.board
    count = len(layouts.games)
    if any(e.names or parse_board(e.spec) != board for e in experiment.boards or []):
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
    return replace(experiment, boards=[RequestedSpec(board)], games=games, first_click=first_click)


def _games(experiment: Experiment) -> int | None:
    if _positive("The precision", experiment.precision, 0.5) is None:
        games = _or(experiment.games, DEFAULT_GAMES)
        return whole_number("The number of games", games, 1, MAX_GAMES)
    if experiment.games is not None:
        raise InputError("The precision chooses the number of games. Give one of the two.")
    if experiment.precision is not None and experiment.precision < 1e-5:
        raise InputError(f"That precision could need over {MAX_GAMES:,} games. Use 1e-5 or more.")
    return None


def _board(entry: RequestedSpec) -> _Resolved:
    board = parse_board(entry.spec)
    return _Resolved(board, board.name, False)


def _agent(entry: RequestedSpec) -> _Resolved:
    agent: ResolvedAgent = resolve_agent(
        _absolute_spec(entry), entry.options, entry.label, entry.folder
    )
    return _Resolved(agent, agent.label, agent.has_own_label)


def _mechanic(entry: RequestedSpec) -> _Resolved:
    spec, options = entry.spec, entry.options
    if entry.folder is not None:
        target, written = split_mechanic(spec)
        spec = join_spec(absolute_target(target, entry.folder), _absolute_parts(written, entry))
        options = _absolute_parts(options, entry)
    mechanic, label = labelled_mechanic(spec, options)
    label = one_label(entry.label, label)
    notes = mechanic.file
    return _Resolved(
        mechanic,
        label or notes.name or mechanic.name,
        label is not None,
        board=_or(entry.board, notes.board),
        first_click=_or(entry.first_click, notes.first_click),
    )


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


def _refuse_duplicates(
    kind: str, found: list[_Resolved], name: Callable[[_Resolved], str] = lambda each: each.label
) -> None:
    label, times = Counter(map(name, found)).most_common(1)[0]
    if times > 1:
        cure = "" if kind == "board" else ", or give each a label of its own"
        values = [f"{k}={v}" for e in found if name(e) == label for k, v in e.values.items()]
        cause = f" (the sweep gives it at {', '.join(values[:4])})" if values else ""
        raise InputError(f"The {kind} {label!r} is named twice{cause}. Name it once{cure}.")


def _positive(what: str, value: Any, most: float) -> float | None:
    if value is None:
        return None
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and 0 < value <= most):
        raise InputError(f"{what} must be a number above 0, up to {most:g}; got {value!r}.")
    return float(value)


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value
