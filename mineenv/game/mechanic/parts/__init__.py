"""The parts of a mechanic. Each file holds one kind, and ends with the names of its built-in parts.

A part's docstring is its description for players, for `mechanics list` and for LLM prompts, and its
constructor's keywords are its options.
"""
