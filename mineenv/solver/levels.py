"""The levels of a graded move, apart from the solver so that printing a table need not load it."""

# The ladder reads each clue alone. What only the model of the rules proves is beyond it.
LEVELS = ("trivial", "domination", "gradient", "multistep", "complete", "beyond")
NO_LEVEL = -1
