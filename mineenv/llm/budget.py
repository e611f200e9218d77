"""What a client has spent, and whether it may spend more. The client holds the lock."""

import math
from dataclasses import dataclass

from mineenv.errors import InputError

_PRICED_TOKENS = 1_000_000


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
            ("max_cost", self.cost),
        ):
            if (limit := getattr(self, name)) is not None and spent >= limit:
                return f"{name}={limit}"
        return ""

    def charge(self, prompt_tokens: int, completion_tokens: int) -> dict[str, float]:
        """Returns their cost as an entry of `usage`, which is left out where there is no price."""
        self.tokens += prompt_tokens + completion_tokens
        if self.input_price is None or self.output_price is None:
            return {}
        cost = prompt_tokens * self.input_price + completion_tokens * self.output_price
        self.cost += cost / _PRICED_TOKENS
        return {"dollars": cost / _PRICED_TOKENS}

    def used(self) -> str:
        cost = "" if self.input_price is None else f", {self.cost:,.10g} dollars"
        return f"{self.requests:,} requests, {self.tokens:,} tokens{cost}"
