"""Turns what a user asks for into a checked experiment."""
