"""Parts whose source runs only in Monty, an interpreter with no files, network or environment.

`program` reads a source, with `analysis` and `rewrite`. `interpreter` runs it under limits, in one
of the `sessions`, beside the board of `inside`, which `runner` keeps equal to the engine's board.
`parts` has the proxies that the engine plays.
"""

from mineenv.game.mechanic.sandboxed.parts import SANDBOXED, Sandboxed, sandboxed_part

__all__ = ["SANDBOXED", "Sandboxed", "sandboxed_part"]
