"""`pafg-llm`: the solver that a model adapts to the mechanic."""

from functools import partial
from pathlib import Path
from typing import Any

import mineenv
from mineenv_agents.llm import NEUTRAL_OPTIONS
from mineenv_agents.llm import adaptation as adaptations
from mineenv_agents.llm.hooked import Hooked
from mineenv_agents.llm.hooks import Hooks
from mineenv_agents.llm.sandbox import HookError
from mineenv_agents.llm.writing.rounds import adapt


class PafgLlm(Hooked):
    """PAFG with hooks that a model writes for the mechanic, as in RuleSweeper (Fleishman et al.).

    With no `model`, it uses a bundled example, or replays the file named by `adaptation`.
    The hooks always run in a sandbox.
    """

    revision = 1
    role = "adapted"
    introduction = (
        "The pafg solver, with code that a language model wrote beforehand to adapt it to the "
        "mechanic. No model chooses its moves."
    )
    neutral_options = NEUTRAL_OPTIONS

    def __init__(
        self,
        model: str | None = None,
        base_url: str | None = None,
        params: dict[str, Any] | None = None,
        adaptation: Path | None = None,
        rounds: int = 3,
        practice_games: int = 200,
        max_requests: int = mineenv.ChatClient.max_requests,
        max_total_tokens: int = mineenv.ChatClient.max_total_tokens,
        deadline: float = mineenv.ChatClient.deadline,
        cache: Path | None = None,
        input_price: float | None = None,
        output_price: float | None = None,
        max_cost: float | None = None,
        cached_price: float | None = None,
    ) -> None:
        super().__init__()
        if not (1 <= rounds <= 20 and 1 <= practice_games <= 100_000):
            raise mineenv.InputError("rounds runs from 1 to 20, and practice_games to 100000.")
        if model is not None and adaptation is not None:
            raise mineenv.InputError("pafg-llm takes a model or an adaptation. Give one of them.")
        is_priced = {input_price, output_price, cached_price, max_cost} != {None}
        asks = base_url or params or cache or is_priced or (rounds, practice_games) != (3, 200)
        if model is None and asks:
            raise mineenv.InputError("Those options of pafg-llm are for a model. Add model=NAME.")
        if min(max_requests, max_total_tokens) < 0 or not 0 < deadline <= 86_400:
            raise mineenv.InputError(
                "max_requests and max_total_tokens must be 0 or more, and the deadline above 0, "
                "up to 86400 seconds."
            )
        self._model, self._file = model, adaptation
        self._connect = partial(
            mineenv.ChatClient,
            base_url=base_url,
            params=params,
            max_requests=max_requests,
            max_total_tokens=max_total_tokens,
            deadline=deadline,
            cache=cache,
            input_price=input_price,
            output_price=output_price,
            max_cost=max_cost,
            cached_price=cached_price,
        )
        self._rounds, self._practice_games = rounds, practice_games
        self._chat: mineenv.ChatClient | None = None  # a worker only plays, and needs no key
        self._hooked_to: mineenv.Rules | None = None

    @classmethod
    def ignores(cls, rules: mineenv.Rules) -> list[str]:
        return []  # its hooks are written for the rules

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any]:
        if self._model is not None:
            return self._with_flags(self._ask_model(self._model, rules), rules)
        if self._file is None:
            return adaptations.bundled(rules)
        stored = adaptations.read_adaptation(self._file)
        try:
            return self._with_flags(adaptations.replayed(stored, self._file.name, rules), rules)
        except HookError as error:
            raise mineenv.InputError(f"{self._file} cannot be used. {error}") from None

    def expected_requests(self, rules: mineenv.Rules, games: int) -> int:
        """At most, since the rounds end at a candidate that wins every practice game."""
        return 0 if self._model is None else self._rounds

    def announce(self, rules: mineenv.Rules, games: int) -> str:
        return ""  # what holds for pafg may not hold for an adaptation, which has its own note

    def reset_batch(self, rules: mineenv.Rules, streams: mineenv.Streams) -> None:
        if rules is not self._hooked_to:
            self.hooks = Hooks((self.prepared or self.prepare(rules))["code"], rules)
            self._hooked_to = rules
        super().reset_batch(rules, streams)

    def _with_flags(self, record: dict[str, Any], rules: mineenv.Rules) -> dict[str, Any]:
        """Learns whether the adaptation flags, and notes it if the goal needs that in vain."""
        self.uses_flags = "choose_flags" in Hooks(record["code"], rules).defined
        if rules.mechanic.goal.needs_flags and not (self.uses_flags or rules.mechanic.turbo):
            record["note"] += " This goal needs flags, and the adaptation has no choose_flags."
        return record

    def _ask_model(self, model: str, rules: mineenv.Rules) -> dict[str, Any]:
        self._chat = self._chat or self._connect(model)
        self._chat.from_file = self.from_file
        found = adapt(self._chat, rules, self._rounds, self._practice_games)
        note = f"adapted by {model}; the code is in the run's prepared/ folder."
        kept = adaptations.record(found["code"], model, rules, note) | found
        if found["code"] is None:
            last = found["log"][-1]["verdict"].removeprefix("It failed: ")
            why = f"{model} wrote no valid adaptation in {self._rounds} rounds. The last: {last}"
            if "ran out of tokens" in last:
                why += " Raise max_tokens in params."
            raise mineenv.CannotPlay(why, kept | {"note": "no valid candidate"})
        return kept
