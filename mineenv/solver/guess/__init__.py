"""Chooses a guess by what it may lead to, and not by its risk alone."""
