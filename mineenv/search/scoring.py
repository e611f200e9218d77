"""What a search may look for: a score, the agents that it takes, and the map that goes with it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from mineenv.agent.roles import Role, agent_for

Cell = tuple[int, int]  # a bin of each axis


@dataclass(frozen=True)
class Axis:
    name: str
    words: str  # what it measures, in a sentence
    edges: tuple[float, ...]  # bin i is from edges[i] up to edges[i + 1]; the last has no end

    @property
    def is_count(self) -> bool:
        return self.edges == tuple(range(len(self.edges)))

    def bin_names(self) -> list[tuple[str, str]]:
        """For each bin, where it starts and how far it goes."""
        ends = ["" if self.is_count else f"to {high:.3g}" for high in self.edges[1:-1]]
        return [
            (f"{low:.3g}", end) for low, end in zip(self.edges, [*ends, "or more"], strict=False)
        ]


@dataclass(frozen=True)
class Scoring:
    name: str
    words: str  # what the score is, as a phrase
    roles: tuple[Role, ...]
    axes: tuple[Axis, Axis]
    first_slots: tuple[str, ...] = ()  # whose built-in parts are each tried alone, before any mix

    @property
    def measure(self) -> str:
        return f"{self.name} spread"

    @property
    def agents(self) -> dict[Role, str]:
        return {role: agent_for(role) for role in self.roles}

    def cell_of(self, measures: Sequence[float]) -> Cell:
        across, up = (
            bisect_right(axis.edges[1:-1], x) for axis, x in zip(self.axes, measures, strict=True)
        )
        return across, up


# A stored search works its map out again from these axes, so changing one takes a new name.
REASONING = Scoring(
    "reasoning",
    "how many more games a careful player wins than one who uses one clue at a time",
    ("luck", "trivial", "general"),
    (
        Axis(
            "Twists",
            "The parts and settings that differ from the classic game's, and so must be learnt.",
            tuple(range(7)),
        ),
        Axis(
            "Guesses",
            "The solver's clicks on a cell that it could not prove safe, in a game.",
            (0, 0.1, 0.25, 0.5, 1, 2, 4, 8, 100),
        ),
    ),
    ("neighborhood", "clues", "behavior"),
)
SKILL = Scoring(
    "skill",
    "how much more of the board a careful player opens than one who clicks at random",
    ("luck", "general"),
    (
        Axis(
            "Luck",
            "The share of the safe cells that random clicks open.",
            (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1),
        ),
        Axis(
            "Guesses",
            "The solver's clicks on a cell that it could not prove safe, in 100 cells opened.",
            (0, 0.1, 0.25, 0.5, 1, 2, 4, 8, 100),
        ),
    ),
)
SCORINGS = {each.name: each for each in (REASONING, SKILL)}
