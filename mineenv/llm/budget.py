"""What a client has spent, and whether it may spend more. The client holds the lock."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from mineenv.support.errors import InputError

_PRICED_TOKENS = 1_000_000
_USUAL_CACHED_SHARE = 0.1  # of the input price; it differs between providers
_STATED = "replies_priced_by_the_server"


class Tokens(NamedTuple):
    prompt: int  # with the cached ones
    completion: int  # with the reasoning
    cached: int = 0
    dollars: float | None = None  # if the server stated them
    is_estimate: bool = False


def stated_cost(dollars: float) -> dict[str, Any]:
    """As entries of `usage`, from which `tokens_of` can tell it from a cost at our prices."""
    return {"dollars": dollars, _STATED: 1}


def tokens_of(usage: dict[str, Any], messages: list[dict[str, str]], received: str) -> Tokens:
    """The server's counts or, where it gave none, a token for every two characters."""
    prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
    dollars = usage.get("dollars") if _STATED in usage else None
    if isinstance(prompt, int) and isinstance(completion, int):
        return Tokens(prompt, completion, usage.get("cached_tokens", 0), dollars)
    sent = sum(len(each["content"]) for each in messages)
    return Tokens(sent // 2, len(received) // 2, 0, dollars, is_estimate=True)


@dataclass
class Budget:
    max_requests: int
    max_total_tokens: int
    input_price: float | None  # in dollars for a million tokens
    output_price: float | None
    cached_price: float | None
    max_cost: float | None
    requests: int = 0
    tokens: int = 0
    cost: float = 0.0

    def __post_init__(self) -> None:
        names = ("input_price", "output_price", "cached_price", "max_cost")
        given = {name: amount for name in names if (amount := getattr(self, name)) is not None}
        for name, amount in given.items():
            if not 0 <= amount < math.inf:
                raise InputError(f"{name} cannot be {amount}. Give dollars, 0 or more.")
        if given and None in (self.input_price, self.output_price):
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
        """`max_cost` is a promise, so it counts on no discount that is not known."""
        self.tokens += tokens.prompt + tokens.completion
        at_most = tokens._replace(cached=0) if self.cached_price is None else tokens
        self.cost += sum(self.priced(at_most).values())

    def priced(self, tokens: Tokens, name: str = "dollars") -> dict[str, float]:
        """Their cost as an entry of `usage`, which is left out where there is no price."""
        if tokens.dollars is not None:
            return {name: tokens.dollars}
        if self.input_price is None or self.output_price is None:
            return {}
        cached_price, is_estimate = self.cached_price, tokens.is_estimate
        if cached_price is None:
            cached_price = self.input_price * _USUAL_CACHED_SHARE
            is_estimate |= tokens.cached > 0
        cost = (tokens.prompt - tokens.cached) * self.input_price + tokens.cached * cached_price
        cost += tokens.completion * self.output_price
        return {f"estimated_{name}" if is_estimate else name: cost / _PRICED_TOKENS}

    def used(self) -> str:
        cost = f", {self.cost:,.10g} dollars" if self.cost or self.input_price is not None else ""
        return f"{self.requests:,} requests, {self.tokens:,} tokens{cost}"
