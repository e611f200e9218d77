"""Observations, actions and action masks, for one board or a batch."""

import operator
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from mineenv.errors import InputError
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.rules import Rules, tables_of

# NumPy compares with an array sooner than with a Python integer, which it must first convert.
_HIDDEN, _FLAG = np.array(HIDDEN, np.int8), np.array(FLAG, np.int8)
_BOOLEANS = (bool, np.bool_)


def view_space(rules: Rules) -> Box:
    # A rank is at most one more than the open neighbours, and at most one more than the count;
    # mines and open cells share the neighbourhood, so it never passes the highest count.
    highest = int(tables_of(rules).shown.max())
    return Box(EXPLODED, highest, (rules.rows, rules.cols), np.int8)


def live_actions(visible: np.ndarray, flags: bool) -> np.ndarray:
    """Which actions would change the board: bool (..., actions) from views (..., cells)."""
    hidden = visible == _HIDDEN
    return np.concatenate([hidden, hidden | (visible == _FLAG)], axis=-1) if flags else hidden


def checked_action(action: Any, actions: int) -> int:
    if type(action) is int and 0 <= action < actions:
        return action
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
