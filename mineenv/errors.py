"""The errors that reach a user. Each message is one line: the cause, then the cure."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class MineenvError(Exception):
    """Work could not be done. Raised by an agent, it stops the run and is never scored."""


class InputError(MineenvError, ValueError):
    """A name, option or file is wrong."""


class CannotPlay(MineenvError):
    """Raised by `Agent.prepare`: the agent gets no score under these rules, and the run goes on.

    The run keeps `prepared`, so that the reason can be looked into.
    """

    def __init__(self, message: str, prepared: dict | None = None) -> None:
        super().__init__(message)
        self.prepared = prepared


class RuleError(MineenvError):
    """A user's reveal rule did something that no rule may do."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    names = list(known)
    if not names:
        return InputError(f"Unknown {kind} {name!r}: there are none to choose from. Leave it out.")
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def match_name(kind: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` spells, whatever its letter case and with _ for -."""
    names = list(known)
    for candidate in [name, *names]:
        if candidate in names and _plain(candidate) == _plain(name):
            return str(candidate)
    raise unknown_name(kind, name, names)


def whole_number(what: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    limits = f"{least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{what} must be a whole number, {limits}; got {value!r}.")


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")


def _plain(name: object) -> str:
    return str(name).strip().lower().replace("_", "-")
