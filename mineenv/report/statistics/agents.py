"""What a sample's agent declares: its role, and the parts of the rules that it ignores.

A run stores these. The agents are asked only where it does not, since they are slow to import.
"""

from functools import lru_cache

from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Sample
from mineenv.support.errors import MineenvError


def role(sample: Sample) -> str:
    """Empty for a user's agent, and "other" for a built-in one that has no role."""
    if sample.sources:
        return sample.sources[0].series.agent_role or ""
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
    return _asked(sample, split_spec(sample.spec)[0]) if stored is None else stored


def needs_general_agent(sample: Sample) -> bool:
    """Whether the fixed solver ignores part of this sample's rules."""
    if not sample.sources:
        return False
    stored = sample.sources[0].series.unread_by_pafg
    return bool(_asked(sample, name_for("fixed")) if stored is None else stored)


def _asked(sample: Sample, name: str) -> list[str]:
    """The oldest runs do not hold the answer, which built-in rules can give again."""
    from mineenv.replay.replay import names_users_code

    series, is_users = sample.sources[0].series, names_users_code(sample.sources[0])
    return [] if is_users else _declared(name, series.size, series.mechanic_spec)


@lru_cache(maxsize=256)
def _declared(name: str, board: str, mechanic: str) -> list[str]:
    from mineenv.agent.roles import built_in_agents
    from mineenv.game.rules import Rules

    try:
        return built_in_agents()[name].ignores(Rules(board, mechanic, "any"))
    except MineenvError:  # the results of rules that can no longer be built are still reported
        return []
