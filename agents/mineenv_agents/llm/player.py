"""`llm`: a model chooses every move."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

import numpy as np

import mineenv
from mineenv_agents.llm import NEUTRAL_OPTIONS

_MOVES_OF_A_LOSS, _MOVES_WITH_TURBO = 5, 10


class LlmPlayer(mineenv.Agent):
    """A model reads the rules and the board as text, and chooses each move.

    It works with any OpenAI-compatible server. After `attempts` replies running with no legal
    move in a marked answer, the game ends as `illegal`. `history` earlier turns are sent again, a
    reply may hold up to `moves` moves, and `prompt` names a file of your own instructions.
    """

    revision = 2
    pays_per_move = True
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
        board_format: Literal["grid", "coordinates", "json"] = "grid",
        history: int | Literal["all"] = 0,
        prompt: Path | None = None,
        moves: int = 1,
        schema: bool = False,
        input_price: float | None = None,
        output_price: float | None = None,
        max_cost: float | None = None,
        cached_price: float | None = None,
    ) -> None:
        if not (1 <= attempts <= 20 and 1 <= concurrency <= 256):
            raise mineenv.InputError("attempts runs from 1 to 20, and concurrency from 1 to 256.")
        if history != "all" and not (isinstance(history, int) and history >= 0):
            raise mineenv.InputError("history is a number of earlier turns, 0 or more, or all.")
        self._prompt = mineenv.Prompt(board_format, prompt, moves, "json" if schema else "text")
        self._moves = moves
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
            cached_price=cached_price,
        )
        self._attempts, self.concurrency = attempts, concurrency

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any]:
        """The server is part of who played: two may serve different models under one name."""
        self.uses_flags = self._prompt.allows_flags(rules)
        chat = self._chat
        return {"model": chat.model, "server": chat.base_url, "text_version": self._prompt.version}

    def expected_requests(self, rules: mineenv.Rules, games: int) -> int:
        """If the games are won, which takes a click for about half of the safe cells."""
        if rules.mechanic.puzzle:
            return games
        safe = rules.cells - rules.mines
        moves = _MOVES_WITH_TURBO if rules.mechanic.turbo else max(_MOVES_OF_A_LOSS, safe // 2)
        return games * min(moves, safe)

    def announce(self, rules: mineenv.Rules, games: int) -> str:
        won = self.expected_requests(rules, games)
        expected = (
            f"Expect a request a move: about {min(games * _MOVES_OF_A_LOSS, won):,} if games are "
            f"lost early, and {won:,} if they are won."
        )
        if rules.mechanic.puzzle:
            expected = f"Expect a request a puzzle: {won:,}."
        elif self._moves > 1:
            expected += " Replies with several moves make it fewer."
        cost = "" if self._max_cost is None else f"max_cost={self._max_cost:g}, "
        return (
            f"{expected} The run stops at {cost}max_requests={self._chat.max_requests} or "
            f"max_total_tokens={self._chat.max_total_tokens}."
        )

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        super().reset(rules, rng)
        self.uses_flags = self._prompt.allows_flags(rules)
        self._chat.from_file = self.from_file
        self._game, self._move = f"{rng.bit_generator.random_raw():x}", 0
        self.transcript = []
        self.usage = self._spent = Counter[str]()
        self._earlier: list[dict[str, str]] = []  # a board and its reply, for each turn kept
        self._plan: list[int] = []
        self._exploded = 0

    def act(self, observation: np.ndarray) -> int | None:
        legal = self._prompt.legal_actions(self.rules, observation)
        if not legal.any():
            return None  # a rule has left no move to make
        exploded = int((observation == mineenv.EXPLODED).sum())
        if exploded > self._exploded:
            self._plan = []  # the model chose the rest of it on a belief that has proved false
        self._exploded = exploded
        while self._plan and not legal[self._plan[0]]:
            del self._plan[0]  # an earlier move of the same reply has opened that cell
        self._plan = self._plan or self._ask(observation)
        self._move += 1
        return self._plan.pop(0)

    def _ask(self, view: np.ndarray) -> list[int]:
        rules, prompt = self.rules, self._prompt
        *instructions, board = prompt.messages(rules, view)
        messages = [*instructions, *self._earlier, board]
        schema = prompt.schema(rules) if self._uses_schema else None
        cut_off = 0
        for _ in range(self._attempts):
            reply = self._chat.ask(
                messages, f"game {self._game}", schema, readable=prompt.has_answer
            )
            cut_off += reply.is_cut_off
            self._spent.update(reply.usage)
            actions, fault = prompt.read(rules, view, reply.text, reply.is_cut_off)
            received = {"reasoning": reply.reasoning, "reply": reply.text, "fault": fault}
            self.transcript.append({"move": self._move, "sent": messages, **received})
            if not fault:
                self._remember(board, prompt.echo(reply.text))
                return actions
            messages = [*messages, *prompt.ask_again(rules, reply.text, fault)]
        if cut_off == self._attempts:
            raise mineenv.MineenvError(
                f"{self._chat.model} ran out of tokens in every reply for one move. Raise "
                'max_tokens, as in params={"max_tokens":50000}.'
            )
        raise mineenv.Forfeit("illegal", f"No legal move in {self._attempts} replies. {fault}")

    def _remember(self, board: dict[str, str], answer: dict[str, str]) -> None:
        self.reason = f"The model said: {answer['content'][-200:]}"
        self._earlier += [board, answer]
        if self._history != "all":
            del self._earlier[: max(0, len(self._earlier) - 2 * self._history)]
