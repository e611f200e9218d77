"""Tells the faults of the machine from those of the agent that ran into them."""

import errno

from mineenv.support.errors import MineenvError, one_line

_LEAKS = (errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_FULL_DISK = (errno.ENOSPC, errno.EDQUOT)


class WorkerSpent(MineenvError):
    """The process cannot go on, though a new one might."""


def raise_if_machine_fault(error: BaseException | None, who: object) -> None:
    """Looks at the error's causes too, since libraries wrap what they catch."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        number = error.errno if isinstance(error, OSError) else None
        if number in _FULL_DISK:
            raise MineenvError(f"{who} met a full disk: {one_line(error)}. Free some space.")
        # PyTorch's error for a full GPU is no MemoryError.
        if number in _LEAKS or any("MemoryError" in cls.__name__ for cls in type(error).__mro__):
            raise WorkerSpent(
                f"{who} ran out of memory or open files: {one_line(error)}. Look for a leak."
            )
        error = error.__cause__ or error.__context__
