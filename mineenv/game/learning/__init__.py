"""Finds all that a clue can show, by trying every case. It is pure Python, for the sandbox."""
