"""`llm`: a model chooses every move."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm import NEUTRAL_OPTIONS
from mineenv_agents.llm.replies import is_whole_move, read_cell, without_thinking

_MOST_CHOICES = 1000  # that a schema may list
_SYMBOLS = {mineenv.HIDDEN: "#", mineenv.FLAG: "F", mineenv.EXPLODED: "X"}
_FORM = 'Answer with JSON alone, as {"cell": "ROW,COLUMN"}.'
_TASK = f"""Each turn you are shown the board, and open one hidden cell. # is a hidden cell, a \
number is a clue, F is a flag and X is an exploded mine. The top line numbers the columns, and \
each other line starts with its row number. Both count from 0. {_FORM}"""


class LlmPlayer(mineenv.Agent):
    """A model reads the rules and the board as text, and chooses each move.

    It works with any OpenAI-compatible server. After `attempts` replies running that name no
    hidden cell, the game ends as `illegal`.
    """

    revision = 1
    neutral_options = (*NEUTRAL_OPTIONS, "concurrency")

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        params: dict[str, Any] | None = None,
        attempts: int = 3,
        concurrency: int = 4,
        max_requests: int = mineenv.ChatClient.max_requests,
        max_total_tokens: int = mineenv.ChatClient.max_total_tokens,
        deadline: float = mineenv.ChatClient.deadline,
        cache: Path | None = None,
    ) -> None:
        if not (1 <= attempts <= 20 and 1 <= concurrency <= 256):
            raise mineenv.InputError("attempts runs from 1 to 20, and concurrency from 1 to 256.")
        self._chat = mineenv.ChatClient(
            model,
            base_url,
            params,
            max_requests=max_requests,
            max_total_tokens=max_total_tokens,
            deadline=deadline,
            cache=cache,
        )
        self._attempts, self.concurrency = attempts, concurrency

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any]:
        """The server is part of who played: two may serve different models under one name."""
        return {"model": self._chat.model, "server": self._chat.base_url}

    def announce(self, rules: mineenv.Rules, games: int) -> str:
        safe = rules.cells - rules.mines
        early, whole = min(5, safe), max(min(5, safe), safe // 2)
        return (
            f"Expect a request a move: about {games * early:,} if games are lost early, and "
            f"{games * whole:,} if they are won. The run stops at max_requests="
            f"{self._chat.max_requests} or max_total_tokens={self._chat.max_total_tokens}."
        )

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        super().reset(rules, rng)
        self._chat.from_file = self.from_file
        self._game, self._move = f"{rng.bit_generator.random_raw():x}", 0
        self.transcript = []
        self.usage = self._spent = Counter[str]()

    def act(self, observation: np.ndarray) -> Any:
        messages = [
            {
                "role": "system",
                "content": f"You play Minesweeper. {self.rules.describe()}\n{_TASK}",
            },
            {"role": "user", "content": _as_text(observation)},
        ]
        schema = _schema(observation)
        cut_off = 0
        for _ in range(self._attempts):
            reply = self._chat.ask(messages, f"game {self._game}", schema, readable=is_whole_move)
            cut_off += reply.is_cut_off
            self._spent.update(reply.usage)
            cell = read_cell(reply)
            fault = _fault(cell, reply, observation)
            self.transcript.append({"move": self._move, "reply": reply.text, "fault": fault})
            said = without_thinking(reply.text)[-2000:]
            if cell is not None and not fault:
                self._move += 1
                self.reason = f"The model said: {said[-200:]}"
                return cell[0] * self.rules.cols + cell[1]
            messages = [
                *messages,
                {"role": "assistant", "content": said or "(nothing)"},
                {"role": "user", "content": f"{fault} Choose a cell marked #. {_FORM}"},
            ]
        if cut_off == self._attempts:
            raise mineenv.MineenvError(
                f"{self._chat.model} ran out of tokens in every reply for one move. Raise "
                'max_tokens, as in params={"max_tokens":50000}.'
            )
        return f"no legal move in {self._attempts} replies. {fault}"  # text is no action: illegal


def _fault(
    cell: tuple[int, int] | None, reply: mineenv.ChatClient.Reply, observation: np.ndarray
) -> str:
    if cell is None:
        return "The reply ran out of tokens." if reply.is_cut_off else "The reply names no cell."
    if not (0 <= cell[0] < observation.shape[0] and 0 <= cell[1] < observation.shape[1]):
        return f"Cell {cell} is off the board."
    return "" if observation[cell] == mineenv.HIDDEN else f"Cell {cell} is not hidden."


def _as_text(observation: np.ndarray) -> str:
    lines = [["", *range(observation.shape[1])]]
    lines += [[r, *(_SYMBOLS.get(v, v) for v in row)] for r, row in enumerate(observation.tolist())]
    width = max(len(str(word)) for line in lines for word in line)
    return "\n".join(" ".join(f"{word:>{width}}" for word in line) for line in lines)


def _schema(observation: np.ndarray) -> dict[str, Any]:
    """Lists the hidden cells where that is allowed, so that an illegal move cannot be written."""
    hidden = [f"{row},{col}" for row, col in np.argwhere(observation == mineenv.HIDDEN).tolist()]
    properties: dict[str, Any] = {"cell": {"type": "string", "enum": hidden}}
    if len(hidden) > _MOST_CHOICES:
        sides = zip(("row", "col"), observation.shape, strict=True)
        properties = {k: {"type": "integer", "minimum": 0, "maximum": n - 1} for k, n in sides}
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
