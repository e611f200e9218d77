"""The agents that the page offers."""

import copy
import threading
import time
from contextlib import ExitStack
from typing import Any

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import close_agent
from mineenv.agent.registry import (
    ResolvedAgent,
    agent_class,
    agent_names,
    labelled_apart,
    resolve_agent,
)
from mineenv.game.rules import Rules, check_texts_have_codes
from mineenv.plugins.specs import parameters
from mineenv.support.errors import InputError, match_name
from mineenv.support.notices import tell

_CLOSING_SECONDS = 5  # for which the server waits for its agents, when it stops
_MOST_PREPARED = 256


class _Original:
    """The instance that prepares for every game of an agent, one thread at a time."""

    def __init__(self, agent: Agent | None = None) -> None:
        self.agent, self.lock = agent, threading.Lock()


class Entrants:
    def __init__(self, specs: list[str]) -> None:
        named = labelled_apart([resolve_agent(spec) for spec in dict.fromkeys(specs)])
        self._resolved = {each.label: each for each in [*_ready_agents(), *named]}
        self.names = list(self._resolved)
        self._prepared: dict[tuple[str, Rules], Any] = {}
        self._originals = {name: _Original() for name in self.names}
        self._closing: list[threading.Thread] = []
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            for name in dict.fromkeys(each.label for each in named):
                self._originals[name].agent = self._resolved[name].build()  # refuses bad options
            on_failure.pop_all()

    def match(self, name: str) -> str:
        return match_name("agent", name, self.names)

    def agent_class(self, name: str) -> type[Agent]:
        return self._resolved[name].cls

    def agent(self, name: str, rules: Rules) -> Agent:
        """A new agent for one game. Copies of one that waits on a server share its budget."""
        check_texts_have_codes(rules)
        original, resolved = self._originals[name], self._resolved[name]
        with original.lock:
            first = original.agent = original.agent or resolved.build()
            if (name, rules) not in self._prepared:
                if len(self._prepared) > _MOST_PREPARED:
                    self._prepared.clear()
                self._prepared[name, rules] = first.prepare(rules)
            prepared = self._prepared[name, rules]
        agent = copy.copy(first) if first.concurrency else resolved.build()
        agent.prepared = prepared
        return agent

    def stop_waiting_for(self, name: str) -> None:
        """If the agent is still being prepared, later games get a new original."""
        if self._originals[name].lock.locked():
            self._originals[name] = _Original()

    def release(self, agent: Agent) -> None:
        """Closes a game's agent. One with `concurrency` is a copy, whose client is shared."""
        if not agent.concurrency:
            self._start_closing(agent)

    def close(self) -> None:
        for original in self._originals.values():
            if original.agent is not None:
                self._start_closing(original.agent)
                original.agent = None
        give_up = time.monotonic() + _CLOSING_SECONDS
        for thread in self._closing.copy():
            thread.join(max(give_up - time.monotonic(), 0))
            if thread.is_alive():
                tell(f"{thread.name} is left unclosed: its close took over {_CLOSING_SECONDS} s.")

    def _start_closing(self, agent: Agent) -> None:
        """In a thread of its own, since `close` may block."""

        def close() -> None:
            try:
                close_agent(agent)
            finally:
                self._closing.remove(thread)

        thread = threading.Thread(target=close, name=type(agent).__name__, daemon=True)
        self._closing.append(thread)
        thread.start()


def _ready_agents() -> list[ResolvedAgent]:
    """Those that need no option. One that is broken does not keep the others from playing."""
    ready = []
    for name in agent_names():
        try:
            if all(p.default is not p.empty for p in parameters(agent_class(name)).values()):
                ready.append(resolve_agent(name))
        except InputError as error:
            tell(f"Leaving out {name}. {error}")
    return ready
