"""Goals: when a game is won."""

import math
from typing import Any

from mineenv.game.mechanic.parts.base import BuiltIn, Seeded, checked_share
from mineenv.support.errors import InputError, whole_number


class WinCondition(Seeded):
    """Is asked after each move, and again after the behaviour. It only reads the board."""

    #: Whether it cannot be won without flags. An environment then has them by default.
    needs_flags: bool = False

    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        """Returns "won", "lost", or None while the game goes on."""
        raise NotImplementedError("define evaluate(self, board, game, action)")

    def obstacle(self, config: Any, most_moves: int) -> str:
        """Why no game with these settings can be won, and the cure; empty if one can."""
        return ""


class Clear(WinCondition):
    """The game is won when every safe cell is open."""

    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        return "won" if board.is_solved() else None


class Quota(BuiltIn, WinCondition):
    """The game is won when {share:percent} of the safe cells are open."""

    tip = "Leave the hard corners alone."

    def __init__(self, share: float = 0.5) -> None:
        self.share = checked_share("The share of a quota", share)
        if not self.share:
            raise InputError("A quota of 0 is met before the game starts. Give a larger share.")

    def needed(self, safe: int) -> int:
        """Rounded first, since 0.07 * 100 is a little over 7 in floating point."""
        return math.ceil(round(self.share * safe, 9))

    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        tally = board.tally()
        return "won" if tally.opened >= self.needed(tally.safe) else None


class FlagAll(WinCondition):
    """The game is won when every mine that was not hit is flagged, and nothing else is."""

    tip = "Take away any flag that you doubt: one wrong flag holds up the win."
    needs_flags = True

    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        tally = board.tally()
        return "won" if tally.flags == tally.flagged_mines == tally.hidden_mines else None

    def obstacle(self, config: Any, most_moves: int) -> str:
        if config.flag_limit is None or config.flag_limit >= config.mine_count:
            return ""
        return (
            f"{config.mine_count} mines cannot all be flagged with flag_limit={config.flag_limit}. "
            "Raise the limit, or leave it out."
        )


class Survive(BuiltIn, WinCondition):
    """The game is won by being alive after {moves} safe clicks and flag changes."""

    tip = "Placing a flag counts as a move, and risks nothing."

    def __init__(self, moves: int = 20) -> None:
        self.moves = whole_number("The moves to survive", moves, 1, 1_000_000)

    def evaluate(self, board: Any, game: Any, action: dict[str, Any]) -> str | None:
        return "won" if game.player.metrics()["moves"] >= self.moves else None

    def obstacle(self, config: Any, most_moves: int) -> str:
        if self.moves <= most_moves:
            return ""
        return (
            f"A game on this board stalls after {most_moves:,} moves, so nobody can survive "
            f"{self.moves:,}. Ask for fewer."
        )


GOALS: dict[str, type] = {"clear": Clear, "quota": Quota, "flag-all": FlagAll, "survive": Survive}
