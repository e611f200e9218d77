"""The small integers that the engine and its callers share."""

# What a player sees in a cell. 0 and up is a clue.
HIDDEN = -1
FLAG = -2
EXPLODED = -3
WARNING = -4  # a hidden mine that gives itself away for one turn
OTHER_CLUE = 127  # any text that is not in the alphabet of the clues

# Ends a plan of moves. As a plan's first entry it resigns.
NO_MOVE = -1

OUTCOMES = ("playing", "won", "lost", "resigned", "stalled", "illegal", "error", "timeout")
PLAYING, WON, LOST, RESIGNED, STALLED, ILLEGAL, ERROR, TIMEOUT = range(len(OUTCOMES))
FAILURES = (STALLED, ILLEGAL, ERROR, TIMEOUT)

FIRST_CLICKS = ("zero", "safe", "any", "given")
ZERO, SAFE, ANY, GIVEN = range(len(FIRST_CLICKS))

VANILLA, CHECKERBOARD, LATTICE, RIPPLE, SINGLE = range(5)
