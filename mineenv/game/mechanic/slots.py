"""What a mechanic is made of. Specs, listings, identities and the page's form derive from this."""

from typing import Any, NamedTuple

import numpy as np

from mineenv.game.mechanic.parts.behaviors import BEHAVIORS, MineBehavior
from mineenv.game.mechanic.parts.clues import CLUES, ClueEncoding, InfoStrategy
from mineenv.game.mechanic.parts.goals import GOALS, WinCondition
from mineenv.game.mechanic.parts.neighborhoods import NEIGHBORHOODS, Neighborhood
from mineenv.game.mechanic.parts.reveal import REVEALS, RevealStrategy
from mineenv.support.errors import InputError, whole_number


class Slot(NamedTuple):
    """A place for one part."""

    kind: str  # what a message calls such a part
    bases: tuple[type, ...]
    built_in: dict[str, type]
    default: str

    def name_of(self, part: Any) -> str | None:
        """None for a user's part."""
        return next((name for name, cls in self.built_in.items() if cls is type(part)), None)


class Setting(NamedTuple):
    """A switch, or a whole number from `least` to `most`. A default of None is no limit."""

    default: Any
    words: str
    least: int = 0
    most: int = 0

    @property
    def type(self) -> type:
        return bool if isinstance(self.default, bool) else int

    @property
    def annotation(self) -> Any:
        return int | None if self.default is None else self.type

    def checked(self, name: str, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        if self.type is int:
            return whole_number(name, value, self.least, self.most)
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{name} must be True or False; got {value!r}.")
        return bool(value)


SLOTS = {
    "reveal": Slot("mechanic", (RevealStrategy,), REVEALS, "vanilla"),
    "neighborhood": Slot("neighborhood", (Neighborhood,), NEIGHBORHOODS, "moore"),
    "clues": Slot("clue encoding", (ClueEncoding, InfoStrategy), CLUES, "count"),
    "behavior": Slot("behavior", (MineBehavior,), BEHAVIORS, "static"),
    "goal": Slot("goal", (WinCondition,), GOALS, "clear"),
}
SETTINGS = {
    "lives": Setting(1, "A mine that is hit stays shown and costs a life.", 1, 65_025),
    "turbo": Setting(
        False,
        "After each move, every cell that a single clue proves safe is opened, and every mine "
        "that a single clue proves is flagged, until no more follow.",
    ),
    "no_guess": Setting(
        False,
        "The game starts with a zero already clicked, and can be cleared from there by logic "
        "alone, with no guess.",
    ),
    "wrap": Setting(False, "Opposite edges of the board join, so neighbours reach across them."),
    "damage": Setting(1, "The lives that a mine costs.", 1, 65_025),
    "flag_limit": Setting(None, "The flags that may stand at once.", 0, 65_025),
    "puzzle": Setting(
        None, "One click in a given position, where a proof takes this many clues.", 1, 5
    ),
}
