"""The Gymnasium ids. Entry points are strings, so registering loads neither engine nor Numba."""

import gymnasium

from mineenv.game.board import PRESETS

_FAMILIES = {"Minesweeper": "vanilla", "Checkerboard": "checkerboard"}


def register_environments() -> None:
    _register("Minesweeper")
    for family, mechanic in _FAMILIES.items():
        for board in PRESETS:
            _register(f"{family}-{board.title()}", board=board, mechanic=mechanic)


def _register(name: str, **keywords: str) -> None:
    env_id = f"mineenv/{name}-v0"
    if env_id not in gymnasium.registry:  # a notebook may reload the package
        gymnasium.register(
            env_id,
            entry_point="mineenv.gym.env:MinesweeperEnv",
            vector_entry_point="mineenv.gym.vector:MinesweeperVectorEnv",
            kwargs=keywords,
        )
