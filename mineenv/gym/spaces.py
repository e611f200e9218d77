"""Observations, actions and action masks, for one board or a batch."""

import operator
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from mineenv.game.codes import EXPLODED, FLAG, HIDDEN, WARNING
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError

# NumPy compares with an array sooner than with a Python integer, which it must first convert.
HIDDEN_CODE, _EXPLODED, _ZERO = (np.array(code, np.int8) for code in (HIDDEN, EXPLODED, 0))
_BOOLEANS = (bool, np.bool_)


def view_space(rules: Rules) -> Box:
    lowest = WARNING if rules.mechanic.traits.warns else EXPLODED
    return Box(lowest, len(rules.symbols) - 1, (rules.rows, rules.cols), np.int8)


def live_clicks_and_flags(visible: np.ndarray, flag_limit: int | None) -> np.ndarray:
    """Which actions would change the board: bool (..., actions) from views (..., cells)."""
    can_toggle = (visible < _ZERO) & (visible != _EXPLODED)
    if flag_limit is not None:
        flagged = visible == FLAG
        can_toggle &= flagged | (flagged.sum(axis=-1, keepdims=True) < flag_limit)
    return np.concatenate([visible == HIDDEN_CODE, can_toggle], axis=-1)


def checked_action(action: Any, actions: int) -> int:
    try:
        number = -1 if isinstance(action, _BOOLEANS) else operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < actions:
        raise InputError(
            f"An action must be an integer from 0 to {actions - 1}; got {action!r}. "
            "The action row * cols + col opens a cell."
        )
    return number
