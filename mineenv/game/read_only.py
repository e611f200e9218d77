"""Agents are handed the same rules that the engine scores by, so the rules cannot be changed."""

from typing import Any


class ReadOnly:
    """Each attribute can be set once."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise AttributeError(
                f"{type(self).__name__}.{name} cannot be changed. Keep a copy of your own."
            )
        super().__setattr__(name, value)
