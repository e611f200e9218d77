"""Runs an adaptation's code. Each call starts it afresh, so nothing passes to the next."""

import re
from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import mineenv
from mineenv_agents.llm.hook_calls import adaptations

MODULES = mineenv.Sandbox.MODULES
SECONDS_A_CALL = mineenv.Sandbox.SECONDS_A_CALL
MEGABYTES = mineenv.Sandbox.MEGABYTES

_KINDS = {
    "over_limit": "over_limit",
    "MemoryError": "over_limit",
    "forbidden": "forbidden",
    "ModuleNotFoundError": "unsupported",
}


class HookError(Exception):
    """The code failed. `kind` tells a limit or a missing module from wrong logic."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Runner:
    def __init__(self, code: str, facts: dict[str, Any], around: Any) -> None:
        self._arguments = code, facts, around
        self._sandbox = self._ours = None
        self.seconds = 0.0  # of fuel, in all calls so far
        # The bundled code is our own, and a default run must not wait for the sandbox's build.
        bundled = (files(__package__) / "bundled").iterdir()
        if code not in [file.read_text("utf-8") for file in bundled]:
            self._sandbox = mineenv.Sandbox(adaptations, self._arguments, [code])

    def call(self, hook: str, *arguments: Any) -> Any:
        if self._sandbox is None:
            self._ours = self._ours or adaptations(SimpleNamespace(load=_load), *self._arguments)()
            return getattr(self._ours, hook)(*arguments)
        session = self._sandbox.start()
        try:
            answer = session.call(hook, *arguments)
        except mineenv.SandboxError as error:
            message = f"The code {error}." if error.kind.islower() else str(error)
            message = re.sub(r"\(line (\d{1,6})\)$", self._with_text, message)
            raise HookError(_KINDS.get(error.kind, "wrong"), message) from None
        self.seconds += session.seconds
        return answer

    def _with_text(self, place: re.Match[str]) -> str:
        """A model counts lines badly."""
        line = "".join(self._arguments[0].split("\n")[int(place[1]) - 1 :][:1])
        return f"(line {place[1]}: {line.strip():.100})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_ours": None}


def _load(code: str, names: dict[str, Any], seed: int) -> dict[str, Any]:
    exec(code, names)
    return names
