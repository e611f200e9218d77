"""The old names of what is in `game.plain`, until their importers have moved."""

from mineenv.game.plain.guard import ask_clues as ask_clues
from mineenv.game.plain.guard import checked_clue as checked_clue
