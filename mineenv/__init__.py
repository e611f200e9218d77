"""Benchmark agents against Minesweeper and its rule variants.

The names in `__all__` are the public interface. They load on first use, so that importing the
package, which registers the Gymnasium ids, stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mineenv.gym.registration import register_environments as _register_environments
from mineenv.version import __version__ as __version__

if TYPE_CHECKING:
    from mineenv.errors import InputError, MineenvError, RuleError
    from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
    from mineenv.game.mechanic import Mechanic
    from mineenv.game.parts import ClueEncoding, Neighborhood, RevealStrategy
    from mineenv.game.rules import Rules
    from mineenv.gym.one_hot import OneHotObservation
    from mineenv.solver.analysis import Analysis, analyze

__all__ = [
    "EXPLODED",
    "FLAG",
    "HIDDEN",
    "Analysis",
    "ClueEncoding",
    "InputError",
    "Mechanic",
    "MineenvError",
    "Neighborhood",
    "OneHotObservation",
    "RevealStrategy",
    "RuleError",
    "Rules",
    "analyze",
]

_HOMES = {
    "errors": ("InputError", "MineenvError", "RuleError"),
    "game.codes": ("EXPLODED", "FLAG", "HIDDEN"),
    "game.mechanic": ("Mechanic",),
    "game.parts": ("ClueEncoding", "Neighborhood", "RevealStrategy"),
    "game.rules": ("Rules",),
    "gym.one_hot": ("OneHotObservation",),
    "solver.analysis": ("Analysis", "analyze"),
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
