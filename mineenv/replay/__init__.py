"""Plays stored games again, and says why they were lost."""
