"""What all parts share."""

import inspect
from typing import ClassVar

Cell = tuple[int, int]


class Part:
    #: Raise it when a part's games change, so that they are never pooled with the earlier ones.
    revision: ClassVar[int | None] = None

    def describe(self) -> str:
        """The part in words. By default, the class's docstring."""
        text = vars(type(self)).get("__doc__") or f"{type(self).__name__} (no description given)."
        return " ".join(inspect.cleandoc(text).split())
