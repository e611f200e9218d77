"""Picks the dealer for rules that ask for no-guess boards or puzzles."""

from mineenv.arena.no_guess import CountDealer
from mineenv.arena.puzzles import PuzzleDealer
from mineenv.arena.table_no_guess import TableDealer
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError


def no_guess_dealer(rules: Rules, effort: float = 1.0) -> CountDealer | TableDealer:
    by_count = rules.mechanic.traits.clue_is_function_of_count
    return CountDealer(rules, effort) if by_count else TableDealer(rules, effort)


def check_dealing(rules: Rules, effort: float = 1.0) -> None:
    """Refuses rules whose boards are too rare. If it does not, dealing succeeds for any seed."""
    if rules.mechanic.puzzle:
        PuzzleDealer(rules, effort)
    elif rules.mechanic.no_guess:
        no_guess_dealer(rules, effort)


def can_deal(rules: Rules, effort: float = 1.0) -> bool:
    """The same on every machine. An `effort` below 1 is quicker, and stricter."""
    try:
        check_dealing(rules, effort)
    except InputError:
        return False
    return True
