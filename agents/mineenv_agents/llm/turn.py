"""One turn of `llm`: what the model is told, and which answers are legal.

Replies are cached by the prompt, so a prompt speaks only of the things that its mechanic has.
"""

from typing import Any

import numpy as np

import mineenv

_MOST_CHOICES = 1000  # that a schema may list
_OTHER_CLUE = 127
_SYMBOLS = {mineenv.HIDDEN: "#", mineenv.FLAG: "F", mineenv.EXPLODED: "X", mineenv.WARNING: "!"}
_FORM = 'Answer with JSON alone, as {"cell": "ROW,COLUMN"}.'
_FORM_WITH_FLAGS = (
    'Answer with JSON alone, as {"cell": "ROW,COLUMN", "action": "open"}. The action "flag" '
    "places a flag, or removes one."
)


def allows_flags(rules: mineenv.Rules) -> bool:
    """Clearing a board never needs a flag, and any other goal may."""
    return not rules.mechanic.traits.ends_when_clear and rules.mechanic.flag_limit != 0


class Turn:
    def __init__(self, rules: mineenv.Rules, view: np.ndarray) -> None:
        self._rules, self._view, self._flags = rules, view, allows_flags(rules)
        self._form = _FORM_WITH_FLAGS if self._flags else _FORM
        self._is_hexagonal = rules.mechanic.neighborhood.is_hexagonal

    def instructions(self) -> str:
        rules, symbols = self._rules, self._rules.symbols
        has_text = any(text != str(code) for code, text in enumerate(symbols))
        deed = "open or flag one cell" if self._flags else "open one hidden cell"
        notes = [
            ("! is a warning, which cannot be opened. ", rules.mechanic.traits.warns),
            ("Any other text is a clue too, and a dot is a blank one. ", has_text),
            ("? is a clue that cannot be shown. ", symbols[_OTHER_CLUE:] == ("?",)),
            ("Odd rows are drawn half a cell to the right. ", self._is_hexagonal),
        ]
        return (
            f"You play Minesweeper. {rules.describe()}\nEach turn you are shown the board, and "
            f"{deed}. # is a hidden cell, a number is a clue, F is a flag and X is an exploded "
            f"mine. {''.join(note for note, applies in notes if applies)}The top line numbers the "
            "columns, and each other line starts with its row number. Both count from 0. "
            f"{self._form}"
        )

    def board(self) -> str:
        lines = [["", *map(str, range(self._view.shape[1]))]]
        lines += [[str(r), *map(self._word, row)] for r, row in enumerate(self._view.tolist())]
        width, indent = max(len(word) for line in lines for word in line), ""
        if self._is_hexagonal:
            width += 1 - width % 2  # so that half a cell is a whole number of spaces
            indent = " " * ((width + 1) // 2)
        return "\n".join(
            f"{label:>{width}} {indent * (row % 2 if label else 0)}"
            + " ".join(word.rjust(width) for word in words)
            for row, (label, *words) in enumerate(lines, -1)
        )

    def cells(self) -> list[list[int]]:
        """Those on which some move is legal."""
        return np.argwhere((self._view == mineenv.HIDDEN) | self._can_flag()).tolist()

    def schema(self) -> dict[str, Any]:
        """Lists the cells where that is allowed, so that no other can be written."""
        cells = [f"{row},{col}" for row, col in self.cells()]
        properties: dict[str, Any] = {"cell": {"type": "string", "enum": cells}}
        if len(cells) > _MOST_CHOICES:
            sides = zip(("row", "col"), self._view.shape, strict=True)
            properties = {k: {"type": "integer", "minimum": 0, "maximum": n - 1} for k, n in sides}
        if self._flags:
            properties["action"] = {"type": "string", "enum": ["open", "flag"]}
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    def fault(
        self, cell: tuple[int, int] | None, is_flag: bool, reply: mineenv.ChatClient.Reply
    ) -> str:
        """Why the move cannot be played; empty if it can."""
        view = self._view
        if cell is None:
            return (
                "The reply ran out of tokens." if reply.is_cut_off else "The reply names no cell."
            )
        if not (0 <= cell[0] < view.shape[0] and 0 <= cell[1] < view.shape[1]):
            return f"Cell {cell} is off the board."
        if self._can_flag()[cell] if is_flag else view[cell] == mineenv.HIDDEN:
            return ""
        if is_flag and view[cell] in (mineenv.HIDDEN, mineenv.WARNING):
            return "No flag is left. Remove one first."
        is_warned = view[cell] == mineenv.WARNING
        return f"Cell {cell} shows a warning." if is_warned else f"Cell {cell} is not hidden."

    def ask_again(self, fault: str) -> str:
        choice = (
            "Open a cell marked #, or change a flag" if self._flags else "Choose a cell marked #"
        )
        return f"{fault} {choice}. {self._form}"

    def _can_flag(self) -> np.ndarray:
        flagged, limit = self._view == mineenv.FLAG, self._rules.mechanic.flag_limit
        has_spare = limit is None or flagged.sum() < limit
        unflagged = np.isin(self._view, (mineenv.HIDDEN, mineenv.WARNING))
        return (flagged | (unflagged & has_spare)) & self._flags

    def _word(self, code: int) -> str:
        """A clue that could be taken for another kind of cell, or for two, stands in quotes."""
        if code < 0:
            return _SYMBOLS[code]
        text = self._rules.symbols[code]
        is_unclear = text in (".", *_SYMBOLS.values()) or " " in text
        return f'"{text}"' if is_unclear else text or "."
