"""What a model is told when it writes a new part."""

from collections.abc import Sequence

from mineenv.sandbox import MEGABYTES, MODULES, SECONDS_A_CALL

_INSTRUCTIONS = f"""\
You design variants of Minesweeper. A variant has five parts: a reveal rule, a neighbourhood, \
clues, a behaviour of the mines and a goal. You write one new part as a Python class.

A variant is scored by {{aim}}. \
It is thrown away if it cannot be won, if it is won without reading a clue, or if it plays \
just like a simpler one. Aim for one idea that a person would grasp from a sentence or two.

The class's docstring is all that players are told of it, so state the rule there exactly. Give \
every argument of its constructor a default.

A `board` has `grid[r][c]`, `neighbors(r, c)`, `in_bounds(r, c)`, `mines()`, `is_solved()`, \
`flags_placed()` and `config`, with `rows`, `cols` and `mine_count`. A cell has `is_mine`, \
`is_revealed`, `is_flagged` and `adjacent_mines`. Where a method is given them, `game.player` has \
`health`, `take_damage()` and `is_alive()`, and `action` is a dict with "action" ("reveal" or \
"flag"), "coords", "hit_mine" and "newly_revealed".

The code is Python, with no files, network or clock. A call may take about {SECONDS_A_CALL:g} s \
and {MEGABYTES} MB. The base class needs no import. You may import {", ".join(MODULES)}. The same \
clicks on the same board must always give the same game.

Answer with the whole class in one ```python block."""

_SEEDED = "It is made anew for each game, and may draw from `self._rng`, a `random.Random`."
_TASKS = {
    "reveal": "a reveal rule. Subclass `RevealStrategy` and define `reveal(self, board, r, c)`, "
    "which is called for a click on a safe hidden cell. It sets `is_revealed` on that cell and on "
    "any others that open, and returns them as a list of (row, column). It never opens a mine or a "
    "flagged cell.",
    "neighborhood": "a neighbourhood: the cells that a clue counts. Subclass `Neighborhood`, and "
    "either set `offsets` to a list of (rows down, columns across), or define "
    "`neighbors(self, r, c, rows, cols)`. A cell has at most 48 neighbours, and is not its own.",
    "clues": "a kind of clue. Either subclass `ClueEncoding` and define `encode(self, count)`, "
    "which turns the count of neighbouring mines into a number from 0 to 127, or subclass "
    "`InfoStrategy` and define `encode(self, board, r, c)`, which only reads the board and returns "
    "a whole number or a very short text.",
    "behavior": "a behaviour of the mines. Subclass `MineBehavior` and define "
    "`on_post_action(self, board, game, action)`, which is called after each move. It may call "
    "`board.move_mine(src, dst)` with two (row, column) pairs, and then "
    "`board.recompute_adjacency()`, and also `board.is_free(r, c)`, `board.reveal(r, c)` and "
    f"`board.reveal_mine(r, c)`. {_SEEDED}",
    "goal": "a goal. Subclass `WinCondition` and define `evaluate(self, board, game, action)`, "
    'which is called after each move, only reads the board, and returns "won", "lost" or None. '
    f"A clear board must not leave the game going. {_SEEDED}",
}
# One is drawn for each task, since a model tends to give the same prompt the same answer.
THEMES = (
    *("rows and columns", "diagonals", "the edges of the board", "its centre", "symmetry"),
    *("distance", "direction", "odd and even", "pairs and clusters of mines", "regions"),
    *("what is already open", "lines of sight", "risk and reward", "a chess piece", "scarcity"),
)


def instructions(aim: str) -> str:
    return _INSTRUCTIONS.format(aim=aim)


def task(slot: str, rules: str, board: str, known: Sequence[str], theme: str) -> str:
    return (
        f"This variant is played on {board} (rows x columns / mines):\n\n{rules}\n\n"
        f"Replace one of its parts by writing {_TASKS[slot]}\n\n"
        f"If it helps, start from this theme: {theme}.\n\n"
        "These exist already, so write something else:\n" + "\n".join(f"- {each}" for each in known)
    )


def repair(findings: str) -> str:
    return (
        f"The part failed its checks:\n\n{findings}\n\n"
        "Mend it, and answer with the whole class again in one ```python block."
    )
