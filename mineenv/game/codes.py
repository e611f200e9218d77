"""The small integers that the engine and its callers share."""

# What a player sees in a cell. 0 and up is a clue.
HIDDEN = -1
FLAG = -2
EXPLODED = -3

# Ends a plan of moves. As a plan's first entry it resigns.
NO_MOVE = -1

OUTCOMES = ("playing", "won", "lost", "resigned", "stalled", "illegal", "error", "timeout")
PLAYING, WON, LOST, RESIGNED, STALLED, ILLEGAL, ERROR, TIMEOUT = range(len(OUTCOMES))
FAILURES = (STALLED, ILLEGAL, ERROR, TIMEOUT)

FIRST_CLICKS = ("zero", "safe", "any", "given")
ZERO, SAFE, ANY, GIVEN = range(len(FIRST_CLICKS))

VANILLA, CHECKERBOARD, LATTICE, RIPPLE, SINGLE = range(5)
