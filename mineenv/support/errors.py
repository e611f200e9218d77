"""The errors that reach a user. Each message is one line: the cause, then the cure."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral

MAX_DEPTH = 32
_MAX_DIGITS = 300  # a float holds no more
_TOO_LARGE = 10**_MAX_DIGITS


class MineenvError(Exception):
    """Work could not be done. Raised by an agent, it stops the run and is never scored."""


class InputError(MineenvError, ValueError):
    """A name, option or file is wrong."""

    def __str__(self) -> str:
        """However long the input that it quotes, the message stays short enough to read."""
        return shortened(
            re.sub(r"\S{400,}", lambda word: shortened(word[0], 200), super().__str__()), 1500
        )


class CannotPlay(MineenvError):
    """Raised by `Agent.prepare`: the agent gets no score under these rules, and the run goes on.

    The run keeps `prepared`, so that the reason can be looked into.
    """

    def __init__(self, message: str, prepared: dict | None = None) -> None:
        super().__init__(message)
        self.prepared = prepared


class RuleError(MineenvError):
    """A user's part of a mechanic failed, or did something that no such part may do."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    names = list(known)
    if not names:
        return InputError(f"Unknown {kind} {name!r}: there are none to choose from. Leave it out.")
    nearest = get_close_matches(str(name)[:200].lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def match_name(kind: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` spells, whatever its letter case and with _ for -."""
    check_size(f"The {kind}", name)
    names = list(known)
    for candidate in [name, *names]:
        if candidate in names and _plain(candidate) == _plain(name):
            return str(candidate)
    raise unknown_name(kind, name, names)


def whole_number(what: str, value: object, least: int, most: int | None = None) -> int:
    check_size(what, value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    limits = f"{least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{what} must be a whole number, {limits}; got {value!r}.")


def check_size(what: str, value: object, depth: int = MAX_DEPTH) -> None:
    """Refuses a value that Python could not print or walk: a huge number, or deep nesting."""
    if isinstance(value, int) and abs(value) >= _TOO_LARGE:
        raise too_many_digits(what)
    if isinstance(value, dict | list | tuple):
        if depth == 0:
            raise too_deep(what)
        for item in value.values() if isinstance(value, dict) else value:
            check_size(what, item, depth - 1)


def too_many_digits(what: str) -> InputError:
    return InputError(f"{what} has a number of over {_MAX_DIGITS:,} digits. Give a smaller one.")


def too_deep(what: str) -> InputError:
    return InputError(f"{what} is nested more than {MAX_DEPTH} deep. Flatten it.")


def not_utf8(text: str) -> InputError:
    return InputError(f"{text!a} is not UTF-8. Rename it, or type it again.")


def check_utf8(*texts: str) -> None:
    """For text that will be stored. A path or an argument may hold any bytes."""
    for text in texts:
        if re.search("[\ud800-\udfff]", text):
            raise not_utf8(text)


def shortened(text: str, most: int) -> str:
    """The middle is cut, since a message starts with its cause and ends with its cure."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-(most // 2) :]}"


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")


def _plain(name: object) -> str:
    return str(name).strip().lower().replace("_", "-")
