"""The mechanics whose rules failed in a run. That stops their series, and no others."""

from collections.abc import Iterator
from contextlib import contextmanager

from mineenv.bench.series import Series
from mineenv.support.errors import RuleError


class BrokenRules:
    """Series go by their index. A rule that fails for one agent stops all agents on that board."""

    def __init__(self, series: list[Series]) -> None:
        self._settings = [each.labels[:2] for each in series]
        self._errors: dict[tuple[str, str], str] = {}

    def __contains__(self, series: int) -> bool:
        return self._settings[series] in self._errors

    def add(self, series: int, error: str) -> None:
        self._errors.setdefault(self._settings[series], " ".join(error.split()))

    @contextmanager
    def catch(self, series: int) -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            self.add(series, str(error))

    def error(self, series: int) -> str:
        return self._errors[self._settings[series]]

    @property
    def lines(self) -> list[str]:
        return [
            f"Mechanic {mechanic} was stopped on {board}. {error}"
            for (board, mechanic), error in self._errors.items()
        ]
