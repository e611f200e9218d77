"""The chat client for OpenAI-compatible servers, with its cache and budgets."""
