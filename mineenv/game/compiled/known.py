"""The mechanics that the compiled engine knows. The plain engine plays all others.

It takes any neighbourhood, and any clue that is a function of the count, as a table. Other parts
are written a second time, in `moves.py`, and a property test holds the two versions equal.
"""

from mineenv.game import codes
from mineenv.game.mechanic import Mechanic, is_default
from mineenv.game.parts import clues, reveal
from mineenv.game.parts.options import options_of

FLOODS: dict[type, int] = {
    reveal.Vanilla: codes.VANILLA,
    reveal.Checkerboard: codes.CHECKERBOARD,
    reveal.Lattice: codes.LATTICE,
    reveal.Ripple: codes.RIPPLE,
    reveal.Single: codes.SINGLE,
}


def is_compiled(mechanic: Mechanic) -> bool:
    """An option is unknown here until it is added, so a part that sets one is played plainly."""
    knows_flood = type(mechanic.reveal) in FLOODS and not options_of(mechanic.reveal)
    knows_clues = mechanic.traits.clue_is_function_of_count or ranks_clues(mechanic)
    knows_rest = is_default(mechanic, "behavior") and is_default(mechanic, "goal")
    knows_rest &= mechanic.damage == 1 and mechanic.flag_limit is None
    return knows_flood and knows_clues and knows_rest


def ranks_clues(mechanic: Mechanic) -> bool:
    return type(mechanic.clues) is clues.Ranked and not options_of(mechanic.clues)
