"""What a model is told when it is asked for an adaptation."""

import mineenv
from mineenv_agents.llm.hooked import SECONDS_A_GAME
from mineenv_agents.llm.hooks import CANDIDATES
from mineenv_agents.llm.sandbox import MEGABYTES, SECONDS_A_CALL

_PROMPT = '''Adapt a Minesweeper solver to the rules below, so that it opens as much as it can.

# The rules

{rules}
{source}
# The solver

For each open cell the solver holds the set of counts (mines among its neighbours) that the cell \
allows. From these and the mine total it proves all that can be proved, and otherwise opens the \
cell least likely to be a mine. Unadapted, it opens at (2, 2) and {reading}.

# What to write

A class named Adapted, with one or more of these methods and no __init__:

```python
class Adapted(Solver):
    def opening(self):
        """Return the (row, col) of the first click."""

    def allowed_counts(self, shown):
        """Return a list of every count that a cell showing this number can have."""

    def read_view(self, view, mines):
        """For clues that must be read together. Return a dict from (row, col) of open cells to
        lists of the counts that they can have. `mines` is the set of (row, col) proved to be
        mines. Called when no cell is known to be safe; the solver keeps earlier answers."""

    def choose_guess(self, view, candidates):
        """Return the (row, col) to open when none is safe. `candidates` lists the {candidates}
        safest hidden cells as (row, col, chance of a mine), safest first."""
```

Solver is already defined. It gives self.rows, self.cols, self.mines, self.max_count (the most \
neighbours that a cell has), self.first_click ({first_click!r}), self.mechanic ({mechanic!r}) and \
self.neighbors(row, col), a list of (row, col). view[row][col] is what the player sees: 0 and up \
for an open cell, -1 hidden, -2 a flag, -3 an exploded mine. Rows and columns count from 0.{notes}

Never leave out a count that is possible: the solver would then open mines. The last two methods \
slow every game, so define them only if they help.{more_hooks}

The code runs in a subset of Python. There is no super(), decorator, yield or del, and a built-in \
method cannot be passed as a value (write key=lambda k: d[k], not key=d.get). You can import math, \
itertools and collections, but not heapq, fractions or numpy. There are no files. Nothing is kept \
between calls. A call may take {call:g} s and {memory} MB, and a game {game:g} s.

Answer with the whole class in one ```python block.'''


_MORE_HOOKS = '''The class may also define these two methods:

```python
    def known_cells(self, view):
        """For what the rules themselves give away, beyond each clue's count: where a reveal
        stopped, what a text says, or that a flag of yours is on a mine. Return (safe, mines), two
        lists of (row, col) that are certain. Called when no cell is known to be safe."""

    def choose_flags(self, view, mines):
        """For rules under which flags matter. Return every (row, col) that should have a flag now:
        a flag that you leave out is taken off. `mines` is the set of (row, col) proved to be mines
        at this moment. Called before the solver opens cells. Each change of a flag is a move, and
        a flagged cell is never opened."""
```'''


def _notes(rules: mineenv.Rules) -> str:
    """What only some mechanics need. Replies are cached by the prompt, so the rest get no word."""
    notes, traits = "", rules.mechanic.traits
    if texts := {code: text for code, text in enumerate(rules.symbols) if text != str(code)}:
        notes += f" In view and in `shown`, these numbers stand for a clue's text: {texts}."
        notes += " self.symbols[number] is that text."
    if traits.warns:
        notes += " -4 is a warning, which the solver takes for a mine."
    if traits.mines_move:
        notes += " Under these rules the solver forgets all after each move, earlier answers too."
    if not traits.ends_when_clear:
        notes += " Under this goal, wins count for more than cells opened."
    return notes


def _opens_with_all_hooks(rules: mineenv.Rules) -> bool:
    """Only under rules that the first release could not play: its prompts keep their words."""
    return bool(_notes(rules)) or rules.mechanic.reveal.is_lenient


def hooks_left_out(rules: mineenv.Rules) -> str:
    """What the feedback must add, since the opening prompt does not say it."""
    return "" if _opens_with_all_hooks(rules) else _MORE_HOOKS


def adaptation_prompt(rules: mineenv.Rules) -> str:
    source = rules.mechanic.source()
    return _PROMPT.format(
        rules=rules.describe(),
        source=source and f"\nThis is the source of the rule:\n\n```python\n{source}\n```\n",
        reading="takes clues as plain counts" if rules.plain_counts else "ignores these clues",
        notes=_notes(rules),
        more_hooks=f"\n\n{_MORE_HOOKS}" * _opens_with_all_hooks(rules),
        candidates=CANDIDATES,
        first_click=rules.first_click,
        mechanic=rules.mechanic.name,
        call=SECONDS_A_CALL,
        memory=MEGABYTES,
        game=SECONDS_A_GAME,
    )
