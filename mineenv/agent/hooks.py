"""What an agent may set or define besides `reset` and `act`. All of it is optional."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mineenv.game.rules import Rules


class OptionalHooks:
    """The base class of `Agent`."""

    #: Of a built-in agent: what measures and defaults use it for. See `roles.py`.
    role: ClassVar[str | None] = None
    #: Of a built-in agent: how a report introduces it to a reader who does not know the field.
    introduction: ClassVar[str] = ""

    #: Whether actions from `rules.cells` up, which toggle flags, are legal.
    uses_flags: bool = False
    #: If set, it stands in for the source when runs are resumed or combined. Raise it whenever
    #: the agent's games change.
    revision: ClassVar[int | None] = None
    #: Options that cannot change a game, such as limits. They are no part of the agent's label.
    neutral_options: ClassVar[tuple[str, ...]] = ()
    #: The option that holds a working folder. If it is not given, it is set to the experiment
    #: file's folder or else the current one, so that the stored spec works from anywhere.
    folder_option: ClassVar[str | None] = None
    #: For agents that wait on a server: this many shallow copies play at once, in threads of the
    #: main process. 0 plays in worker processes.
    concurrency: int = 0

    #: Whether its moves cost money. No check then plays it, and the exam gives it only puzzles.
    pays_per_move: bool = False

    #: Set by the runner: what `prepare` returned for these rules.
    prepared: dict[str, Any] | None = None
    #: Set by the runner: whether the options came from a file, which a stranger may have written.
    from_file: bool = False

    #: Why the last move was made, for the play page.
    reason: str = ""
    #: Stored after each game: how many answers were approximate (one number a game, in a batch).
    approximations: Any = 0
    #: Stored after each game: anything that JSON can hold, such as a model's replies.
    transcript: Any = None
    #: Stored after each game and added up in reports: numbers, as in {"dollars": 0.02}.
    usage: dict[str, Any] | None = None

    @classmethod
    def files_to_run(cls, options: Mapping[str, Any]) -> dict[str, Path]:
        """Files or folders of code that the agent runs outside Python, each under a name.

        They count as files that it reads.
        """
        return {}

    @classmethod
    def ignores(cls, rules: Rules) -> list[str]:
        """What it makes no use of under these rules, as in "the clues"."""
        return []

    def prepare(self, rules: Rules) -> dict[str, Any] | None:
        """Work done once for each board and mechanic, before any game. The run keeps the result.

        Its keys "note" (shown under tables), "usage" and "log" are for readers. Any other key is
        part of the agent's identity.
        """
        return None

    def announce(self, rules: Rules, games: int) -> str:
        """What the user should know, such as a cost, before this many games are played."""
        return ""

    def expected_requests(self, rules: Rules, games: int) -> int:
        """About how many requests to a model so many games take, `prepare` included."""
        return 0

    def on_end(self, observation: np.ndarray, outcome: str) -> None:
        """Runs after each game, with its last view and an outcome such as "won" or "lost"."""

    def close(self) -> None:
        """Runs once, when this instance is needed no more."""
