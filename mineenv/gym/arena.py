"""Where games are played."""

from mineenv.game.engine import Engine


class Arena(Engine):
    """The engine as every player meets it.

    The environments and the runner play only through `start`, `start_fixed` and `play`.
    """
