"""What a sample's agent declares: its role, and the parts of the rules that it ignores.

A run stores these. For older runs and DataFrames the agents are asked, which is slow to import.
"""

from functools import lru_cache

from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Sample
from mineenv.support.errors import MineenvError


def role(sample: Sample) -> str:
    """Empty for a user's agent, and "other" for a built-in one that has no role."""
    stored = sample.sources[0].series.agent_role if sample.sources else None
    if stored is not None:
        return stored
    from mineenv.agent.roles import built_in_agents, role_of

    name = split_spec(sample.spec)[0]
    return role_of(name) or ("other" if name in built_in_agents() else "")


def with_role(wanted: str, samples: list[Sample]) -> list[Sample]:
    return [sample for sample in samples if role(sample) == wanted]


def name_for(wanted: str) -> str:
    from mineenv.agent.roles import agent_for

    return agent_for(wanted)  # type: ignore[arg-type]


def introduction(sample: Sample) -> str:
    if not role(sample):
        return sample.description
    from mineenv.agent.roles import built_in_agents

    agent = built_in_agents().get(split_spec(sample.spec)[0])
    return (agent and agent.introduction) or sample.description


def has_default_options(sample: Sample) -> bool:
    """Of a built-in agent."""
    name, options = split_spec(sample.spec)
    if not options:
        return True
    from mineenv.agent.roles import built_in_agents
    from mineenv.plugins.specs import format_value, parameters

    known = parameters(built_in_agents()[name])
    return options.items() <= {key: format_value(p.default) for key, p in known.items()}.items()


def ignored_by(sample: Sample) -> list[str]:
    """Empty too where it is not known, as for games that come from a DataFrame."""
    if not sample.sources:
        return []
    stored = sample.sources[0].series.agent_ignores
    if stored is not None:
        return stored
    return _asked(sample, split_spec(sample.spec)[0]) if role(sample) else []


def needs_general_agent(sample: Sample) -> bool:
    """Whether the fixed solver ignores part of this sample's rules."""
    if not sample.sources:
        return False
    stored = sample.sources[0].series.unread_by_pafg
    return bool(_asked(sample, name_for("fixed")) if stored is None else stored)


def _asked(sample: Sample, name: str) -> list[str]:
    from mineenv.replay.replay import names_users_code

    source = sample.sources[0]
    series = source.series
    if series.unread_by_pafg is None and names_users_code(source):
        return []
    if series.unread_by_pafg is None:
        return _declared(name, series.size, series.mechanic_spec)
    # An agent that ignores a clue that is no count ignores all that the fixed solver does.
    is_blind = series.unread_by_pafg and _declared(name, "beginner", "vanilla:clues=parity")
    return series.unread_by_pafg if is_blind else []


@lru_cache(maxsize=256)
def _declared(name: str, board: str, mechanic: str) -> list[str]:
    from mineenv.agent.roles import built_in_agents
    from mineenv.game.rules import Rules

    try:
        return built_in_agents()[name].ignores(Rules(board, mechanic, "any"))
    except MineenvError:  # the results of rules that can no longer be built are still reported
        return []
