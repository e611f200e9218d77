"""Unpickling for objects that hand their arrays to compiled code."""

from typing import Any

import numpy as np


class OwnsArrays:
    """Copies arrays that arrive read-only or mapped to a file, as joblib delivers large ones.

    Even an array that is never written needs this: to Numba, a read-only one is another type.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _owned(value) for name, value in state.items()})


def _owned(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value if type(value) is np.ndarray and value.flags.writeable else np.array(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_owned, value))
    if type(value) is dict:
        return {key: _owned(item) for key, item in value.items()}
    return value
