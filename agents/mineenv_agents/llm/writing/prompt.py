"""What a model is told when it is asked for an adaptation. It is one prompt for every mechanic."""

from collections import Counter

import numpy as np

import mineenv
from mineenv_agents.llm.hooked import seconds_a_game
from mineenv_agents.llm.hooks import CANDIDATES, LONGEST_CODE
from mineenv_agents.llm.sandbox import MEGABYTES, MODULES, SECONDS_A_CALL

_PROMPT = '''Adapt a Minesweeper solver to the rules below, so that it {aim}.

# The rules

{rules}
{source}
# The solver

For each open cell the solver holds the set of counts (mines among its neighbours) that the cell \
allows. From these and the mine total it proves all that can be proved, and otherwise opens the \
cell least likely to be a mine. Unadapted, it opens at (2, 2), {reading}, and places no flags.

# What to write

A class named Adapted, with one or more of these methods and no __init__:

```python
class Adapted(Solver):
    def opening(self):
        """Return the (row, col) of the first click. Not used if the game starts with open cells."""

    def allowed_counts(self, shown):
        """Return a list of every count that a cell with the clue `shown` can have, or None for
        any. Called once for each clue code, even one that never shows."""

    def read_view(self, view, mines):
        """For clues that must be read together. Return a dict from (row, col) of open cells to
        lists of the counts that they can have. Called when no cell is known to be safe."""

    def known_cells(self, view, *, mines):
        """For all that a count cannot say: which cells a clue is about, where a reveal stopped, or
        that a flag of yours is on a mine. It may be a whole solver of your own. Return
        (safe, mines), two lists of (row, col) that are certain. Called when no cell is known to be
        safe, and if you too give none, the solver may have to guess."""

    def choose_flags(self, view, mines):
        """For rules under which flags matter. Return every (row, col) that should have a flag now:
        a flag that you leave out is taken off. Called before the solver opens cells. Each change
        of a flag is a move, and a flagged cell is never opened."""

    def choose_guess(self, view, candidates):
        """Return the (row, col) of any hidden cell, to open when none is known to be safe.
        `candidates` lists the {candidates} that the solver thinks safest, as (row, col, chance of a
        mine), safest first."""
```

`view[row][col]` is what the player sees: a clue code, 0 and up, for an open cell, -1 for a hidden \
one, -2 a flag, -3 an exploded mine and -4 a warning, which the solver takes for a mine. Rows and \
columns count from 0. `mines` is the set of (row, col) proved so far to be mines, by the solver \
or by your known_cells. {memory}

Solver is already defined. It gives self.rows, self.cols, self.mines (the total), self.max_count \
(the most neighbours that a cell has), self.first_click ({first_click!r}), self.neighbors(row, \
col), a list of (row, col), and self.symbols, a tuple of str in which self.symbols[code] is the \
text of that clue. {codes}

Never leave out a count that is possible, or call a cell certain that is not: the solver would \
then open mines. Define only the methods that these rules need. If a clue tells of anything but \
the count of its neighbours, only known_cells can use it.

The code is Python, of up to {length:,} characters. It may import {modules}. There are no files, \
and your object keeps nothing between calls. A call may take about {call:g} s and {megabytes} \
MB, and a game {game:g} s.

Answer with the whole class, and any helpers, in one ```python block.'''


def aims_at_wins(rules: mineenv.Rules) -> bool:
    """Opening more cells is playing better only where the board must be cleared, with guesses."""
    mechanic = rules.mechanic
    return bool(mechanic.no_guess or mechanic.puzzle or not mechanic.traits.ends_when_clear)


def adaptation_prompt(rules: mineenv.Rules) -> str:
    source = rules.mechanic.source()
    memory = "The solver keeps all that you have proved for the rest of the game."
    if rules.mechanic.traits.mines_move:
        memory = "Under these rules the solver forgets all after each move, your answers too."
    return _PROMPT.format(
        aim="wins as often as it can" if aims_at_wins(rules) else "opens as much as it can",
        rules=rules.describe(),
        source=source and f"\nThis is the source of the rule:\n\n```python\n{source}\n```\n",
        reading="takes clues as plain counts" if rules.plain_counts else "ignores these clues",
        candidates=CANDIDATES,
        memory=memory,
        first_click=rules.first_click,
        codes=_clue_codes(rules),
        length=LONGEST_CODE,
        modules=", ".join(MODULES),
        call=SECONDS_A_CALL,
        megabytes=MEGABYTES,
        game=seconds_a_game(rules),
    )


def _clue_codes(rules: mineenv.Rules) -> str:
    """The examples are from a board, since an alphabet may hold texts that never show."""
    symbols = rules.symbols
    is_mine = np.random.default_rng(0).permutation(rules.cells) < rules.mines
    is_mine = is_mine.reshape(rules.rows, rules.cols)
    shown = rules.imagine(is_mine, np.where(is_mine, mineenv.HIDDEN, 0)).observation
    codes = [code for code, _ in Counter(shown[shown >= 0].tolist()).most_common()]
    examples = [f"self.symbols[{c}] is {symbols[c]!r}" for c in codes if symbols[c] != str(c)][:4]
    words = "Here a code is the number that the clue shows."
    if any(text not in (str(code), "?") for code, text in enumerate(symbols)):
        words = "Here a code need not be what the clue shows, so read its text."
    if examples:
        words += f" For example, {', '.join(examples)}."
    if symbols[-1] == "?":
        words += f" Code {len(symbols) - 1} stands for any text that has no code of its own."
    return words
