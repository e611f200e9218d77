"""What a search proposes, measures and finds, as plain records."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from mineenv.game.mechanic.mechanic import mechanic_of_table
from mineenv.game.rules import Rules
from mineenv.search.scoring import Cell, Scoring


@dataclass(frozen=True)
class Candidate:
    """A mechanic and its board.

    `mechanic` is the table of a mechanic file. A slot holds {"name", "options"}, or {"class",
    "source", "options"} for the sandbox. A slot or setting at its default is left out.
    """

    iteration: int
    mechanic: dict[str, Any]
    board: str  # as in 16x16/40
    parent: int | None = None  # the iteration of the candidate that it was made from
    origin: str = "mutation"  # or "start", or "model"

    @property
    def label(self) -> str:
        """Its name in the search's runs."""
        return f"{self.iteration:04d}"

    def child(self, iteration: int, origin: str, **changes: Any) -> "Candidate":
        """The same, but for some slots or settings."""
        return replace(
            self,
            iteration=iteration,
            mechanic=self.mechanic | changes,
            parent=self.iteration,
            origin=origin,
        )

    def rules(self) -> Rules:
        """Raises InputError if the parts do not go together."""
        return Rules(self.board, mechanic_of_table({"format": 1, **self.mechanic}), "zero")


@dataclass(frozen=True)
class Score:
    """The search's score, and what else the same games show."""

    score: float
    score_ci: tuple[float, float]
    skill_spread: float  # on progress under every goal, so that all compare
    ci: tuple[float, float]
    games: int  # of each agent
    measures: tuple[float, float]  # in the order of the axes
    win_rate: float = 0.0  # of the best agent
    notes: tuple[str, ...] = ()  # what that agent ignores or approximates, in sentences


@dataclass(frozen=True)
class Elite:
    candidate: Candidate
    score: Score  # from the final run alone
    cell: Cell


@dataclass(frozen=True)
class SetAside:
    iteration: int
    kind: str  # a few words that the same faults share, such as "cannot be won"
    reason: str  # a sentence
    candidate: Candidate | None = None  # None if the proposer gave none


@dataclass(frozen=True)
class SearchResult:
    elites: tuple[Elite, ...]  # the highest score first
    set_aside: tuple[SetAside, ...]
    scoring: Scoring
    iterations: int
    settings: Mapping[str, Any]  # JSON: the seed, board, parts, fixed slots and so on
    final_run: Path  # an ordinary run of the scoring's agents, under each `Candidate.label`
    final_seed: int
    final_games: int


class Proposer(Protocol):
    """Proposals are stored, so a search that resumes asks only for those that it lacks."""

    every: int  # it is asked once in so many iterations

    def propose(
        self, iteration: int, parent: Candidate, generator: np.random.Generator
    ) -> Candidate | str:
        """A candidate with this iteration, or a sentence on why there is none.

        An exception stops the search, which can then be resumed.
        """
