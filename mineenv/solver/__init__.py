"""Deduction, counting and explanation. Works only on what a player sees."""
