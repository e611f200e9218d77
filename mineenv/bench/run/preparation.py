"""Builds each agent once in the main process, and has it prepare for each set of rules."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import Any

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import call_prepare, close_agent
from mineenv.bench.series import Series
from mineenv.plugins.reads import Reads, watching
from mineenv.plugins.sources import is_built_in
from mineenv.storage.manifest import StoredSeries
from mineenv.support.errors import CannotPlay, InputError, RuleError, whole_number
from mineenv.support.notices import tell


def build_agents(
    series: list[Series], cleanup: ExitStack, reads: defaultdict[str, Reads]
) -> dict[str, Agent]:
    """One agent for each label, which `cleanup` closes. A constructor refuses its options here.

    `reads` gets what each of a user's agents opens, by its label.
    """
    agents = {}
    for label, resolved in {each.agent.label: each.agent for each in series}.items():
        agent = agents[label] = _watched(resolved.cls, reads[label], resolved.build)
        cleanup.callback(_watched, resolved.cls, reads[label], partial(close_agent, agent))
        whole_number(f"The concurrency of {label}", agent.concurrency, 0, 256)
    return agents


def _watched(cls: type, reads: Reads, call: Callable[[], Any]) -> Any:
    with nullcontext() if is_built_in(cls) else watching(reads):
        return call()


def check_boards_can_be_dealt(series: list[Series]) -> None:
    """Refuses a hopeless density now, and not in a worker."""
    for each in {id(each.rules): each for each in series}.values():
        if each.rules.mechanic.no_guess or each.rules.mechanic.puzzle:
            if each.layouts is not None:
                option = "puzzle" if each.rules.mechanic.puzzle else "no_guess"
                raise InputError(f"Fixed layouts are played as they are. Leave out {option}.")
            from mineenv.arena.dealing import check_dealing

            check_dealing(each.rules)


def drop_unsupported_series(series: list[Series], agents: dict[str, Agent]) -> list[Series]:
    """For default agents, which nobody asked for: one that refuses some rules is left out."""
    supported = []
    for each in series:
        try:
            prepared_by(agents[each.agent.label], each)
            supported.append(each)
        except RuleError:
            supported.append(each)  # the run meets the error again, and reports it
        except InputError as error:
            tell(f"Leaving out {each}. {error}")
    return supported


def prepare(series: Series, agent: Agent, stored: StoredSeries, reads: Reads) -> None:
    """Fills in `prepared` or `unsupported_reason`. What a run holds is not made again."""
    if stored.prepared is None or stored.unsupported_reason:
        try:
            stored.prepared = _watched(type(agent), reads, partial(prepared_by, agent, series))
            stored.unsupported_reason = ""
        except CannotPlay as error:
            stored.prepared, stored.unsupported_reason = error.prepared, str(error)
    series.prepared = stored.prepared


def prepared_by(agent: Agent, series: Series) -> dict | None:
    return call_prepare(agent, series.rules, str(series))
