"""Pools stored games, and makes the one summary that every format prints."""
