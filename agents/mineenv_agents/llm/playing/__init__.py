"""How `llm` words a turn."""
