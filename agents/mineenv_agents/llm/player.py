"""`llm`: a model chooses every move."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import mineenv
from mineenv_agents.llm import NEUTRAL_OPTIONS
from mineenv_agents.llm.replies import is_whole_move, read_move, without_thinking
from mineenv_agents.llm.turn import Turn, allows_flags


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
        self.uses_flags = allows_flags(rules)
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
        self.uses_flags = allows_flags(rules)
        self._chat.from_file = self.from_file
        self._game, self._move = f"{rng.bit_generator.random_raw():x}", 0
        self.transcript = []
        self.usage = self._spent = Counter[str]()

    def act(self, observation: np.ndarray) -> Any:
        turn = Turn(self.rules, observation)
        if not turn.cells():
            return None  # a rule has left no move to make
        messages = [
            {"role": "system", "content": turn.instructions()},
            {"role": "user", "content": turn.board()},
        ]
        schema, readable = turn.schema(), partial(is_whole_move, flags=self.uses_flags)
        cut_off = 0
        for _ in range(self._attempts):
            reply = self._chat.ask(messages, f"game {self._game}", schema, readable=readable)
            cut_off += reply.is_cut_off
            self._spent.update(reply.usage)
            cell, is_flag = read_move(reply, self.uses_flags)
            fault = turn.fault(cell, is_flag, reply)
            self.transcript.append({"move": self._move, "reply": reply.text, "fault": fault})
            said = without_thinking(reply.text)[-2000:]
            if cell is not None and not fault:
                self._move += 1
                self.reason = f"The model said: {said[-200:]}"
                return is_flag * self.rules.cells + cell[0] * self.rules.cols + cell[1]
            messages = [
                *messages,
                {"role": "assistant", "content": said or "(nothing)"},
                {"role": "user", "content": turn.ask_again(fault)},
            ]
        if cut_off == self._attempts:
            raise mineenv.MineenvError(
                f"{self._chat.model} ran out of tokens in every reply for one move. Raise "
                'max_tokens, as in params={"max_tokens":50000}.'
            )
        return f"no legal move in {self._attempts} replies. {fault}"  # text is no action: illegal
