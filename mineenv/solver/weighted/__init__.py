"""Weighted counting: the odds of a mine under any clue that the rule model describes."""
