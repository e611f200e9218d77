"""Behaviours: what the mines do after each move."""

from collections import deque
from typing import Any

from mineenv.game.mechanic.parts.base import BuiltIn, Seeded, checked_share


class MineBehavior(Seeded):
    """Acts after each move that leaves the game going. It may change anything on the board."""

    moves_mines = True
    #: Whether it puts cells in `board.warnings`.
    warns = False

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        """`action` has "action" ("reveal" or "flag"), "coords", "hit_mine" and "newly_revealed"."""
        raise NotImplementedError("define on_post_action(self, board, game, action)")


class Static(MineBehavior):
    """Mines stay where they were dealt."""

    moves_mines = False

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        pass


class Drifting(BuiltIn, MineBehavior):
    """After each move, each unflagged mine has a {chance:percent} chance to move to a neighbour
    that is hidden, unflagged and free of mines. Open cells then show the new counts. A flag pins
    a mine. A mine that was hit drifts too, and leaves an open cell behind."""

    tip = "Flag a mine to pin it down, and read the numbers afresh each turn."
    _turn = 0

    def __init__(self, chance: float = 0.3) -> None:
        self.chance = checked_share("The chance of drifting", chance)

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        grid, cols = board.grid, board.config.cols
        for r, c in board.mines():
            number = (self._turn * board.config.rows + r) * cols + c
            if grid[r][c].is_flagged or self._draw(2 * number) >= self.chance:
                continue
            if free := [near for near in board.neighbors(r, c) if board.is_free(*near)]:
                board.move_mine((r, c), free[int(self._draw(2 * number + 1) * len(free))])
        board.recompute_adjacency()
        self._turn += 1


class ChainReaction(MineBehavior):
    """A mine that is hit sets off the hidden, unflagged mines among its neighbours, and those set
    off theirs. Each does damage."""

    tip = "Flag the mines that you know: a flagged one is not set off."
    moves_mines = False

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        exploded = deque([action["coords"]] if action["hit_mine"] else [])
        while exploded:
            for r, c in board.neighbors(*exploded.popleft()):
                cell = board.grid[r][c]
                is_live = cell.is_mine and not (cell.is_revealed or cell.is_flagged)
                if is_live and game.player.is_alive():
                    board.reveal_mine(r, c)
                    game.player.take_damage()
                    exploded.append((r, c))


class Telegraphed(BuiltIn, MineBehavior):
    """After each move the last warnings clear, and a fresh {share:percent} of the hidden, unflagged
    mines show a warning. A click on a warning does nothing."""

    tip = "A warning is always true, so flag it before it goes away."
    moves_mines = False
    warns = True
    _turn = 0

    def __init__(self, share: float = 0.2) -> None:
        self.share = checked_share("The share of mines that warn", share)

    def on_post_action(self, board: Any, game: Any, action: dict[str, Any]) -> None:
        rows, cols = board.config.rows, board.config.cols
        cells = [(r, c, board.grid[r][c]) for r, c in board.mines()]
        hidden = [(r, c) for r, c, cell in cells if not (cell.is_revealed or cell.is_flagged)]
        wanted = int(self.share * len(hidden) + 0.5)
        board.warnings = set()
        # Each mine is taken with the chance that leaves every choice of mines equally likely.
        for passed, (r, c) in enumerate(hidden):
            draw = self._draw((self._turn * rows + r) * cols + c)
            if draw * (len(hidden) - passed) < wanted - len(board.warnings):
                board.warnings.add((r, c))
        self._turn += 1


BEHAVIORS: dict[str, type] = {
    "static": Static,
    "drifting": Drifting,
    "chain-reaction": ChainReaction,
    "telegraphed": Telegraphed,
}
