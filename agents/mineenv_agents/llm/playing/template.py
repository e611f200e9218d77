"""The prompt, ours or the user's own: text with places that are filled at each turn."""

import json
import re
from pathlib import Path

import mineenv

DEFAULT = "You play Minesweeper. {rules}\n{legend} {answer}"
_PLACES = ("rules", "legend", "answer", "board")
# Doubled braces come first, so that {{board}} is kept as text and {"a": {board}} is filled.
_PLACE = re.compile(rf"\{{(\{{[A-Za-z_]+\}})\}}|\{{({'|'.join(_PLACES)})\}}")
_MISTYPED = re.compile(r"(?<![\w{])\{( *[A-Za-z_]+ *)\}")  # but not LaTeX, as in \boxed{x}
_LARGEST = 1 << 20


def read_template(path: Path) -> str:
    """Line ends and the encoding are the editor's choice, so they never reach the model."""
    try:
        if not path.is_file():
            raise mineenv.InputError(f"There is no prompt file {str(path)!r:.200}. Name a file.")
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
        if len(data) > _LARGEST:
            raise mineenv.InputError(f"The prompt {path} is over 1 MiB. Shorten it.")
        text = data.decode(json.detect_encoding(data))  # which heeds a byte-order mark
    except OSError as error:
        raise mineenv.InputError(
            f"Cannot read the prompt {str(path)!r:.200}: {error.strerror}. Name a text file."
        ) from None
    except UnicodeError:
        raise mineenv.InputError(f"The prompt {path} is not UTF-8. Save it as that.") from None
    text = re.sub(r"\r\n?", "\n", text).strip()
    if not text:
        raise mineenv.InputError(f"The prompt {path} is empty. Write the instructions in it.")
    if unknown := _MISTYPED.findall(_PLACE.sub(" ", text)):
        word = unknown[0].strip()
        raise mineenv.InputError(
            f"The prompt {path} has {{{unknown[0]}}}, which is none of {{rules}}, {{legend}}, "
            f"{{answer}} and {{board}}. Correct it, or write {{{{{word}}}}} to keep it."
        )
    return text


def holds_board(template: str) -> bool:
    return any(found[2] == "board" for found in _PLACE.finditer(template))


def filled(template: str, **places: str) -> str:
    """In one pass, so that braces in the rules or on the board stay as they are."""
    return _PLACE.sub(lambda found: found[1] or places[found[2]], template)
