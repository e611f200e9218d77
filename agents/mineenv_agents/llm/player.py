"""`llm`: a model chooses every move."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

import mineenv
from mineenv_agents.llm import NEUTRAL_OPTIONS
from mineenv_agents.llm.playing import template
from mineenv_agents.llm.playing.boards import FORMATS, BoardFormat
from mineenv_agents.llm.playing.turn import Style, Turn, allows_flags
from mineenv_agents.llm.replies import Move, is_whole_move, read_moves, without_thinking


class LlmPlayer(mineenv.Agent):
    """A model reads the rules and the board as text, and chooses each move.

    It works with any OpenAI-compatible server. After `attempts` replies running that name no
    hidden cell, the game ends as `illegal`. `history` earlier turns are sent again, a reply may
    hold up to `moves` moves, and `prompt` names a file of your own instructions.
    """

    revision = 1
    introduction = "A language model that is shown the board as text and chooses the moves."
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
        board_format: BoardFormat = "grid",
        history: int | Literal["all"] = 0,
        prompt: Path | None = None,
        moves: int = 1,
        schema: bool = True,
        input_price: float | None = None,
        output_price: float | None = None,
        max_cost: float | None = None,
    ) -> None:
        if not (1 <= attempts <= 20 and 1 <= concurrency <= 256):
            raise mineenv.InputError("attempts runs from 1 to 20, and concurrency from 1 to 256.")
        if not 1 <= moves <= 100:
            raise mineenv.InputError("moves runs from 1 to 100.")
        if history != "all" and not (isinstance(history, int) and history >= 0):
            raise mineenv.InputError("history is a number of earlier turns, 0 or more, or all.")
        if board_format not in FORMATS:
            raise mineenv.InputError(f"board_format is one of {', '.join(FORMATS)}.")
        words = template.DEFAULT if prompt is None else template.read_template(Path(prompt))
        self._style = Style(board_format, words, moves)
        self._history, self._uses_schema, self._max_cost = history, schema, max_cost
        self._chat = mineenv.ChatClient(
            model,
            base_url,
            params,
            max_requests=max_requests,
            max_total_tokens=max_total_tokens,
            deadline=deadline,
            cache=cache,
            input_price=input_price,
            output_price=output_price,
            max_cost=max_cost,
        )
        self._attempts, self.concurrency = attempts, concurrency

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any]:
        """The server is part of who played: two may serve different models under one name."""
        self.uses_flags = allows_flags(rules)
        return {"model": self._chat.model, "server": self._chat.base_url}

    def announce(self, rules: mineenv.Rules, games: int) -> str:
        safe = rules.cells - rules.mines
        early, whole = min(5, safe), max(min(5, safe), safe // 2)
        expected = (
            f"Expect a request a move: about {games * early:,} if games are lost early, and "
            f"{games * whole:,} if they are won."
        )
        if rules.mechanic.turbo:
            expected = f"Expect a few requests in each of {games:,} games: Turbo plays the rest."
        elif self._style.moves > 1:
            expected += " Replies with several moves make it fewer."
        cost = "" if self._max_cost is None else f"max_cost={self._max_cost:g}, "
        return (
            f"{expected} The run stops at {cost}max_requests={self._chat.max_requests} or "
            f"max_total_tokens={self._chat.max_total_tokens}."
        )

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        super().reset(rules, rng)
        self.uses_flags = allows_flags(rules)
        self._chat.from_file = self.from_file
        self._game, self._move = f"{rng.bit_generator.random_raw():x}", 0
        self.transcript = []
        self.usage = self._spent = Counter[str]()
        self._earlier: list[dict[str, str]] = []  # a board and its reply, for each turn kept
        self._plan: list[Move] = []
        self._exploded = 0

    def act(self, observation: np.ndarray) -> Any:
        turn = Turn(self.rules, observation, self._style)
        if not turn.cells():
            return None  # a rule has left no move to make
        exploded = int((observation == mineenv.EXPLODED).sum())
        if exploded > self._exploded:
            self._plan = []  # the model chose the rest of it on a belief that has proved false
        self._exploded = exploded
        while self._plan and turn.fault(self._plan[:1]):
            del self._plan[0]  # an earlier move of the same reply has opened that cell
        if not self._plan and (fault := self._ask(turn)):
            return f"no legal move in {self._attempts} replies. {fault}"  # text is illegal
        (row, col), is_flag = self._plan.pop(0)
        self._move += 1
        return is_flag * self.rules.cells + row * self.rules.cols + col

    def _ask(self, turn: Turn) -> str:
        """Makes the plan, or returns what was wrong with the last attempt."""
        *instructions, board = turn.messages()
        messages = [*instructions, *self._earlier, board]
        schema, several = turn.schema() if self._uses_schema else None, self._style.moves > 1
        readable = partial(is_whole_move, flags=self.uses_flags, several=several)
        cut_off = 0
        for _ in range(self._attempts):
            reply = self._chat.ask(messages, f"game {self._game}", schema, readable=readable)
            cut_off += reply.is_cut_off
            self._spent.update(reply.usage)
            moves = read_moves(reply, self.uses_flags, several)
            fault = turn.fault(moves, reply.is_cut_off)
            received = {"reasoning": reply.reasoning, "reply": reply.text, "fault": fault}
            self.transcript.append({"move": self._move, "sent": messages, **received})
            said = without_thinking(reply.text)[-2000:]
            answer = {"role": "assistant", "content": said or "(nothing)"}
            if not fault:
                self._plan, self.reason = moves, f"The model said: {said[-200:]}"
                self._earlier += [board, answer]
                if self._history != "all":
                    del self._earlier[: max(0, len(self._earlier) - 2 * self._history)]
                return ""
            messages = [*messages, answer, {"role": "user", "content": turn.ask_again(fault)}]
        if cut_off == self._attempts:
            raise mineenv.MineenvError(
                f"{self._chat.model} ran out of tokens in every reply for one move. Raise "
                'max_tokens, as in params={"max_tokens":50000}.'
            )
        return fault
