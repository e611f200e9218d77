"""What a model is told at each turn, and whether its reply can be played."""

from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mineenv.game.codes import FLAG, HIDDEN, OTHER_CLUE, WARNING
from mineenv.game.rules import Rules
from mineenv.support.errors import match_name, whole_number
from mineenv.text import template as templates
from mineenv.text.formats import BOARD_FORMATS
from mineenv.text.reply import Move, read_moves, without_thinking

Messages = list[dict[str, str]]

_ANSWER_FORMATS = ("text", "json", "tool")
_LONGEST_ECHO = 2000  # characters of a reply that go back to the model


class Reading(NamedTuple):
    """A reply's actions, or else why none can be played."""

    actions: list[int]
    fault: str = ""


class Prompt:
    """The game in words. All that plays through it is asked and read alike, so scores compare.

    Args:
        board_format: "grid", "coordinates" or "json".
        template: a file with your own instructions.
        moves: the most moves in one reply.
        answer_format: what the model is asked for: "text", "json" or a "tool" call.
    """

    #: It rises whenever the words or the reading of replies change.
    version: ClassVar[int] = 1

    def __init__(
        self,
        board_format: str = "grid",
        template: str | Path | None = None,
        moves: int = 1,
        answer_format: str = "text",
    ) -> None:
        self._board = BOARD_FORMATS[match_name("board_format", board_format, BOARD_FORMATS)]
        self._template = templates.DEFAULT
        if template is not None:
            self._template = templates.read_template(Path(template))
        self._moves = whole_number("moves", moves, 1, 100)
        self._answer_format = match_name("answer_format", answer_format, _ANSWER_FORMATS)

    @staticmethod
    def allows_flags(rules: Rules) -> bool:
        """Clearing a board never needs a flag, nor does a puzzle, and any other goal may."""
        mechanic = rules.mechanic
        return not (mechanic.traits.ends_when_clear or mechanic.puzzle or mechanic.flag_limit == 0)

    def messages(self, rules: Rules, view: np.ndarray) -> Messages:
        """The last holds the board. Any before it are the same at every turn."""
        board = self._board.write(view, rules)
        places = {"rules": rules.describe(), "legend": self._legend(rules), "board": board}
        text = templates.filled(self._template, answer=self._answer(rules), **places)
        if templates.holds_board(self._template):
            return [{"role": "user", "content": text}]
        return [{"role": "system", "content": text}, {"role": "user", "content": board}]

    def read(self, rules: Rules, view: np.ndarray, reply: str, is_cut_off: bool = False) -> Reading:
        """A reply that the token limit cut off never counts: it might have gone on otherwise."""
        if is_cut_off:
            return Reading([], "The reply ran out of tokens.")
        moves = read_moves(reply)
        if not moves:
            return Reading([], "The reply does not end with an answer in the form asked for.")
        if len(moves) > self._moves:
            return Reading([], f"The reply has {len(moves)} moves, and the most is {self._moves}.")
        legal = self.legal_actions(rules, view)
        for move in moves:
            if fault := self._why_illegal(rules, view, move, legal):
                return Reading([], fault)
        return Reading([_action(rules, move) for move in moves])

    @staticmethod
    def has_answer(reply: str) -> bool:
        """Whether it ends with moves, legal or not. It serves as `ChatClient.ask`'s `readable`."""
        return bool(read_moves(reply))

    def ask_again(self, rules: Rules, reply: str, fault: str) -> Messages:
        """What to add to the conversation after a reply that cannot be played."""
        choice = "Open a cell marked #"
        if self.allows_flags(rules):
            choice += ", or change a flag"
        feedback = f"{fault} {choice}. {self._answer(rules)}"
        return [self.echo(reply), {"role": "user", "content": feedback}]

    @staticmethod
    def echo(reply: str) -> dict[str, str]:
        """A reply as it goes back to the model: its end, without the thinking."""
        said = without_thinking(reply)[-_LONGEST_ECHO:]
        return {"role": "assistant", "content": said or "(nothing)"}

    def legal_actions(self, rules: Rules, view: np.ndarray) -> np.ndarray:
        """A bool for each action: the cells to open, and then the flags to change."""
        flags = np.zeros(view.shape, bool)
        if self.allows_flags(rules):
            flags, limit = view == FLAG, rules.mechanic.flag_limit
            if limit is None or flags.sum() < limit:
                flags |= (view == HIDDEN) | (view == WARNING)
        return np.concatenate([view == HIDDEN, flags], axis=None)

    def schema(self, rules: Rules) -> dict[str, Any]:
        """A JSON answer, reasoning first. It never changes in a game, so servers can cache it."""
        sides = {"row": rules.rows, "col": rules.cols}
        move = {
            key: {"type": "integer", "minimum": 0, "maximum": n - 1} for key, n in sides.items()
        }
        if self.allows_flags(rules):
            move["action"] = {"type": "string", "enum": ["open", "flag"]}
        several = {"type": "array", "items": _object(move), "minItems": 1, "maxItems": self._moves}
        answer = move if self._moves == 1 else {"moves": several}
        return _object({"reasoning": {"type": "string"}, **answer})

    def _why_illegal(self, rules: Rules, view: np.ndarray, move: Move, legal: np.ndarray) -> str:
        cell = move.row, move.col
        if not (0 <= move.row < rules.rows and 0 <= move.col < rules.cols):
            return f"Cell {cell} is off the board."
        if legal[_action(rules, move)]:
            return ""
        if move.is_flag and not self.allows_flags(rules):
            return "No flag can be changed in this game."
        if move.is_flag and view[cell] in (HIDDEN, WARNING):
            return "No flag is left. Remove one first."
        states = {WARNING: "shows a warning", FLAG: "has a flag"}
        return f"Cell {cell} {states.get(view.item(cell), 'is not hidden')}."

    def _legend(self, rules: Rules) -> str:
        verb = "open or flag" if self.allows_flags(rules) else "open"
        cells = "one hidden cell" if self._moves == 1 else f"from 1 to {self._moves} hidden cells"
        turn = f"Each turn you are shown the board, and {verb} {cells}."
        if rules.mechanic.puzzle:
            turn = "You are shown the board, and open one hidden cell that is provably safe."
        return f"{turn} {_symbols_legend(rules)} {self._board.legend} Both count from 0."

    def _answer(self, rules: Rules) -> str:
        flags, several = self.allows_flags(rules), self._moves > 1
        if self._answer_format == "tool":
            tools = "open_cell or flag_cell" if flags else "open_cell"
            return f"Reason first if you wish, and then call {tools}."
        if self._answer_format == "json":
            move = '"row": ROW, "col": COLUMN' + (', "action": "open"' if flags else "")
            move = f'"moves": [{{{move}}}, ...]' if several else move
            words = f'Answer with JSON alone, reasoning first: {{"reasoning": "...", {move}}}.'
            flag = 'The action "flag" places a flag, or removes one.'
        else:
            move = "ROW,COLUMN; ROW,COLUMN; ..." if several else "ROW,COLUMN"
            words = f'Reason first if you wish. End your reply with the line "Answer: {move}".'
            flag = 'Write "flag ROW,COLUMN" there to place a flag, or to remove one.'
        if several:
            words += " The moves are played in order."
        return f"{words} {flag}" if flags else words


def _symbols_legend(rules: Rules) -> str:
    symbols = rules.symbols
    notes = {
        "# is a hidden cell, F a flag and X an exploded mine.": True,
        "! is a warning, which cannot be opened.": rules.mechanic.traits.warns,
        "Every other cell is open, and shows its clue.": True,
        "A dot is a clue with no text.": "" in symbols,
        "A clue with a space in it stands in quotes.": any(" " in text for text in symbols),
        "? is a clue that cannot be shown.": symbols[OTHER_CLUE:] == ("?",),
        "Odd rows lie half a cell to the right.": rules.mechanic.neighborhood.is_hexagonal,
    }
    return " ".join(note for note, applies in notes.items() if applies)


def _action(rules: Rules, move: Move) -> int:
    return move.is_flag * rules.cells + move.row * rules.cols + move.col


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
