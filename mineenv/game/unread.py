"""What a solver of plain counts, such as pafg, cannot use under some rules."""

from mineenv.game.rules import Rules

CLUES = "the clues"
MOVEMENT = "how mines move"


def unread_by_pafg(rules: Rules) -> list[str]:
    """Where this is not empty, pafg's score understates what skill can do."""
    return [CLUES] * (not rules.plain_counts) + [MOVEMENT] * rules.mechanic.traits.mines_move
