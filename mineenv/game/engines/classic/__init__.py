"""The compiled engine: a fast path for the mechanics that it knows, and the dealing of mines."""
