"""The mechanics that the compiled kernels know. The plain engine plays all others.

They take any neighbourhood, and any clue that the mines alone decide, as a table. Other parts
are written a second time, and a property test holds the two versions equal.
"""

from mineenv.game.engines.extended import state
from mineenv.game.mechanic.mechanic import Mechanic, is_default
from mineenv.game.mechanic.parts import behaviors, clues, goals
from mineenv.game.mechanic.parts.base import Part
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.rules import Rules, has_code_for_each_text
from mineenv.game.tabulate import FLOODS, ranks_clues

CLUES: dict[type, int] = {
    clues.Ranked: state.RANKED,
    clues.Noisy: state.NOISY,
    clues.Liar: state.LIAR,
    clues.Distance: state.DISTANCE,
    clues.Direction: state.DIRECTION,
    clues.Flags: state.FLAGS,
}
BEHAVIORS: dict[type, int] = {
    behaviors.Static: state.STATIC,
    behaviors.Drifting: state.DRIFTING,
    behaviors.ChainReaction: state.CHAIN_REACTION,
    behaviors.Telegraphed: state.TELEGRAPHED,
}
GOALS: dict[type, int] = {
    goals.Clear: state.CLEAR,
    goals.Quota: state.QUOTA,
    goals.FlagAll: state.FLAG_ALL,
    goals.Survive: state.SURVIVE,
}
# An option is unknown until it is added here, so a part that sets any other is played plainly.
_OPTIONS: dict[type, set[str]] = {
    clues.Noisy: {"chance"},
    behaviors.Drifting: {"chance"},
    behaviors.Telegraphed: {"share"},
    goals.Quota: {"share"},
    goals.Survive: {"moves"},
}


def is_compiled(rules: Rules) -> bool:
    """Whether one of the two kernels plays it."""
    mechanic = rules.mechanic
    knows_rest = _knows(BEHAVIORS, mechanic.behavior) and _knows(GOALS, mechanic.goal)
    if not (knows_rest and _knows(FLOODS, mechanic.reveal)):
        return False
    knows_clues = mechanic.traits.clue_is_function_of_count or _knows(CLUES, mechanic.clues)
    return knows_clues or has_code_for_each_text(rules)


def is_classic(mechanic: Mechanic) -> bool:
    """Whether the classic kernel plays it, which is the faster and has less to compile."""
    knows_clues = mechanic.traits.clue_is_function_of_count or ranks_clues(mechanic)
    knows_rest = is_default(mechanic, "behavior") and is_default(mechanic, "goal")
    knows_rest &= mechanic.damage == 1 and mechanic.flag_limit is None
    return _knows(FLOODS, mechanic.reveal) and knows_clues and knows_rest


def _knows(known: dict[type, int], part: Part) -> bool:
    return type(part) in known and set(options_of(part)) <= _OPTIONS.get(type(part), set())
