"""The options of `reset`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mineenv.game.codes import NO_MOVE
from mineenv.game.layout import cell_index, fixed_layout
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError, unknown_name, whole_number

_KEYS = ("game", "mines", "start")
LAST_GAME = 2**62  # leaves room to count on in 64 bits


class ResetOptions(NamedTuple):
    game: int | None = None
    mines: np.ndarray | None = None
    start: int = NO_MOVE


def read_options(rules: Rules, options: Mapping[str, Any]) -> ResetOptions:
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, as in {{'game': 3}}; got {options!r}.")
    for key in options:
        if key not in _KEYS:
            raise unknown_name("reset option", key, _KEYS)
    if "mines" in options:
        return _read_layout(rules, options)
    if "start" in options:
        raise InputError("The reset option 'start' belongs to a fixed layout. Give 'mines' too.")
    if "game" in options:
        return ResetOptions(game=whole_number("The option 'game'", options["game"], 0, LAST_GAME))
    return ResetOptions()


def _read_layout(rules: Rules, options: Mapping[str, Any]) -> ResetOptions:
    if "game" in options:
        raise InputError("The reset options 'game' and 'mines' each choose the layout. Give one.")
    mines = fixed_layout(rules, options["mines"])
    if options.get("start") is None:
        return ResetOptions(mines=mines)
    start = cell_index(rules, options["start"], "The start")
    if start in mines:
        raise InputError(f"The start at {divmod(start, rules.cols)} is a mine. Give a safe cell.")
    return ResetOptions(mines=mines, start=start)
