"""What the built-in agents declare of themselves, so that the library need not name them."""

from functools import cache
from importlib.metadata import distribution
from typing import Literal

from mineenv.agent.base import Agent
from mineenv.game.rules import Rules

ENTRY_POINT_GROUP = "mineenv.agents"

# luck: the baseline of skill spread. trivial: the baseline of reasoning spread. fixed and adapted:
# the two ends of lift. general: plays any rules, and joins where the fixed solver ignores some.
Role = Literal["luck", "trivial", "fixed", "adapted", "general"]


@cache
def built_in_agents() -> dict[str, type[Agent]]:
    points = distribution("mineenv").entry_points.select(group=ENTRY_POINT_GROUP)
    return {point.name: point.load() for point in points}


def role_of(name: str) -> str | None:
    """None for any agent but a built-in one. A subclass does not inherit its role."""
    return vars(built_in_agents().get(name, object)).get("role")


def agent_for(role: Role) -> str:
    return next(name for name in built_in_agents() if role_of(name) == role)


def ignored_by_fixed_solver(rules: Rules) -> list[str]:
    """Where this is not empty, that solver's score understates what skill can do."""
    return built_in_agents()[agent_for("fixed")].ignores(rules)
