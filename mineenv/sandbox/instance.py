"""One WebAssembly instance: its limits, the modules that it is sent, and why it stopped."""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mineenv.sandbox.build import component, engine
from mineenv.support.errors import MineenvError

#: Fuel counts instructions, so no limit depends on the machine. This much takes about a second.
FUEL_A_SECOND = 10**10
SECONDS_A_CALL = 2.0
MEGABYTES = 128

_COMPILER = (
    "answer = lambda source: "
    "base64.b64encode(marshal.dumps(compile(source, '<mineenv>', 'exec'))).decode()"
)
_LOADER = "answer = lambda code: exec(marshal.loads(base64.b64decode(code)), globals()) or ''"
_OUTSIDE = {"filesystem": "a file", "clock": "the clock", "random_get": "the system's randomness"}
_asked: list[Callable[[str], str]] = []  # one for each call that is under way


class SandboxError(MineenvError):
    """Untrusted code failed. The message goes on from its name, which `culprit` holds if known.

    `kind` is "over_limit", "forbidden", "corrupt", or the name of the exception that it raised.
    """

    def __init__(self, kind: str, message: str, culprit: str = "") -> None:
        super().__init__("".join(each if each.isprintable() else " " for each in message[:1000]))
        self.kind, self.culprit = kind, culprit

    def __reduce__(self) -> tuple[Any, ...]:
        return SandboxError, (self.kind, str(self), self.culprit)

    @classmethod
    def corrupt(cls) -> "SandboxError":
        return cls("corrupt", "corrupted its sandbox, which gave an impossible answer")


class Instance:
    """It cannot be used again after an error."""

    def __init__(self, first_code: str) -> None:
        import wasmtime

        self._store = wasmtime.Store(engine())
        self._store.set_limits(memory_size=MEGABYTES << 20)
        self._fuel, self._spent = 0, 0
        self.refuel(60)
        instance = _linker().instantiate(self._store, component())
        self._function = instance.get_func(self._store, "call")
        self.send(f"import base64, marshal; {first_code}")

    @property
    def seconds(self) -> float:
        """All the fuel that it has used."""
        return (self._spent + self._fuel - self._store.get_fuel()) / FUEL_A_SECOND

    def refuel(self, seconds: float) -> None:
        self._spent += self._fuel - self._store.get_fuel()
        self._fuel = max(int(seconds * FUEL_A_SECOND), 0)
        self._store.set_fuel(self._fuel)

    def send(self, text: str, on_ask: Callable[[str], str] | None = None) -> str:
        from wasmtime import WasmtimeError

        failures: list[BaseException] = []

        def answer(question: str) -> str:
            try:
                if on_ask is None:
                    raise SandboxError.corrupt()
                return on_ask(question)
            except BaseException as error:  # wasmtime would lose an interrupt
                failures.append(error)
                raise WasmtimeError("the host failed") from None

        _asked.append(answer)
        try:
            return self._function(self._store, text)
        except WasmtimeError as trap:
            raise (failures[0] if failures else _explained(str(trap))) from None
        finally:
            _asked.pop()

    def exchange(self, text: str, on_ask: Callable[[str], str] | None = None) -> list[Any]:
        match parsed(self.send(text, on_ask)):
            case list() as answers:
                return answers
            case {"type": str(kind), "text": str(message)}:
                raise SandboxError(kind, message)
        raise SandboxError.corrupt()


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise SandboxError.corrupt() from None


def started(setup: list[Any]) -> Instance:
    """`setup` holds the arguments of the guest's `_set_up`."""
    instance = Instance(_LOADER)
    instance.send(_bytecode(f"{__package__}.guest"))
    instance.exchange(json.dumps(setup))
    return instance


@cache
def with_imports(module: str) -> dict[str, str]:
    """The bytecode of a pure module of ours, after that of those that it imports."""
    found: dict[str, str] = {}
    for name in re.findall(r"^from (mineenv[\w.]+) import", _source(module), re.MULTILINE):
        found |= with_imports(name)
    return found | {module: _bytecode(module)}


@cache
def _bytecode(module: str) -> str:
    """The guest's Python need not be the host's, so it compiles for itself."""
    return Instance(_COMPILER).send(_source(module))


def _source(module: str) -> str:
    return Path(getattr(find_spec(module), "origin", "")).read_text("utf-8")


@cache
def _linker() -> Any:
    from wasmtime.component import Linker

    linker = Linker(engine())
    with linker.root() as root:
        root.add_func("ask", lambda store, question: _asked[-1](question))
    return linker


def _explained(trap: str) -> SandboxError:
    if "all fuel consumed" in trap:
        return SandboxError("over_limit", "ran for too long in one call. Look for a loop")
    if "call stack exhausted" in trap or "out of bounds memory" in trap:
        fault = "went too many calls deep, or nested its data too deeply. Use a loop and a queue"
        return SandboxError("over_limit", fault)
    # A call to the system ends in a stub, which has no name, below a function of libc's.
    if call := re.search(r" 0: .*<unknown>.*\n(?:.*<unknown>.*\n)*.*libc\.so!(\w+)", trap):
        what = next((name for key, name in _OUTSIDE.items() if key in call[1]), "the system")
        return SandboxError("forbidden", f"reached for {what}, which the sandbox does not have")
    return SandboxError("corrupt", f"crashed its sandbox, which has {MEGABYTES} MB of memory")
