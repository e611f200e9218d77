"""A prompt's template, ours or the user's own: text with places that are filled at each turn."""

import re
from pathlib import Path

from mineenv.support.errors import InputError
from mineenv.support.files import read_text, user_path

DEFAULT = "You play Minesweeper. {rules}\n{legend} {answer}"
_PLACES = ("rules", "legend", "answer", "board")
# Doubled braces come first, so that {{board}} is kept as text and {"a": {board}} is filled.
_PLACE = re.compile(rf"\{{(\{{[A-Za-z_]+\}})\}}|\{{({'|'.join(_PLACES)})\}}")
_MISTYPED = re.compile(r"(?<![\w{])\{( *[A-Za-z_]+ *)\}")  # but not LaTeX, as in \boxed{x}


def read_template(path: Path) -> str:
    if not user_path(path).is_file():
        raise InputError(f"There is no prompt file {str(path)!r:.200}. Name a file.")
    text = read_text(path).strip()
    if not text:
        raise InputError(f"The prompt {path} is empty. Write the instructions in it.")
    if unknown := _MISTYPED.findall(_PLACE.sub(" ", text)):
        word = unknown[0].strip()
        raise InputError(
            f"The prompt {path} has {{{unknown[0]}}}, which is none of {{rules}}, {{legend}}, "
            f"{{answer}} and {{board}}. Correct it, or write {{{{{word}}}}} to keep it."
        )
    return text


def holds_board(template: str) -> bool:
    return any(found[2] == "board" for found in _PLACE.finditer(template))


def filled(template: str, **places: str) -> str:
    """In one pass, so that braces in the rules or on the board stay as they are."""
    return _PLACE.sub(lambda found: found[1] or places[found[2]], template)
