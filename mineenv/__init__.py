"""Benchmark agents against Minesweeper and its rule variants.

The names in `__all__` are the public interface. They load on first use, so that importing the
package, which registers the Gymnasium ids, stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mineenv.gym.registration import register_environments as _register_environments
from mineenv.version import __version__ as __version__

if TYPE_CHECKING:
    from mineenv.agent.base import Agent, BatchAgent
    from mineenv.agent.loop import Forfeit
    from mineenv.agent.registry import register_agent
    from mineenv.agent.streams import Streams
    from mineenv.bench.checks import check_agent
    from mineenv.bench.evaluate import evaluate
    from mineenv.bench.practice import practice
    from mineenv.bench.rule_checks import check_mechanic
    from mineenv.clock import seconds_left
    from mineenv.errors import CannotPlay, InputError, MineenvError, RuleError
    from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, WARNING
    from mineenv.game.mechanic import Mechanic
    from mineenv.game.parts.behaviors import MineBehavior
    from mineenv.game.parts.clues import ClueEncoding, InfoStrategy
    from mineenv.game.parts.goals import WinCondition
    from mineenv.game.parts.neighborhoods import Neighborhood
    from mineenv.game.parts.reveal import RevealStrategy
    from mineenv.game.rules import Rules
    from mineenv.gym.one_hot import OneHotObservation
    from mineenv.gym.run_episode import run_episode
    from mineenv.llm.client import ChatClient
    from mineenv.report.frames import compare, llm_lift, skill_spread, summarize
    from mineenv.solver.explain.analysis import Analysis, analyze
    from mineenv.solver.explain.deductions import Deduction
    from mineenv.solver.solver import Solver
    from mineenv.solver.weighted.odds import Odds
    from mineenv.storage.games_frame import load

__all__ = [
    "EXPLODED",
    "FLAG",
    "HIDDEN",
    "WARNING",
    "Agent",
    "Analysis",
    "BatchAgent",
    "CannotPlay",
    "ChatClient",
    "ClueEncoding",
    "Deduction",
    "Forfeit",
    "InfoStrategy",
    "InputError",
    "Mechanic",
    "MineBehavior",
    "MineenvError",
    "Neighborhood",
    "Odds",
    "OneHotObservation",
    "RevealStrategy",
    "RuleError",
    "Rules",
    "Solver",
    "Streams",
    "WinCondition",
    "analyze",
    "check_agent",
    "check_mechanic",
    "compare",
    "evaluate",
    "llm_lift",
    "load",
    "practice",
    "register_agent",
    "run_episode",
    "seconds_left",
    "skill_spread",
    "summarize",
]

_HOMES = {
    "errors": ("CannotPlay", "InputError", "MineenvError", "RuleError"),
    "game.codes": ("EXPLODED", "FLAG", "HIDDEN", "WARNING"),
    "game.mechanic": ("Mechanic",),
    "game.parts.behaviors": ("MineBehavior",),
    "game.parts.clues": ("ClueEncoding", "InfoStrategy"),
    "game.parts.goals": ("WinCondition",),
    "game.parts.neighborhoods": ("Neighborhood",),
    "game.parts.reveal": ("RevealStrategy",),
    "game.rules": ("Rules",),
    "solver.explain.analysis": ("Analysis", "analyze"),
    "solver.explain.deductions": ("Deduction",),
    "solver.solver": ("Solver",),
    "solver.weighted.odds": ("Odds",),
    "gym.one_hot": ("OneHotObservation",),
    "gym.run_episode": ("run_episode",),
    "agent.base": ("Agent", "BatchAgent"),
    "agent.loop": ("Forfeit",),
    "clock": ("seconds_left",),
    "llm.client": ("ChatClient",),
    "bench.checks": ("check_agent",),
    "bench.rule_checks": ("check_mechanic",),
    "bench.evaluate": ("evaluate",),
    "bench.practice": ("practice",),
    "agent.registry": ("register_agent",),
    "storage.games_frame": ("load",),
    "agent.streams": ("Streams",),
    "report.frames": ("compare", "llm_lift", "skill_spread", "summarize"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"mineenv.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'mineenv' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_register_environments()
