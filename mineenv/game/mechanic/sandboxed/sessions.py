"""Monty's sessions, by number, in this process or in a relay.

Monty's client runs on threads that a fork does not copy, so a forked child that used it would hang,
and its parent too. Gymnasium's AsyncVectorEnv forks. Such a child runs this file as a new program,
the relay, and sends it each request. To start quickly, the file imports nothing of mineenv.
"""

import io
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from multiprocessing.connection import Connection
from typing import Any

_COUNTS_CPU = sys.platform == "linux"  # elsewhere Monty has only a wall clock
_POLICY: Any = {"sleep": "zero", "datetime": datetime(2000, 1, 1), "random_start": {"seed": 0}}

Reveal = Callable[..., Any] | None  # the one function of the host's that a rule can call


class Failure(Exception):
    """Its arguments are Monty's message, the lines of the traceback, and whether Monty crashed."""


class Sessions:
    def __init__(self, most: int) -> None:
        import pydantic_monty as monty

        self._monty, self._sessions = monty, dict[int, Any]()
        self._pool = monty.Monty(
            max_processes=most + 1,
            request_timeout=300 if _COUNTS_CPU else 10,
            execution_clock="cpu" if _COUNTS_CPU else "wall",
        ).__enter__()

    def request(self, name: str, *arguments: Any, reveal: Reveal = None) -> Any:
        """Calls one of the methods below."""
        self._reveal = reveal
        try:
            return getattr(self, f"_{name}")(*arguments)
        except self._monty.MontyError as error:
            frames = error.traceback() if isinstance(error, self._monty.MontyRuntimeError) else []
            text = "TimeoutError" if getattr(error, "timed_out", False) else str(error)[:200]
            has_crashed = isinstance(error, self._monty.MontyCrashedError)
            raise Failure(text, [frame.line for frame in frames], has_crashed) from None

    def shut_down(self) -> None:
        self._pool.__exit__(None, None, None)

    def _open(self, key: int, limits: Any, dump: bytes | None) -> None:
        self._sessions[key] = self._pool.checkout(limits=limits, os_policy=_POLICY).__enter__()
        if dump is not None:
            self._sessions[key].load_session(dump)

    def _run(self, key: int, code: str, inputs: Any) -> tuple[Any, float]:
        """The value, and the seconds that it took."""
        session = self._sessions[key]
        functions = self._reveal and {"_me_reveal": self._reveal}
        began = _seconds(pid := session.worker_pid)
        value = session.feed_run(
            code, inputs=inputs, external_lookup=functions, print_callback=_discard
        )
        return value, max(_seconds(pid) - began, 0)

    def _dump(self, key: int) -> bytes:
        return self._sessions[key].dump()

    def _close(self, key: int) -> None:
        if key in self._sessions:
            self._sessions.pop(key).__exit__(None, None, None)


class Relay:
    """Acts as `Sessions`. The relay ends when its connection closes."""

    def __init__(self, most: int) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno()), str(most)]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])
        self._connection = Connection(ours.detach())

    def request(self, name: str, *arguments: Any, reveal: Reveal = None) -> Any:
        try:
            return _exchange(self._connection, (name, arguments, bool(reveal)), reveal)
        except (OSError, EOFError):
            if name != "close":
                raise Failure("its relay has ended", [], True) from None
        except KeyboardInterrupt:
            self._connection.close()  # or the next request would get this one's answer
            raise

    def shut_down(self) -> None:
        self._connection.close()


def _exchange(connection: Connection, request: Any, serve: Any) -> Any:
    """Sends a request, and serves the other side's own until the answer comes."""
    _send(connection, "request", request)
    while True:
        kind, content = connection.recv()
        if kind == "answer":
            return content
        if kind == "failure":
            raise Failure(*content)
        _answer(connection, serve, content)


def _answer(connection: Connection, serve: Any, request: Any) -> None:
    try:
        _send(connection, "answer", serve(*request))
    except Failure as failure:
        _send(connection, "failure", failure.args)
    except RuntimeError as error:  # the reveal rule failed, or the answer is nested too deeply
        _send(connection, "failure", (str(error), [], False))


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Only what pickle does not know as plain data comes here. None of that is an answer."""
        return NotImplemented if value is object else (object, ())


def _send(connection: Connection, kind: str, content: Any) -> None:
    _DataPickler(buffer := io.BytesIO()).dump((kind, content))
    connection.send_bytes(buffer.getbuffer())


def _relay(connection: Connection, sessions: Sessions) -> None:
    def reveal(*arguments: Any) -> Any:
        return _exchange(connection, arguments, serve)

    def serve(name: str, arguments: Any, may_reveal: bool) -> Any:
        return sessions.request(name, *arguments, reveal=reveal if may_reveal else None)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program that started it
    with suppress(OSError, EOFError):
        while True:
            _answer(connection, serve, connection.recv()[1])
    sessions.shut_down()


def _seconds(pid: int) -> float:
    """The number is Linux's name for a process's CPU clock, as clock_getcpuclockid gives it."""
    if _COUNTS_CPU:
        with suppress(OSError, TypeError):  # the process has gone, which the next call reports
            return time.clock_gettime(~pid << 3 | 2)
        return 0.0
    return time.monotonic()


def _discard(stream: str, text: str) -> None:
    pass


if __name__ == "__main__":
    _relay(Connection(int(sys.argv[1])), Sessions(int(sys.argv[2])))
