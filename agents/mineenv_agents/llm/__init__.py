"""The agents that use a language model. See docs/guides/llm.md."""

# These change what a run may spend, and not how it plays.
NEUTRAL_OPTIONS: tuple[str, ...] = ("max_requests", "max_total_tokens", "deadline", "cache")
NEUTRAL_OPTIONS += ("input_price", "cached_price", "output_price", "max_cost")
