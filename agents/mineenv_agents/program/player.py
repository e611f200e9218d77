"""The agent `program`."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.program import protocol
from mineenv_agents.program.command import checked_words, files_named
from mineenv_agents.program.process import Process


class Program(mineenv.Agent):
    """An executable in any language, which reads views and prints moves as lines of text."""

    revision = 1
    uses_flags = True
    # The folder and the lists of files matter only through what those files hold.
    neutral_options = ("folder", "inputs", "outputs", "start_timeout", "paid")
    folder_option = "folder"

    def __init__(
        self,
        command: str,
        move_timeout: float | None = None,
        folder: Path = Path(),
        inputs: str = "",
        outputs: str = "",
        start_timeout: float = 60,
        paid: bool = False,
    ) -> None:
        for name, seconds in (("move_timeout", move_timeout), ("start_timeout", start_timeout)):
            if seconds is not None and not seconds > 0:
                raise mineenv.InputError(f"{name} must be above 0 seconds; got {seconds}.")
        self._start_timeout, self.pays_per_move = start_timeout, paid
        self._folder, self._move_timeout = Path(folder).absolute(), move_timeout
        self._words = checked_words(command, self._folder)
        self._process: Process | None = None
        self._is_in_game = False

    @classmethod
    def files_to_run(cls, options: Mapping[str, Any]) -> dict[str, Path]:
        lists = options.get("inputs", ""), options.get("outputs", "")
        named = files_named(options["command"], options.get("folder", Path()), *lists)
        return {f"command ({word})": path for word, path in named.items()}

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        super().reset(rules, rng)
        if self._is_in_game:  # it was never told that the last game ended
            self.close()
        self._is_in_game, self._has_failed = True, False
        self._opening = protocol.game_line(rules, int(rng.integers(2**31)))
        self._plan: list[int] = []

    def act(self, observation: np.ndarray) -> int | None:
        while self._plan:
            shown = observation.item(action := self._plan.pop())
            if shown < 0 and shown != mineenv.EXPLODED:
                return action
        message, self._opening = self._opening + protocol.view_line(observation), b""
        answer = self._ask(message)
        try:
            self._plan = protocol.read_answer(answer, self.rules)[::-1]
        except ValueError as error:
            raise self._forfeit("illegal", str(error)) from None
        return self._plan.pop() if self._plan else None

    def on_end(self, observation: np.ndarray, outcome: str) -> None:
        self._is_in_game = False
        if self._process:
            self._process.look_for_connections()
            self.pays_per_move |= self._process.has_connected
        if self._process and (
            self._has_failed or not self._process.tell(protocol.end_line(outcome))
        ):
            self._process.kill()
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            if self._is_in_game:
                process.kill()
            process.close()

    def _ask(self, message: bytes) -> bytes:
        has_played = self._process is not None and message.startswith(b"game")
        process, unsent = (self._process, message) if self._process else self._start(message)
        game_seconds = mineenv.seconds_left()
        move_seconds = self._move_timeout or (60 if game_seconds == math.inf else math.inf)
        deadline = time.monotonic() + min(game_seconds, move_seconds)
        sent_before = process.bytes_sent
        try:
            return process.ask(unsent, deadline)
        except TimeoutError:
            limit = f"{move_seconds:g} s" if move_seconds < game_seconds else "the game's timeout"
            cure = (
                "It has not read its input."
                if process.bytes_unread
                else "Does it flush its output?"
            )
            raise self._forfeit(
                "timeout", f"The program gave no answer within {limit}. {cure}"
            ) from None
        except EOFError:
            if not (has_played and process.bytes_unread == process.bytes_sent - sent_before):
                ending = process.how_it_ended(deadline)
                raise self._forfeit("error", f"The program {ending} before it answered.") from None
        # It ended after its last game and read nothing of this one, which a new process gets.
        self.close()
        return self._ask(message)

    def _start(self, message: bytes) -> tuple[Process, bytes]:
        """Off the clock until it has read the view, since it may load before or after `game`.

        Returns what is still to be sent.
        """
        with mineenv.off_the_clock():
            process = self._process = Process(self._words, self._folder)
            deadline = time.monotonic() + self._start_timeout
            game, view = message.splitlines(keepends=True)
            process.send_and_wait(game, deadline)
            unsent = process.send_and_wait(view, deadline)
        if time.monotonic() > deadline:
            self._start_timeout = 0  # it never reads, and would hold up every game as long
        return process, unsent

    def _forfeit(self, outcome: str, why: str) -> mineenv.Forfeit:
        """The process is never used again, since a late answer would spoil the next game."""
        assert self._process is not None
        tail, self._has_failed = self._process.stderr_tail(), True
        self._process.kill()
        return mineenv.Forfeit(outcome, f"{why} Its standard error ends:\n{tail}" if tail else why)
