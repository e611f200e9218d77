"""What a client has spent, and whether it may spend more. The client holds the lock."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from mineenv.support.errors import InputError

_PRICED_TOKENS = 1_000_000


class Tokens(NamedTuple):
    prompt: int
    completion: int
    is_estimate: bool


def tokens_of(usage: dict[str, Any], messages: list[dict[str, str]], received: str) -> Tokens:
    """The server's counts or, where it gave none, a token for every two characters."""
    prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if isinstance(prompt, int) and isinstance(completion, int):
        return Tokens(prompt, completion, False)
    return Tokens(sum(len(each["content"]) for each in messages) // 2, len(received) // 2, True)


@dataclass
class Budget:
    max_requests: int
    max_total_tokens: int
    input_price: float | None  # in dollars for a million tokens
    output_price: float | None
    max_cost: float | None
    requests: int = 0
    tokens: int = 0
    cost: float = 0.0

    def __post_init__(self) -> None:
        for name in ("input_price", "output_price", "max_cost"):
            if (amount := getattr(self, name)) is not None and not 0 <= amount < math.inf:
                raise InputError(f"{name} cannot be {amount}. Give dollars, 0 or more.")
        prices = self.input_price, self.output_price
        if None in prices and (any(price is not None for price in (*prices, self.max_cost))):
            raise InputError(
                "A cost needs both input_price and output_price. Give each in dollars for a "
                "million tokens."
            )

    def reached(self) -> str:
        """The limit that forbids another request, if any."""
        for name, spent in (
            ("max_requests", self.requests),
            ("max_total_tokens", self.tokens),
            ("max_cost", round(self.cost, 12)),  # eight 0.1s add up to just under 0.8
        ):
            if (limit := getattr(self, name)) is not None and spent >= limit:
                return f"{name}={limit}"
        return ""

    def charge(self, tokens: Tokens) -> None:
        self.tokens += tokens.prompt + tokens.completion
        self.cost += sum(self.priced(tokens).values())

    def priced(self, tokens: Tokens, name: str = "dollars") -> dict[str, float]:
        """Their cost as an entry of `usage`, which is left out where there is no price."""
        if self.input_price is None or self.output_price is None:
            return {}
        cost = tokens.prompt * self.input_price + tokens.completion * self.output_price
        return {f"estimated_{name}" if tokens.is_estimate else name: cost / _PRICED_TOKENS}

    def used(self) -> str:
        cost = "" if self.input_price is None else f", {self.cost:,.10g} dollars"
        return f"{self.requests:,} requests, {self.tokens:,} tokens{cost}"
