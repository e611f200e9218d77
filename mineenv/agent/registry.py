"""Finds agents by name, file or module, and works out what to call them."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import numpy as np

from mineenv.agent.base import Agent, BatchAgent
from mineenv.agent.roles import ENTRY_POINT_GROUP
from mineenv.plugins.content import content_of
from mineenv.plugins.loading import error_with_location, importing, is_code_reference, load_class
from mineenv.plugins.sources import class_spec
from mineenv.plugins.specs import (
    convert_options,
    join_label,
    join_spec,
    one_label,
    parameters,
    short_specs,
    split_spec,
    written_options,
)
from mineenv.support.errors import InputError, MineenvError, match_name
from mineenv.support.files import user_path

_registered: dict[str, type[Agent]] = {}


@dataclass(frozen=True)
class ResolvedAgent:
    """An agent's class with its options: all that is needed to build it anywhere."""

    cls: type[Agent]
    options: dict[str, Any]
    target: str  # the spec without its options
    label: str
    from_file: bool = False
    has_own_label: bool = False

    @property
    def spec(self) -> str:
        return join_spec(self.target, written_options(self.cls, self.options))

    def settings(self, content: Callable[[Any], str]) -> dict[str, str]:
        """Its class, and each option that can change a game and is not at its default."""
        defaults = {key: content_of(p.default) for key, p in parameters(self.cls).items()}
        return {"class": self.cls.__qualname__} | {
            f"option {key}": content(value)
            for key, value in self.options.items()
            if key not in self.cls.neutral_options and content_of(value) != defaults.get(key)
        }

    def build(self, prepared: dict[str, Any] | None = None) -> Agent:
        try:
            agent = self.cls(**_own_copy(self.options))
        except MineenvError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Cannot build agent {self.label}: {error_with_location(error)}."
            ) from error
        agent.prepared, agent.from_file = prepared, self.from_file
        return agent


def register_agent(name: str, cls: type[Agent]) -> None:
    """Makes `name` a spec for `cls` in this process. Registering a name again replaces it."""
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name) or is_code_reference(name):
        raise InputError(f"{name!r} cannot name an agent. Use letters, digits, - and _.")
    if name.lower().replace("_", "-") in _installed():
        raise InputError(f"An installed agent is already called {name!r}. Choose another name.")
    _registered[name] = _checked(cls)


def agent_names() -> list[str]:
    return [*_installed(), *_registered]


def agent_class(name: str) -> type[Agent]:
    return _find_class(name)[0]


def resolve_agent(
    given: Any,
    options: Mapping[str, Any] | None = None,
    label: str | None = None,
    folder: Path | None = None,
) -> ResolvedAgent:
    """`given` is a spec or a class. `folder` is that of the file that it came from, if any."""
    if isinstance(given, str):
        target, written = split_spec(given)
        cls, name, target = _find_class(target)
    else:
        cls, written = _checked(given), {}
        name, target = _names_of(cls)
    if twice := written.keys() & (options or {}).keys():
        raise InputError(f"Option {min(twice)!r} of {name} appears twice. Give it once.")
    options = {**written, **(options or {})}
    label = one_label(label, options.pop("label", None))
    converted = convert_options(name, cls, options)
    shown = {key: value for key, value in converted.items() if key not in cls.neutral_options}
    if cls.folder_option is not None:
        converted.setdefault(cls.folder_option, Path())
    for key, value in converted.items():
        if isinstance(value, Path):
            converted[key] = ((folder or Path()) / user_path(value)).resolve()
    return ResolvedAgent(
        cls, converted, target, label or join_label(name, shown), folder is not None, bool(label)
    )


def labelled_apart(agents: Sequence[ResolvedAgent]) -> list[ResolvedAgent]:
    """Agents that share a label get their specs as labels, with no more of a path than it takes."""
    specs = short_specs([agent.spec for agent in agents], [agent.label for agent in agents])
    return [replace(agent, label=spec) for agent, spec in zip(agents, specs, strict=True)]


@cache
def _installed() -> dict[str, EntryPoint]:
    """Ours come first, and another package cannot take their names."""
    points = entry_points(group=ENTRY_POINT_GROUP)
    found: dict[str, EntryPoint] = {}
    for point in sorted(points, key=lambda p: not (p.dist and p.dist.name == "mineenv")):
        found.setdefault(point.name, point)
    return found


def _find_class(target: str) -> tuple[type[Agent], str, str]:
    if is_code_reference(target):
        cls = _checked(load_class("agent", target, agent_names()))
        return cls, *_names_of(cls)
    name = match_name("agent", target, agent_names())
    if name in _registered:
        return _registered[name], name, class_spec(_registered[name])
    with importing(f"agent {name!r}"):
        loaded = _installed()[name].load()
    return _checked(loaded), name, name


def _names_of(cls: type) -> tuple[str, str]:
    """An installed agent keeps its name however it is reached: `random` is known by it."""
    for name, point in _installed().items():
        if point.value == f"{cls.__module__}:{cls.__qualname__}":
            return name, name
    return cls.__name__, class_spec(cls)


def _checked(cls: Any) -> type[Agent]:
    if isinstance(cls, Agent):
        raise InputError(
            f"Got an instance of {type(cls).__name__}, but each worker builds its own. "
            "Pass the class, or {'spec': Class, 'options': {...}}."
        )
    if not inspect.isclass(cls) or not issubclass(cls, Agent):
        raise InputError(f"{getattr(cls, '__name__', cls)!r} is no agent. Subclass mineenv.Agent.")
    inherited = cls.act is BatchAgent.act and getattr(cls, "act_batch") is BatchAgent.act_batch  # noqa: B009
    if cls.act is Agent.act or inherited:
        method = "act_batch" if inherited else "act"
        raise InputError(f"Agent {cls.__name__} cannot move. Define its {method} method.")
    return cls


def _own_copy(value: Any) -> Any:
    """A constructor may pop from a dict or scale an array, which the next one must not see."""
    if type(value) is dict:
        return {key: _own_copy(item) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map(_own_copy, value))
    return value.copy("K") if type(value) is np.ndarray else value
