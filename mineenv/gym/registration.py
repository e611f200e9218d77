"""The Gymnasium ids. Entry points are strings, so registering loads neither engine nor Numba."""

from typing import Any

import gymnasium

from mineenv.game.board import PRESETS

_FAMILIES = {"Minesweeper": "vanilla", "Checkerboard": "checkerboard"}
_ARRAYS = {
    "entry_point": "mineenv.gym.env:MinesweeperEnv",
    "vector_entry_point": "mineenv.gym.vector:MinesweeperVectorEnv",
}
_TEXT = {"entry_point": "mineenv.gym.text_env:MinesweeperTextEnv"}


def register_environments() -> None:
    _register("Minesweeper", _ARRAYS)
    _register("MinesweeperText", _TEXT)
    for family, mechanic in _FAMILIES.items():
        for board in PRESETS:
            _register(f"{family}-{board.title()}", _ARRAYS, board=board, mechanic=mechanic)


def _register(name: str, entry_points: dict[str, Any], **keywords: str) -> None:
    env_id = f"mineenv/{name}-v0"
    if env_id not in gymnasium.registry:  # a notebook may reload the package
        gymnasium.register(env_id, **entry_points, kwargs=keywords)
