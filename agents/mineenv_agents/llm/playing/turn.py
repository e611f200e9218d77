"""One turn of `llm`: what the model is told, and which answers are legal.

Replies are cached by the prompt, so a prompt speaks only of the things that its mechanic has.
"""

from typing import Any, NamedTuple

import numpy as np

import mineenv
from mineenv_agents.llm.playing import template
from mineenv_agents.llm.playing.boards import FORMATS, BoardFormat
from mineenv_agents.llm.replies import Move

_MOST_CHOICES = 1000  # that a schema may list
_OTHER_CLUE = 127
_SYMBOLS = {mineenv.HIDDEN: "#", mineenv.FLAG: "F", mineenv.EXPLODED: "X", mineenv.WARNING: "!"}
_MOVE = '{"cell": "ROW,COLUMN"}'
_MOVE_WITH_ACTION = '{"cell": "ROW,COLUMN", "action": "open"}'


class Style(NamedTuple):
    """The options that change what a turn says."""

    board_format: BoardFormat = "grid"
    prompt: str = template.DEFAULT
    moves: int = 1  # the most in one reply


def allows_flags(rules: mineenv.Rules) -> bool:
    """Clearing a board never needs a flag, and any other goal may."""
    return not rules.mechanic.traits.ends_when_clear and rules.mechanic.flag_limit != 0


class Turn:
    def __init__(self, rules: mineenv.Rules, view: np.ndarray, style: Style | None = None) -> None:
        self._rules, self._view, self._flags = rules, view, allows_flags(rules)
        self._style = style or Style()
        self._format = FORMATS[self._style.board_format]
        self._is_hexagonal = rules.mechanic.neighborhood.is_hexagonal

    def messages(self) -> list[dict[str, str]]:
        """The last holds the board. Any before it are the same at every turn."""
        prompt, board = self._style.prompt, self.board()
        text = template.filled(
            prompt,
            rules=self._rules.describe(),
            legend=self._legend(),
            answer=self._form(),
            board=board,
        )
        if template.holds_board(prompt):
            return [{"role": "user", "content": text}]
        return [{"role": "system", "content": text}, {"role": "user", "content": board}]

    def board(self) -> str:
        words = [[*map(self._word, row)] for row in self._view.tolist()]
        return self._format.write(words, self._is_hexagonal)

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
        move, most = _object(properties), self._style.moves
        several = {"type": "array", "items": move, "minItems": 1, "maxItems": most}
        return move if most == 1 else _object({"moves": several})

    def fault(self, moves: list[Move], is_cut_off: bool = False) -> str:
        """Why a reply's moves cannot be played; empty if they can."""
        if not moves:
            return "The reply ran out of tokens." if is_cut_off else "The reply names no cell."
        if len(moves) > self._style.moves:
            return f"The reply has {len(moves)} moves, and the most is {self._style.moves}."
        return next(filter(None, (self._why_illegal(*move) for move in moves)), "")

    def _why_illegal(self, cell: tuple[int, int], is_flag: bool) -> str:
        view = self._view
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
        return f"{fault} {choice}. {self._form()}"

    def _legend(self) -> str:
        rules, symbols = self._rules, self._rules.symbols
        has_text = any(text != str(code) for code, text in enumerate(symbols))
        deed = "open or flag one cell" if self._flags else "open one hidden cell"
        if (most := self._style.moves) > 1:
            deed = deed.replace("one", f"from 1 to {most}") + "s"
        notes = [
            ("! is a warning, which cannot be opened. ", rules.mechanic.traits.warns),
            ("Any other text is a clue too, and a dot is a blank one. ", has_text),
            ("? is a clue that cannot be shown. ", symbols[_OTHER_CLUE:] == ("?",)),
            (self._format.hexagons, self._is_hexagonal),
        ]
        return (
            f"Each turn you are shown the board, and {deed}. # is a hidden cell, a number is a "
            "clue, F is a flag and X is an exploded mine. "
            f"{''.join(note for note, applies in notes if applies)}{self._format.legend} "
            "Both count from 0."
        )

    def _form(self) -> str:
        form = _MOVE_WITH_ACTION if self._flags else _MOVE
        notes = ' The action "flag" places a flag, or removes one.' * self._flags
        if self._style.moves > 1:
            form, notes = f'{{"moves": [{form}, ...]}}', f" They are played in order.{notes}"
        return f"Answer with JSON alone, as {form}.{notes}"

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


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
