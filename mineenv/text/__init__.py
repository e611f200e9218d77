"""The game in words: a board as text, the prompt, and the reading of a reply."""
