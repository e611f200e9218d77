"""What all parts share."""

import inspect
import random
from functools import cached_property
from numbers import Real
from typing import ClassVar

from mineenv.support.errors import InputError

Cell = tuple[int, int]

_WORD = (1 << 64) - 1


class Part:
    #: Raise it when a part's games change, so that they are never pooled with the earlier ones.
    revision: ClassVar[int | None] = None
    #: Whether it may add, remove or move a mine, change a count, or hide an open cell.
    moves_mines: bool = False
    #: Of a built-in part: how a newcomer can make use of it, for the play page.
    tip: ClassVar[str] = ""

    def class_name(self) -> str:
        """What a message calls the part."""
        return type(self).__name__

    def describe(self) -> str:
        """The part in words. By default, the class's docstring."""
        text = vars(type(self)).get("__doc__") or f"{type(self).__name__} (no description given)."
        return " ".join(inspect.cleandoc(text).split())


class Seeded(Part):
    """A part that is built anew for each game, with a seed from that game's own stream."""

    _seed = 0

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed or 0

    @cached_property
    def _rng(self) -> random.Random:
        return random.Random(self._seed)

    def _draw(self, index: int) -> float:
        """Number `index` of the seed's stream, from 0 up to 1.

        This is `seeding.draw` in plain Python, so the compiled engine can draw the same numbers.
        """
        word = (self._seed + (index + 1) * 0x9E3779B97F4A7C15) & _WORD
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
        return ((word ^ word >> 31) >> 11) * 2.0**-53


class BuiltIn(Part):
    """Its docstring may name its options, as in `{share:percent}`."""

    def describe(self) -> str:
        text = super().describe()
        for name, value in vars(self).items():
            if isinstance(value, int | float):
                text = text.replace(f"{{{name}:percent}}", f"{100 * value:g}%")
                text = text.replace(f"{{{name}}}", str(value))
        return text


def checked_share(what: str, value: float) -> float:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 <= value <= 1):
        raise InputError(f"{what} must be a number from 0 to 1, such as 0.2; got {value!r}.")
    return float(value)
