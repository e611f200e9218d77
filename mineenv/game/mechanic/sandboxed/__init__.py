"""Parts whose source runs only in the sandbox.

`inside` and `reading` run there. `program` holds what was read of a source, and `parts` has what
stands for it in a mechanic.
"""

from mineenv.game.mechanic.sandboxed.parts import (
    SANDBOXED,
    Sandboxed,
    run_beside,
    sandboxed_part,
    taken_as_written,
)

__all__ = ["SANDBOXED", "Sandboxed", "run_beside", "sandboxed_part", "taken_as_written"]
