"""The one runner of untrusted code: CPython in WebAssembly, with no files, network or clock.

`build` makes the interpreter, `instance` starts one with `guest` in it, and `runner` keeps objects
there. `sharing` tells which sources may share an instance.
"""

from mineenv.sandbox.build import MODULES
from mineenv.sandbox.instance import MEGABYTES, SECONDS_A_CALL, SandboxError
from mineenv.sandbox.runner import Sandbox, Session, call_each

__all__ = [
    "MEGABYTES",
    "MODULES",
    "SECONDS_A_CALL",
    "Sandbox",
    "SandboxError",
    "Session",
    "call_each",
]
