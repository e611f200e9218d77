"""The agents that use a language model. See docs/llm.md."""
