"""Keeps objects in the sandbox, and calls their methods.

A session behaves as if it had an instance of its own, with limits of its own. To save time,
sessions start in shared instances, which have a fraction of those limits. After any failure there,
a session makes its calls again, alone and watched, and only that verdict counts. A copy of a
session makes its calls again too.
"""

import copy
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Self

from mineenv.sandbox import instance as limits
from mineenv.sandbox import sharing
from mineenv.sandbox.build import MODULES
from mineenv.sandbox.instance import Instance, SandboxError, parsed, started, with_imports

SECONDS_A_SESSION = 60.0
_SECONDS_A_CROSSING = 0.03  # what a batch aims at; each of its sessions is charged all of it

Serve = Callable[..., Any] | None
Call = tuple[str | None, Any]  # a method, or None to make the object, and the arguments
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child gets a copy of each instance, between two calls
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


class Sandbox:
    """Untrusted `sources`, and the trusted code that runs beside them.

    `factory(guest, *constants)` runs once in each instance, and returns what makes a session's
    object. Its module, and any other `modules`, must be pure Python. `guest` has the public
    functions of `guest.py`. Arguments and answers are JSON data, and no answer is to be trusted.
    `scale` multiplies the fuel, and `seats` is the most sessions in one instance.
    """

    MODULES, SECONDS_A_CALL, MEGABYTES = MODULES, limits.SECONDS_A_CALL, limits.MEGABYTES

    def __init__(
        self,
        factory: Callable[..., Any],
        constants: Sequence[Any] = (),
        sources: Iterable[str] = (),
        modules: Iterable[str] = (),
        scale: float = 1.0,
        seats: int = 128,
    ) -> None:
        self._modules, self._sources = (factory.__module__, *modules), tuple(sources)
        self._program = _encode([[factory.__module__, factory.__name__], constants])
        self.scale, self._seats, self.batch = scale, seats, 8

    def start(self, *arguments: Any) -> "Session":
        """The object is made by the session's first call."""
        return Session(self, (None, arguments))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _room(self, is_alone: bool) -> "_Room":
        is_shared = not is_alone and all(map(_is_contained, self._sources))
        rooms = _rooms(self._program) if is_shared else []
        rooms[:] = [room for room in rooms if room.instance]
        if not (room := next((room for room in rooms if room.free), None)):
            factory, constants = json.loads(self._program)
            modules = {k: v for name in self._modules for k, v in with_imports(name).items()}
            instance = started([modules, factory, constants, is_alone])
            rooms.append(room := _Room(instance, self._seats if is_shared else 1))
        return room


class _Room:
    def __init__(self, instance: Instance, seats: int) -> None:
        self.instance: Instance | None = instance  # None after an error
        self.free = list(range(seats))


class Session:
    """One object in the sandbox. After an error it only repeats that error."""

    _room: _Room | None = None

    def __init__(self, sandbox: Sandbox, making: Call) -> None:
        self._sandbox, self._calls = sandbox, [making]
        self._served: list[str] = []
        self._seat = self._calls_sent = 0
        self._is_alone = False
        self._failure: SandboxError | None = None
        #: Its fuel so far, in seconds. In a shared instance, no less than that.
        self.seconds = 0.0

    def call(self, method: str, *arguments: Any, serve: Serve = None) -> Any:
        """The arguments are kept, and must not change. `serve` answers `guest.ask`."""
        if serve and not self._is_alone:  # what the host does for it cannot be done twice
            self._leave(is_alone=True)
        return _cross([(self, (method, arguments))], serve)[0]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_room": None}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        twin._calls, twin._served = self._calls.copy(), self._served.copy()
        return twin

    def _leave(self, is_alone: bool = False) -> None:
        if self._room:
            self._room.free.append(self._seat)
        self._room, self._is_alone = None, is_alone

    __del__ = _leave

    def _seated(self) -> _Room:
        if self._failure:
            raise self._failure.with_traceback(None)
        if not (self._room and self._room.instance):
            self._room = self._sandbox._room(self._is_alone)
            self._seat, self._calls_sent, self.seconds = self._room.free.pop(), 0, 0.0
        return self._room


def call_each(
    method: str, sessions: Sequence[Session], arguments: Sequence[Any]
) -> Iterator[tuple[int, Any]]:
    """Yields each session's index and answer, in any order, with few crossings of the boundary."""
    together: dict[_Room, list[int]] = {}
    with _LOCK:
        for index, session in enumerate(sessions):
            together.setdefault(session._seated(), []).append(index)
    for room, indices in together.items():
        while indices:
            size = sessions[indices[0]]._sandbox.batch if room.instance else 1
            some = indices[:size]
            if answers := _cross([(sessions[i], (method, arguments[i])) for i in some]):
                yield from zip(some, answers, strict=True)
                del indices[:size]


def _cross(calls: list[tuple[Session, Call]], serve: Serve = None) -> list[Any]:
    """The sessions are in one room. Several give no answers if they must be asked one by one."""
    first, sandbox = calls[0][0], calls[0][0]._sandbox
    with _LOCK:
        if len(calls) > 1 and not (first._room and first._room.instance):
            return []
        room = first._seated()
        instance, room.instance = room.instance, None  # it stays so if the call is interrupted
        assert instance
        a_call, in_all = limits.SECONDS_A_CALL * sandbox.scale, SECONDS_A_SESSION * sandbox.scale
        began, watch = instance.seconds, None
        if first._is_alone:
            watch = _Watch(first, instance, serve, a_call, began + in_all - first.seconds)
        instance.refuel(a_call if watch else a_call / 4)
        message = _encode([(s._seat, *s._calls[s._calls_sent :], call) for s, call in calls])
        try:
            answers = instance.exchange(message, watch)
            if len(answers) != len(calls):
                raise SandboxError.corrupt()
            seconds = instance.seconds - began
            if max([session.seconds for session, _ in calls]) + seconds > in_all:
                raise _too_slow()
        except SandboxError as error:
            if watch:
                error.culprit = error.culprit or watch.running
                first._failure = error
                raise
            if len(calls) > 1:
                return []
            first._leave(is_alone=True)
            return _cross(calls)
        room.instance = instance
        for session, call in calls:
            session._calls.append(call)
            session._calls_sent = len(session._calls)
            session.seconds += seconds
        first._served += watch.served if watch else []
        sandbox.batch = max(int(_SECONDS_A_CROSSING * len(calls) / (seconds + 1e-9)), 1)
        return answers


class _Watch:
    """Answers a lone instance's questions during one crossing."""

    def __init__(
        self, session: Session, instance: Instance, serve: Serve, a_call: float, deadline: float
    ) -> None:
        self._instance, self._serve = instance, serve
        self._a_call, self._deadline = a_call, deadline
        self._earlier = iter(session._served if session._calls_sent == 0 else ())
        self.running = ""
        self.served: list[str] = []

    def __call__(self, question: str) -> str:
        self._deadline -= 1e-4 + len(question) * 1e-8  # the host's work uses no fuel
        if self._instance.seconds > self._deadline:
            raise _too_slow()
        match parsed(question):
            case ["run", str(name), is_outermost]:
                self.running = name
                if is_outermost:
                    self._instance.refuel(self._a_call)
                return ""
            case ["serve", *arguments]:
                if earlier := next(self._earlier, None):
                    return earlier
                if self._serve:
                    self.served.append(_encode(self._serve(arguments)))
                    return self.served[-1]
        raise SandboxError.corrupt()


def _too_slow() -> SandboxError:
    return SandboxError("over_limit", "ran for too long in one game. Make it quicker")


@lru_cache(maxsize=4)
def _rooms(program: str) -> list[_Room]:
    return []


@lru_cache(maxsize=256)
def _is_contained(source: str) -> bool:
    """The guest reads the source, since the host's Python may not know its syntax."""
    try:
        return Sandbox(sharing.reader).start().call("is_contained", source) is True
    except SandboxError:
        return False
