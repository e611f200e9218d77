"""The old names of what is in `game.plain`, until their importers have moved."""

from types import SimpleNamespace
from typing import Any

from mineenv.game.plain import board
from mineenv.game.plain.cells import restore as restore
from mineenv.game.plain_games import settings_of, shape_of


def config_of(rules: Any) -> SimpleNamespace:
    return SimpleNamespace(**settings_of(rules))


class PlainBoard(board.PlainBoard):
    def __init__(self, rules: Any) -> None:
        super().__init__(shape_of(rules))

    def restart(self) -> None:
        pass

    def fill(self, mines: Any, flags: Any, counts: Any) -> None:
        for cell, *state in zip(
            self.cells, mines, [False] * len(mines), flags, counts, strict=True
        ):
            restore(cell, *state)
        self.recount()

    def recount(self) -> None:
        self._before.clear()
        self._tally = list(board._tally_of(map(board.state_of, self.cells)))
        self._mines = {index for index, cell in enumerate(self.cells) if cell.is_mine}
