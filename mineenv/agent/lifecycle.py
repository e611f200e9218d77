"""Calls an agent's optional hooks: `prepare` before its games, `on_end` and `close` after."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from mineenv.agent.base import Agent
from mineenv.agent.hooks import OptionalHooks
from mineenv.game.codes import OUTCOMES
from mineenv.game.rules import Rules
from mineenv.plugins.loading import error_with_location
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import tell

_forks: list[None] = []  # grows in a forked child; cheaper to look at than the process's id
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forks.append(None))


def call_agent(method: Callable[..., Any], *arguments: Any) -> Any:
    """A process that the agent forks ends here. It would otherwise play on as a second runner."""
    forks = len(_forks)
    try:
        answer = method(*arguments)
    except BaseException as error:
        if len(_forks) != forks:
            _end_forked_child(error)
        raise
    if len(_forks) != forks:
        _end_forked_child(SystemExit())
    return answer


def _end_forked_child(error: BaseException) -> NoReturn:
    code = (error.code or 0) if isinstance(error, SystemExit) else None
    try:
        if not isinstance(code, int):
            traceback.print_exception(error)
        sys.stdout.flush()
    finally:
        os._exit(code if isinstance(code, int) else 1)


def in_event_loop() -> bool:
    """A notebook's thread runs a loop, so an agent could not call `asyncio.run` in it."""
    asyncio = sys.modules.get("asyncio")
    return asyncio is not None and asyncio._get_running_loop() is not None


def stops_the_run(error: BaseException) -> bool:
    """An agent that misuses the library has failed; any other MineenvError is not its fault."""
    return isinstance(error, MineenvError | KeyboardInterrupt) and not isinstance(error, InputError)


def call_prepare(agent: Agent, rules: Rules, name: str) -> dict[str, Any] | None:
    """The result as JSON gives it back, so that a resumed run sees the very same thing."""
    try:
        prepared = call_agent(agent.prepare, rules)
        return None if prepared is None else json.loads(json.dumps({**prepared}, allow_nan=False))
    except MineenvError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot prepare {name}: {error_with_location(error)}.") from error


def defines_hook(cls: type[Agent], name: str) -> bool:
    return getattr(cls, name) is not getattr(OptionalHooks, name)


def find_hook(agent: Agent, name: str) -> Callable[..., Any] | None:
    """None if the agent has only the default, which saves working out the hook's arguments."""
    return getattr(agent, name) if defines_hook(type(agent), name) else None


def call_on_end(on_end: Callable[..., Any], observation: Any, outcome: int) -> str:
    """Returns a warning if the hook failed. The game is over, so its outcome stands."""
    try:
        call_agent(on_end, observation, OUTCOMES[outcome])
    except BaseException as error:
        if stops_the_run(error):
            raise
        return f"on_end failed, which changes no outcome: {error_with_location(error)}."
    return ""


def close_agent(agent: Agent) -> None:
    """A failure is only reported, so that other agents still close and no result is lost."""
    try:
        call_agent(agent.close)
    except (Exception, SystemExit) as error:
        tell(f"{type(agent).__name__} could not close: {error_with_location(error)}.")
